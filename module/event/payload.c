// SPDX-License-Identifier: GPL-2.0-only
/* Which syscalls point to what, and copying that without a page fault. */
#include <linux/mm_types.h>
#include <linux/net.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/socket.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "event/payload.h"

/* clang-format off */
#define NOTHING { KTRACER_PAYLOAD_NONE }
#define STRING(arg) { KTRACER_PAYLOAD_STRING, arg }
#define OTHER(kind, arg) { KTRACER_PAYLOAD_##kind, arg }
#define STRUCT(arg, size) { KTRACER_PAYLOAD_STRUCT, arg, size }

/* Each name has a space on both sides. The first row that has it wins. */
static const struct row {
	struct ktracer_payload_rule rule;
	const char *names;
	bool compat_only;
} rows[] = {
	{ { STRING(0), NOTHING },
	  " access acct chdir chmod chown chown32 chroot creat delete_module fsopen lchown " },
	{ { STRING(0), NOTHING },
	  " lchown32 listxattr llistxattr lstat lstat64 memfd_create mkdir mknod mq_open " },
	{ { STRING(0), NOTHING },
	  " mq_unlink oldlstat oldstat open readlink rmdir stat stat64 statfs statfs64 swapoff " },
	{ { STRING(0), NOTHING },
	  " swapon truncate truncate64 umount umount2 unlink uselib utime utimes " },
	{ { STRING(1), NOTHING },
	  " faccessat faccessat2 fchmodat fchmodat2 fchownat file_getattr file_setattr fspick " },
	{ { STRING(1), NOTHING },
	  " fstatat64 futimesat inotify_add_watch listxattrat mkdirat mknodat mount_setattr " },
	{ { STRING(1), NOTHING },
	  " name_to_handle_at newfstatat open_tree open_tree_attr openat quotactl readlinkat " },
	{ { STRING(1), NOTHING }, " statx unlinkat utimensat utimensat_time64 " },
	{ { STRING(5), NOTHING }, " fanotify_mark ", true },
	{ { STRING(4), NOTHING }, " fanotify_mark " },
	{ { STRING(0), STRING(1) }, " link mount pivot_root rename symlink " },
	{ { STRING(0), STRING(2) }, " symlinkat " },
	{ { STRING(1), STRING(3) }, " linkat move_mount renameat renameat2 " },
	{ { STRING(0), STRING(1) },
	  " getxattr lgetxattr lremovexattr lsetxattr removexattr setxattr " },
	{ { NOTHING, STRING(1) }, " fgetxattr fremovexattr fsetxattr " },
	{ { STRING(1), STRING(3) }, " getxattrat removexattrat setxattrat " },
	{ { STRING(0), OTHER(ARGV, 1) }, " execve " },
	{ { STRING(1), OTHER(ARGV, 2) }, " execveat " },
	{ { STRING(1), STRUCT(2, 24) }, " openat2 " },
	{ { NOTHING, STRUCT(0, 64) }, " clone3 " },
	{ { NOTHING, OTHER(TIMESPEC, 0) }, " nanosleep " },
	{ { NOTHING, OTHER(TIMESPEC, 2) }, " clock_nanosleep " },
	{ { NOTHING, STRUCT(2, 16) }, " clock_nanosleep_time64 " },
	{ { NOTHING, OTHER(ADDRESS, 1) }, " bind connect " },
	{ { NOTHING, OTHER(ADDRESS, 4) }, " sendto " },
	{ { NOTHING, OTHER(FD_PAIR, 0) }, " pipe pipe2 " },
	{ { NOTHING, OTHER(FD_PAIR, 3) }, " socketpair " },
	{ { NOTHING, OTHER(ADDRESS_OUT, 1) }, " accept accept4 getpeername getsockname " },
	{ { NOTHING, OTHER(ADDRESS_OUT, 4) }, " recvfrom " },
	{ { NOTHING, OTHER(SOCKETCALL, 1) }, " socketcall " },
};

