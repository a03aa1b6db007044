// SPDX-License-Identifier: GPL-2.0-only
/*
 * Other threads may see a call's effect at any moment between its entry and its exit. So whatever
 * it takes away is forgotten at the entry, and whatever it adds is learned at the exit.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <linux/close_range.h>
#include <linux/sched.h>

#include "base/number.h"
#include "syscalls/constants.h"
#include "syscalls/socket_address.h"
#include "timeline/fd/descriptors.h"

#define SOCKET_TYPE_MASK 0xf

static struct bytes text(const char *string)
{
	return (struct bytes){ string, strlen(string) };
}

/* A string that was copied at the entry, or else at this exit. Its size is 0 unless it is whole. */
static struct bytes whole_path(const struct event *event)
{
	struct bytes path = event->syscall.path;

	if (!path.size)
		path = saved_bytes(&event->task->syscall.path);
	if (copy_is_cut(path))
		return text("");
	return copy_text(path);
}

static struct bytes call_data(const struct event *event)
{
	return event->syscall.data.size ? event->syscall.data :
					  saved_bytes(&event->task->syscall.data);
}

/* Where the flags are not known, a descriptor has to be taken to close on exec. */
static uint64_t creation_flags(const struct event *event)
{
	const struct signature *signature = event->syscall.signature;
	const uint64_t *args = event->syscall.args;

	for (int i = 0; signature->types[i]; i++) {
		switch (signature->types[i]) {
		case ARG_OPEN_FLAGS:
		case ARG_NEW_FD_FLAGS:
		case ARG_EVENTFD_FLAGS:
		case ARG_SOCKET_FLAGS:
		case ARG_SOCKET_TYPE:
			return args[i];
		case ARG_MEMFD_FLAGS:
			return args[i] & MFD_CLOEXEC ? O_CLOEXEC : 0;
		case ARG_FCNTL:
			return (uint32_t)args[i] == F_DUPFD ? 0 : O_CLOEXEC;
		case ARG_OPEN_HOW:
			return call_data(event).size < sizeof(uint64_t) ?
				       O_CLOEXEC | OPEN_TMPFILE :
				       copy_number(call_data(event), 0, sizeof(uint64_t));
		default:
			break;
		}
	}
	return strcmp(signature->name, "pidfd_open") ? 0 : O_CLOEXEC;
}

static void install(const struct event *event, uint32_t fd, struct open_file *file)
{
	struct fd_slot slot = {
		.file = file,
		.changed = event->sequence,
		.closes_on_exec = creation_flags(event) & O_CLOEXEC,
	};

	fd_table_install(event->task->fds, fd, slot, event->syscall.entry);
}

static struct open_file *name_opened(const struct event *event)
{
	const struct open_file *folder = event->task->syscall.file;
	struct bytes path = whole_path(event);

	if (!path.size || (creation_flags(event) & OPEN_TMPFILE))
		return NULL;
	/* With openat2(), even an absolute path may start from the folder. */
	if (event->syscall.signature->types[0] != ARG_DIRFD ||
	    (int)event->syscall.args[0] == AT_FDCWD ||
	    (*path.data == '/' && event->syscall.signature->types[2] != ARG_OPEN_HOW))
		return open_file_create(text(""), "", path);
	if (!folder || !folder->size || *path.data == '/')
		return NULL;
	return open_file_create((struct bytes){ folder->name, folder->size },
				folder->name[folder->size - 1] == '/' ? "" : "/", path);
}

/* "epoll_create1" makes an "epoll", and "eventfd2" an "eventfd". */
static struct open_file *name_anonymous(const char *call)
{
	return open_file_create((struct bytes){ call, strcspn(call, "_2") }, "", text(""));
}

/* Both ends get the same number, which no other pair in the recording has. */
static struct open_file *name_pair(const struct event *event, const char *kind)
{
	char number[24];

	snprintf(number, sizeof(number), "%llu", (unsigned long long)event->sequence);
	return open_file_create(text(kind), "#", text(number));
}

static const char *protocol_name(uint32_t family, uint32_t type, uint32_t protocol)
{
	type &= SOCKET_TYPE_MASK;
	if (family == AF_UNIX)
		return "UNIX";
	if (family == AF_NETLINK)
		return "NETLINK";
	if (family != AF_INET && family != AF_INET6)
		return "socket";
	if (type == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP))
		return "TCP";
	return type == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP) ? "UDP" : "socket";
}

static struct open_file *name_socket(const char *protocol)
{
	struct open_file *file = open_file_create(text(protocol), "", text(""));

	if (file)
		snprintf(file->protocol, sizeof(file->protocol), "%s", protocol);
	return file;
}

static void add_address(const struct event *event, struct open_file *file, const char *joint)
{
	struct bytes data = call_data(event);
	struct socket_address address;

	if (!file || !*file->protocol)
		return;
	socket_address_decode(&address, data.data, data.size);
	open_file_rename(file, text(file->protocol), address.size ? joint : "",
			 (struct bytes){ address.text, address.size });
}

