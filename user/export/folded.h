/* SPDX-License-Identifier: GPL-2.0-only */
/* A tree of stacks as lines of "OUTER;...;INNER WEIGHT", which most profile viewers read. */
#ifndef EXPORT_FOLDED_H
#define EXPORT_FOLDED_H

#include "analysis/stack_tree.h"
#include "base/output.h"

void folded_write(struct output *out, const struct stack_tree *tree);

#endif
