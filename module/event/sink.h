/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What hooks write to. An event of fixed size is written in place:
 *
 *	if (ktracer_begin(&writer, sink, context | KTRACER_TYPE_x, event)) {
 *		ktracer_field(event, nr) = nr;
 *		ktracer_end(&writer, event);
 *	}
 *
 * Preemption must be disabled from the one to the other, and every field must be set.
 */
#ifndef KTRACER_EVENT_SINK_H
#define KTRACER_EVENT_SINK_H

#include <linux/uio.h>

#include "event/context.h"
#include "event/syscalls.h"
#include "event/targets.h"
#include "event/tasks.h"
#include "event/types.h"
#include "ring/rings.h"

struct ktracer_scratch {
	char bytes[2 * KTRACER_PAYLOAD_MAX];
};

/**
 * struct ktracer_sink - all that an instance's hooks read and write
 * @targets: whose syscalls and probes are wanted
 * @function_hook: on each CPU, the one function hook that may write while another replaces it
 * @rings: where events go
 * @syscalls: which are wanted
 * @tasks: the task table
 * @scratch: where a task gathers an event before it knows its size
 */
struct ktracer_sink {
	struct ktracer_targets targets;
	const void *__percpu *function_hook;
	struct ktracer_rings rings;
	struct ktracer_syscalls syscalls;
	struct ktracer_tasks tasks;
	struct ktracer_scratch __percpu *scratch;
};

struct ktracer_writer {
	struct ktracer_ring *ring;
	struct ktracer_claim claim;
};

int ktracer_sink_init(struct ktracer_sink *sink, enum ktracer_mode mode, size_t size);
void ktracer_sink_destroy(struct ktracer_sink *sink);
void ktracer_sink_write(struct ktracer_sink *sink, u32 kind, const struct kvec *pieces,
			unsigned int count);
void ktracer_sink_write_string(struct ktracer_sink *sink, u32 kind, void *event, size_t size,
			       const char *string, size_t length);
void ktracer_sink_write_text(struct ktracer_sink *sink, enum ktracer_type type, const char *text,
			     size_t length);
void ktracer_sink_write_missed(struct ktracer_sink *sink, unsigned long func, u64 count);

static __always_inline bool ktracer_sink_wants(const struct ktracer_sink *sink,
					       const struct task_struct *task)
{
	return ktracer_targets_have(&sink->targets, task);
}

/* Where the byte at @offset of a joined event lies among its records. */
static __always_inline size_t ktracer_spread(size_t offset)
{
	if (offset < KTRACER_RECORD_SIZE)
		return offset;
	offset -= KTRACER_RECORD_SIZE;
	return (offset / KTRACER_EXTENSION_PAYLOAD + 1) * KTRACER_RECORD_SIZE +
	       offsetof(struct ktracer_extension, payload) + offset % KTRACER_EXTENSION_PAYLOAD;
}

/* Writes all but the fields of an event of @size bytes: the headers, and zeros after the end. */
static __always_inline void ktracer_frame(union ktracer_record *records, u32 kind, u64 time,
					  size_t size)
{
	size_t count = ktracer_ring_bytes(size) / KTRACER_RECORD_SIZE, i;
	size_t end = KTRACER_RECORD_SIZE + (count - 1) * KTRACER_EXTENSION_PAYLOAD;

	*(u32 *)records = kind;
	records->header.tid = current->pid;
	records->header.time = time;
	for (i = 1; i < count; i++)
		*(u64 *)&records[i] = KTRACER_TYPE_EXTENSION | i << 16 | (u64)size << 32;
	for (i = round_down(size, sizeof(u64)); i < end; i += sizeof(u64))
		*(u64 *)((void *)records + ktracer_spread(i)) = 0;
}

/* Returns the event's first record, or NULL if there is nothing to write. */
static __always_inline void *ktracer_writer_begin(struct ktracer_writer *writer,
						  struct ktracer_sink *sink, u32 kind, size_t size)
{
	union ktracer_record *records;

	writer->ring = ktracer_rings_local(&sink->rings);
	if (!ktracer_ring_claim(writer->ring, ktracer_ring_bytes(size), &writer->claim))
		return NULL;
	records = ktracer_ring_at(writer->ring, writer->claim.position);
	ktracer_frame(records, kind, writer->claim.time, size);
	return records;
}

static __always_inline void ktracer_writer_end(struct ktracer_writer *writer, size_t size)
{
	ktracer_ring_commit(writer->ring, writer->claim.position, ktracer_ring_bytes(size));
}

#define ktracer_begin(writer, sink, kind, event) \
	!!((event) = ktracer_writer_begin(writer, sink, kind, sizeof(*(event))))
#define ktracer_end(writer, event) ktracer_writer_end(writer, sizeof(*(event)))

/* A field of an event in the ring. Fields in the first record can also be set directly. */
#define ktracer_field(event, member)                    \
	(*(typeof((event)->member) *)((void *)(event) + \
				      ktracer_spread(offsetof(typeof(*(event)), member))))

#endif
