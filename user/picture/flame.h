/* SPDX-License-Identifier: GPL-2.0-only */
/* A tree of stacks as a flame graph: one SVG file with zoom, search and tooltips. */
#ifndef PICTURE_FLAME_H
#define PICTURE_FLAME_H

#include "analysis/stack_tree.h"
#include "base/output.h"

/**
 * struct flame - what to draw
 * @tree: the stacks; their frames are as wide as their total weights
 * @title: the heading; untrusted
 * @subtitle: a line beneath it; untrusted
 * @unit: what the weights count; NULL for ns
 * @color: gives the 0xRRGGBB of a frame
 * @describe: writes what a tooltip says after the name, as markup; NULL for the weight
 * @context: for those two
 */
struct flame {
	const struct stack_tree *tree;
	const char *title;
	const char *subtitle;
	const char *unit;
	uint32_t (*color)(const struct stack_node *node, const void *context);
	void (*describe)(struct output *out, const struct stack_node *node, const void *context);
	const void *context;
};

uint32_t flame_warm(const struct stack_node *node, const void *context);
uint32_t flame_cool(const struct stack_node *node, const void *context);
int flame_write(const struct flame *flame, const char *path, struct error *error);

#endif
