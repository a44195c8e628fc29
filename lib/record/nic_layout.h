/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The entries of a record's NIC blocks. The rules of layout.h hold. */
#ifndef RECORD_NIC_LAYOUT_H
#define RECORD_NIC_LAYOUT_H

#include <stdint.h>

#define REC_SET_BITS 2048
#define REC_MAX_NICS 64
#define REC_MAX_NIC_USES 64
#define REC_MAX_NIC_COUNTERS 4096
#define REC_MAX_PORTS 4
#define REC_MAX_FANS 8
#define REC_NO_PACKAGE (-1)
#define REC_NO_TEMPERATURE INT32_MIN

/* CPUs or NUMA nodes, as the kernel numbers them. Empty if unknown. */
struct rec_set {
	uint64_t words[REC_SET_BITS / 64];
};

enum rec_node_flag {
	REC_NODE_LISTED = 1 << 0,     /* the NICs include those not in use */
	REC_NODE_FOREIGN = 1 << 1,    /* the topology is another machine's */
	REC_NODE_OTHER_ROOT = 1 << 2, /* sysfs was read under HWLOC_FSROOT */
};

struct rec_fan {
	char name[28]; /* empty if unused */
	uint32_t rpm;
};

/* What a process saw of its host. */
struct rec_node {
	struct rec_set binding; /* of all its threads together */
	uint64_t net_namespace; /* inode of /proc/self/ns/net */
	uint64_t sensed_ns;
	uint32_t flags;
	int32_t cpu_temperature; /* the hottest, in thousandths of a degree C */
	struct rec_fan fans[REC_MAX_FANS];
};

enum rec_nic_class {
	REC_NIC_OTHER,
	REC_NIC_NETDEV,
	REC_NIC_RDMA,
	REC_NIC_CXI,
	REC_NIC_CLASSES,
};

enum rec_nic_flag {
	REC_NIC_ENSLAVED = 1 << 0,  /* to a bond or bridge */
	REC_NIC_HIDDEN = 1 << 1,    /* sysfs shows another network namespace */
	REC_NIC_STRADDLES = 1 << 2, /* its bond has a member on other CPUs */
};

enum rec_port_state {
	REC_PORT_UNKNOWN,
	REC_PORT_DOWN,
	REC_PORT_INIT,
	REC_PORT_ARMED,
	REC_PORT_ACTIVE,
	REC_PORT_STATES,
};

enum rec_link_layer {
	REC_LINK_UNKNOWN,
	REC_LINK_INFINIBAND,
	REC_LINK_ETHERNET,
	REC_LINK_LAYERS,
};

/* Unused while number is 0. Any other field is 0 if unknown. */
struct rec_port {
	uint8_t number;
	uint8_t state;	    /* enum rec_port_state */
	uint8_t link_layer; /* enum rec_link_layer */
	uint8_t reserved;
	uint32_t mtu;
	uint32_t megabits; /* per second */
};

/* A string is empty, and a number 0, if unknown. */
struct rec_nic {
	char name[64];
	char pci[24];
	uint32_t nic_class; /* enum rec_nic_class */
	uint32_t flags;

	struct rec_set cpus;
	struct rec_set numa_nodes;
	int32_t package;	 /* or REC_NO_PACKAGE */
	uint32_t pcie_megabytes; /* per second */
	uint16_t vendor_id;
	uint16_t device_id;
	int32_t temperature; /* or REC_NO_TEMPERATURE */
	char vendor[48];
	char model[80];
	char place_reason[128]; /* why cpus is empty */

	struct rec_port ports[REC_MAX_PORTS];
	uint64_t guid;
	char firmware[64];
	char port_reason[96]; /* why libibverbs said nothing */

	/* When its counters were first and last read */
	uint64_t first_ns;
	uint64_t last_ns;
};

enum rec_found_by {
	REC_FOUND_BY_NOTHING,
	REC_FOUND_BY_FID_NIC,
	REC_FOUND_BY_NAME,
	REC_FOUND_BY_ADDRESS,
	REC_FOUND_BY_WAYS,
};

/* Stands for every domain, open or closed, that agrees in all but bytes. */
struct rec_nic_use {
	char provider[48];
	char domain[64];
	char interface[64];  /* a NIC, or the bond or VLAN above some */
	char reason[92];     /* why there is no NIC */
	uint32_t found_by;   /* enum rec_found_by */
	uint64_t nics;	     /* bit n stands for the record's NIC n */
	uint64_t sent_bytes; /* through the domains that have closed */
};

enum rec_counter_source {
	REC_FROM_STATISTICS,
	REC_FROM_COUNTERS,
	REC_FROM_HW_COUNTERS,
	REC_FROM_TELEMETRY,
	REC_COUNTER_SOURCES,
};

/* From best to worst. */
enum rec_counter_state {
	REC_COUNTER_EXACT,
	REC_COUNTER_WRAPPED,
	REC_COUNTER_SATURATED,
	REC_COUNTER_RESET,
	REC_COUNTER_UNREAD, /* there is no second reading */
	REC_COUNTER_STATES,
};

/* In the kernel's own unit. */
struct rec_nic_counter {
	char name[44];
	uint8_t nic;
	uint8_t port;	/* 0 for the whole device */
	uint8_t source; /* enum rec_counter_source */
	uint8_t state;	/* enum rec_counter_state */
	uint64_t last;
	uint64_t change;
};

#endif
