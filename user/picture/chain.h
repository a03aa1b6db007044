/* SPDX-License-Identifier: GPL-2.0-only */
/* A picture of one chain: a lane for each task, and an arrow for each wake-up. */
#ifndef PICTURE_CHAIN_H
#define PICTURE_CHAIN_H

#include "analysis/why/chain.h"

int episode_draw(const char *path, const char *title, const struct chain *chain,
		 struct error *error);

#endif
