# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.
# The rows that are measured on the traced machine. A new one is a function here, a word in a list
# below, and a line in "limits".

counted_rows=(syscall sched function kprobe call filtered record none default default-record)
timed_rows=(hackbench)

# getppid calls it once. peer.bpf.c names it too.
probed=__task_pid_nr_ns
rounds=20000

# Rounds enough to fill a capture's ring several times, so that little is left unwritten at the end.
record_rounds=400000

row_syscall() {
	workload getppid "$rounds" 2
	compare syscall ktracer bpf ftrace perf lttng
}

row_sched() {
	workload pingpong "$((rounds / 2))" 0
	compare sched ktracer bpf ftrace perf lttng
}

row_function() {
	workload getppid "$rounds" 1
	compare function ktracer bpf ftrace perf
}

row_kprobe() {
	workload getppid "$rounds" 1
	compare kprobe ktracer bpf ftrace perf lttng
}

row_call() {
	workload getppid "$rounds" 2
	compare call ktracer bpf ftrace perf lttng
}

row_filtered() {
	workload getppid "$((rounds * 5))" 2
	check ktracer ktracer_filter_out syscall
	check empty empty_trace
}

row_record() {
	workload getppid "$record_rounds" 2
	check ktracer ktracer_record syscall
	check trace-cmd trace_cmd_record syscall
}

row_none() {
	workload pingpong "$((rounds * 2))" 8
	check ktracer ktracer_idle
}

# Four syscalls a round. The wakeups and interrupts that these lists add are not counted as made.
row_default() {
	workload pingpong "$((rounds / 4))" 8
	per=recorded check ktracer ktracer_trace default
}

row_default_record() {
	workload pingpong "$((record_rounds / 8))" 8
	per=recorded check ktracer ktracer_record default
}

row_hackbench() {
	slowdown syscall,sched ktracer bpf ftrace perf lttng
}
