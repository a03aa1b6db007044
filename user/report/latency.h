/* SPDX-License-Identifier: GPL-2.0-only */
/* Latency rows, their histograms and threads' times, as every report shows them. */
#ifndef REPORT_LATENCY_H
#define REPORT_LATENCY_H

#include "analysis/latency/statistics.h"
#include "report/page.h"

void latency_table(struct page *page, const char *key, const char *heading,
		   struct latency *const *rows, size_t count);
void latency_open_table(struct page *page, const struct latencies *open);
void latency_draw(struct page *page, const struct latencies *latencies, size_t by_default);
void latency_cell(struct page *page, const struct histogram *histogram, double percent);

extern const struct column thread_table_columns[];

void thread_table_row(struct page *page, const struct thread *thread);
void thread_table_caveat(struct page *page);

#endif
