// SPDX-License-Identifier: GPL-2.0-only
/* Following a probe's pointers, none of which is trusted. */
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "event/fetch.h"

static_assert(KTRACER_FETCHES_MAX * KTRACER_FETCH_STRING_MAX <= KTRACER_PAYLOAD_MAX);

/* Whose memory may be read, and how. */
enum access {
	ACCESS_ANY,
	ACCESS_USER,
	ACCESS_USER_FAULTING,
};

static long fetch_bytes(void *to, u64 from, size_t size, enum access access)
{
	if (access == ACCESS_USER_FAULTING)
		return copy_from_user(to, u64_to_user_ptr(from), size) ? -EFAULT : 0;
	if (access == ACCESS_USER || from < TASK_SIZE_MAX)
		return copy_from_user_nofault(to, u64_to_user_ptr(from), size);
	return copy_from_kernel_nofault(to, (const void *)from, size);
}

/* Returns the length with the NUL, if that fitted, or 0. No page past the NUL is touched. */
static size_t fetch_string(char *to, u64 from, enum access access)
{
	size_t length = 0, part, found;

	while (length < KTRACER_FETCH_STRING_MAX) {
		part = min_t(size_t, KTRACER_FETCH_STRING_MAX - length,
			     PAGE_SIZE - offset_in_page(from + length));
		if (fetch_bytes(to + length, from + length, part, access))
			break;
		found = strnlen(to + length, part);
		if (found < part)
			return length + found + 1;
		length += part;
	}
	return length;
}

/* Sets @value to the value, or for a string to its address. */
static bool fetch_value(const struct ktracer_fetch *fetch, const struct pt_regs *regs,
			enum access access, u64 *value)
{
	unsigned int step;
	u64 address;
	size_t size;

	if (fetch->is_unknown)
		return false;
	*value = ktracer_fetch_register(fetch->reg, regs);
	for (step = 0; step < fetch->steps; step++) {
		address = *value + fetch->offsets[step];
		size = step + 1 < fetch->steps ? ktracer_arch_pointer_size(regs) : fetch->size;
		*value = size ? 0 : address;
		if (size && fetch_bytes(value, address, size, access))
			return false;
	}
	if (fetch->width)
		*value = *value >> fetch->shift & GENMASK_ULL(fetch->width - 1, 0);
	if (fetch->is_signed)
		*value = sign_extend64(*value, fetch->width - 1);
	return true;
}

/* Returns the bytes that it has read, or 0. */
static size_t fetch_array(char *to, u64 from, u64 count, enum access access)
{
	size_t size = min_t(u64, count, KTRACER_PAYLOAD_MAX / sizeof(u64)) * sizeof(u64);

	return fetch_bytes(to, from, size, access) ? 0 : size;
}

static size_t fetch_dynamic(const struct ktracer_fetch *fetch, const struct pt_regs *regs, char *to,
			    u64 from, enum access access)
{
	if (!fetch->is_array)
		return fetch_string(to, from, access);
	return fetch_array(to, from, ktracer_fetch_register(fetch->count_reg, regs), access);
}

/**
 * ktracer_fetches_fault_in() - bring in the pages that a probe in a program is about to read
 * @fetches: the probe's
 * @regs: the program's
 *
 * Context: Process context.
 */
void ktracer_fetches_fault_in(const struct ktracer_fetches *fetches, struct pt_regs *regs)
{
	const struct ktracer_fetch *fetch;
	char string[KTRACER_FETCH_STRING_MAX];
	u64 value;

	for (fetch = fetches->list; fetch < fetches->list + fetches->count; fetch++)
		if (fetch_value(fetch, regs, ACCESS_USER_FAULTING, &value) && !fetch->size)
			fetch_string(string, value, ACCESS_USER_FAULTING);
}

static noinline void write_values(struct ktracer_sink *sink, u32 kind, unsigned long func,
				  const struct ktracer_fetches *fetches, struct pt_regs *regs)
{
	enum access access = user_mode(regs) ? ACCESS_USER : ACCESS_ANY;
	struct ktracer_probe_event event = { .func = func,
					     .common_sp = kernel_stack_pointer(regs) };
	size_t fixed = sizeof(event) + fetches->count * sizeof(u64), used = 0, length;
	char *strings = access == ACCESS_USER ? raw_cpu_ptr(sink->scratch)->bytes :
						raw_cpu_ptr(sink->scratch)->kprobe_strings;
	u64 slots[KTRACER_FETCHES_MAX];
	struct kvec pieces[] = {
		{ &event.func, sizeof(event) - sizeof(event.header) },
		{ slots, fetches->count * sizeof(u64) },
		{ strings },
	};
	unsigned int i;
	bool found;

	for (i = 0; i < fetches->count; i++) {
		slots[i] = 0;
		found = !fetches->are_stale &&
			fetch_value(&fetches->list[i], regs, access, &slots[i]);
		if (!fetches->list[i].size) {
			length = found ? fetch_dynamic(&fetches->list[i], regs, strings + used,
						       slots[i], access) :
					 0;
			slots[i] = ktracer_data_loc(fixed + used, length);
			used += length;
			found = length;
		}
		if (!found)
			event.common_missing |= BIT(i);
	}
	pieces[2].iov_len = used;
	ktracer_sink_write(sink, kind, pieces, ARRAY_SIZE(pieces));
}

/**
 * ktracer_fetches_write() - write the event of a probe's hit
 * @sink: where to
 * @kind: its context and type
 * @func: the probed address
 * @fetches: what it holds besides
 * @regs: at the probe
 *
 * Context: A kprobe's handler, or with a user's @regs, a task with preemption disabled.
 */
void ktracer_fetches_write(struct ktracer_sink *sink, u32 kind, unsigned long func,
			   const struct ktracer_fetches *fetches, struct pt_regs *regs)
{
	if (fetches->is_indirect)
		write_values(sink, kind, func, fetches, regs);
	else
		ktracer_fetches_write_plain(KTRACER_ANY, sink, kind, &func, fetches, fetches->count,
					    regs);
}
