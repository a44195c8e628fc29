/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the bytes of a record to a snapshot, trusting none of them. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "record/snapshot.h"

struct parser {
	struct snapshot *snapshot;
	struct snap_error *error;
	const char *image;
	struct snap_object *owner; /* of the block that is being read */
};

struct block_reader {
	size_t entry_size; /* the least that this format version writes */
	bool (*read)(struct parser *parser, const struct rec_block *block,
		     const void *entry);
};

static printf_like(2, 3) bool refuse(struct snap_error *error,
				     const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return false;
}

static bool damaged(const struct parser *parser, const char *what)
{
	return refuse(parser->error, "damaged: %s", what);
}

bool snapshot_check_header(const void *image, size_t size,
			   struct snap_error *error)
{
	const struct rec_header *header = image;

	if (!size)
		return refuse(error, "empty");
	if (size < sizeof(header->magic))
		return refuse(error, "truncated, or not a profile record");
	if (header->magic == __builtin_bswap64(REC_MAGIC))
		return refuse(error, "written with the other byte order");
	if (header->magic != REC_MAGIC)
		return refuse(error, "not a profile record");
	if (size >= offsetof(struct rec_header, first_block) &&
	    header->version > REC_VERSION)
		return refuse(error,
			      "format version %u is newer than this release "
			      "reads (%u)",
			      header->version, REC_VERSION);
	if (size < sizeof(*header))
		return refuse(error, "truncated within its header");
	if (!header->version || header->size > REC_MAX_SIZE ||
	    header->first_block < sizeof(*header) ||
	    header->first_block > header->size ||
	    (header->first_block | header->size) % REC_ALIGN ||
	    header->state > REC_EXITED || header->level > REC_LEVEL_FULL ||
	    header->mode > REC_MODE_TRACK)
		return refuse(error, "damaged: impossible header");
	if (size < header->size)
		return refuse(error, "truncated: %zu of %" PRIu64 " bytes",
			      size, header->size);
	return true;
}

/* Grows an array to powers of two, so that its count gives its capacity. */
static inline bool append(const struct parser *parser, void *array,
			  size_t *count, const void *item, size_t size)
{
	size_t capacity = *count ? (size_t) 1 << bucket_of(*count - 1, 64) : 0;
	char *items;

	memcpy(&items, array, sizeof(items));
	if (*count == capacity) {
		items = reallocarray(items, MAX(capacity * 2, 1), size);
		if (!items)
			return refuse(parser->error, "%s", strerror(ENOMEM));
		memcpy(array, &items, sizeof(items));
	}
	memcpy(items + (*count)++ * size, item, size);
	return true;
}

#define APPEND(parser, array, item) \
	append(parser, &(array).at, &(array).count, item, sizeof(*(array).at))

/* A block can outlive its owner in a copy taken while an object closed. */
static struct snap_object *object_of(const struct parser *parser, uint32_t id)
{
	return (struct snap_object *) snapshot_object(parser->snapshot, id);
}

static bool sound_object(const struct rec_object *rec, uint32_t id)
{
	return rec->parent < id && rec->rx_ctx_bits < 64 &&
	       rec->address_length <= REC_ADDRESS_MAX &&
	       rec->unexpected.method <= REC_METHOD_CLAIM &&
	       rec->unexpected.quality_now <= REC_EXACT &&
	       rec->unexpected.quality_past <= REC_EXACT &&
	       rec->queue[REC_TX].eagain.call < CALLS &&
	       rec->queue[REC_RX].eagain.call < CALLS &&
	       rec->probe.call < CALLS && rec->type < REC_TYPES;
}

static bool read_object(struct parser *parser, const struct rec_block *block,
			const void *entry)
{
	struct snap_object object = { .id = block->owner };

	object.rec = *(const struct rec_object *) entry;
	if (!object.rec.opened_ns)
		return true;
	if (!sound_object(&object.rec, object.id))
		return damaged(parser, "impossible object");
	TERMINATE(object.rec.provider);
	TERMINATE(object.rec.name);
	TERMINATE(object.rec.unexpected.reason);
	TERMINATE(object.rec.unexpected.limit_setting);
	unexpected_merge(&parser->snapshot->totals.unexpected,
			 &object.rec.unexpected);
	return APPEND(parser, parser->snapshot->objects, &object);
}

static bool read_op(struct parser *parser, const struct rec_block *block,
		    const void *entry)
{
	const struct rec_op *op = entry;
	struct snap_object *endpoint;

	if (op->state == REC_OP_UNUSED)
		return true;
	if (op->state > REC_OP_SILENT || op->call >= CALLS ||
	    op->error >= ERRORS)
		return damaged(parser, "impossible operation");
	endpoint = object_of(parser, op->endpoint);
	if (!endpoint || op->call == CALL_TPEEK)
		return true;
	if (op->state == REC_OP_PENDING)
		return APPEND(parser, endpoint->pending, op);
	return APPEND(parser, endpoint->history, op);
}

