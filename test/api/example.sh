#!/bin/bash
# The example does what it says.
# shellcheck source=test/api/lib.sh
. "$SRC/test/api/lib.sh"

cc -Wall -Werror "${SANITIZE_FLAGS[@]}" -I"$SRC/include" -o profile \
	"$SRC/examples/profile.c" -lfabric
cat >wanted <<-END
	unexpected: tag 1, 5 bytes
	unexpected: tag 2, 5 bytes
	unexpected: tag 3, 5 bytes
	sent: 3 messages, 15 bytes
	pending: trecv, tag 99
END
export FI_PROVIDER=tcp
./profile | diff wanted -

if FI_HOOK='' ./profile 2>error; then
	fail "it ran with no hook"
fi
grep FI_HOOK=profile error

need_libfabric2
on_libfabric2 ./profile | diff wanted -
