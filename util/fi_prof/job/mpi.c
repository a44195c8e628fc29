/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <inttypes.h>

#include "job/layouts.h"

/* By the tag, negated. */
static const char *const open_mpi_collectives[] = {
	[10] = "MPI_Allgather",	     [11] = "MPI_Allgatherv",
	[12] = "MPI_Allreduce",	     [13] = "MPI_Alltoall",
	[14] = "MPI_Alltoallv",	     [15] = "MPI_Alltoallw",
	[16] = "MPI_Barrier",	     [17] = "MPI_Bcast",
	[18] = "MPI_Exscan",	     [19] = "MPI_Gather",
	[20] = "MPI_Gatherv",	     [21] = "MPI_Reduce",
	[22] = "MPI_Reduce_scatter", [23] = "MPI_Reduce_scatter_block",
	[24] = "MPI_Scan",	     [25] = "MPI_Scatter",
	[26] = "MPI_Scatterv",
};

static const char *const mpich_collectives[] = {
	[1] = "MPI_Barrier",
	[2] = "MPI_Bcast",
	[3] = "MPI_Gather",
	[4] = "MPI_Gatherv",
	[5] = "MPI_Scatter",
	[6] = "MPI_Scatterv",
	[7] = "MPI_Allgather",
	[8] = "MPI_Allgatherv",
	[9] = "MPI_Alltoall",
	[10] = "MPI_Alltoallv",
	[11] = "MPI_Reduce",
	[14] = "MPI_Allreduce",
	[17] = "MPI_Reduce_scatter",
	[20] = "MPI_Scan",
	[24] = "MPI_Exscan",
	[25] = "MPI_Alltoallw",
	[28] = "MPI_Reduce_scatter_block",
};

static void decode_open_mpi(const struct layout *layout, uint32_t protocol,
			    struct mpi_tag *mpi)
{
	uint32_t sign = UINT32_C(1) << (layout->tag.width - 1);
	int64_t tag = (int64_t) ((uint32_t) mpi->tag ^ sign) - sign;

	mpi->tag = (int32_t) tag;
	mpi->synchronous = protocol & OPEN_MPI_SYNC;
	if (tag < 0)
		mpi->role = ROLE_COLLECTIVE;
	if (tag < 0 && (uint64_t) -tag < ARRAY_SIZE(open_mpi_collectives))
		mpi->collective = open_mpi_collectives[-tag];
	if (protocol & OPEN_MPI_ACK)
		mpi->role = ROLE_ACK;
}

static void decode_mpich(const struct layout *layout, uint32_t protocol,
			 struct mpi_tag *mpi)
{
	uint32_t sync = layout->protocol.width == MPICH_OLD_PROTOCOLS
				? MPICH_ACTIVE
				: MPICH_SYNC;

	mpi->synchronous = protocol & sync;
	if (mpi->communicator & MPICH_COLLECTIVE) {
		mpi->role = ROLE_COLLECTIVE;
		if ((size_t) mpi->tag < ARRAY_SIZE(mpich_collectives))
			mpi->collective = mpich_collectives[mpi->tag];
	}
	mpi->communicator >>= MPICH_COMMUNICATOR_SHIFT;
	if (protocol & (MPICH_DYNAMIC | MPICH_ACTIVE) & ~sync)
		mpi->role = ROLE_INTERNAL;
	else if (protocol & MPICH_ACK)
		mpi->role = ROLE_ACK;
}

struct mpi_tag mpi_decode(const struct layout *layout, uint64_t tag,
			  uint64_t ignore)
{
	struct mpi_tag mpi = { .role = ROLE_RAW, .source = NO_SOURCE };

	if (!layout)
		return mpi;
	mpi.role = ROLE_INTERNAL;
	if (tag == REC_UNTAGGED)
		return mpi;
	tag &= ~ignore;
	mpi.role = ROLE_USER;
	mpi.communicator = value_of(layout->context, tag);
	mpi.tag = (int32_t) value_of(layout->tag, tag);
	mpi.any_tag = value_of(layout->tag, ignore) & 1;
	mpi.any_source = value_of(layout->source, ignore);
	if (layout->source.width && !mpi.any_source)
		mpi.source = (int32_t) value_of(layout->source, tag);
	if (layout->family == OPEN_MPI)
		decode_open_mpi(layout, value_of(layout->protocol, tag), &mpi);
	else
		decode_mpich(layout, value_of(layout->protocol, tag), &mpi);
	return mpi;
}

struct label communicator_name(uint32_t communicator)
{
	struct label label;

	if (communicator <= COMMUNICATOR_SELF)
		SET_TEXT(label.text,
			 communicator ? "MPI_COMM_SELF" : "MPI_COMM_WORLD");
	else
		snprintf(label.text, sizeof(label.text), "communicator %u",
			 communicator);
	return label;
}

struct phrase tag_label(const struct layout *layout, uint64_t tag,
			uint64_t ignore)
{
	struct mpi_tag mpi = mpi_decode(layout, tag, ignore);
	bool raw = mpi.role == ROLE_RAW || mpi.role == ROLE_INTERNAL;

	if (tag == REC_UNTAGGED)
		return phrase_printf("untagged");
	if (raw ? ignore == UINT64_MAX : mpi.any_tag)
		return phrase_printf("any");
	if (raw && ignore)
		return phrase_printf("0x%" PRIx64 " ignoring 0x%" PRIx64, tag,
				     ignore);
	if (raw)
		return phrase_printf("0x%" PRIx64, tag);
	if (mpi.collective)
		return phrase_printf("%s", mpi.collective);
	if (mpi.role == ROLE_COLLECTIVE)
		return phrase_printf("collective %d", mpi.tag);
	return phrase_printf("%d", mpi.tag);
}

struct phrase tag_phrase(const struct layout *layout, uint64_t tag,
			 uint64_t ignore)
{
	struct mpi_tag mpi = mpi_decode(layout, tag, ignore);
	struct phrase label = tag_label(layout, tag, ignore);

	if (tag == REC_UNTAGGED)
		return phrase_printf("no tag");
	if (!strcmp(label.text, "any"))
		label = phrase_printf("any tag");
	else if (mpi.role == ROLE_COLLECTIVE && !mpi.collective)
		label = phrase_printf("a collective (tag %d)", mpi.tag);
	else if (!mpi.collective)
		label = phrase_printf("tag %s", label.text);
	if (mpi.role == ROLE_RAW || mpi.role == ROLE_INTERNAL ||
	    !mpi.communicator)
		return label;
	return phrase_printf("%s on %s", label.text,
			     communicator_name(mpi.communicator).text);
}
