/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetches by the names and types of a prototype, under the x86-64 calling convention. */
#ifndef CAPTURE_EVENTS_FETCH_TYPED_H
#define CAPTURE_EVENTS_FETCH_TYPED_H

#include "capture/events/fetch.h"
#include "symbols/kernel_types.h"

/* Its context is a struct prototype. */
fetch_resolve_fn fetch_typed_resolve;

void fetch_typed_arguments(struct fetch_list *list, const struct prototype *prototype);
struct value_type fetch_typed_return(const struct prototype *prototype);

#endif
