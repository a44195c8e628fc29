#!/bin/bash
# Runs the benchmark in the tests' sandbox. usage: run.sh [CASE...]
export TIME_LIMIT=1800
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

need_libfabric2
use_mock
MPICH_CC=cc "$LIBFABRIC2/bin/mpicc" -O2 -I "$SRC/lib" -o mpi "$SRC/bench/mpi.c"
python3 -B "$SRC/bench/cases.py" "$@"
