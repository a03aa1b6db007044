/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a raw .ktr file into a packed, compressed and indexed one. */
#ifndef CAPTURE_KTR_FINISH_H
#define CAPTURE_KTR_FINISH_H

#include "capture/ktr_writer.h"

int ktr_finish(int fd, const char *path, const struct mappings *mappings, struct ktr_totals *totals,
	       struct error *error);

#endif
