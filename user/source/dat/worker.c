// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "source/dat/child.h"
#include "source/guard.h"

bool dat_transmit(int socket, const void *data, size_t size)
{
	while (size) {
		ssize_t sent = send(socket, data, size, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return false;
		data = (const char *)data + MAX(sent, 0);
		size -= MAX(sent, 0);
	}
	return true;
}

bool dat_receive(int socket, void *data, size_t size)
{
	return file_read(socket, data, size) == (ssize_t)size;
}

static enum guard_verdict end_child(struct dat_worker *worker)
{
	enum guard_verdict verdict;

	/* Later children have copies of the descriptor. */
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	verdict = guard_wait(worker->child);
	worker->child = 0;
	return verdict;
}

static int explain_silence(struct dat_worker *worker, struct error *error)
{
	return guard_explain(&dat_guard, worker->child ? end_child(worker) : GUARD_CRASHES,
			     worker->path, error);
}

/**
 * dat_worker_start() - open a file, and find out what it holds
 * @worker: all zero; to be stopped even on failure
 * @path: the file; the name must outlive the worker
 * @header: its header
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_worker_start(struct dat_worker *worker, const char *path, const struct dat_header *header,
		     struct error *error)
{
	void *shared = mmap(NULL, sizeof(*worker->survey), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int sockets[2], err;
	char done;
	pid_t pid;

	if (shared == MAP_FAILED)
		return error_no_memory(error);
	worker->survey = shared;
	worker->path = path;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return error_set(error, -errno, "%s: cannot start a process to read it: %m", path);
	pid = fork();
	err = pid < 0 ? -errno : 0;
	close(sockets[!!pid]);
	if (!pid)
		dat_child_run(worker, header, sockets[1]);
	if (err) {
		close(sockets[0]);
		return error_set(error, err, "%s: cannot start a process to read it: %m", path);
	}
	worker->child = pid;
	worker->socket = sockets[0];
	if (!dat_receive(worker->socket, &done, 1))
		return explain_silence(worker, error);
	if (worker->survey->is_too_wide)
		return error_set(error, -EFBIG, "%s: has over %d instances, or %d buffers of CPUs",
				 path, DAT_BUFFERS_MAX - 1, DAT_LANES_MAX);
	return worker->survey->is_open ? 0 : explain_silence(worker, error);
}

/**
 * dat_worker_fetch() - get the next events of a lane
 * @worker: the worker
 * @lane: the lane's index in the survey
 * @batch: is replaced; by an empty one, at the end of the lane
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_worker_fetch(struct dat_worker *worker, uint32_t lane, struct dat_batch *batch,
		     struct error *error)
{
	uint32_t size;

	batch->size = 0;
	if (!worker->child || !dat_transmit(worker->socket, &lane, sizeof(lane)) ||
	    !dat_receive(worker->socket, &size, sizeof(size)) || size > DAT_BATCH_MAX)
		return explain_silence(worker, error);
	if (array_reserve(batch->data, size + 1))
		return error_no_memory(error);
	if (!dat_receive(worker->socket, batch->data, size))
		return explain_silence(worker, error);
	batch->size = size;
	return 0;
}

void dat_worker_stop(struct dat_worker *worker)
{
	if (worker->child)
		end_child(worker);
	if (worker->survey)
		munmap(worker->survey, sizeof(*worker->survey));
}
