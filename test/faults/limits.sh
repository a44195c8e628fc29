#!/bin/bash
# A limit or a full disk gives one warning, and the totals stay exact.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

expect_exact_totals() {
	expect_warning "cannot grow ($2)"
	expect "sends" 20000 "$(query "$1" '.processes[0].ops.tsend.count')"
}

(
	ulimit -f 256
	FI_PROFILE_DIR=limited run sends_to_20000_peers
)
expect_exact_totals limited 'File too large'

(
	ulimit -f 8
	FI_PROFILE_DIR=tiny run sends_100_and_closes
	expect_warning 'File too large'
	expect_report stderr 100
	expect "files left" "" "$(ls tiny)"
	run sends_to_20000_peers
	expect_warning 'File too large'
	expect_report stderr 20,000
)

mkdir disk
mount -t tmpfs -o size=256k none disk
FI_PROFILE_DIR=disk run sends_to_20000_peers
expect_exact_totals disk 'No space left on device'
FI_PROFILE_DIR=disk run sends_100_and_closes
expect_warning 'disk (No space left on device)'
expect_report stderr 100
FI_PROFILE_REPORT=disk/report run sends_100_and_closes
expect_warning 'disk/report (No space left on device)'
expect_report stderr 100

mount -o remount,ro disk
FI_PROFILE_DIR=disk/new run sends_100_and_closes
expect_warning 'disk/new (Read-only file system)'
expect_report stderr 100

# A sanitizer reserves more addresses than any such limit allows.
if [ -z "$SANITIZE" ]; then
	ulimit -v 500000
	run sends_100_and_closes
	expect_report stderr 100
fi
