// SPDX-License-Identifier: GPL-2.0-only
/*
 * A server that waits for a request and a client that waits for its answer look alike: each has
 * just written to the other. What tells them apart is who spoke first on that channel.
 */
#include <linux/futex.h>
#include <stdio.h>

#include "analysis/why/purpose.h"

#define CACHE_SIZE 256
#define CHANNEL_POLL (1ULL << 32)
#define CHANNEL_FUTEX (1ULL << 60)
/* A condition variable waits on either of two words. */
#define FUTEX_NEIGHBOURS 6

enum act {
	ACT_OTHER,
	ACT_FUTEX,
	ACT_LOCK,
	ACT_SEND,
	ACT_RECEIVE,
	ACT_POLL,
	ACT_ACCEPT,
	ACT_REST,
	ACT_CLOSE,
};

/* Each name has a space on both sides. */
static const struct {
	enum act act;
	const char *names;
} acts[] = {
	{ ACT_FUTEX, " futex futex_time64 " },
	{ ACT_LOCK, " flock fcntl fcntl64 semop semtimedop " },
	{ ACT_SEND, " write writev send sendto sendmsg sendmmsg sendfile connect " },
	{ ACT_SEND, " msgsnd mq_timedsend " },
	{ ACT_RECEIVE, " read readv recv recvfrom recvmsg recvmmsg splice " },
	{ ACT_RECEIVE, " msgrcv mq_timedreceive " },
	{ ACT_POLL, " poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 " },
	{ ACT_POLL, " io_uring_enter " },
	{ ACT_ACCEPT, " accept accept4 " },
	{ ACT_REST, " nanosleep clock_nanosleep restart_syscall pause rt_sigsuspend " },
	{ ACT_REST, " rt_sigtimedwait wait4 waitid waitpid vfork clone clone3 " },
	{ ACT_CLOSE, " close " },
};

static enum act act_of(const struct signature *signature)
{
	static struct {
		const struct signature *signature;
		enum act act;
	} cache[CACHE_SIZE];
	size_t slot = (uintptr_t)signature / sizeof(*signature) % CACHE_SIZE;
	char word[64];

	if (cache[slot].signature == signature)
		return cache[slot].act;
	snprintf(word, sizeof(word), " %s ", signature->name ?: "?");
	cache[slot].signature = signature;
	cache[slot].act = ACT_OTHER;
	for (size_t i = 0; i < ARRAY_SIZE(acts); i++)
		if (strstr(acts[i].names, word))
			cache[slot].act = acts[i].act;
	return cache[slot].act;
}

static int find_channel(const struct habits *habits, uint64_t id)
{
	for (uint32_t i = 0; i < habits->channel_count && i < PURPOSE_CHANNELS; i++)
		if (habits->channels[i].id == id)
			return i;
	return -1;
}

static enum purpose receive(struct habits *habits, uint64_t id)
{
	int channel = find_channel(habits, id);
	bool has_asked = habits->has_asked;

	if (channel < 0) {
		channel = habits->channel_count++ % PURPOSE_CHANNELS;
		habits->channels[channel].id = id;
		habits->channels[channel].is_for_replies = has_asked;
	}
	if (habits->has_spans)
		return habits->spans ? PURPOSE_REPLY : PURPOSE_WORK;
	return habits->channels[channel].is_for_replies ? PURPOSE_REPLY : PURPOSE_WORK;
}

/* The C libraries wait for 2 or more only in a lock that is contended, and for a tid in a join. */
static enum purpose futex_purpose(struct habits *habits, const uint64_t *args)
{
	int command = (int)args[1] & FUTEX_CMD_MASK;
	uint32_t value = args[2];

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
		return PURPOSE_LOCK;
	if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) {
		habits->has_asked = true;
		return PURPOSE_OTHER;
	}
	if (value == 2 || value == 3 || (command == FUTEX_WAIT && value & FUTEX_WAITERS))
		return PURPOSE_LOCK;
	if (value > 3 && !(args[1] & FUTEX_PRIVATE_FLAG))
		return PURPOSE_REST;
	return receive(habits, args[0] >> FUTEX_NEIGHBOURS | CHANNEL_FUTEX);
}

/* What goes to a terminal or a file asks nobody anything. */
static bool is_conversation(const struct event *event, uint64_t fd)
{
	struct bytes name = event_fd_name(event, fd);

	return name.size ? *name.data != '/' : fd > 2;
}

static enum purpose enter(struct habits *habits, const struct event *event, enum act act)
{
	uint64_t fd = (uint32_t)event->syscall.args[0];
	int channel;

	switch (act) {
	case ACT_FUTEX:
		return futex_purpose(habits, event->syscall.args);
	case ACT_LOCK:
		return PURPOSE_LOCK;
	case ACT_SEND:
		habits->has_asked |= is_conversation(event, fd);
		return PURPOSE_SEND;
	case ACT_RECEIVE:
		return receive(habits, fd);
	case ACT_POLL:
		return receive(habits, CHANNEL_POLL);
	case ACT_ACCEPT:
		return PURPOSE_WORK;
	case ACT_REST:
		return habits->spans ? PURPOSE_OTHER : PURPOSE_REST;
	case ACT_CLOSE:
		channel = find_channel(habits, fd);
		if (channel >= 0)
			habits->channels[channel].id = UINT64_MAX;
		return PURPOSE_OTHER;
	default:
		return PURPOSE_OTHER;
	}
}

/* To be given a task's syscalls and marks. */
void habits_see(struct habits *habits, const struct event *event)
{
	enum event_kind kind = event->type->kind;

	if (kind == EVENT_SYS_ENTER) {
		habits->has_fd = event->syscall.signature->types[0] == ARG_FD;
		habits->object = event->syscall.args[0];
		habits->now = enter(habits, event, act_of(event->syscall.signature));
	} else if (kind == EVENT_SYS_EXIT) {
		/* After a poll, the read that it announced is still to come. */
		if ((habits->now == PURPOSE_WORK || habits->now == PURPOSE_REPLY) &&
		    (habits->now == PURPOSE_WORK || act_of(event->syscall.signature) != ACT_POLL))
			habits->has_asked = false;
		habits->now = PURPOSE_OTHER;
	} else if (kind == EVENT_MARK && event->span.edge != SPAN_NONE) {
		habits->has_spans = true;
		habits->spans = event->depth + (event->span.edge == SPAN_BEGIN);
	}
}

/* The purpose of a sleep that the task begins now, in the state with those letters. */
enum purpose habits_purpose(const struct habits *habits, const char *state)
{
	/* Older kernels spell an idle thread's state "D|N". */
	if (strpbrk(state, "INPTt"))
		return PURPOSE_REST;
	return *state == 'D' && habits->now != PURPOSE_REST ? PURPOSE_KERNEL : habits->now;
}
