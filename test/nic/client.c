/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An application on the mock provider, which does as its arguments say, in
 * order. Each is a step from the table below, and perhaps =VALUE.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/fi_ext_profile.h>

#include "mock/mock.h"
#include "provider/fixture.h"

#define MAX_LISTED 64

static struct fi_info *info;
static struct net net;
static struct port *port;
static struct fid_profile *profile;
static struct fi_profile_ext_ops *ext;

static void name_domain(const char *name)
{
	free(info->domain_attr->name);
	info->domain_attr->name = strdup(name);
}

static struct fid_nic *own_nic(void)
{
	static struct fi_device_attr device;
	static struct fi_bus_attr bus;
	static struct fid_nic nic = { .device_attr = &device,
				      .bus_attr = &bus };

	return info->nic = &nic;
}

static void name_nic(const char *name)
{
	own_nic()->device_attr->name = (char *) name;
}

static void place_nic(const char *bus_number)
{
	struct fi_bus_attr *bus = own_nic()->bus_attr;

	bus->bus_type = FI_BUS_PCI;
	bus->attr.pci.bus_id = (uint8_t) strtoul(bus_number, NULL, 16);
}

static void set_source(const char *address)
{
	struct sockaddr_in *source = calloc(1, sizeof(*source));

	REQUIRE(source && inet_pton(AF_INET, address, &source->sin_addr) == 1);
	source->sin_family = AF_INET;
	info->src_addr = source;
	info->src_addrlen = sizeof(*source);
}

static void open_domain(const char *unused)
{
	struct fi_av_attr attr = { .type = FI_AV_TABLE };
	cpu_set_t before, after;

	net.info = info;
	if (!net.fabric)
		CHECK(fi_fabric(info->fabric_attr, &net.fabric, NULL));
	sched_getaffinity(0, sizeof(before), &before);
	errno = EDOM;
	CHECK(fi_domain(net.fabric, info, &net.domain, NULL));
	EXPECT(errno, EDOM);
	sched_getaffinity(0, sizeof(after), &after);
	REQUIRE(CPU_EQUAL(&before, &after));
	CHECK(fi_av_open(net.domain, &attr, &net.av, NULL));
	port = port_open(&net, NULL);
}

/* Only when it is needed, so that the other steps work with no hook. */
static void need_profile(void)
{
	if (profile)
		return;
	CHECK(fi_profile_open(&port->ep->fid, 0, &profile, NULL));
	CHECK(fi_profile_open_ext(&profile->fid, &ext));
}

static void close_domain(const char *unused)
{
	if (profile)
		CHECK(fi_profile_close(profile));
	profile = NULL;
	port_close(port);
	CHECK(fi_close(&net.av->fid));
	CHECK(fi_close(&net.domain->fid));
}

static void close_all(const char *unused)
{
	close_domain(NULL);
	errno = EDOM;
	CHECK(fi_close(&net.fabric->fid));
	EXPECT(errno, EDOM);
	net.fabric = NULL;
}

/* The mock reads no buffer. */
static void send_bytes(const char *count)
{
	CHECK(fi_tsend(port->ep, "", strtoul(count, NULL, 10), NULL, port->addr,
		       0, port));
	net_complete(&net, port->tx_cq, 1);
}

static void bind_to(const char *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(strtoul(cpu, NULL, 10), &set);
	EXPECT(sched_setaffinity(0, sizeof(set), &set), 0);
}

static void run_shell(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c): the test's own command */
	EXPECT(system(command), 0);
}

static void poll_until(const char *file)
{
	struct fi_cq_tagged_entry entry;

	while (access(file, F_OK)) {
		for (int i = 0; i < 1000; i++) {
			errno = EDOM;
			EXPECT(fi_cq_read(port->rx_cq, &entry, 1), -FI_EAGAIN);
			EXPECT(errno, EDOM);
		}
		usleep(1000);
	}
}

static void sleep_until(const char *file)
{
	while (access(file, F_OK))
		usleep(10000);
}

static void reset(const char *unused)
{
	need_profile();
	fi_profile_reset(profile, 0);
}

static void print_variable(const char *name)
{
	struct fi_profile_info about = { .size = sizeof(about) };
	union {
		uint64_t number;
		char text[FI_PROFILE_SET_SIZE];
	} value;
	size_t size = sizeof(value);
	uint32_t id;

	need_profile();
	CHECK(ext->find_var(profile, name, &id));
	CHECK(ext->describe_var(profile, id, &about));
	if (profile->ops->read_var(profile, id, &value, &size) == -FI_ENODATA)
		printf("%s absent", name);
	else if (about.desc.datatype.primitive == FI_UINT64)
		printf("%s %" PRIu64, name, value.number);
	else
		printf("%s %s", name, value.text);
	if (about.quality != FI_PROFILE_EXACT)
		printf(" (%s)", about.reason);
	putchar('\n');
}

