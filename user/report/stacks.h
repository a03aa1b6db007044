/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reports of a tree of stacks share. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "base/item.h"
#include "picture/flame.h"
#include "report/page.h"

/* A line such as "297 samples, 3.0 s in all; 1.0% of the stacks are cut". */
struct stacks_summary {
	char text[256];
};

struct stacks_summary stacks_summarize(const struct stack_tree *tree, uint64_t count,
				       const char *charges, const char *unit);
double stacks_cut_share(const struct stack_tree *tree);
int stacks_open(struct page *page, struct flame flame, struct error *error);
void stacks_write_functions(struct page *page, struct stack_tree *tree, const char *unit);
bool stacks_were_asked(const struct pass *pass, enum item_kind kind);

#endif
