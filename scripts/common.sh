# shellcheck shell=bash
# Sourced by the scripts here. Leaves them at the top of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# configure_in DIRECTORY [ARGUMENT...]
configure_in() {
	local directory=$1 top=$PWD
	shift

	[ configure -nt configure.ac ] || autoreconf --force --install
	mkdir -p "$directory"
	(cd "$directory" && "$top/configure" --quiet "$@")
}

# make_in DIRECTORY [ARGUMENT...]
make_in() {
	make --silent V=1 LIBTOOLFLAGS=--silent --jobs="$(nproc)" -C "$@"
}
