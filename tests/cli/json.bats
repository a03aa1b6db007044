# SPDX-License-Identifier: GPL-2.0-only
# The replay as programs read it.

load helpers

@test "a syscall has exactly the documented keys" {
	record <<-END
		task 134 133 worker-1
		10386497910 1 134 sys_enter nr=0 args=3,0xffffffffffffff9c,0,0,0,31
		10386503120 1 134 sys_exit nr=0 ret=-11
	END
	shows ktrace-read --replay --json <<-END
		{"ts":10386497910,"cpu":1,"pid":133,"tid":134,"comm":"worker-1","ctx":"task","event":"sys_enter","fields":{"name":"read","nr":0,"abi":"x86_64","args":["0x3","0xffffffffffffff9c","0x0","0x0","0x0","0x1f"]}}
		{"ts":10386503120,"cpu":1,"pid":133,"tid":134,"comm":"worker-1","ctx":"task","event":"sys_exit","fields":{"name":"read","nr":0,"abi":"x86_64","ret":-11,"duration_ns":5210,"errno":"EAGAIN"}}
	END
}

@test "the kernel's events have the kernel's fields, names included" {
	record <<-END
		task 5 5 five
		1 2 5 sched_switch prev_pid=5 prev_prio=-1 prev_state=2 next_pid=0 next_prio=120
		2 2 0:8 sched_waking pid=5 prio=120 target_cpu=2
	END
	shows query '[.comm, .ctx, .fields]' <<-END
		["five","task",{"prev_pid":5,"next_pid":0,"prev_prio":-1,"next_prio":120,"prev_state":"D","prev_comm":"five","next_comm":"swapper/2"}]
		["swapper/2","irq",{"pid":5,"prio":120,"target_cpu":2,"comm":"five"}]
	END
}

@test "probes have their function, caller, value and duration" {
	record <<-END
		clock 1000 0 1 1
		c1200 0 5 function func=0xffffffff81001000 caller=0xffffffff81002033
		c1300 0 5 kretprobe func=0xffffffff81001000 ret=7 entered=c1200
	END
	shows query '.fields | del(.address)' <<-END
		{"func":"vfs_read","caller":"ksys_read"}
		{"func":"vfs_read","ret":7,"duration_ns":50}
	END
}

@test "any bytes in a name give valid UTF-8, and an unknown task gives nulls" {
	record <<-END
		task 5 5 a%22%5c%0a%ff%e2%82
		1 0 5 mark text=x
		2 0 6 mark text=x
	END
	ktrace-read --replay --json | iconv -f UTF-8 -t UTF-8 >/dev/null
	shows query '[.pid, .comm]' <<-'END'
		[5,"a\"\\\n���"]
		[null,null]
	END
}
