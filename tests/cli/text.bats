# SPDX-License-Identifier: GPL-2.0-only
# The replay as people read it.

load helpers

@test "a wait for a pipe reads as a story, in columns" {
	record <<-END
		task 134 133 worker
		task 133 133 main
		10386490000 1 134 sys_enter nr=0 args=3,0x7ffc10,64
		10386503000 1 134 sched_switch prev_pid=134 prev_state=1 next_pid=0
		10587391000 0 133:0x18 sched_waking pid=134 target_cpu=1
		10587400000 1 0:0x10 sched_wakeup pid=134 target_cpu=1
		10587604000 1 0 sched_switch prev_pid=0 next_pid=134
		10587611000 1 134 sys_exit nr=0 ret=6
		10587650000 1 134 sys_enter nr=1 args=9
		10587664000 1 134 sys_exit nr=1 ret=-9
		10587700000 1 134:0x48 sched_switch prev_pid=134 prev_state=256 next_pid=99
		10587800000 0 133 sys_enter nr=400
	END
	shows ktrace-read --replay <<'END'
      TIME  CPU  TASK                   CONTEXT  EVENT
 10.386490    1  worker/134                      read(3, 0x7ffc10, 64) ...
 10.386503    1  worker/134                      sleeps (S); switch to idle
 10.587391    0  main/133               irq      wakes worker/134 on CPU 1
 10.587400    1  idle                   softirq  worker/134 is runnable on CPU 1
 10.587604    1  idle                            switch to worker/134, after 213 us runnable
 10.587611    1  worker/134                      ... read = 6  <201.1 ms>
 10.587650    1  worker/134                      write(9, NULL, 0) = -1 EBADF  <14 us>
 10.587700    1  worker/134             nmi      is preempted (R+); switch to ?/99
 10.587800    0  main/133                        syscall_400(0, 0, 0, 0, 0, 0) ...
END
	grep -q 'replaying the flight recorder: Linux 6.1.0-test, 4 CPUs' "${errors:?}"
}

@test "a task's life is told from fork to signal" {
	record <<-END
		task 5 5 sh
		1 0 5 sched_process_fork parent_pid=5 child_pid=6 child_tgid=6 child_comm=sh
		2 0 5 sched_wakeup_new pid=6 target_cpu=1
		3 0 5 sched_migrate_task pid=6 orig_cpu=1 dest_cpu=2
		4 2 6 task_rename pid=6 tgid=6 oldcomm=sh newcomm=cat
		5 2 6 sched_process_exec pid=6 old_pid=6 filename=/bin/cat
		6 2 6 sched_process_exit pid=6 tgid=6 comm=cat exit_code=9
		7 0 5 sched_process_exit pid=5 tgid=5 comm=sh exit_code=0x300
	END
	shows events <<-END
		forks sh/6
		starts sh/6 on CPU 1
		moves sh/6 from CPU 1 to CPU 2
		renames sh/6 to cat
		executes /bin/cat
		is killed by SIGKILL
		exits with status 3
	END
}

@test "interrupts and probes are named" {
	record <<-END
		1 0 5:8 irq_handler_entry irq=27 name=virtio0
		2 0 5:8 irq_handler_exit irq=27 ret=0
		3 0 5:8 local_timer_entry vector=236
		4 0 5:8 hrtimer_expire_entry function=0xffffffff81002000
		5 0 5:8 softirq_raise vec=3
		6 0 5:16 softirq_exit vec=12
		7 0 5 function func=0xffffffff81001004 caller=0xffffffff81002033
		8 0 5 kprobe func=0xffffffff81003010
		9 0 5 kprobe func=0x1234
		5217 0 5 kretprobe func=0xffffffff81001000 ret=-11 entered=7
	END
	shows events <<-END
		irq 27 begins: virtio0
		irq 27 ends, unhandled
		local_timer interrupt begins
		hrtimer begins: ksys_read
		raises softirq NET_RX
		softirq 12 ends
		vfs_read <- ksys_read
		kprobe __x64_sys_getppid+0x10
		kprobe 0x1234
		kretprobe vfs_read = -11 (EAGAIN)  <5.2 us>
	END
}

@test "a restart is not shown as a failure, and each call has its own ABI's name" {
	record <<-END
		1 0 5 sys_exit nr=0 ret=-512
		2 0 5 sys_exit nr=20 abi=1 ret=5
		3 0 5 sys_exit nr=20 abi=0 ret=0x7f0000001000
	END
	shows events <<-END
		... read = ? ERESTARTSYS
		... i386:getpid = 5
		... writev = 0x7f0000001000
	END
}

@test "an event that the reader has never heard of is printed by its format" {
	record "$(format novel 2000 '"%s got %d in %ps", __get_str(who), REC->count, REC->where' \
		'int count' 4 '__data_loc char[] who' 4 'void * where' 8)" \
		<<<'1 0 5 novel count=-3 who=disk%1b where=0xffffffff81001008'
	shows events <<<'novel: disk\x1b got -3 in vfs_read'
	shows query .fields <<<'{"count":-3,"who":"disk\u001b","where":"0xffffffff81001008"}'
}

@test "a print format that could crash the library gives way to a list of fields" {
	record "$(
		format ratio 2000 '"%d", REC->a / REC->b' 'int a' 4 'int b' 4
		format index 2001 '"%d", REC->list[REC->at]' 'int at' 4 'int list[2]' 8
	)" <<-END
		1 0 5 ratio a=1 b=0
		2 0 5 index at=900000000 list=4,-5
	END
	shows events <<-END
		ratio: [fields] a=1 b=0
		index: [fields] at=900000000 list=4,-5
	END
}

@test "no control character in a name or a mark gets through" {
	record <<-END
		task 5 5 %1b]0;x%07%c2%9b%ff
		1 0 5 mark text=a%0d%9b%c3%a9%0a
	END
	shows ktrace-read --replay <<'END'
      TIME  CPU  TASK                   CONTEXT  EVENT
  0.000000    0  \x1b]0;x\x07\xc2\x9b\xff/5          mark: a\x0d\x9bé
END
}

@test "without symbols, functions are shown by address, with a note" {
	record <<<'1 0 5 kprobe func=0xffffffff81001000'
	echo '0000000000000000 T vfs_read' >"$KTRACER_DIR/kallsyms"
	shows events <<<'kprobe 0xffffffff81001000'
	grep -q kptr_restrict "${errors:?}"
}

@test "a return address after a function's last instruction is in that function" {
	record '' <<<'1000 0 5 sample frames=0xffffffff81002004,0xffffffff81002000'
	[[ $(events | xargs) == *'ksys_read+0x4 vfs_read+0x1000' ]]
	shows query .fields.frames <<<'["ksys_read","vfs_read"]'
}
