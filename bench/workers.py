# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
"""Starts benchmark programs under each hook, and interleaves their slices."""
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from operator import truediv

BUILD = os.environ["BUILD"]
LIBFABRIC2 = os.environ["LIBFABRIC2"]
CPUS = sorted(os.sched_getaffinity(0))

# FI_PROFILE_TRY makes the hook sample the mock's queue as it does a real one.
PROFILE = {"FI_HOOK": "profile", "FI_PROFILE_TRY": "mock:peek"}
VARIANTS = {
    "none": {},
    "noop": {"FI_HOOK": "noop"},
    "perf": {"FI_HOOK": "perf"},
    "monitor": {"FI_HOOK": "monitor"},
    "counts": {**PROFILE, "FI_PROFILE_LEVEL": "counts"},
    "off": {**PROFILE, "FI_PROFILE_UNEXPECTED": "off"},
    "full": PROFILE,
    "track": {**PROFILE, "FI_PROFILE_UNEXPECTED": "track"},
}


def environment(variant, records, **more):
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("FI_HOOK", "FI_PROFILE_"))}
    return {**inherited, **VARIANTS[variant], "FI_PROFILE_DIR": records,
            **more}


def messages_counted(records):
    """The sends and the receives that a job's records hold."""
    report = json.loads(subprocess.check_output(
        ["fi_prof", "report", "--json", records]))
    return [sum(op["count"] for process in report["processes"]
                for name, op in process["ops"].items()
                if re.match(pattern, name))
            for pattern in ("tsend|tinject", "trecv")]


def loads(variant):
    """libfabric is silent about a hook that fails, as perf does with no PMU."""
    with tempfile.TemporaryDirectory(dir=".") as records:
        return not subprocess.run(
            [f"{BUILD}/bench/loop"], stdin=subprocess.DEVNULL,
            capture_output=True, env=environment(
                variant, records, LD_LIBRARY_PATH=f"{LIBFABRIC2}/lib")
        ).returncode


class Worker:
    """A program that follows bench/worker.h."""

    def __init__(self, variant):
        self.variant = variant
        self.directory = tempfile.mkdtemp(dir=".")
        self.records = f"{self.directory}/records"
        self.process = None
        self.orders = []

    def start(self, command, **variables):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            env=environment(self.variant, self.records, **variables))

    def answer(self):
        line = self.process.stdout.readline()
        if not line:
            raise SystemExit(f"{self.process.args} failed ({self.variant})")
        return int(line)

    def slice(self, count):
        """Nanoseconds for each of count messages."""
        for orders in self.orders:
            print(count, file=orders, flush=True)
        return self.answer() / count

    def finish(self):
        for orders in self.orders:
            orders.close()
        last = self.answer()
        if self.process.wait():
            raise SystemExit(f"{self.process.args} failed ({self.variant})")
        self.check(last)
        shutil.rmtree(self.directory)
        return last

    def check(self, last):
        pass


class Loop(Worker):
    """bench/loop.c, which checks the hook's counts itself."""

    def __init__(self, variant, *options, under=()):
        super().__init__(variant)
        cpus = CPUS[-2:] if "--two-threads" in options else CPUS[-1:]
        self.start(["taskset", "-c", ",".join(map(str, cpus)), *under,
                    f"{BUILD}/bench/loop", *options],
                   LD_LIBRARY_PATH=f"{LIBFABRIC2}/lib")
        self.orders = [self.process.stdin]
        self.answer()


class Held(Worker):
    """bench/held.c, which checks that the hook holds every message."""

    def __init__(self, variant, count, pattern):
        super().__init__(variant)
        self.start(["taskset", "-c", str(CPUS[-1]), f"{BUILD}/bench/held",
                    str(count), pattern], LD_LIBRARY_PATH=f"{LIBFABRIC2}/lib")
        self.orders = [self.process.stdin]
        self.answer()


class Idle(Worker):
    """bench/idle.c, whose last answer is the hook's peeks."""

    def __init__(self, variant, shape):
        super().__init__(variant)
        self.start(["taskset", "-c", str(CPUS[-1]), f"{BUILD}/bench/idle",
                    shape], LD_LIBRARY_PATH=f"{LIBFABRIC2}/lib")
        self.orders = [self.process.stdin]
        self.answer()

    def check(self, last):
        if bool(last) != (self.variant == "full"):
            raise SystemExit(f"{last} peeks ({self.variant})")


class Mpi(Worker):
    """bench/mpi.c under MPICH."""

    # Each rank's part in MPI_Init and MPI_Finalize.
    OWN_MESSAGES = 16

    def __init__(self, variant, provider, *arguments, build=None):
        super().__init__(variant)
        plugin = {"FI_PROVIDER_PATH": self.relink(build)} if build else {}
        fifos = [f"{self.directory}/orders.{rank}" for rank in range(2)]
        for fifo in fifos:
            os.mkfifo(fifo)
            # Read-write, so that opening does not wait for a failed job.
            self.orders.append(open(os.open(fifo, os.O_RDWR), "w"))
        self.start([f"{LIBFABRIC2}/bin/mpiexec", "-n", "2", "-bind-to",
                    "user:" + ",".join(map(str, CPUS[-2:])), "./mpi",
                    f"{self.directory}/orders", *arguments],
                   MPIR_CVAR_CH4_NETMOD="ofi", MPIR_CVAR_NOLOCAL="1",
                   FI_PROVIDER=provider, **plugin)
        self.answer()

    def relink(self, build):
        """Returns a directory that holds a new link of that build's plug-in.

        Where its code happens to lie moves its speed as much as a small change
        does, and the same way in every run of one link.
        """
        directory = os.path.abspath(self.directory)
        subprocess.run(
            ["make", "-s", "-C", build, "-f", "Makefile", "-f",
             f"{os.path.dirname(__file__)}/relink.mk",
             f"{directory}/libhook_profile-fi.la"],
            check=True, stdout=subprocess.DEVNULL)
        return f"{directory}/.libs"

    def check(self, last):
        if self.variant == "none":
            return
        for counted in messages_counted(self.records):
            if not last <= counted <= last + self.OWN_MESSAGES:
                raise SystemExit(f"{last} messages, but {counted} counted")


def interleave(starters, count, slices, runs):
    """Gives, for each run, each worker's median time for one message.

    A run starts every worker anew, since a process's layout in memory moves
    its speed, and gives them short slices in shuffled turns, so that a change
    in the machine's speed reaches all alike. Each slice is taken relative to
    the first worker's in the same turn.
    """
    shuffler = random.Random(1)
    results = []
    for _ in range(runs):
        workers = {name: start() for name, start in starters.items()}
        times = {name: [] for name in workers}
        for _ in range(slices):
            for name in shuffler.sample(list(workers), len(workers)):
                times[name].append(workers[name].slice(count))
        for worker in workers.values():
            worker.finish()
        first = next(iter(times.values()))
        results.append({name: statistics.median(first) *
                        statistics.median(map(truediv, times[name], first))
                        for name in times})
    return results


def instructions(variant, *options, count=100_000):
    """Instructions for one message of bench/loop, by callgrind."""
    with tempfile.NamedTemporaryFile("r", dir=".") as output:
        worker = Loop(variant, *options, under=[
            "valgrind", "-q", "--tool=callgrind",
            "--toggle-collect=timed_slice",
            f"--callgrind-out-file={output.name}"])
        worker.slice(count)
        worker.finish()
        with open(output.name) as profile:
            total = re.search(r"^totals: (\d+)", profile.read(), re.M)
    return int(total[1]) / count
