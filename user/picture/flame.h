/* SPDX-License-Identifier: GPL-2.0-only */
/* A tree of stacks as a flame graph: one SVG file with zoom, search and tooltips. */
#ifndef PICTURE_FLAME_H
#define PICTURE_FLAME_H

#include "analysis/stack_tree.h"
#include "base/output.h"

/* What to draw. The texts may be untrusted. */
struct flame {
	const struct stack_tree *tree; /* a frame is as wide as its total weight */
	const char *title;
	const char *subtitle;
	const char *unit; /* what the weights count; NULL for ns */
	/* Gives the 0xRRGGBB of a frame. */
	uint32_t (*color)(const struct stack_node *node, const void *context);
	/* Writes what a tooltip says after the name, as markup; NULL for the weight. */
	void (*describe)(struct output *out, const struct stack_node *node, const void *context);
	const void *context; /* for @color and @describe */
};

uint32_t flame_warm(const struct stack_node *node, const void *context);
uint32_t flame_cool(const struct stack_node *node, const void *context);
int flame_write(const struct flame *flame, const char *path, struct error *error);

#endif
