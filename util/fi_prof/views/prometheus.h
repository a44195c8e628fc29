/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A job in Prometheus's text format. No label names a peer or a tag. */
#ifndef VIEWS_PROMETHEUS_H
#define VIEWS_PROMETHEUS_H

#include "analysis/overview.h"

void prometheus_print(const struct overview *overview, FILE *out);

#endif
