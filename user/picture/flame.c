// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/units.h"
#include "picture/flame.h"
#include "picture/svg.h"

/* The parts of a flame graph that never change. Names reach the script only as textContent. */
/* clang-format off */
static const char flame_style[] =
	"text { font: 12px sans-serif; fill: #111; white-space: pre }\n"
	"#title { font-size: 17px; font-weight: bold }\n"
	"#matched { text-anchor: end; fill: #a0a }\n"
	"#search { width: 100%; box-sizing: border-box }\n"
	"#frames svg { cursor: pointer }\n"
	"#frames rect { stroke: #fff; stroke-width: 1 }\n"
	"#frames svg:hover rect { stroke: #000 }\n"
	"#frames .outer { opacity: 0.55 }\n"
	"#frames .hidden { display: none }\n"
	"#frames .found rect { fill: #e878e8 }\n";

static const char flame_script[] =
	"'use strict';\n"
	"const byId = id => document.getElementById(id);\n"
	"const details = byId('details'), hint = details.textContent, input = byId('search');\n"
	"const frames = Array.from(byId('frames').children, element => {\n"
	"  const number = name => parseFloat(element.getAttribute(name));\n"
	"  return { element, x: number('x'), y: number('y'), width: number('width'),\n"
	"           name: element.lastChild.textContent, tooltip: element.firstChild.textContent };\n"
	"});\n"
	"/* Widths are rounded, so middles are compared and not edges. */\n"
	"const holds = (outer, inner) => outer.y >= inner.y &&\n"
	"  Math.abs(inner.x + inner.width / 2 - outer.x - outer.width / 2) < outer.width / 2;\n"
	"function zoom(to) {\n"
	"  for (const frame of frames) {\n"
	"    const isInner = holds(to, frame), isOuter = !isInner && holds(frame, to);\n"
	"    const scale = 100 / to.width, element = frame.element;\n"
	"    element.classList.toggle('outer', isOuter);\n"
	"    element.classList.toggle('hidden', !isInner && !isOuter);\n"
	"    element.setAttribute('x', (isInner ? (frame.x - to.x) * scale : 0) + '%');\n"
	"    element.setAttribute('width', (isInner ? frame.width * scale : 100) + '%');\n"
	"  }\n"
	"}\n"
	"function search() {\n"
	"  const text = input.value;\n"
	"  let pattern = null, counted = null, share = 0;\n"
	"  try { pattern = new RegExp(text); } catch { /* It may still match as text. */ }\n"
	"  for (const frame of frames.slice(1)) {\n"
	"    const found = text !== '' &&\n"
	"      (frame.name.includes(text) || !!pattern?.test(frame.name));\n"
	"    frame.element.classList.toggle('found', found);\n"
	"    /* A frame comes before those that it holds, which must not count again. */\n"
	"    if (found && !(counted && holds(counted, frame))) {\n"
	"      counted = frame;\n"
	"      share += frame.width;\n"
	"    }\n"
	"  }\n"
	"  byId('matched').textContent = text ? `Matched: ${share.toFixed(1)}%` : '';\n"
	"}\n"
	"for (const frame of frames) {\n"
	"  frame.element.onclick = () => zoom(frame);\n"
	"  frame.element.onmouseenter = () => details.textContent = frame.tooltip;\n"
	"  frame.element.onmouseleave = () => details.textContent = hint;\n"
	"}\n"
	"input.oninput = search;\n"
	"window.onkeydown = event => {\n"
	"  if (event.key !== 'Escape')\n"
	"    return;\n"
	"  input.value = '';\n"
	"  search();\n"
	"  zoom(frames[0]);\n"
	"};\n";
/* clang-format on */

#define ROW 18
#define HEADER 64
#define FOOTER 30
/* Frames narrower than this part of the whole are left out, which bounds the file. */
#define NARROWEST 20000

/* A function has the same shade wherever it is, so that the eye can follow it. */
static uint32_t shade(const struct stack_node *node, uint32_t user, uint32_t kernel)
{
	const struct stack_function *function = node->function;
	uint32_t hash = 2166136261;

	if (!function || function->kind == FRAME_KIND_TASK)
		return 0xd4d4d4;
	if (function->kind == FRAME_KIND_CUT)
		return 0xa0a0a0;
	/* FNV-1a */
	for (const char *byte = function->name; *byte; byte++)
		hash = (hash ^ (unsigned char)*byte) * 16777619;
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
		output_format(out, "%" PRIu64 " ", node->total);
		svg_text(out, flame->unit);
	} else {
		units_write_duration(out, node->total);
	}
	if (!flame->describe)
		output_format(out, ", %.2f%%", 100.0 * node->total / flame->tree->root.total);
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

	output_format(out, "<svg x=\"%.6f%%\" y=\"%u\" width=\"%.6f%%\" height=\"%d\">",
		      100.0 * left / whole, y, 100.0 * node->total / whole, ROW);
	write_tooltip(out, flame, node, name);
	output_format(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>",
		      flame->color(node, flame->context));
	output_string(out, "<text x=\"4\" y=\"13\">");
	svg_text(out, name);
	output_string(out, "</text></svg>\n");
}

static void write_frames(struct output *out, const struct flame *flame, uint32_t deepest)
{
	/* By depth, where the next frame starts. */
	uint64_t lefts[STACK_TREE_DEPTH_MAX + 2] = {};

	output_format(out, "<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", HEADER);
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
	output_format(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n",
		      height);
	output_format(out, "<style>%s</style>\n", flame_style);
	output_string(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
			   "<text id=\"title\" x=\"1%\" y=\"24\">");
	svg_text(out, flame->title);
	output_string(out, "</text>\n<text x=\"1%\" y=\"48\">");
	svg_text(out, flame->subtitle);
	output_string(out, "</text>\n<text id=\"matched\" x=\"99%\" y=\"48\"/>\n");
	output_string(out, "<foreignObject x=\"74%\" y=\"6\" width=\"25%\" height=\"26\">\n");
	output_string(out, "<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\"\n");
	output_string(out, "placeholder=\"Search: text or regular expression\"/>\n");
	output_string(out, "</foreignObject>\n");
	output_format(out, "<text id=\"details\" x=\"1%%\" y=\"%u\">%s</text>\n", height - 10,
		      "Click a frame to zoom; Escape resets");
}

int flame_write(const struct flame *flame, const char *path, struct error *error)
{
	uint32_t deepest = 0;
	struct output out;
	int err = svg_create(&out, path, error);

	if (err)
		return err;
	map_for_each(const struct stack_node, node, &flame->tree->nodes)
		if (is_drawn(flame, node) && node->depth > deepest)
			deepest = node->depth;
	write_header(&out, flame, HEADER + (deepest + 1) * ROW + FOOTER);
	write_frames(&out, flame, deepest);
	output_format(&out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
	return svg_close(&out, path, error);
}