/* As an application would that was built with a later, longer struct. */
static void print_nics(const char *unused)
{
	static struct {
		struct fi_profile_nic nic;
		uint64_t later;
	} list[MAX_LISTED];
	size_t count = MAX_LISTED, counted = 0;

	need_profile();
	list[0].nic.size = sizeof(size_t);
	EXPECT(ext->query_nics(profile, &list[0].nic, &count), -FI_ETOOSMALL);
	EXPECT(ext->query_nics(profile, NULL, &counted), 0);
	list[0].nic.size = sizeof(list[0]);
	EXPECT(ext->query_nics(profile, &list[0].nic, &count), counted);
	for (size_t i = 0; i < count; i++) {
		const struct fi_profile_nic *nic = &list[i].nic;

		printf("%s|%s|%s|locality %u|package %d|nodes %s|%" PRIu64
		       " Mb/s|%s|%s\n",
		       nic->name, nic->ifname, nic->pci, nic->locality,
		       nic->package, nic->nodeset, nic->ports[0].megabits,
		       nic->remedy, nic->reason);
	}
}

static void print_counters(const char *unused)
{
	static struct fi_profile_nic_counter list[MAX_LISTED];
	size_t count = MAX_LISTED;

	need_profile();
	list[0].size = sizeof(list[0]);
	count = (size_t) CHECK(ext->query_nic_counters(profile, list, &count));
	for (size_t i = 0; i < count; i++)
		if (list[i].change)
			printf("NIC %u port %u %s/%s %" PRIu64
			       " %s|concern %u|state %u\n",
			       list[i].nic, list[i].port, list[i].source,
			       list[i].name, list[i].change, list[i].unit,
			       list[i].concern, list[i].state);
}

static void *read_again_and_again(void *unused)
{
	uint32_t ids[2];
	uint64_t values[ARRAY_SIZE(ids)];

	CHECK(ext->find_var(profile, "nic.count", &ids[0]));
	CHECK(ext->find_var(profile, "nic.tx_bytes", &ids[1]));
	for (int i = 0; i < 50; i++) {
		CHECK(ext->read_vars(profile, ids, values, ARRAY_SIZE(ids)));
		EXPECT(values[0], 1);
		EXPECT(values[1], 0);
	}
	return NULL;
}

/* Other threads read, while this one polls and opens the named domain. */
static void race(const char *domain_name)
{
	struct fi_cq_tagged_entry entry;
	struct fid_domain *domain;
	pthread_t readers[2];

	need_profile();
	name_domain(domain_name);
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		EXPECT(pthread_create(&readers[i], NULL, read_again_and_again,
				      NULL),
		       0);
	for (int i = 0; i < 50; i++) {
		CHECK(fi_domain(net.fabric, info, &domain, NULL));
		EXPECT(fi_cq_read(port->rx_cq, &entry, 1), -FI_EAGAIN);
		CHECK(fi_close(&domain->fid));
	}
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		EXPECT(pthread_join(readers[i], NULL), 0);
}

/* The child takes the remaining steps, on a fabric of its own. */
static void go_on_in_child(const char *unused)
{
	pid_t child = fork();
	int status;

	if (child) {
		EXPECT(waitpid(child, &status, 0), child);
		EXPECT(status, 0);
		exit(EXIT_SUCCESS);
	}
	net = (struct net){ 0 };
	profile = NULL;
}

static void load(const char *library)
{
	REQUIRE(dlopen(library, RTLD_NOW));
}

/* Microseconds since the last such step: elapsed, then on a CPU. */
static void print_lap(const char *unused)
{
	static uint64_t wall, cpu;
	uint64_t wall_now = clock_ns(CLOCK_MONOTONIC);
	uint64_t cpu_now = clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	if (wall)
		printf("%" PRIu64 " %" PRIu64 "\n",
		       (wall_now - wall) / NS_PER_US,
		       (cpu_now - cpu) / NS_PER_US);
	wall = wall_now;
	cpu = cpu_now;
}

static void die(const char *unused)
{
	raise(SIGKILL);
}

static const struct {
	const char *name;
	void (*take)(const char *value);
} steps[] = {
	{ "domain", name_domain },
	{ "nic", name_nic },
	{ "bus", place_nic },
	{ "source", set_source },
	{ "open", open_domain },
	{ "close-domain", close_domain },
	{ "close", close_all },
	{ "send", send_bytes },
	{ "bind", bind_to },
	{ "sh", run_shell },
	{ "poll-until", poll_until },
	{ "sleep-until", sleep_until },
	{ "reset", reset },
	{ "var", print_variable },
	{ "nics", print_nics },
	{ "counters", print_counters },
	{ "race", race },
	{ "fork", go_on_in_child },
	{ "load", load },
	{ "lap", print_lap },
	{ "die", die },
};

int main(int argc, char **argv)
{
	struct fi_info *hints = net_hints(mock.name);

	setvbuf(stdout, NULL, _IOLBF, 0);
	info = net_find(hints, FIXTURE_API);
	REQUIRE(info);
	fi_freeinfo(hints);
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *name = strsep(&value, "=");
		size_t step = 0;

		while (strcmp(steps[step].name, name) != 0)
			if (++step == ARRAY_SIZE(steps))
				fail("no step is called %s", name);
		steps[step].take(value);
	}
	return EXIT_SUCCESS;
}
