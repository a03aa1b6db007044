/* SPDX-License-Identifier: GPL-2.0-only */
/* Latency rows, their histograms and threads' times, as every report shows them. */
#ifndef REPORT_LATENCY_H
#define REPORT_LATENCY_H

#include "analysis/latency/statistics.h"
#include "report/table.h"

#define LATENCY_COLUMNS 14

/* With room for the empty one that ends them. */
struct latency_columns {
	struct column columns[LATENCY_COLUMNS + 1];
};

/**
 * struct latency_list - some rows of a recording's statistics
 * @rows: in the order to show them; to be freed
 * @count: how many
 */
struct latency_list {
	const struct latency **rows;
	size_t count;
};

int latency_choose(struct latency_list *list, const struct latencies *latencies,
		   unsigned int kinds);
struct latency_columns latency_columns(const struct latency_list *list,
				       const struct request *request);
void latency_write_rows(struct table *table, const struct latency_list *list);
void latency_write_distribution(struct table *table, const struct histogram *histogram);
void latency_draw(struct output *out, const struct request *request,
		  const struct latency_list *list, size_t by_default);

extern const struct column thread_table_columns[];

void thread_table_row(struct table *table, const struct pass *pass, const struct thread *thread);
void thread_table_caveat(struct output *out, const struct request *request,
			 const struct pass *pass);

#endif
