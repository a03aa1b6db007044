/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_COMPAT_GLOB_H
#define KTRACER_COMPAT_GLOB_H

#include <linux/glob.h>
#include <linux/string.h>

/* A kernel without CONFIG_GLOB matches only exact names. */
static inline bool ktracer_glob_match(const char *glob, const char *name)
{
	return IS_ENABLED(CONFIG_GLOB) ? glob_match(glob, name) : !strcmp(glob, name);
}

#endif
