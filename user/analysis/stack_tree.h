/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stacks, each kept once, as a tree that grows from the outermost frames. A stack is the node of
 * its innermost frame, so two are equal if their pointers are. Memory follows distinct stacks.
 */
#ifndef ANALYSIS_STACK_TREE_H
#define ANALYSIS_STACK_TREE_H

#include "timeline/stack.h"

/* Stands where outer frames are missing. */
#define STACK_CUT "[cut]"
/* No node is deeper. */
#define STACK_TREE_DEPTH_MAX 1024

enum frame_kind {
	FRAME_KIND_TASK,
	FRAME_KIND_USER,
	FRAME_KIND_KERNEL,
	FRAME_KIND_CUT,
};

/**
 * struct stack_function - what the frames of one name share; its strings are untrusted
 * @name: of the function, or of the task
 * @file: as in struct stack_frame; empty for a task or a cut
 * @kind: what it is
 * @self: the weight of the stacks that end in it
 * @total: that of those that hold it, however often
 * @charge: the latest charge to count in @total
 * @hh: its place in the tree's table
 * @key: the storage of its strings
 */
struct stack_function {
	const char *name;
	const char *file;
	enum frame_kind kind;
	uint64_t self;
	uint64_t total;
	uint64_t charge;
	UT_hash_handle hh;
	char key[];
};

/**
 * struct stack_node - one stack
 * @parent: the same without its innermost frame; NULL for the root, which is the empty stack
 * @function: that frame; NULL for the root
 * @children: the first of those that have one frame more
 * @next: its parent's next child
 * @depth: its frames
 * @is_cut: whether any of them is STACK_CUT
 * @count: how often it was charged
 * @self: the weight of those charges
 * @total: the same, with that of all its descendants
 * @hh: its place in the tree's table, by @parent and @function
 */
struct stack_node {
	struct stack_node *parent;
	struct stack_function *function;
	struct stack_node *children;
	struct stack_node *next;
	uint32_t depth;
	bool is_cut;
	uint64_t count;
	uint64_t self;
	uint64_t total;
	UT_hash_handle hh;
};

/**
 * struct stack_tree - all zero is an empty one; it must not move once it has nodes
 * @root: the empty stack
 * @nodes: all others
 * @functions: their frames
 * @charges: how many there have been
 * @cut_charges: those to stacks that are cut
 */
struct stack_tree {
	struct stack_node root;
	struct stack_node *nodes;
	struct stack_function *functions;
	uint64_t charges;
	uint64_t cut_charges;
};

/* These three return NULL when out of memory, and if they are given NULL to start from. */
struct stack_node *stack_tree_push(struct stack_tree *tree, struct stack_node *outer,
				   enum frame_kind kind, const char *name, const char *file);
struct stack_node *stack_tree_task(struct stack_tree *tree, const char *comm);
struct stack_node *stack_tree_add(struct stack_tree *tree, struct stack_node *outer,
				  const struct stack *stack);

void stack_tree_charge(struct stack_tree *tree, struct stack_node *node, uint64_t weight);
void stack_tree_sort(struct stack_tree *tree);
const struct stack_node *stack_tree_next(const struct stack_node *node);
struct stack_function **stack_tree_functions(const struct stack_tree *tree, size_t *count);
const struct stack_node **stack_tree_heaviest(const struct stack_tree *tree, size_t *count);
void stack_tree_release(struct stack_tree *tree);

#endif
