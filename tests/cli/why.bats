# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report why, on made-up timelines whose every nanosecond is known.

load helpers
load why

# Two wait for a lock whose holder sleeps; a spinner is on the CPU where its timer fires.
record_lock() {
	{ cat && cat <<-END; } | record_ms
		task 5 5 holder
		task 6 6 first
		task 7 7 <second>%1b
		task 8 8 spinner
		1 0 5 sched_switch prev_pid=5 next_pid=8 prev_state=1
		2 1 6 sys_enter nr=202 args=4096,128,2,0,0,0
		3 1 6 sched_switch prev_pid=6 next_pid=7 prev_state=1
		9 1 7 sys_enter nr=202 args=4096,128,2,0,0,0
		10 1 7 sched_switch prev_pid=7 next_pid=0 prev_state=1
		100 0 8:8 hrtimer_expire_entry
		100 0 8:8 sched_waking pid=5
		100 0 8:8 hrtimer_expire_exit
		102 0 8 sched_switch prev_pid=8 next_pid=5 prev_state=16
		105 0 5 sched_waking pid=6
		105 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=16
		106 0 6 sys_exit nr=202
		110 0 6 sched_waking pid=7
		110 0 6 sched_switch prev_pid=6 next_pid=7 prev_state=16
		111 0 7 sys_exit nr=202
	END
}

@test "a lock's holder is blamed, not the waiter who handed it on or the task that a timer interrupted" {
	record_lock </dev/null
	shows why '.rows[0] | .kind, [.chain[] | [.tid, .folded]], [.cause.tid, .cause.kind], .parts' \
		--tid 7 <<-END
			"lock"
			[[7,false],[6,true],[5,false]]
			[5,"timer"]
			[{"ns":90000000,"what":"holder/5 asleep"},{"ns":5000000,"what":"first/6 running"},{"ns":3000000,"what":"holder/5 running"},{"ns":2000000,"what":"holder/5 queued"}]
		END
	shows why '.rows[0] | [.count, .worst_ns, .total_ns]' <<<'[2,102000000,202000000]'
	shows why '[.rows[] | .duration_ns == ([.parts[].ns] | add)] | all' <<<true
}

@test "names stay text, on the terminal and in the picture" {
	record_lock </dev/null
	run -0 ktrace-report why --tid 7 --svg "$BATS_TEST_TMPDIR/why.svg" "$BATS_TEST_TMPDIR/trace.ktr"
	[[ $output == *'held by holder/5 (handed on by first/6)'* && $output != *$'\e'* ]]
	[[ $output == *'See it: ktrace-read --replay --time 0.008..0.112 --tid 7,6,5 '* ]]
	grep -q '&lt;second&gt;' "$BATS_TEST_TMPDIR/why.svg"
	[[ $(grep -c "stroke-width='1.5' marker-end" "$BATS_TEST_TMPDIR/why.svg") == 2 ]]
}

@test "a wait that spans a gap is counted, and not explained" {
	record_lock <<<'50 0 8 lost count=3 cause=1'
	shows why '[.lost, .across_gaps, ([.rows[] | select(.kind == "lock")] | length)]' <<<'[3,2,0]'
}

@test "--at explains the call that ends then as a whole" {
	record_lock </dev/null
	shows why '.rows[0] | [.kind, .tid, .duration_ns, .cause.tid]' --at 0.111 \
		<<<'["call",7,102000000,5]'
	shows why '[.rows[] | select(.kind == "lock") | .count]' --at 0.005 <<<'[1]'
}

@test "run-queue delay is shared among all who had the CPU, over the whole wait" {
	record_ms <<-END
		task 5 5 victim
		task 6 6 hog
		task 7 7 last
		1 1 9 sched_switch prev_pid=9 next_pid=0 prev_state=16
		1 0 5 policy pid=6 policy=1 priority=50 affinity=%01
		2 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=256
		92 0 6 sched_switch prev_pid=6 next_pid=7 prev_state=16
		102 0 7 sched_switch prev_pid=7 next_pid=5 prev_state=16
	END
	shows why '.rows[0] | [.holders[] | [.comm, .ns, .policy, .affinity]], .idle_cpu' <<-END
		[["hog",90000000,"SCHED_FIFO","0"],["last",10000000,null,null]]
		1
	END
}

@test "a task whose CPU idles rather than run it is throttled, and nobody is blamed" {
	record_ms <<-END
		2 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=256
		3 0 6 sched_switch prev_pid=6 next_pid=0 prev_state=16
		90 0 0 sched_switch prev_pid=0 next_pid=5
	END
	shows why '.rows[0] | [.cause.kind, .duration_ns, .holders]' <<<'["throttled",88000000,[]]'
}

