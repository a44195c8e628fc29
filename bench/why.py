"""Times fi_prof why on generated records, beside a plain read of them.

usage: why.py GENERATE FI_PROF
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = [
    (1000, ["mismatch"], "tag-mismatch"),
    (2500, ["mismatch"], "tag-mismatch"),
    (10000, ["mismatch"], "tag-mismatch"),
    (10000, ["mismatch", "ledger"], "tag-mismatch"),
    (10000, ["cycle"], "cycle"),
    (10000, ["idle"], "peer-idle"),
    (10000, ["mismatch", "full-av"], "tag-mismatch"),
]
MIB = 1 << 20


def measure(command, output):
    """Returns processor seconds and the peak resident size in bytes."""
    child = subprocess.Popen(command, stdout=output)
    usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def run_case(generate, fi_prof, ranks, words, kind):
    with tempfile.TemporaryDirectory() as job, tempfile.TemporaryFile() as out:
        subprocess.run([generate, job, str(ranks), *words], check=True)
        records = list(Path(job).iterdir())
        size = sum(record.stat().st_size for record in records)
        reading, _ = measure(["cat", *records], subprocess.DEVNULL)
        seconds, resident = measure([fi_prof, "why", "--json", job], out)
        out.seek(0)
        found = json.load(out)["findings"][0]
    if found["kind"] != kind or ranks // 2 not in found["ranks"]:
        sys.exit(f"wrong finding: {found['text']}")
    print(f"{ranks:6}  {' '.join(words):17} {size / MIB:8.0f} {seconds:8.2f} "
          f"{seconds / ranks * 1e6:8.0f} {seconds / reading:7.1f} "
          f"{resident / MIB:9.0f}", flush=True)


def main():
    print(" ranks  job               read MiB    CPU s  us/rank  to cat  "
          "peak MiB")
    for case in CASES:
        run_case(*sys.argv[1:], *case)


main()
