# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
"""The benchmark's cases. A figure is a median over runs, then their range."""
import math
import os
import random
import statistics
import subprocess
import sys
from functools import cache, partial

from jobs import APPLICATIONS, race
from workers import (BUILD, CPUS, Held, Idle, Loop, Mpi, instructions,
                     interleave, loads)

LEVELS = ("counts", "full")
SHAPES = {"16 in flight": (), "16, FI_THREAD_SAFE": ("--thread-safe",),
          "1 in flight": ("--one-in-flight",)}
CEILINGS = {("full", "16 in flight"): 2.2, ("full", "16, FI_THREAD_SAFE"): 2.2,
            ("counts", "1 in flight"): 1.0, ("full", "1 in flight"): 2.4}
MANY = 100_000
ADDRESS_BYTES = 16
NS_PER_MS = 1_000_000


def spread(values, digits=2):
    return (f"{statistics.median(values):.{digits}f} "
            f"({min(values):.{digits}f} to {max(values):.{digits}f})")


def interval(values):
    """The median, with the ranks that bound it at 95% by the sign test."""
    outside = int((len(values) - 1.96 * math.sqrt(len(values))) / 2)
    return spread(sorted(values)[outside - 1:len(values) - outside + 1], 3)


def verdict(values, ceiling):
    if ceiling is None:
        return ""
    met = statistics.median(values) <= ceiling
    return f"{ceiling}: {'met' if met else 'MISSED'}"


