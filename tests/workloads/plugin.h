/* SPDX-License-Identifier: GPL-2.0-only */
/* A library for "stacked swap". Each is the same but for the name of its PLUGIN_WAIT. */
#include <unistd.h>

int plugin_run(void);

static __attribute__((noinline, used)) int PLUGIN_WAIT(void)
{
	return usleep(200000) + 1;
}

int plugin_run(void)
{
	return PLUGIN_WAIT() - 1;
}
