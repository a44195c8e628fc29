#!/bin/bash
# The commands in fi_prof(1) run as written, and it names every option.
# shellcheck source=test/lib.sh
. "$SRC/test/lib.sh"

sed -e 's/\\-/-/g' -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g' -e 's/\\&//g' \
	"$SRC/man/fi_prof.1" >page

for command in $(fi_prof --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'); do
	grep -q "^\.SS fi_prof $command" page || fail "no section on $command"
	for option in $(fi_prof "$command" --help |
		sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-z-]*\).*/\2/p'); do
		[[ $option =~ ^--(help|usage)$ ]] || grep -qF -- "$option" page ||
			fail "nothing on $command $option"
	done
done

mkdir bin
ln -s "$(command -v mpirun.openmpi)" bin/mpirun
printf '#!/bin/sh\nexec mpicc.openmpi "$@"\n' >bin/mpicc
chmod +x bin/mpicc
ln -s "$SRC/examples" examples
sed -n '/^\.EX/,/^\.EE/s/^\$ //p' page >commands
PATH=$PWD/bin:$PATH bash -ex commands </dev/null
grep -q '^2,.*,300000,' ring.csv || fail "the CSV is wrong"
grep -q 'tag-mismatch' waits.dot || fail "the graph is wrong"
