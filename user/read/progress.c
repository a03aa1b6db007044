// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/units.h"
#include "read/progress.h"

#define PERIOD (200 * NSEC_PER_MSEC)
#define DEFAULT_COLUMNS 80
#define WIDTH 48

/**
 * progress_init() - find a place for the line, if stderr is a terminal
 * @progress: the line
 * @is_shared: whether another program writes there too; the line then keeps to the right margin
 */
void progress_init(struct progress *progress, bool is_shared)
{
	const char *terminal = getenv("TERM");
	struct winsize size;
	int columns;

	*progress = (struct progress){};
	if (!terminal || !strcmp(terminal, "dumb") || ioctl(STDERR_FILENO, TIOCGWINSZ, &size))
		return;
	columns = size.ws_col ?: DEFAULT_COLUMNS;
	progress->width = columns > WIDTH ? WIDTH : columns - 1;
	progress->column = is_shared ? columns - progress->width : 1;
}

bool progress_is_due(struct progress *progress, uint64_t now)
{
	if (!progress->column || now - progress->drawn < PERIOD)
		return false;
	progress->drawn = now;
	return true;
}

/* A terminal that Ctrl-S has stopped must not hold up the recording. */
static bool can_draw(void)
{
	struct pollfd terminal = { STDERR_FILENO, POLLOUT, 0 };

	return tcgetpgrp(STDERR_FILENO) == getpgrp() && poll(&terminal, 1, 0) == 1;
}

/* The cursor is put back, so that whoever shares the terminal goes on where they were. */
static void put(const struct progress *progress, const char *text)
{
	if (can_draw())
		dprintf(STDERR_FILENO, "\0337\033[%dG%.*s\033[K\0338", progress->column,
			progress->width, text);
}

void progress_draw(const struct progress *progress, const char *format, ...)
{
	char text[WIDTH + 1];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(progress, text);
}

void progress_erase(const struct progress *progress)
{
	if (progress->drawn)
		put(progress, "");
}
