/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_HOOKS_ERROR_H
#define KTRACER_HOOKS_ERROR_H

#include <linux/compiler.h>

/* Why a request was refused: a sentence that names the thing, the cause and the way out. */
struct ktracer_error {
	char text[256];
};

/* What a user typed, cut so that it leaves room for the rest of the sentence. */
#define KTRACER_ITEM "%.100s: "

__printf(3, 4) int ktracer_refuse(struct ktracer_error *error, int err, const char *format, ...);
int ktracer_explain(struct ktracer_error *error, int err);

#endif
