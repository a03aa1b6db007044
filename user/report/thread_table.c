// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "report/latency.h"
#include "report/thread_table.h"

#define CAVEAT                                                                                  \
	"Without sched_waking or sched_wakeup, a sleep cannot be told from the wait for a CPU " \
	"after it: both are unknown, and delays are only those after a preemption. "            \
	"Record with -e sched."

const struct column thread_table_columns[] = { { "THREAD", NULL, -22 },
					       { NULL, "tid", 0 },
					       { NULL, "pid", 0 },
					       { NULL, "comm", 0 },
					       { "SWITCHES", "switches", 8 },
					       { NULL, "preemptions", 0 },
					       { "RUNNING", "running_ns", 8 },
					       { "RUNNABLE", "runnable_ns", 8 },
					       { "BLOCKED", "blocked_ns", 8 },
					       { "UNKNOWN", "unknown_ns", 8 },
					       { NULL, "lifetime_ns", 0 },
					       { NULL, "delays", 0 },
					       { "DELAY P50", "p50_ns", 9 },
					       { NULL, "p90_ns", 0 },
					       { "P99", "p99_ns", 8 },
					       { NULL, "p999_ns", 0 },
					       { "MAX", "max_ns", 8 },
					       { "WORST AT", "worst_ts", 12 },
					       { NULL, "histogram", 0 },
					       {} };

/* Without wake-ups, none of such time may have been seen though there was some. */
static void write_wait(struct table *table, const struct pass *pass, uint64_t ns)
{
	if (!ns && !pass->source->tracer->gives_wakeups && !threads_have_wakes(pass))
		table_none(table);
	else
		table_duration(table, ns);
}

void thread_table_row(struct table *table, const struct pass *pass, const struct thread *thread)
{
	struct task task = { .tid = thread->tid, .is_named = *thread->comm };

	if (!table_row(table))
		return;
	memcpy(task.comm, thread->comm, sizeof(task.comm));
	table_text(table, thread->tid ? task_label(&task).text : thread->comm);
	table_number(table, thread->tid);
	if (thread->pid == TASK_PID_UNKNOWN)
		table_none(table);
	else
		table_number(table, thread->pid);
	table_text(table, task_name(&task));
	table_number(table, thread->switches);
	table_number(table, thread->preemptions);
	table_duration(table, thread->ns[THREAD_RUNNING]);
	write_wait(table, pass, thread->ns[THREAD_RUNNABLE]);
	write_wait(table, pass, thread->ns[THREAD_BLOCKED]);
	table_duration(table, thread->ns[THREAD_UNKNOWN]);
	table_duration(table, thread_lifetime(thread));
	table_number(table, thread->delays.count);
	latency_write_distribution(table, &thread->delays);
}

/* Says what a recording with switches but no wake-ups cannot tell. */
void thread_table_caveat(struct output *out, const struct request *request, const struct pass *pass)
{
	const bool applies = pass->counts[EVENT_SWITCH] && !threads_have_wakes(pass);

	if (request->json) {
		json_string(out, "caveat", applies ? CAVEAT : NULL);
	} else if (applies) {
		output_string(out, CAVEAT);
		output_char(out, '\n');
	}
}
