/* SPDX-License-Identifier: GPL-2.0-only */
/* A running capture as a source. */
#ifndef CAPTURE_LIVE_H
#define CAPTURE_LIVE_H

#include "capture/capture.h"
#include "source/source.h"

int live_open(struct source **result, struct capture *capture, struct error *error);
int live_wait(void *data, struct error *error);

#endif
