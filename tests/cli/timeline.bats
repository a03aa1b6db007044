# SPDX-License-Identifier: GPL-2.0-only
# Order, names and pairing.

load helpers

durations() {
	query 'select(.event == "sys_exit") | [.tid, .fields.name, .fields.duration_ns]'
}

@test "CPUs are merged by time, across both clocks" {
	record <<-END
		clock 1000 100 1 1
		clock 2000 200 1 1
		c1100 3 5 mark text=a
		170 3 5 mark text=e
		120 0 5 mark text=b
		c1500 0 5 mark text=c
		c2100 0 5 mark text=f
		150 2 5 mark text=d
	END
	shows query '[.ts, .cpu, .fields.text]' <<-END
		[110,3,"a"]
		[120,0,"b"]
		[150,0,"c"]
		[150,2,"d"]
		[170,3,"e"]
		[250,0,"f"]
	END
}

@test "events that straddle blocks stay whole and in order" {
	record_calls 5000
	ktrace-read --replay --json | jq -es '
		[.[].fields.ret // empty] == [range(5000)] and
		all(.[].fields | select(.args); .args[0] == .args[5]) and
		([.[].fields.duration_ns // empty] | length == 5000 and unique == [3])'
}

@test "the longest event is read whole" {
	printf '1 0 5 mark text=%065502d\n' 7 | record
	shows query '.fields.text | [length, .[-2:]]' <<<'[65502,"07"]'
}

@test "a task has the name that it had then, and a reused tid is a new task" {
	record <<-END
		task 5 9 third 300 2
		task 5 5 first 0 1
		task 5 5 second 200 1
		100 0 5 mark
		200 0 5 sys_enter nr=0
		300 0 5 sys_exit nr=0
	END
	shows query '[.pid, .comm, .fields.duration_ns]' <<-END
		[5,"first",null]
		[5,"second",null]
		[9,"third",null]
	END
}

@test "a fork's child returns without an entry, even if its tid was in that call before" {
	record <<-END
		10 1 6 sys_enter nr=56
		20 0 5 sys_enter nr=56
		30 0 5 sched_process_fork parent_pid=5 child_pid=6 child_tgid=6 child_comm=sh
		40 1 6 sys_exit nr=56 ret=0
		50 0 5 sys_exit nr=56 ret=6
	END
	shows durations <<-END
		[6,"clone",null]
		[5,"clone",30]
	END
}

@test "rt_sigreturn is paired by thread, but a different call is not" {
	record <<-END
		10 0 5 sys_enter nr=15
		15 0 5 sys_exit nr=-1
		20 0 5 sys_enter nr=0
		25 0 5 sys_exit nr=1
	END
	shows durations <<-END
		[5,"rt_sigreturn",5]
		[5,"write",null]
	END
}

@test "an exec from a second thread is paired across its change of tid and ABI" {
	record <<-END
		10 0 5 sys_enter nr=0
		20 1 6 sys_enter nr=59
		30 0 5 sched_process_exit pid=5 tgid=5 comm=old
		40 1 5 sched_process_exec pid=5 old_pid=6 filename=/bin/new32
		50 1 5 sys_exit nr=11 abi=1
	END
	shows durations <<<'[5,"execve",30]'
}

@test "a waking that precedes the switch-out gives the wait since that switch" {
	record <<-END
		100 1 6 sched_waking pid=5
		110 0 5 sched_switch prev_pid=5 prev_state=1 next_pid=0
		120 0 0 sched_wakeup pid=5
		150 0 0 sched_switch prev_pid=0 next_pid=5
	END
	events | tail -n 1 | grep -x 'switch to ?/5, after 40 ns runnable'
}

@test "no duration spans a gap on any CPU, or a change of the event list" {
	record <<-END
		10 0 5 sys_enter nr=0
		15 1 6 mark
		20 0 5 sys_exit nr=0
		25 0 5 sys_enter nr=0
		30 1 6 lost count=2 cause=1
		35 0 5 sys_exit nr=0
		40 0 5 sys_enter nr=0
		45 1 6 reconfigure text=syscalls
		50 0 5 sys_exit nr=0
		60 0 5 sys_enter nr=0
		65 1 6 lost count=1 cause=3 func=0xffffffff81001000
		70 0 5 sys_exit nr=0
	END
	shows query 'select(.event == "sys_exit") | .fields.duration_ns' <<-END
		null
		null
		null
		10
	END
}

@test "during another CPU's gap, only a task that is seen to stay put has durations" {
	record <<-END
		loss 1 50 0
		100 1 6 mark
		10 0 0 sched_switch prev_pid=0 next_pid=5
		20 0 5 sys_enter nr=0
		25 0 5 sys_exit nr=0
		30 0 5 sys_enter nr=1
		35 0 5 sched_switch prev_pid=5 prev_state=1 next_pid=0
		40 0 0 sched_switch prev_pid=0 next_pid=5
		45 0 5 sys_exit nr=1
	END
	shows durations <<-END
		[5,"read",5]
		[5,"write",null]
	END
}
