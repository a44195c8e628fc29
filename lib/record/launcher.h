/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a launcher's environment says of the process. */
#ifndef RECORD_LAUNCHER_H
#define RECORD_LAUNCHER_H

#include "record/layout.h"

/* Sets rank, world_size and job, which must start as REC_NO_RANK and zero. */
void read_launcher(struct rec_header *header);

#endif
