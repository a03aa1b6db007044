/* SPDX-License-Identifier: GPL-2.0-only */
/* What a syscall's pointers lead to. */
#ifndef KTRACER_EVENT_PAYLOAD_H
#define KTRACER_EVENT_PAYLOAD_H

#include <linux/limits.h>
#include <linux/types.h>
#include <ktracer/record.h>

#define KTRACER_PAYLOAD_MAX PATH_MAX

enum ktracer_payload_kind {
	KTRACER_PAYLOAD_NONE,
	KTRACER_PAYLOAD_STRING,
	KTRACER_PAYLOAD_ARGV,
	KTRACER_PAYLOAD_STRUCT,
	KTRACER_PAYLOAD_TIMESPEC,
	/* Its length is the next argument. */
	KTRACER_PAYLOAD_ADDRESS,
	/* The arguments of the call that i386's socketcall() stands for, then that call's data. */
	KTRACER_PAYLOAD_SOCKETCALL,
	/* Results, which are read at exit. The next argument points to an address's length. */
	KTRACER_PAYLOAD_FD_PAIR,
	KTRACER_PAYLOAD_ADDRESS_OUT,
	/* The arguments of the program that an exec has just loaded. */
	KTRACER_PAYLOAD_NEW_ARGV,
};

/**
 * struct ktracer_payload - one thing to copy
 * @kind: an enum ktracer_payload_kind
 * @arg: which argument points to it
 * @size: its bytes, for a structure; the caller's room, for a resulting address
 */
struct ktracer_payload {
	u8 kind;
	u8 arg;
	u8 size;
};

/* The sources of the fields of those names. */
struct ktracer_payload_rule {
	struct ktracer_payload path;
	struct ktracer_payload data;
};

const struct ktracer_payload_rule *ktracer_payload_rule(const char *syscall,
							enum ktracer_syscall_abi abi);
struct ktracer_payload ktracer_payload_unpack(u64 *args);
u8 ktracer_payload_room(struct ktracer_payload payload, const u64 *args);
long ktracer_payload_copy(void *to, struct ktracer_payload payload, const u64 *args,
			  enum ktracer_syscall_abi abi);

static inline bool ktracer_payload_is_result(struct ktracer_payload payload)
{
	return payload.kind >= KTRACER_PAYLOAD_FD_PAIR;
}

#endif
