/* SPDX-License-Identifier: GPL-2.0-only */
/* A picture of one chain: a lane for each task, and an arrow for each wake-up. */
#ifndef EXPORT_EPISODE_H
#define EXPORT_EPISODE_H

#include "analysis/chain.h"

int episode_draw(const char *path, const char *title, const struct chain *chain,
		 struct error *error);

#endif
