// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/magic.h>

#include "capture/target.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static int open_if_cgroup(int folder, const char *path)
{
	int fd = openat(folder, path, FOLDER_FLAGS);
	struct statfs filesystem;

	if (fd < 0 || (!fstatfs(fd, &filesystem) && filesystem.f_type == CGROUP2_SUPER_MAGIC))
		return fd;
	close(fd);
	return -1;
}

static int open_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	int fd = -1;

	if (!mounts)
		return -1;
	while (fd < 0 && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			fd = open(mount->mnt_dir, FOLDER_FLAGS);
	endmntent(mounts);
	return fd;
}

/* Takes a folder, or a name as /proc/PID/cgroup gives it. */
static int open_cgroup(struct target *target, const char *path, struct error *error)
{
	int root;

	target->cgroup = open_if_cgroup(AT_FDCWD, path);
	if (target->cgroup >= 0)
		return 0;
	root = open_cgroup_root();
	if (root >= 0) {
		const char *below = path + strspn(path, "/");

		target->cgroup = open_if_cgroup(root, *below ? below : ".");
		close(root);
	}
	if (target->cgroup >= 0)
		return 0;
	return error_set(error, -ENOENT, "--cgroup %s: no such cgroup; %s", path,
			 "name a cgroup2 folder, or a path from /proc/PID/cgroup");
}

static int open_processes(struct target *target, const struct settings *settings,
			  struct error *error)
{
	struct rlimit files;

	target->pidfds = calloc(settings->pid_count, sizeof(*target->pidfds));
	if (!target->pidfds)
		return error_no_memory(error);
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	for (size_t i = 0; i < settings->pid_count; i++) {
		int pid = settings->pids[i], fd = syscall(SYS_pidfd_open, pid, 0);

		if (fd < 0 && (errno == EINVAL || errno == ENOENT))
			return error_set(error, -EINVAL, "-p %d: a thread; %s", pid,
					 "name its process, the Tgid in /proc/TID/status");
		if (fd < 0)
			return error_set(error, -errno, "-p %d: %m", pid);
		target->pidfds[target->count++] = fd;
	}
	return 0;
}

/**
 * target_open() - find what the settings narrow a capture to
 * @target: receives it; to be closed even on failure
 * @settings: the settings
 * @start: receives the scope; its command must be set
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int target_open(struct target *target, const struct settings *settings, struct ktracer_start *start,
		struct error *error)
{
	int err = 0;

	*target = (struct target){ .cgroup = -1 };
	if (settings->cgroup) {
		err = open_cgroup(target, settings->cgroup, error);
		start->scope = KTRACER_SCOPE_CGROUP;
		start->cgroup = target->cgroup;
	} else if (settings->pid_count) {
		err = open_processes(target, settings, error);
		start->scope = KTRACER_SCOPE_TASKS;
		start->pids = (uintptr_t)settings->pids;
		start->pid_count = settings->pid_count;
	} else if (start->command && !settings->all) {
		start->scope = KTRACER_SCOPE_TASKS;
	}
	if (start->scope != KTRACER_SCOPE_TASKS)
		start->command = 0;
	return err;
}

/* Returns a descriptor that becomes readable when one of the processes ends, or -1. */
int target_next_process(const struct target *target)
{
	return target->count ? target->pidfds[target->count - 1] : -1;
}

/* Forgets the process of target_next_process(), and tells whether it was the last. */
bool target_drop_process(struct target *target)
{
	close(target->pidfds[--target->count]);
	return !target->count;
}

void target_close(struct target *target)
{
	while (target->count)
		target_drop_process(target);
	free(target->pidfds);
	if (target->cgroup >= 0)
		close(target->cgroup);
}