#define SOCKETCALL_ARGS 6

static const struct socketcall {
	u8 args;
	struct ktracer_payload data;
} socketcalls[] = {
	[SYS_SOCKET] = { 3 },
	[SYS_BIND] = { 3, OTHER(ADDRESS, 1) },
	[SYS_CONNECT] = { 3, OTHER(ADDRESS, 1) },
	[SYS_LISTEN] = { 2 },
	[SYS_ACCEPT] = { 3, OTHER(ADDRESS_OUT, 1) },
	[SYS_GETSOCKNAME] = { 3, OTHER(ADDRESS_OUT, 1) },
	[SYS_GETPEERNAME] = { 3, OTHER(ADDRESS_OUT, 1) },
	[SYS_SOCKETPAIR] = { 4, OTHER(FD_PAIR, 3) },
	[SYS_SEND] = { 4 },
	[SYS_RECV] = { 4 },
	[SYS_SENDTO] = { 6, OTHER(ADDRESS, 4) },
	[SYS_RECVFROM] = { 6, OTHER(ADDRESS_OUT, 4) },
	[SYS_SHUTDOWN] = { 2 },
	[SYS_SETSOCKOPT] = { 5 },
	[SYS_GETSOCKOPT] = { 5 },
	[SYS_SENDMSG] = { 3 },
	[SYS_RECVMSG] = { 3 },
	[SYS_ACCEPT4] = { 4, OTHER(ADDRESS_OUT, 1) },
	[SYS_RECVMMSG] = { 5 },
	[SYS_SENDMMSG] = { 4 },
};

/* clang-format on */

/* What to copy for the syscall of that name, or NULL. */
const struct ktracer_payload_rule *ktracer_payload_rule(const char *syscall,
							enum ktracer_syscall_abi abi)
{
	const struct row *row;
	char word[48];

	snprintf(word, sizeof(word), " %s ", syscall);
	for (row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if ((!row->compat_only || abi == KTRACER_ABI_COMPAT) && strstr(row->names, word))
			return &row->rule;
	return NULL;
}

static long copy_bytes(void *to, u64 from, size_t size)
{
	return copy_from_user_nofault(to, u64_to_user_ptr(from), size) ?: (long)size;
}

/* The length includes the NUL, if that fitted. */
static long copy_string(char *to, u64 from, long room)
{
	long length;

	pagefault_disable();
	length = strncpy_from_user(to, u64_to_user_ptr(from), room);
	pagefault_enable();
	return length < 0 ? length : min(length + 1, room);
}

static long copy_argv(char *to, u64 from, size_t pointer_size)
{
	long length = 0, part;
	u64 pointer;

	for (;; from += pointer_size) {
		pointer = 0;
		part = copy_bytes(&pointer, from, pointer_size);
		if (part < 0)
			return part;
		if (!pointer)
			return length;
		/* More would follow, so it must not end as a whole list does. */
		if (length == KTRACER_PAYLOAD_MAX)
			return length - (to[length - 1] == '\0');
		part = copy_string(to + length, pointer, KTRACER_PAYLOAD_MAX - length);
		if (part < 0)
			return part;
		length += part;
	}
}

static long copy_address(void *to, u64 from, u32 size)
{
	return copy_bytes(to, from, min_t(u32, size, sizeof(struct sockaddr_storage)));
}

static long copy_new_argv(char *to, const struct mm_struct *mm)
{
	size_t size = mm->arg_end - mm->arg_start;
	long length = copy_bytes(to, mm->arg_start, min_t(size_t, size, KTRACER_PAYLOAD_MAX));

	return length > 0 && size > length ? length - (to[length - 1] == '\0') : length;
}

/* From socketcall()'s own arguments, fills @inner with those of the call that it stands for. */
static const struct socketcall *read_socketcall(u64 *inner, const u64 *args)
{
	u32 words[SOCKETCALL_ARGS] = {}, number = args[0];
	const struct socketcall *call;
	unsigned int i;

	if (!number || number >= ARRAY_SIZE(socketcalls))
		return NULL;
	call = &socketcalls[array_index_nospec(number, ARRAY_SIZE(socketcalls))];
	if (copy_bytes(words, args[1], min(call->args * sizeof(u32), sizeof(words))) < 0)
		return NULL;
	for (i = 0; i < SOCKETCALL_ARGS; i++)
		inner[i] = words[i];
	return call;
}

static long copy_socketcall(u32 *to, const u64 *args)
{
	u64 inner[SOCKETCALL_ARGS];
	const struct socketcall *call = read_socketcall(inner, args);
	long length = 0;
	unsigned int i;

	if (!call)
		return -EFAULT;
	for (i = 0; i < SOCKETCALL_ARGS; i++)
		to[i] = inner[i];
	if (call->data.kind == KTRACER_PAYLOAD_ADDRESS)
		length = copy_address(to + i, inner[call->data.arg], inner[call->data.arg + 1]);
	return SOCKETCALL_ARGS * sizeof(u32) + max(length, 0L);
}

/* Replaces socketcall()'s arguments by those of the call that it stands for, and gives its data. */
struct ktracer_payload ktracer_payload_unpack(u64 *args)
{
	const struct socketcall *call = read_socketcall(args, args);

