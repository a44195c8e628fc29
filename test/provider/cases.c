/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "provider/cases.h"

#define SANITIZER_SLOWDOWN 20

static struct test_case *cases, **last = &cases;

void add_case(struct test_case *test)
{
	*last = test;
	last = &test->next;
}

struct fi_info *chosen_hints(void)
{
	const char *provider = getenv("TEST_PROVIDER");

	REQUIRE(provider);
	return net_hints(provider);
}

static bool succeeds(void (*function)(void))
{
	int status;
	pid_t child;

	fflush(stdout);
	child = (pid_t) CHECK(fork());
	if (!child) {
		function();
		exit(EXIT_SUCCESS);
	}
	EXPECT(waitpid(child, &status, 0), child);
	if (WIFSIGNALED(status))
		puts(strsignal(WTERMSIG(status)));
	return status == 0;
}

void in_child(void (*function)(void))
{
	REQUIRE(succeeds(function));
}

size_t scaled(size_t count)
{
	const char *flags = getenv("SANITIZE");

	return flags && flags[0] ? count / SANITIZER_SLOWDOWN : count;
}

uint64_t if_detailed(uint64_t value)
{
	return detailed() ? value : 0;
}

static bool is_named(const struct test_case *test, const char *name)
{
	const char *file = basename(test->file);

	return !strcmp(test->name, name) ||
	       (strlen(file) == strlen(name) + 2 &&
		!strncmp(file, name, strlen(name)));
}

static int run_named(const char *name)
{
	int found = 0, failed = 0;

	for (const struct test_case *test = cases; test; test = test->next) {
		bool passed;

		if (!is_named(test, name))
			continue;
		passed = succeeds(test->run);
		printf("%s %s\n", passed ? "ok" : "FAILED", test->name);
		found++;
		failed += !passed;
	}
	if (!found)
		fail("no case or file is named %s", name);
	return failed;
}

int main(int argc, char **argv)
{
	int failed = 0;

	REQUIRE(argc > 1);
	for (int i = 1; i < argc; i++)
		failed += run_named(argv[i]);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