static void install_pair(const struct event *event, struct open_file *file)
{
	struct bytes pair = event->syscall.data;

	for (size_t i = 0; i < 2 && pair.size >= 2 * sizeof(int); i++)
		install(event, copy_number(pair, i * sizeof(int), sizeof(int)), file);
	open_file_put(file);
}

/* Keeps what the exit of a call will need. */
static void save_entry(const struct event *event)
{
	struct open_syscall *call = &event->task->syscall;
	enum argument_type first = call->signature->types[0];

	if (first == ARG_FD || first == ARG_DIRFD)
		call->file = open_file_get(fd_table_find(event->task->fds, call->args[0]));
	saved_set(&call->path, event->syscall.path);
	saved_set(&call->data, event->syscall.data);
}

/* Forgets what the call that @task has just entered may take away. */
static void forget_at_entry(struct task *task)
{
	const struct open_syscall *call = &task->syscall;
	uint32_t fd = call->args[0], second = call->args[1], third = call->args[2];
	uint64_t now = call->entry.sequence;

	switch (call->signature->effect) {
	case EFFECT_CLOSE:
		fd_table_close(task->fds, fd, fd, now);
		break;
	case EFFECT_CLOSE_RANGE:
		if (third & CLOSE_RANGE_CLOEXEC)
			fd_table_flag(task->fds, fd, second, true);
		else
			fd_table_close(task->fds, fd, second, now);
		break;
	case EFFECT_DUP_TO:
		if (fd != second)
			fd_table_close(task->fds, second, second, now);
		break;
	case EFFECT_FCNTL:
		if (second == F_SETFD && (third & FD_CLOEXEC))
			fd_table_flag(task->fds, fd, fd, true);
		break;
	case EFFECT_IOCTL:
		if (second == FIOCLEX)
			fd_table_flag(task->fds, fd, fd, true);
		break;
	case EFFECT_IO_URING:
		task->fds->is_blind = true;
		break;
	default:
		break;
	}
}

/* Returns whether the call's result is a descriptor, and if so a reference to its file. */
static bool make_file(const struct event *event, struct open_file **file)
{
	const struct open_syscall *call = &event->task->syscall;
	uint32_t first = call->args[0], second = call->args[1];

	switch (call->signature->effect) {
	case EFFECT_OPEN:
		*file = name_opened(event);
		return true;
	case EFFECT_ANONYMOUS:
		*file = name_anonymous(call->signature->name);
		return true;
	case EFFECT_MEMFD:
		*file = open_file_create(text("memfd"), ":", whole_path(event));
		return true;
	case EFFECT_SOCKET:
		*file = name_socket(protocol_name(first, second, call->args[2]));
		return true;
	case EFFECT_ACCEPT:
		*file = name_socket(call->file && *call->file->protocol ? call->file->protocol :
									  "socket");
		add_address(event, *file, " to ");
		return true;
	case EFFECT_FCNTL:
		if (second != F_DUPFD && second != F_DUPFD_CLOEXEC)
			return false;
		break;
	case EFFECT_DUP_TO:
		if (first == second)
			return false;
		break;
	case EFFECT_DUP:
		break;
	default:
		return false;
	}
	*file = open_file_get(call->file);
	return true;
}

/* Learns what a call has added. save_entry() must have seen its entry. */
static void learn_at_exit(struct event *event)
{
	const struct open_syscall *call = &event->task->syscall;
	uint32_t fd = call->args[0], second = call->args[1];
	enum syscall_effect effect = call->signature->effect;
	int64_t ret = event_number(event, ROLE_RESULT);
	struct open_file *file;

	if (effect == EFFECT_CONNECT && (!ret || ret == -EINPROGRESS))
		add_address(event, call->file, " to ");
	if (ret < 0 || ret > INT32_MAX)
		return;
	if (make_file(event, &file)) {
		install(event, ret, file);
		open_file_put(file);
		event->syscall.returns_fd = true;
	} else if (effect == EFFECT_PIPE) {
		install_pair(event, name_pair(event, "pipe"));
	} else if (effect == EFFECT_SOCKETPAIR) {
		install_pair(event, name_pair(event, "socketpair"));
	} else if (effect == EFFECT_BIND) {
		add_address(event, call->file, " at ");
	} else if ((effect == EFFECT_IOCTL && second == FIONCLEX) ||
		   (effect == EFFECT_FCNTL && second == F_SETFD && !(call->args[2] & FD_CLOEXEC))) {
		fd_table_flag(event->task->fds, fd, fd, false);
	}
}

static uint64_t time_of(const struct status *status, const char *key)
{
	uint64_t time;

	return !number_parse(status_get(status, key), 10, &time) && time ? time : UINT64_MAX;
}