def table(title, heads, rows):
    cells = [heads, *[[str(cell) for cell in row] for row in rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    print(f"\n{title}")
    for row in cells:
        print(" ", "  ".join(map(str.ljust, row, widths)).rstrip(), flush=True)


def loops(variants, *options):
    return {variant: partial(Loop, variant, *options) for variant in variants}


def added(runs, name, base="none"):
    return [run[name] - run[base] for run in runs]


def ratios(runs, name, base="none"):
    return [run[name] / run[base] for run in runs]


@cache
def instructions_of(variant, *options):
    return instructions(variant, *options)


def added_instructions(variant, *options):
    return (instructions_of(variant, *options) -
            instructions_of("none", *options))


def case_own():
    hooks = ["noop", "perf", "monitor", *LEVELS]
    if not loads("perf"):
        print("\nperf is left out: it does not load on this machine.")
        hooks.remove("perf")
    rows = []
    for shape, options in SHAPES.items():
        runs = interleave(loops(("none", *hooks), *options), 16_000, 40, 7)
        for hook in hooks:
            ratio = [ours / monitor for ours, monitor in
                     zip(added(runs, hook), added(runs, "monitor"))]
            rows.append([shape, hook, spread(added(runs, hook), 1),
                         spread(ratio),
                         verdict(ratio, CEILINGS.get((hook, shape)))])
    table("Time added to a message, over the mock provider",
          ["messages", "hook", "ns", "ratio to monitor", "ceiling"], rows)


def case_instructions():
    table("Instructions added to a message, and to an empty poll",
          ["hook", *SHAPES, "empty poll"],
          [[hook, *(f"{added_instructions(hook, *options):.1f}" for options in
                    (*SHAPES.values(), ("--empty-polls",)))]
           for hook in ("noop", "monitor", *LEVELS)])


def case_poll():
    hooks = ("monitor", *LEVELS)
    runs = interleave(loops(("none", *hooks), "--empty-polls"), 160_000, 30, 5)
    table("Time added to an empty CQ poll", ["hook", "ns"],
          [[hook, spread(added(runs, hook))] for hook in hooks])


def added_memory(*options):
    return Loop("full", *options).finish() - Loop("none", *options).finish()


def case_growth():
    rows = []
    for what, few, besides in (("pending", 1, 0), ("peers", 2, ADDRESS_BYTES)):
        small, large = f"--{what}={few}", f"--{what}={MANY}"
        runs = interleave({(variant, size): partial(Loop, variant, size)
                           for variant in ("none", "full")
                           for size in (small, large)}, MANY, 10, 5)
        time_ratio = [many / one for many, one in zip(
            added(runs, ("full", large), ("none", large)),
            added(runs, ("full", small), ("none", small)))]
        work = (added_instructions("full", large) /
                added_instructions("full", small))
        memory = (added_memory(large) - added_memory(small)) / MANY - besides
        rows.append([f"{what}: {few} to {MANY:,}", spread(time_ratio),
                     f"{work:.2f}", verdict([work], 1.5),
                     f"{memory:.0f}", verdict([memory], 128)])
    table("Growth of the added cost at level full",
          ["", "time ratio", "instruction ratio", "ceiling", "bytes each",
           "ceiling"], rows)


def case_held():
    rows = []
    for pattern, count in (("random", 10), ("masked", 10), ("absent", 10),
                           ("oldest", 1000)):
        runs = interleave({variant: partial(Held, variant, MANY, pattern)
                           for variant in ("none", "track")}, count, 10, 3)
        rows.append([pattern, *(spread([run[variant] for run in runs], 0)
                                for variant in ("none", "track")),
                     spread(ratios(runs, "track"), 3),
                     verdict(ratios(runs, "track"), 1)])
    table(f"Posting a receive while {MANY:,} messages wait, on shm",
          ["message", "ns with no hook", "ns under track", "ratio", "ceiling"],
          rows)
    few, many = (Held("track", count, "oldest").finish() -
                 Held("none", count, "oldest").finish() for count in (1, MANY))
    table("The hook's memory for a held message", ["bytes", "ceiling"],
          [[f"{(many - few) / MANY:.0f}", verdict([(many - few) / MANY], 200)]])


def case_sampling():
    rows = []
    for waiting in (0, 10_000):
        worker = Held("full", waiting, "idle")
        share = [worker.slice(2000) / NS_PER_MS * 100 for _ in range(7)]
        rows.append([f"{waiting:,}", spread(share), verdict(share, 1)])
        worker.finish()
    table("The time that sampling takes from a process that polls shm",
          ["messages waiting", "percent", "ceiling"], rows)


def case_idle():
    """A poll's fixed cost is what the hook adds with no sweep to make."""
    rows = []
    for title, shape, count, quiet in (
            ("256 endpoints on a CQ", "endpoints", 300, ("off", "endpoints")),
            ("64 CQs", "cqs", 100_000, ("full", "empty-cqs"))):
        workers = {"none": ("none", shape), "full": ("full", shape),
                   "bare": ("none", quiet[1]), "quiet": quiet}
        runs = interleave({name: partial(Idle, *arguments)
                           for name, arguments in workers.items()}, count, 5, 3)
        beyond = [(run["full"] - run["quiet"] + run["bare"]) / run["none"]
                  for run in runs]
        rows.append([title, spread(ratios(runs, "full")), spread(beyond),
                     verdict(beyond, 1.1)])
    table("Many endpoints to peek at: time as a ratio to no hook",
          ["", "in all", "less the fixed cost of a poll", "ceiling"], rows)


def case_threads():
    shapes = {"1 thread": (),
              "2 threads, an endpoint each": ("--two-threads",),
              "2 threads, one endpoint": ("--two-threads", "--one-endpoint")}
    runs = interleave(
        {(variant, shape): partial(Loop, variant, "--thread-safe", *options)
         for variant in ("none", *LEVELS) for shape, options in shapes.items()},
        48_000, 10, 5)
    rows = []
    for shape, options in shapes.items():
        counts, full = (added(runs, (level, shape), ("none", shape))
                        for level in LEVELS)
        rows.append([shape, spread([run["none", shape] for run in runs], 1),
                     spread(counts, 1), spread(full, 1),
                     verdict(full, 700 if "--one-endpoint" in options
                             else None)])
    table("Time added to each thread's message, under FI_THREAD_SAFE",
          ["", "ns with no hook", *LEVELS, "ceiling for full"], rows)


def slice_while_reading(worker, count, target):
    """One slice, during which fi_prof reads the target once."""
    with subprocess.Popen(["taskset", "-c", str(CPUS[0]), "fi_prof", "report",
                           str(target.process.pid)],
                          stdout=subprocess.DEVNULL) as reader:
        taken = worker.slice(count)
    if reader.returncode:
        raise SystemExit("fi_prof could not read the process")
    return taken


def case_reader():
    """Reading an idle twin shows what is only the cost of a busy neighbour."""
    alone, beside = [], []
    for _ in range(5):
        worker, twin = Loop("full"), Loop("full")
        count = int(1e8 / worker.slice(160_000)) // 16 * 16
        turns = [(worker.slice(count),
                  slice_while_reading(worker, count, worker),
                  slice_while_reading(worker, count, twin)) for _ in range(40)]
        alone.append(statistics.median(turn[1] / turn[0] for turn in turns))
        beside.append(statistics.median(turn[1] / turn[2] for turn in turns))
        worker.finish()
        twin.finish()
    table("A process that fi_prof reads ten times a second",
          ["time, as a ratio to", "", "ceiling"],
          [["no reader", spread(alone, 3), verdict(alone, 1.01)],
           ["a reader of another process", spread(beside, 3),
            verdict(beside, 1.01)]])


def case_mpi():
    rows = []
    variants = ("counts", "full", "track")
    for provider, arguments, count, ceilings in (
            ("shm", ["pingpong"], 2048, {"full": 1.03}),
            ("shm", ["pingpong", "10000"], 64, {"full": 1.05}),
            ("shm", ["rate"], 4096, {"full": 1.05, "track": 1.5}),
            ("tcp", ["pingpong"], 256, {}),
            ("tcp", ["rate"], 512, {})):
        runs = interleave({variant: partial(Mpi, variant, provider, *arguments)
                           for variant in ("none", *variants)}, count, 30, 5)
        verdicts = [f"{variant} {verdict(ratios(runs, variant), ceiling)}"
                    for variant, ceiling in ceilings.items()]
        rows.append([provider, ", waiting: ".join(arguments),
                     f"{statistics.median(run['none'] for run in runs):.0f}",
                     *(spread(ratios(runs, variant)) for variant in variants),
                     ", ".join(verdicts)])
    table("MPICH, 8-byte messages: time as a ratio to no hook",
          ["provider", "pattern", "ns with no hook", *variants, "ceilings"],
          rows)


def case_baseline():
    """The baseline's second copy shows how small a difference can be seen."""
    baseline = os.environ["BASELINE"]
    if not baseline:
        print("\nbaseline is left out: BASELINE names no other build.")
        return
    if not os.path.exists(f"{baseline}/config.status"):
        sys.exit(f"BASELINE: {baseline} is not a configured build directory")
    builds = {"baseline": baseline, "baseline again": baseline, "this": BUILD}
    rows = []
    for pattern, count in (("pingpong", 2048), ("rate", 4096)):
        runs = interleave({name: partial(Mpi, "full", "shm", pattern,
                                         build=build)
                           for name, build in builds.items()}, count, 60, 48)
        this = ratios(runs, "this", "baseline")
        rows.append([pattern, spread([run["baseline"] for run in runs], 0),
                     interval(ratios(runs, "baseline again", "baseline")),
                     interval(this), verdict(this, 1.01)])
    table("MPICH on shm: time as a ratio to the baseline, with a 95% interval",
          ["", "ns, and range", "baseline again", "this build", "ceiling"],
          rows)


def case_applications():
    """A second job with no hook shows how small a difference can be seen."""
    variants = {"none": "none", "no hook again": "none", "full": "full"}
    shuffler = random.Random(1)
    rows = []
    for name, application in APPLICATIONS.items():
        runs = [race(application, variants, shuffler) for _ in range(5)]
        rows.append([name, spread([run["none"] for run in runs]),
                     spread(ratios(runs, "no hook again"), 3),
                     spread(ratios(runs, "full"), 3),
                     verdict(ratios(runs, "full"), 1.01)])
    table("Open MPI on tcp;ofi_rxm: time as a ratio to no hook",
          ["", "s with no hook", "no hook again", "full", "ceiling"], rows)


def case_startup():
    subprocess.run(["bash", f"{os.path.dirname(__file__)}/startup.sh"],
                   check=True)


def case_large():
    subprocess.run(["bash", f"{os.path.dirname(__file__)}/large.sh"],
                   check=True)


CASES = {name.removeprefix("case_"): case for name, case in globals().items()
         if name.startswith("case_")}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(CASES)
    if not set(chosen) <= set(CASES):
        sys.exit(f"The cases are: {' '.join(CASES)}")
    print("Each figure is the median of several runs, then their range.")
    for name in chosen:
        CASES[name]()