static bool read_peer(struct parser *parser, const struct rec_block *block,
		      const void *entry)
{
	struct snap_object *endpoint = parser->owner;
	struct rec_peer peer = { 0 };

	memcpy(&peer, entry, MIN(block->entry_size, sizeof(peer)));
	if (!endpoint || block->key >= REC_TABLES || !peer.messages)
		return true;
	return APPEND(parser, endpoint->peers[block->key], &peer);
}

/* Points into the image until keep_addresses() runs. */
static bool read_address(struct parser *parser, const struct rec_block *block,
			 const void *entry)
{
	struct snap_object *book = parser->owner;
	const struct rec_address *rec = entry;
	struct snap_address address = {
		.peer = rec->peer,
		.bytes = rec->bytes,
		.length = rec->length,
		.flags = rec->flags,
	};

	if (!book || !address.length)
		return true;
	if (address.length > block->entry_size - sizeof(*rec) ||
	    address.length > REC_ADDRESS_MAX)
		return damaged(parser, "impossible address");
	book->addresses.storage_size += address.length;
	return APPEND(parser, book->addresses, &address);
}

static bool read_message(struct parser *parser, const struct rec_block *block,
			 const void *entry)
{
	struct snap_object *endpoint = parser->owner;
	const struct rec_message *message = entry;

	if (!endpoint || (message->state != REC_MESSAGE_SEEN &&
			  message->state != REC_MESSAGE_HELD))
		return true;
	return APPEND(parser, endpoint->messages, message);
}

static bool read_series(struct parser *parser, const struct rec_block *block)
{
	uint64_t *total = totals_series(&parser->snapshot->totals, block->key);
	struct snap_object *owner = parser->owner;
	const uint64_t *words = (const uint64_t *) (block + 1);

	if (block->stride != sizeof(*words))
		return damaged(parser, "impossible series");
	series_merge(block->key, total, words, block->count);
	if (owner && block->key == REC_SERIES_COUNTERS)
		series_merge(block->key, owner->counters, words, block->count);
	if (owner && block->count && series_sends(block->key))
		owner->sent_bytes += words[REC_CALL_BYTES];
	return true;
}

static bool read_nics(struct parser *parser, const struct rec_block *block)
{
	int ret = nics_read_block(&parser->snapshot->nics, block);

	if (ret == -ENOMEM)
		return refuse(parser->error, "%s", strerror(ENOMEM));
	return !ret || damaged(parser, "impossible NIC");
}

static const struct block_reader block_readers[] = {
	[REC_OBJECT] = { sizeof(struct rec_object), read_object },
	[REC_OPS] = { sizeof(struct rec_op), read_op },
	[REC_PEERS] = { REC_PEER_MIN_SIZE, read_peer },
	[REC_ADDRESSES] = { sizeof(struct rec_address), read_address },
	[REC_MESSAGES] = { sizeof(struct rec_message), read_message },
};

static bool read_block(struct parser *parser, const struct rec_block *block)
{
	const char *entry = (const char *) (block + 1);
	const struct block_reader *reader;

	if ((uint64_t) block->count * block->stride >
		    block->size - sizeof(*block) ||
	    block->entry_size > block->stride ||
	    block->stride % sizeof(uint64_t))
		return damaged(parser, "entries overrun their block");
	parser->owner = object_of(parser, block->owner);
	if (block->kind == REC_SERIES)
		return read_series(parser, block);
	if (block->kind >= REC_NODE && block->kind <= REC_NIC_COUNTERS)
		return read_nics(parser, block);
	if (block->kind >= ARRAY_SIZE(block_readers) ||
	    !block_readers[block->kind].read)
		return true;

	reader = &block_readers[block->kind];
	if (block->entry_size < reader->entry_size)
		return damaged(parser, "entries are too short");
	for (uint32_t i = 0; i < block->count; i++, entry += block->stride)
		if (!reader->read(parser, block, entry))
			return false;
	return true;
}

/* Objects get a pass of their own, since the other blocks refer to them. */
static bool read_blocks(struct parser *parser, bool objects)
{
	const struct rec_header *header = &parser->snapshot->header;
	const struct rec_block *block;

	for (size_t offset = header->first_block; offset < header->size;
	     offset += block->size) {
		block = (const struct rec_block *) (parser->image + offset);
		if (!block->size || block->size % REC_ALIGN ||
		    block->size > header->size - offset)
			return damaged(parser,
				       "a block has an impossible size");
		if (block->kind != REC_FREE &&
		    (block->kind == REC_OBJECT) == objects &&
		    !read_block(parser, block))
			return false;
	}
	return true;
}

static int by_id(const void *one, const void *other)
{
	return COMPARE(((const struct snap_object *) one)->id,
		       ((const struct snap_object *) other)->id);
}