@test "the limit on real-time tasks is named at the highest priority too" {
	record_ms <<-END
		1 0 5 policy pid=5 policy=1 priority=99 affinity=%01
		2 0 5 sched_switch prev_pid=5 prev_prio=0 next_pid=6 next_prio=120 prev_state=256
		90 0 6 sched_switch prev_pid=6 prev_prio=120 next_pid=5 next_prio=0 prev_state=16
	END
	shows why '.rows[0] | [.tid, .cause.kind, .duration_ns, .holders]' \
		<<<'[5,"throttled",88000000,[]]'
}

@test "a task stays throttled while another of its cgroup gets the CPU for a moment" {
	record_ms <<-END
		1 0 5 usage cgroup=/pod
		2 0 5 throttled pid=5 cgroup=/pod
		2 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=256
		80 0 6 sched_switch prev_pid=6 next_pid=7 prev_state=16
		80.5 0 7 usage cgroup=/pod
		81 0 7 throttled pid=7 cgroup=/pod
		81 0 7 sched_switch prev_pid=7 next_pid=8 prev_state=256
		90 0 8 sched_switch prev_pid=8 next_pid=5 prev_state=16
	END
	shows why '.rows[] | select(.tid == 5) | [.cause.kind, .cause.cgroup, .holders]' \
		<<<'["throttled","/pod",[]]'
}

@test "a waking that precedes the switch out leaves no time negative or missing" {
	record_ms <<-END
		1 0 5 sched_switch prev_pid=0 next_pid=5
		2 1 6 sched_waking pid=5
		3 0 5 sched_switch prev_pid=5 next_pid=7 prev_state=1
		9 0 7 sched_switch prev_pid=7 next_pid=5 prev_state=16
	END
	shows why '[.rows[] | [.kind, .duration_ns]]' <<<'[["runqueue",6000000]]'
}

@test "a wait for a lock that outlasts the recording is found" {
	record_ms <<-END
		2 1 6 sys_enter nr=202 args=4096,128,2,0,0,0
		3 1 6 sched_switch prev_pid=6 next_pid=0 prev_state=1
		503 0 5 mark text=end
	END
	shows why '.rows[0] | [.kind, .cause.kind, .duration_ns]' <<<'["lock","never",500000000]'
}

@test "a recording without switches says what it lacks" {
	record_ms <<<'1 0 5 mark text=only'
	run -2 ktrace-report why "$BATS_TEST_TMPDIR/trace.ktr"
	[[ $output == *'has no context switches; record it with -e sched' ]]
}

@test "the latest trigger is explained first, unless events of its time are missing" {
	record_lock <<-END
		4 2 9 trigger pid=9 number=1 condition=older
		107 0 6 trigger pid=6 number=2 entered=2000000 condition=syscall:futex%20>%1b
		108 0 6 sys_enter nr=39
	END
	echo 'triggered: 2' >>"$KTRACER_DIR/status"
	ktrace-read --snapshot -o "$BATS_TEST_TMPDIR/trace.ktr"
	shows why '[.trigger | .tid, .duration_ns, .spans_gap], (.rows[0] | [.kind, .cause.comm])' <<-END
		[6,105000000,false]
		["trigger","holder"]
	END
	ktrace-report why "$BATS_TEST_TMPDIR/trace.ktr" | head -n 2 | diff -u - <(
		printf '%s\n' 'Trigger: syscall:futex >\x1b' \
			'fired at 0.107000 on CPU 0, for first/6, after 105.0 ms')

	record_lock <<-END
		50 2 9 lost count=3 cause=1
		107 0 6 trigger pid=6 number=1 entered=2000000 condition=c
	END
	shows why '[.trigger.spans_gap, any(.rows[]; .kind == "trigger")]' <<<'[true,false]'
}

@test "of two tasks that each write and then read, the one that spoke first awaits a reply" {
	record_ms <<-END
		task 5 5 client
		task 6 6 server
		1 1 6 sys_enter nr=0 args=4,0,1
		2 1 6 sched_switch prev_pid=6 next_pid=0 prev_state=1
		40 0 5 sys_enter nr=1 args=3,0,1
		41 0 5 sched_waking pid=6
		41 0 5 sys_exit nr=1 ret=1
		41 0 5 sys_enter nr=0 args=3,0,1
		41 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=1
		41 0 6 sys_exit nr=0 ret=1
		71 0 6 sys_enter nr=1 args=4,0,1
		71 0 6 sched_waking pid=5
		71 0 6 sched_switch prev_pid=6 next_pid=5 prev_state=16
		71 0 5 sys_exit nr=0 ret=1
	END
	shows why '.rows[] | [.kind, .comm, .duration_ns]' --idle <<-END
		["idle","server",39000000]
		["reply","client",30000000]
	END
}

