/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads' times, as every report shows them. */
#ifndef REPORT_THREAD_TABLE_H
#define REPORT_THREAD_TABLE_H

#include "analysis/latency/threads.h"
#include "report/table.h"

extern const struct column thread_table_columns[];

void thread_table_row(struct table *table, const struct pass *pass, const struct thread *thread);
void thread_table_caveat(struct output *out, const struct request *request,
			 const struct pass *pass);

#endif
