#!/bin/bash
# No damage to a record or core makes a reader crash, hang, take memory out of
# proportion, or print anything but text. scripts/fuzz searches for longer.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

bash "$SRC/test/fuzz/seeds.sh" "$PWD/seeds"
"$BUILD/test/fuzz/seeded" record 2000 seeds/record/*
"$BUILD/test/fuzz/seeded" core 1000 seeds/core/*
"$BUILD/test/fuzz/seeded" job 150 seeds/job/*
