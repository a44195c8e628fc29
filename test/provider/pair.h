/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Two endpoints on the real provider that TEST_PROVIDER names. */
#ifndef TEST_PAIR_H
#define TEST_PAIR_H

#include "provider/cases.h"

extern struct net *net;
extern struct port *sender, *receiver;

/* The sender's bytes, none of them 0, and where they go. */
#define BUFFER_SIZE 300000
extern char sent[BUFFER_SIZE], received[BUFFER_SIZE];

struct fi_info *pair_hints(void);

/* Frees the hints. Options may be NULL. */
void open_pair(struct fi_info *hints, const struct port_options *options);

/* Checks that this much arrived and no more, then clears it. */
void expect_received(size_t length);

/* Moves one tagged message, and reads both completions. */
void transfer(size_t length);

/*
 * An endpoint in the latest snapshot. It is found by its address, since a hook
 * stacked above gives the application other fids.
 */
const struct snap_object *seen_endpoint(struct fid_ep *ep);

#endif
