// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/units.h"
#include "picture/flame.h"
#include "picture/svg.h"

#define ROW 18
#define HEADER 64
#define FOOTER 30
/* Frames narrower than this part of the whole are left out, which bounds the file. */
#define NARROWEST 20000

/* A function has the same shade wherever it is, so that the eye can follow it. */
static uint32_t shade(const struct stack_node *node, uint32_t user, uint32_t kernel)
{
	const struct stack_function *function = node->function;
	unsigned int hash;

	if (!function || function->kind == FRAME_KIND_TASK)
		return 0xd4d4d4;
	if (function->kind == FRAME_KIND_CUT)
		return 0xa0a0a0;
	HASH_FNV(function->name, strlen(function->name), hash);
	return (function->kind == FRAME_KIND_USER ? user : kernel) + (hash >> 8 & 0x0f2f1f);
}

/* For time on a CPU: programs are yellow, and the kernel is red. */
uint32_t flame_warm(const struct stack_node *node, const void *context)
{
	return shade(node, 0xf0b850, 0xe87858);
}

/* For waits: programs are blue, and the kernel is green. */
uint32_t flame_cool(const struct stack_node *node, const void *context)
{
	return shade(node, 0x90b0e0, 0x78c0a0);
}

static bool is_drawn(const struct flame *flame, const struct stack_node *node)
{
	return node->total > flame->tree->root.total / NARROWEST;
}

static void write_tooltip(struct output *out, const struct flame *flame,
			  const struct stack_node *node, const char *name)
{
	output_string(out, "<title>");
	svg_text(out, name);
	output_string(out, ": ");
	if (flame->describe) {
		flame->describe(out, node, flame->context);
	} else if (flame->unit) {
		svg_markup(out, "%" PRIu64 " ", node->total);
		svg_text(out, flame->unit);
	} else {
		units_write_duration(out, node->total);
	}
	if (!flame->describe)
		svg_markup(out, ", %.2f%%", 100.0 * node->total / flame->tree->root.total);
	if (node->function && *node->function->file) {
		output_string(out, ", in ");
		svg_text(out, node->function->file);
	}
	output_string(out, "</title>");
}

/* Each frame is a viewport of its own, which clips its name at any width without a script. */
static void write_frame(struct output *out, const struct flame *flame,
			const struct stack_node *node, uint64_t left, uint32_t y)
{
	const char *name = node->function ? node->function->name : "all";
	double whole = flame->tree->root.total;

	svg_markup(out, "<svg x=\"%.6f%%\" y=\"%u\" width=\"%.6f%%\" height=\"%d\">",
		   100.0 * left / whole, y, 100.0 * node->total / whole, ROW);
	write_tooltip(out, flame, node, name);
	svg_markup(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>",
		   flame->color(node, flame->context));
	output_string(out, "<text x=\"4\" y=\"13\">");
	svg_text(out, name);
	output_string(out, "</text></svg>\n");
}

static void write_frames(struct output *out, const struct flame *flame, uint32_t deepest)
{
	/* By depth, where the next frame starts. */
	uint64_t lefts[STACK_TREE_DEPTH_MAX + 2] = {};

	svg_markup(out, "<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", HEADER);
	for (const struct stack_node *node = &flame->tree->root; node;
	     node = stack_tree_next(node)) {
		uint64_t left = lefts[node->depth];

		lefts[node->depth] += node->total;
		lefts[node->depth + 1] = left;
		if (is_drawn(flame, node))
			write_frame(out, flame, node, left, (deepest - node->depth) * ROW);
	}
	output_string(out, "</svg>\n");
}

static void write_header(struct output *out, const struct flame *flame, uint32_t height)
{
	svg_markup(out,
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n",
		   height);
	output_string(out, "<style>");
	output_string(out, flame_style);
	output_string(out, "</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
			   "<text id=\"title\" x=\"1%\" y=\"24\">");
	svg_text(out, flame->title);
	output_string(out, "</text>\n<text x=\"1%\" y=\"48\">");
	svg_text(out, flame->subtitle);
	output_string(out, "</text>\n<text id=\"matched\" x=\"99%\" y=\"48\"/>\n");
	output_string(out, "<foreignObject x=\"74%\" y=\"6\" width=\"25%\" height=\"26\">\n");
	output_string(out, "<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\"\n");
	output_string(out, "placeholder=\"Search: text or regular expression\"/>\n");
	output_string(out, "</foreignObject>\n");
	svg_markup(out, "<text id=\"details\" x=\"1%%\" y=\"%u\">%s</text>\n", height - 10,
		   "Click a frame to zoom; Escape resets");
}

/**
 * flame_write() - draw a flame graph
 * @flame: what to draw
 * @path: the file to write
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int flame_write(const struct flame *flame, const char *path, struct error *error)
{
	uint32_t deepest = 0;
	struct output out;
	int err = svg_create(&out, path, error);

	if (err)
		return err;
	for (const struct stack_node *node = flame->tree->nodes; node; node = node->hh.next)
		if (is_drawn(flame, node) && node->depth > deepest)
			deepest = node->depth;
	write_header(&out, flame, HEADER + (deepest + 1) * ROW + FOOTER);
	write_frames(&out, flame, deepest);
	output_string(&out, "<script><![CDATA[\n");
	output_string(&out, flame_script);
	output_string(&out, "]]></script>\n</svg>\n");
	return svg_close(&out, path, error);
}