@test "ten seconds of waiting for work rank below 30 ms without a CPU" {
	record_ms <<-END
		task 5 5 server
		task 6 6 client
		task 7 7 victim
		task 8 8 hog
		1 0 5 sys_enter nr=43 args=3,0,0
		2 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=1
		100 1 7 sched_switch prev_pid=7 next_pid=8 prev_state=0
		130 1 8 sched_switch prev_pid=8 next_pid=7 prev_state=16
		10002 0 6 sched_waking pid=5
		10002 0 6 sched_switch prev_pid=6 next_pid=5 prev_state=16
	END
	shows why '.rows[] | [.kind, .comm]' --idle <<-END
		["runqueue","victim"]
		["idle","server"]
	END
}

@test "a packet on loopback is from the task that raised NET_RX, whichever task the softirq ran in" {
	record_ms <<-END
		task 5 5 receiver
		task 6 6 sender
		task 7 7 ksoftirqd/1
		1 0 5 sys_enter nr=1 args=3,0,1
		1 0 5 sys_exit nr=1 ret=1
		1 0 5 sys_enter nr=0 args=3,0,1
		2 0 5 sched_switch prev_pid=5 next_pid=0 prev_state=1
		2 1 0 sched_switch prev_pid=0 next_pid=6
		50 1 6 softirq_raise vec=3
		50 1 6 sched_switch prev_pid=6 next_pid=7 prev_state=16
		50 1 7:16 softirq_entry vec=3
		50 1 7:16 sched_waking pid=5
		50 1 7:16 softirq_exit vec=3
		51 0 0 sched_switch prev_pid=0 next_pid=5
	END
	shows why '.rows[0] | [.comm, .cause.kind, .cause.comm]' --idle <<<'["receiver","running","sender"]'
}

@test "a task has the name and the policy that it had at the time" {
	record_ms <<-END
		task 5 5 shell
		task 6 6 hog
		1 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=0 prev_prio=9 next_prio=0
		1 0 5 policy pid=5 policy=1 priority=90 affinity=1
		1 0 5 policy pid=6 policy=1 priority=99 affinity=1
		50 0 6 sched_switch prev_pid=6 next_pid=5 prev_state=0 prev_prio=120 next_prio=9
		50 0 6 policy pid=6 policy=0 affinity=1
		51 0 5 task_rename pid=5 tgid=5 newcomm=sleep
		52 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=16 prev_prio=120 next_prio=120
		52 0 5 policy pid=5 policy=0 affinity=1
	END
	run -0 ktrace-report why --tid 5 "$BATS_TEST_TMPDIR/trace.ktr"
	[[ $output == *'shell/5 runnable 49.0 ms'* && $output != *sleep* ]]
	[[ $output == *'SCHED_FIFO 99'* && $output == *'SCHED_FIFO 90'* && $output != *SCHED_OTHER* ]]
}

@test "a small recording takes little memory, and its picture is its owner's alone" {
	record_lock </dev/null
	cd "$BATS_TEST_TMPDIR"
	echo old >why.svg
	(ulimit -v 130000 && "$BATS_TEST_DIRNAME/../../build/ktrace-report" why --svg why.svg trace.ktr)
	[[ $(stat -c %a why.svg) == 600 ]]
}

@test "a chain through tasks that spin for each other's locks has each of them once" {
	record_ms <<-END
		task 5 5 a
		task 6 6 b
		1 0 0 sched_switch prev_pid=0 next_pid=5
		1 1 0 sched_switch prev_pid=0 next_pid=6
		50 0 5:8 lock_spin lock=64 delay_ns=40000000 owner_pid=6 name=lock_b
		50 1 6:8 lock_spin lock=128 delay_ns=40000000 owner_pid=5 name=lock_a
		100 0 5:8 lock_spin lock=64 delay_ns=90000000 owner_pid=6 name=lock_b
		100 1 6:8 lock_spin lock=128 delay_ns=90000000 owner_pid=5 name=lock_a
	END
	shows why '.rows[] | .title, [.chain[].tid], .parts' --tid 5 <<-END
		"a/5 spun 90.0 ms for lock_b: b/6 spun"
		[5,6]
		[{"ns":90000000,"what":"b/6 running"}]
	END
}
