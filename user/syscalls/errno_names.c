// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/compiler.h"
#include "syscalls/errno_names.h"

#define FIRST_INTERNAL 512

/* Programs are not meant to see these, so the C library has no names for them. Tracers do. */
static const struct {
	const char *name;
	bool restart;
} internal[] = {
	[512 - FIRST_INTERNAL] = { "ERESTARTSYS", true },
	[513 - FIRST_INTERNAL] = { "ERESTARTNOINTR", true },
	[514 - FIRST_INTERNAL] = { "ERESTARTNOHAND", true },
	[515 - FIRST_INTERNAL] = { "ENOIOCTLCMD", false },
	[516 - FIRST_INTERNAL] = { "ERESTART_RESTARTBLOCK", true },
	[517 - FIRST_INTERNAL] = { "EPROBE_DEFER", false },
	[518 - FIRST_INTERNAL] = { "EOPENSTALE", false },
	[519 - FIRST_INTERNAL] = { "ENOPARAM", false },
	[524 - FIRST_INTERNAL] = { "ENOTSUPP", false },
	[529 - FIRST_INTERNAL] = { "EIOCBQUEUED", false },
};

static bool is_internal(int64_t ret)
{
	return ret <= -FIRST_INTERNAL && ret > -FIRST_INTERNAL - (int64_t)ARRAY_SIZE(internal);
}

/**
 * errno_name() - name the error that a return value stands for
 * @ret: what a syscall or a kernel function returned
 *
 * Return: a name such as "ENOENT", or NULL if @ret is no known error.
 */
const char *errno_name(int64_t ret)
{
	if (is_internal(ret))
		return internal[-ret - FIRST_INTERNAL].name;
	return errno_is_error(ret) ? strerrorname_np(-ret) : NULL;
}

/**
 * errno_is_restart() - tell a call that a signal interrupted from one that failed
 * @ret: what the syscall returned
 *
 * Return: whether @ret is one of the codes by which the kernel may restart the call.
 */
bool errno_is_restart(int64_t ret)
{
	return is_internal(ret) && internal[-ret - FIRST_INTERNAL].restart;
}
