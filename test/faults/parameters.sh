#!/bin/bash
# A bad parameter gives one warning, and ordinary variations give none.
# shellcheck source=test/mock/lib.sh
. "$SRC/test/mock/lib.sh"

while read -r name value; do
	(
		export "FI_PROFILE_$name=$value"
		run sends_100_and_closes
		expect_warning "FI_PROFILE_$name='${value:0:20}.*must be"
		expect_report stderr 100
	)
done <<-END
	LEVEL verbose
	UNEXPECTED yes
	TRY tcp
	TRY :peek
	STALL 0
	STALL -1
	STALL 3s
	MAX_PENDING -1
	MAX_PENDING 99999999999999999999
	MAX_HELD many
	DIR $(printf 'd%.0s' {1..5000})
END

FI_PROFILE_LEVEL=counts FI_PROFILE_UNEXPECTED=track run sends_100_and_closes
expect_warning "FI_PROFILE_UNEXPECTED.*counts"

FI_PROFILE_LEVEL=$'\e[2J\nx' run sends_100_and_closes
expect_warning 'x1b.*must be'

FI_PROFILE_LEVEL=' Counts ' FI_PROFILE_REPORT=OFF FI_PROFILE_STALL=0.5 \
	FI_PROFILE_UNEXPECTED='' FI_PROFILE_DIR='kept/ ' run sends_100_and_closes
expect "standard error" "" "$(cat stderr)"
expect "level" counts "$(query kept '.processes[0].level')"

if [ -z "$SANITIZE" ]; then
	fi_info -e >listed
	for name in LEVEL DIR REPORT UNEXPECTED; do
		expect "FI_PROFILE_$name in fi_info -e" 1 \
			"$(grep -c "^# FI_PROFILE_$name:" listed)"
	done
fi
