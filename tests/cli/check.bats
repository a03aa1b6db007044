# SPDX-License-Identifier: GPL-2.0-only
# --check finds each kind of inconsistency, says where, and concludes nothing across a gap.

load helpers

# finds: the check exits with 1, and its findings are those on stdin.
finds() {
	local status=0

	ktrace-read --check --json </dev/null >"$BATS_TEST_TMPDIR/check" || status=$?
	jq -r '.rows[] | "\(.ts) \(.cpu) \(.kind): \(.text)"' "$BATS_TEST_TMPDIR/check" </dev/null \
		>"$BATS_TEST_TMPDIR/found"
	diff -u - "$BATS_TEST_TMPDIR/found" && ((status == 1))
}

# Two tasks that take turns on CPU 0, without the events that match $1.
record_turns() {
	grep -vE "${1:-^$}" <<-END | record
		task 5 5 five
		task 6 6 six
		1000 0 0 sched_switch prev_pid=0 next_pid=5
		2000 0 5 sys_enter nr=0
		2500 0 5 sys_exit nr=0
		3000 0 5 sys_enter nr=0
		4000 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=1
		5000 0 6 softirq_entry vec=1
		6000 0 6 softirq_exit vec=1
		6100 0 6 softirq_entry vec=3
		6200 0 6 softirq_exit vec=3
		6300 0 6 softirq_entry vec=3
		7000 0 6 sched_switch prev_pid=6 next_pid=5
		8000 0 5 sys_exit nr=0
		8500 0 5 sys_enter nr=0
		9000 0 5 sched_switch prev_pid=5 next_pid=0 prev_state=1
	END
}

@test "a whole timeline passes, with what was checked" {
	record_turns
	shows ktrace-read --check <<<'consistent and complete: checked 14 events, 3 switches, 4 pairs'
}

@test "a missing switch is found at the next one" {
	record_turns ^4000
	finds <<<'7000 0 switch: switch from six/6, but the last one was to five/5'
	run -1 ktrace-read --check
	[[ ${lines[0]} == '0.000007 CPU 0: switch from six/6, '* && ${lines[1]} == '1 inconsistency: '* ]]
}

@test "two missing switches are found by the events between them" {
	record_turns '^(4000|7000)'
	finds <<<'5000 0 switch: softirq_entry of six/6, but the last switch was to five/5'
}

@test "a missing entry or exit is found" {
	record_turns ^3000
	finds <<<'8000 0 pair: five/5 returns from read, which it had not entered'
	record_turns ^8000
	finds <<<'8500 0 pair: five/5 enters read, but its last sys_enter had no exit'
	record_turns ^6200
	finds <<<'6300 0 pair: six/6 enters softirq_entry, but its last softirq_entry had no exit'
}

@test "a task on two CPUs is found" {
	record <<-END
		task 5 5 five
		1000 0 0 sched_switch prev_pid=0 next_pid=5
		2000 1 0 sched_switch prev_pid=0 next_pid=5
		3000 0 5 sched_switch prev_pid=5 next_pid=0
	END
	finds <<<'2000 1 two_cpus: switch to five/5, which still runs on CPU 0'
}

@test "time that goes back is found" {
	record <<-END
		2000 0 5 mark text=a
		1900 0 5 mark text=b
	END
	finds <<<'1900 0 time: time goes back by 100 ns at mark'
}

@test "a loss fails the check, but what it hides is no inconsistency" {
	record <<-END
		1000 0 0 sched_switch prev_pid=0 next_pid=5
		1100 0 5 sys_enter nr=0
		1200 0 5 sys_exit nr=0
		1300 0 5 sys_enter nr=0
		2000 1 0 sched_switch prev_pid=0 next_pid=5
		2100 1 5 sys_enter nr=0
		3000 0 6 lost count=3 cause=1
		4000 0 6 sched_switch prev_pid=6 next_pid=0
	END
	finds <<<'3000 0 loss: 3 events lost (full)'
	run -1 ktrace-read --check
	[[ ${lines[1]} == 'consistent, 3 events lost in 1 place: '* ]]
}

@test "only the first findings are listed, and all are counted" {
	awk 'BEGIN { for (i = 1; i <= 60; i++) print 10 * i, 0, 5, "lost count=2 cause=1" }' | record
	run -1 ktrace-read --check
	[[ ${lines[50]} == '... and 10 more' && ${lines[51]} == *'120 events lost in 60 places'* ]]
}

@test "a syscall that fails without an entry is counted, as seccomp refuses calls so" {
	record <<-END
		1000 0 5 sys_enter nr=0
		2000 0 5 sys_exit nr=0
		3000 0 5 sys_exit nr=0 ret=-1
	END
	ktrace-read --check --json | jq -e '.passed and .refused == 1'
}

@test "a thread may take its leader's tid only if it execs" {
	local script='task 5 5 leader
		task 6 5 thread
		1000 0 0 sched_switch prev_pid=0 next_pid=6
		2000 0 5 sched_switch prev_pid=5 next_pid=0
		3000 0 0 sched_switch prev_pid=0 next_pid=5'

	record <<<"$script"
	finds <<<'2000 0 switch: switch from leader/5, but the last one was to thread/6'
	record <<<"$script"$'\n4000 0 5 sched_process_exec pid=5 old_pid=6 filename=/bin/true'
	ktrace-read --check
}

@test "after a change of event list, only the groups that stay are checked" {
	local script='1000 0 5 softirq_entry vec=1
		1100 0 5 softirq_exit vec=1
		2000 0 5 reconfigure text=LIST
		3000000000 0 5 softirq_entry vec=1
		3000000100 0 5 softirq_entry vec=1'

	record <<<"${script/LIST/sched,syscalls}"
	ktrace-read --check
	record <<<"${script/LIST/sched,irq}"
	run -1 ktrace-read --check
}