/* An endpoint's two sides may count their posts on different CQs. */
static int by_end(const void *left, const void *right)
{
	const struct rec_op *one = left, *other = right;

	return one->time_ns != other->time_ns
		       ? COMPARE(one->time_ns, other->time_ns)
		       : COMPARE(one->serial, other->serial);
}

static int by_post(const void *one, const void *other)
{
	return COMPARE(((const struct rec_op *) one)->serial,
		       ((const struct rec_op *) other)->serial);
}

/* Peers and addresses both start with their key. */
static int by_key(const void *one, const void *other)
{
	return COMPARE(*(const uint64_t *) one, *(const uint64_t *) other);
}

static int by_sight(const void *one, const void *other)
{
	return COMPARE(((const struct rec_message *) one)->serial,
		       ((const struct rec_message *) other)->serial);
}

static void trim_history(struct snap_ops *history)
{
	struct rec_op *kept;

	ARRAY_SORT(*history, by_end);
	if (history->count > REC_HISTORY) {
		memmove(history->at, history->at + history->count - REC_HISTORY,
			REC_HISTORY * sizeof(*kept));
		history->count = REC_HISTORY;
		kept = realloc(history->at, REC_HISTORY * sizeof(*kept));
		if (kept)
			history->at = kept;
	}
	ARRAY_SORT(*history, by_post);
}

static bool keep_addresses(const struct parser *parser,
			   struct snap_object *book)
{
	struct snap_address *address;
	bool sorted = true;
	uint8_t *cursor;

	if (!book->addresses.count)
		return true;
	cursor = book->addresses.storage = malloc(book->addresses.storage_size);
	if (!cursor)
		return refuse(parser->error, "%s", strerror(ENOMEM));
	array_for_each(address, book->addresses) {
		address->bytes =
			memcpy(cursor, address->bytes, address->length);
		cursor += address->length;
		sorted &= address == book->addresses.at ||
			  address[-1].peer < address->peer;
	}
	/* Each of many ranks may list all the others, usually in order. */
	if (!sorted)
		ARRAY_SORT(book->addresses, by_key);
	return true;
}

static bool finish_object(const struct parser *parser,
			  struct snap_object *object)
{
	ARRAY_SORT(object->pending, by_post);
	trim_history(&object->history);
	for (size_t table = 0; table < REC_TABLES; table++)
		ARRAY_SORT(object->peers[table], by_key);
	ARRAY_SORT(object->messages, by_sight);
	return keep_addresses(parser, object);
}

static void read_header(struct rec_header *header, const void *image)
{
	*header = *(const struct rec_header *) image;
	TERMINATE(header->boot_id);
	TERMINATE(header->host);
	TERMINATE(header->run);
	TERMINATE(header->job);
	TERMINATE(header->mpi_library);
	TERMINATE(header->providers);
	TERMINATE(header->command);
	header->rank = MAX(header->rank, REC_NO_RANK);
}

static bool parse(struct parser *parser)
{
	struct snapshot *snapshot = parser->snapshot;
	struct snap_object *object;

	read_header(&snapshot->header, parser->image);
	nics_init(&snapshot->nics);
	if (!read_blocks(parser, true))
		return false;
	ARRAY_SORT(snapshot->objects, by_id);
	for (size_t i = 1; i < snapshot->objects.count; i++)
		if (snapshot->objects.at[i - 1].id ==
		    snapshot->objects.at[i].id)
			return damaged(parser, "two objects have one id");
	if (!read_blocks(parser, false))
		return false;
	array_for_each(object, snapshot->objects)
		if (!finish_object(parser, object))
			return false;
	nics_settle(snapshot);
	snapshot->totals.level = snapshot->header.level;
	snapshot->totals.incomplete =
		snapshot->totals.counters[COUNTER_UNCOUNTED] != 0;
	return true;
}

struct snapshot *snapshot_parse(const void *image, size_t size,
				struct snap_error *error)
{
	struct parser parser = { .error = error, .image = image };

	if (!snapshot_check_header(image, size, error))
		return NULL;
	parser.snapshot = calloc(1, sizeof(*parser.snapshot));
	if (!parser.snapshot) {
		refuse(error, "%s", strerror(ENOMEM));
		return NULL;
	}
	if (!parse(&parser)) {
		snapshot_free(parser.snapshot);
		return NULL;
	}
	return parser.snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	struct snap_object *object;

	if (!snapshot)
		return;
	array_for_each(object, snapshot->objects) {
		free(object->pending.at);
		free(object->history.at);
		for (size_t table = 0; table < REC_TABLES; table++)
			free(object->peers[table].at);
		free(object->addresses.at);
		free(object->addresses.storage);
		free(object->messages.at);
	}
	free(snapshot->objects.at);
	nics_free(&snapshot->nics);
	free(snapshot->image);
	free(snapshot);
}
