/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* usage: run_cases PROVIDER STRONGEST-METHOD CASE... */
#include "stage.h"

static void run(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
#define X(name) { #name, case_##name },
		CASES(X)
#undef X
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (strcmp(name, cases[i].name) == 0) {
			fprintf(stderr, "  %s\n", name);
			cases[i].run();
			return;
		}
	}
	fail("there is no case %s", name);
}

int main(int argc, char **argv)
{
	REQUIRE(argc > 3);
	provider = argv[1];
	for (strongest = REC_METHOD_CLAIM;
	     strcmp(argv[2], method_names[strongest]) != 0; strongest--)
		REQUIRE(strongest > REC_METHOD_LEDGER);
	for (int i = 3; i < argc; i++)
		run(argv[i]);
	return 0;
}
