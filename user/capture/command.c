// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/command.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define STATUS_SIGNALLED 128

static int check_program(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return -errno;
	if (S_ISDIR(file.st_mode))
		return -EISDIR;
	return access(path, X_OK) ? -errno : 0;
}

/* execvp() would search with execve itself, and the trace would start with its failures. */
static int search_path(const char *name, char *path, struct error *error)
{
	const char *folder = getenv("PATH") ?: DEFAULT_PATH, *end;
	int err = -ENOENT;

	do {
		int length, found;

		end = strchrnul(folder, ':');
		length = snprintf(path, PATH_MAX, "%.*s%s%s", (int)(end - folder), folder,
				  end > folder ? "/" : "./", name);
		found = length < PATH_MAX ? check_program(path) : -ENAMETOOLONG;
		if (!found)
			return 0;
		if (found == -EACCES && !access(path, F_OK))
			err = found;
		folder = end + 1;
	} while (*end);
	if (err == -ENOENT)
		return error_set(error, err, "%s: no such command in PATH; give its path", name);
	return error_set(error, err, "%s: cannot run: %m", name);
}

/* If the parent dies or gives up first, the gate closes and nothing runs. */
static void run_when_released(int gate, const char *path, char **words)
{
	int err = 0;

	if (file_read(gate, &err, 1) == 1) {
		execv(path, words);
		err = -errno;
		send(gate, &err, sizeof(err), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

/*
 * Finds a program, and forks the process that will run it. That inherits this process's signal
 * handling, limits and priority as they are now.
 */
int command_prepare(struct command *command, char **words, struct error *error)
{
	char found[PATH_MAX], *path = strchr(words[0], '/') ? words[0] : found;
	int ends[2], err;
	pid_t pid;

	err = path == found ? search_path(words[0], found, error) : check_program(path);
	if (err)
		return path == found ? err : error_set(error, err, "%s: cannot run: %m", path);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_set(error, -errno, "%s: cannot start: %m", words[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_when_released(ends[1], path, words);
	}
	err = -errno;
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return error_set(error, err, "%s: cannot start: %m", words[0]);
	}
	/* If it were ignored, the kernel would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	*command = (struct command){ words[0], pid, ends[0], true, 0 };
	return 0;
}

static void reap(struct command *command, int flags)
{
	int status;

	if (waitpid(command->pid, &status, flags) <= 0)
		return;
	command->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					      STATUS_SIGNALLED + WTERMSIG(status);
	command->pid = 0;
}

/* Lets a held command run. Returns 0, or the negative errno with which its execve failed. */
int command_release(struct command *command, struct error *error)
{
	const char *advice = "";
	int err = 0;

	if (!command->is_held)
		return 0;
	/* The socket closes at a successful execve, so only a failure sends anything back. */
	if (send(command->gate, "", 1, MSG_NOSIGNAL) == 1)
		file_read(command->gate, &err, sizeof(err));
	close(command->gate);
	command->is_held = false;
	if (!err)
		return 0;
	reap(command, 0);
	if (err == -ENOEXEC)
		advice = "; a script needs a first line such as #!/bin/sh";
	else if (err == -ENOENT)
		advice = "; its interpreter is missing";
	return error_set(error, err, "%s: cannot run: %m%s", command->name, advice);
}

/* Tells whether there is nothing left to wait for, and takes the status if there is one. */
bool command_has_ended(struct command *command)
{
	if (command->pid)
		reap(command, WNOHANG);
	return !command->pid;
}

/* Ends a command that is still held, without running it. */
void command_cancel(struct command *command)
{
	if (!command->is_held)
		return;
	close(command->gate);
	command->is_held = false;
	kill(command->pid, SIGKILL);
	reap(command, 0);
}
