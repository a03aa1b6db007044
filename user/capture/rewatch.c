// SPDX-License-Identifier: GPL-2.0-only
#include <linux/filter.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "capture/rewatch.h"

#define KERNEL_UEVENTS 1

/* The stacks of other CPUs are worth having without this, so it does not fail. */
void rewatch_open(struct rewatch *rewatch)
{
	/* Only "online@" and "offline@", so that no other uevent wakes the reader. */
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 'o' << 24 | 'n' << 16 | 'l' << 8 | 'i', 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 'o' << 24 | 'f' << 16 | 'f' << 8 | 'l', 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog filter = { ARRAY_SIZE(steps), steps };
	const struct sockaddr_nl group = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	const struct itimerspec never = { .it_value.tv_sec = UINT32_MAX };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) ||
			bind(fd, (const void *)&group, sizeof(group)))) {
		close(fd);
		fd = -1;
	}
	rewatch->uevents = fd;
	/* The CPUs that a suspend stops and starts have no uevents. */
	rewatch->resumes = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	timerfd_settime(rewatch->resumes, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
			NULL);
	rewatch->quiet_at = monotonic_now();
}

/* The new events are open before the old ones close, so that the other CPUs miss nothing. */
static void renew(struct watch *watch, uint64_t blind_from)
{
	struct watch fresh = {}, old;
	struct error ignored;
	uint64_t now;

	/* It has to list some process, and this one is the cheapest. */
	if (watch_open(&fresh, getpid(), &ignored)) {
		mappings_add_gap(&watch->mappings, blind_from, UINT64_MAX);
		return;
	}
	watch_drain(watch);
	now = monotonic_now();
	mappings_add_gap(&watch->mappings, blind_from, now);
	mappings_scan_all(&watch->mappings, now);

	old = *watch;
	old.mappings = fresh.mappings;
	fresh.mappings = watch->mappings;
	*watch = fresh;
	watch_close(&old);
}

/* To be called after each wait. @has_news tells whether either descriptor was readable. */
void rewatch_update(struct rewatch *rewatch, struct watch *watch, bool has_news)
{
	const uint64_t blind_from = rewatch->quiet_at;
	bool has_returned;
	uint64_t expiries;
	char text[64];
	ssize_t size;

	rewatch->quiet_at = monotonic_now();
	if (!has_news)
		return;
	has_returned = read(rewatch->resumes, &expiries, sizeof(expiries)) < 0 &&
		       errno == ECANCELED;
	while ((size = recv(rewatch->uevents, text, sizeof(text), 0)) > 0 ||
	       (size && errno == ENOBUFS)) {
		/* After an overflow, anything may have happened. */
		if (size < 0)
			has_returned = true;
		else if (!memmem(text, size, "/cpu/cpu", strlen("/cpu/cpu")))
			continue;
		else if (!strncmp(text, "offline", strlen("offline")))
			rewatch->has_dead = true;
		else
			has_returned |= rewatch->has_dead;
	}
	/* The watch itself adopts a CPU that it never had; it only needed the reader awake. */
	if (!has_returned || !watch->cpus)
		return;
	rewatch->has_dead = false;
	renew(watch, blind_from);
}

void rewatch_close(struct rewatch *rewatch)
{
	if (rewatch->uevents >= 0)
		close(rewatch->uevents);
	if (rewatch->resumes >= 0)
		close(rewatch->resumes);
}