	return call ? call->data : (struct ktracer_payload)NOTHING;
}

/* At entry, the room for a resulting address. The kernel replaces it with the uncut length. */
u8 ktracer_payload_room(struct ktracer_payload payload, const u64 *args)
{
	u32 size;

	if (payload.kind != KTRACER_PAYLOAD_ADDRESS_OUT ||
	    copy_bytes(&size, args[payload.arg + 1], sizeof(size)) < 0)
		return 0;
	return min_t(u32, size, sizeof(struct sockaddr_storage));
}

/**
 * ktracer_payload_copy() - copy from the current task's memory
 * @to: room for KTRACER_PAYLOAD_MAX bytes
 * @payload: what to copy
 * @args: the syscall's arguments
 * @abi: its ABI
 *
 * Context: Task context; it may be atomic.
 * Return: The bytes copied, which are 0 for a NULL pointer, or -EFAULT.
 */
long ktracer_payload_copy(void *to, struct ktracer_payload payload, const u64 *args,
			  enum ktracer_syscall_abi abi)
{
	size_t word = abi == KTRACER_ABI_NATIVE ? sizeof(u64) : sizeof(u32);
	u64 from = args[payload.arg];
	u32 size;

	if (payload.kind == KTRACER_PAYLOAD_NEW_ARGV)
		return copy_new_argv(to, current->mm);

	switch (from ? payload.kind : KTRACER_PAYLOAD_NONE) {
	case KTRACER_PAYLOAD_STRING:
		return copy_string(to, from, KTRACER_PAYLOAD_MAX);
	case KTRACER_PAYLOAD_ARGV:
		return copy_argv(to, from, word);
	case KTRACER_PAYLOAD_STRUCT:
		return copy_bytes(to, from, payload.size);
	case KTRACER_PAYLOAD_TIMESPEC:
		return copy_bytes(to, from, 2 * word);
	case KTRACER_PAYLOAD_ADDRESS:
		return copy_address(to, from, args[payload.arg + 1]);
	case KTRACER_PAYLOAD_SOCKETCALL:
		return copy_socketcall(to, args);
	case KTRACER_PAYLOAD_FD_PAIR:
		return copy_bytes(to, from, 2 * sizeof(int));
	case KTRACER_PAYLOAD_ADDRESS_OUT:
		if (copy_bytes(&size, args[payload.arg + 1], sizeof(size)) < 0)
			return -EFAULT;
		return copy_address(to, from, min_t(u32, size, payload.size));
	default:
		return 0;
	}
}