/* @state must be all zero. */
void descriptors_init(struct descriptors *state, struct task_table *tasks,
		      const struct status *status)
{
	state->tasks = tasks;
	state->complete_from = time_of(status, "syscalls_since_ns");
	state->complete_until = time_of(status, "syscalls_until_ns");
}

static void set_table(struct task *task, struct fd_table *table)
{
	fd_table_put(task->fds);
	task->fds = table;
}

static void drop_if_stale(const struct descriptors *state, struct task *task)
{
	if (task->fds && task->fds->since <= state->last_gap)
		set_table(task, NULL);
}

/* A task whose birth was not seen is taken to share with the rest of its process, and no other. */
static int attach(struct descriptors *state, struct task *task, uint64_t now)
{
	struct task *leader;

	drop_if_stale(state, task);
	if (task->fds || task->pid <= 0 || now <= state->last_gap)
		return 0;
	leader = task_table_get(state->tasks, task->pid);
	if (!leader)
		return -ENOMEM;
	if (leader->shares_oddly)
		return 0;
	drop_if_stale(state, leader);
	if (!leader->fds)
		leader->fds = fd_table_create(&state->slots_used, now);
	if (!leader->fds)
		return -ENOMEM;
	if (leader != task) {
		task->fds = leader->fds;
		task->fds->references++;
	}
	return 0;
}

static int note_odd_sharing(struct descriptors *state, const struct task *task)
{
	struct task *leader = task_table_get(state->tasks, task->pid > 0 ? task->pid : task->tid);

	if (!leader)
		return -ENOMEM;
	leader->shares_oddly = true;
	return 0;
}

static int copy_table(struct descriptors *state, struct task *to, const struct event *event,
		      uint64_t before)
{
	struct fd_table *table = fd_table_create(&state->slots_used, event->sequence);

	if (!table)
		return -ENOMEM;
	fd_table_inherit(table, event->task->fds, before, event->type->kind == EVENT_EXEC);
	set_table(to, table);
	return 0;
}

static int apply_fork(struct descriptors *state, const struct event *event)
{
	struct task *parent = event->task, *child = event->subject;
	uint64_t flags = event_number(event, ROLE_FLAGS);

	if (!(flags & CLONE_FILES) != !(flags & CLONE_THREAD) &&
	    (note_odd_sharing(state, parent) || note_odd_sharing(state, child)))
		return -ENOMEM;
	if (!parent->fds)
		return 0;
	if (!(flags & CLONE_FILES))
		return copy_table(state, child, event, parent->syscall.entry.sequence);
	parent->fds->references++;
	set_table(child, parent->fds);
	return 0;
}

static bool has_unshared(const struct event *event)
{
	const uint64_t *args = event->syscall.args;

	if (!args || event_number(event, ROLE_RESULT))
		return false;
	if (event->syscall.signature->effect == EFFECT_UNSHARE)
		return args[0] & CLONE_FILES;
	return event->syscall.signature->effect == EFFECT_CLOSE_RANGE &&
	       (args[2] & CLOSE_RANGE_UNSHARE);
}

static int apply_return(struct descriptors *state, struct event *event)
{
	if (has_unshared(event)) {
		if (note_odd_sharing(state, event->task))
			return -ENOMEM;
		return event->task->fds ?
			       copy_table(state, event->task, event, event->syscall.entry) :
			       0;
	}
	if (event->task->fds && event->syscall.entry >= event->task->fds->since)
		learn_at_exit(event);
	return 0;
}

/*
 * Takes a syscall's entry or exit, a fork or an exec. @last_gap is the sequence of the last event
 * before which others may be missing, which may be this one. Returns 0 or -ENOMEM.
 */
int descriptors_apply(struct descriptors *state, struct event *event, uint64_t last_gap)
{
	struct task *task = event->task;

	if (last_gap > state->last_gap)
		state->last_gap = last_gap;
	if (event->time < state->complete_from || event->time >= state->complete_until)
		state->last_gap = event->sequence;
	if (attach(state, task, event->sequence))
		return -ENOMEM;

	switch (event->type->kind) {
	case EVENT_SYS_ENTER:
		if (task->fds && event->syscall.signature->effect >= EFFECT_OPEN) {
			save_entry(event);
			state->entering = task;
		}
		return 0;
	case EVENT_SYS_EXIT:
		return event->syscall.signature->effect ? apply_return(state, event) : 0;
	case EVENT_FORK:
		return apply_fork(state, event);
	case EVENT_EXEC:
		task->shares_oddly = false;
		return task->fds ? copy_table(state, task, event, task->syscall.entry.sequence) : 0;
	default:
		return 0;
	}
}

/* Finishes with the last event, which had to be shown with the state before it. */
void descriptors_settle(struct descriptors *state)
{
	if (state->entering)
		forget_at_entry(state->entering);
	state->entering = NULL;
}
