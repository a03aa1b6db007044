# SPDX-License-Identifier: GPL-2.0-only
# The memory, power and network reports.

load helpers

vfs_read=0xffffffff81001010
ksys_read=0xffffffff81002010
getppid=0xffffffff81003010
wake=4294967295

record_memory() {
	record "$(
		trace_format exceptions:page_fault_user 2000 address
		trace_format kmem:kmalloc 2001 call_site ptr bytes_req bytes_alloc
		trace_format kmem:kmem_cache_alloc 2002 call_site ptr bytes_req bytes_alloc
		trace_format kmem:kfree 2003 ptr
		trace_format kmem:kmem_cache_free 2004 ptr
		trace_format kmem:mm_page_alloc 2005 pfn order gfp_flags
		trace_format kmem:mm_page_free 2006 pfn order
	)"
}

record_power() {
	record "$(
		trace_format power:cpu_idle 2000 state
		trace_format power:cpu_frequency 2001 state cpu_id
		trace_format timer:timer_expire_entry 2002 function
	)"
}

save() {
	file=$BATS_TEST_TMPDIR/trace.ktr
	ktrace-read --snapshot -o "$file" 2>/dev/null
}

# report NAME FILTER [OPTION...]
report() {
	save
	ktrace-report "$1" --json "${@:3}" "$file" | jq_numbers -c "$2"
}

@test "what nobody freed is outstanding, by stack" {
	record_memory <<-EOF
		10 0 5 kmalloc call_site=$vfs_read ptr=4096 bytes_req=100 bytes_alloc=128
		11 0 5 stack frames=$getppid,$vfs_read,$ksys_read
		20 0 5 kmalloc call_site=$vfs_read ptr=8192 bytes_req=90 bytes_alloc=96
		21 0 5 stack frames=$getppid,$vfs_read,$ksys_read
		30 0 6 kmem_cache_alloc call_site=$ksys_read ptr=12288 bytes_req=7 bytes_alloc=8
		40 0 5 kmem_cache_alloc call_site=$ksys_read ptr=16384 bytes_req=900 bytes_alloc=900
		50 1 9 kfree ptr=16384
		60 0 5 kmalloc call_site=$vfs_read ptr=0 bytes_req=900 bytes_alloc=900
		70 0 5 kmalloc call_site=$vfs_read ptr=16 bytes_req=0 bytes_alloc=0
		80 0 6 kmalloc call_site=$ksys_read ptr=12288 bytes_req=3 bytes_alloc=8
	EOF
	shows report memory '.certain, (.rows[] | [.count, .asked_bytes, .given_bytes, .stack])' <<-EOF
		true
		[2,190,224,["vfs_read","ksys_read"]]
		[1,3,8,["ksys_read"]]
	EOF
	shows report memory '[.rows[].asked_bytes]' --tid 5 <<<'[190]'
}

@test "pages count one by one, but not those of slabs or of programs" {
	record_memory <<-EOF
		10 0 5 mm_page_alloc pfn=64 order=2
		11 0 5 stack frames=$vfs_read
		20 0 5 mm_page_alloc pfn=80 order=0 gfp_flags=8
		21 0 5 stack frames=$vfs_read
		30 0 5 mm_page_alloc pfn=96 order=1
		31 0 5 stack frames=0xffffffff81004010,$ksys_read
		40 1 9 mm_page_free pfn=67 order=0
		50 1 9 kfree ptr=64
		60 0 5 mm_page_alloc pfn=128 order=63
	EOF
	printf 'ffffffff81004000 t ___slab_alloc\nffffffff81005000 T last\n' >>"$KTRACER_DIR/kallsyms"
	shows report memory '.rows[] | [.kind, .count, .given_bytes]' <<<'["pages",3,12288]'
}

@test "a gap puts earlier allocations in doubt" {
	record_memory <<-EOF
		10 0 5 kmalloc call_site=$vfs_read ptr=4096 bytes_req=100 bytes_alloc=128
		20 1 9 lost count=3 cause=1
		25 1 9 kfree ptr=1
		30 0 5 kmalloc call_site=$ksys_read ptr=8192 bytes_req=8 bytes_alloc=8
	EOF
	shows report memory '[.lost, .certain, .rows[].certain]' <<<'[3,false,false,true]'
	ktrace-report memory "$file" | grep '^Uncertain'
}

@test "faults are by task and stack" {
	record_memory <<-EOF
		10 0 5 page_fault_user
		11 0 5 stack user_frames=fill,main
		20 0 6 page_fault_user
		21 0 6 stack user_frames=fill,main
		30 0 5 page_fault_user
		31 0 5 stack user_frames=fill,main
		40 0 5:8 page_fault_user
	EOF
	shows report memory '.faults[] | [.tid, .count, .stack]' <<-EOF
		[5,2,["fill","main"]]
		[6,1,["fill","main"]]
	EOF
}

@test "missing events are named, and are no zeros" {
	record "$(trace_format kmem:kmalloc 2001 call_site ptr bytes_req bytes_alloc)" \
		<<<'10 0 5 kmalloc ptr=4096 bytes_req=1 bytes_alloc=8'
	shows report memory '.rows, .faults, .missing.rows' <<-EOF
		null
		null
		"no kmem:kfree events"
	EOF
	run -2 ktrace-report power "$file"
	[[ $output == *'record it with -e power' ]]
	record_power <<<'10 0 5 mark text=x'
	shows report power '[.idle, .rows, .frequencies, .energy, (.missing | length)]' \
		<<<'[null,null,null,null,4]'
}

@test "idle time is by CPU and state, and stops at a gap and at --time" {
	record_power <<-EOF
		1000 0 0 cpu_idle state=1
		1000 1 0 cpu_idle state=3
		2000 0 0 cpu_idle state=$wake
		3000 0 0 cpu_idle state=2
		4000 1 0 lost count=2 cause=1
		4500 1 0 cpu_idle state=$wake
		5000 2 5 mark text=end
	EOF
	shows report power '.idle[] | [.cpu, .state, .count, .time_ns, .share]' <<-EOF
		[0,1,1,1000,0.25]
		[0,2,1,2000,0.5]
	EOF
	shows report power '[.idle[].time_ns]' --time 1500ns..3100ns --time 3000ns..3200ns \
		<<<'[500,200]'
}

@test "a wake-up names its interrupt, timer and task, on either side of the idle exit" {
	record_power <<-EOF
		task 7 7 sleeper 0
		10 0 0 cpu_idle state=1
		20 0 0:8 local_timer_entry
		21 0 0:8 hrtimer_expire_entry function=$ksys_read
		22 0 0:8 hrtimer_expire_exit
		23 0 0:8 hrtimer_expire_entry function=$vfs_read
		24 0 0:8 sched_waking pid=7
		30 0 0 cpu_idle state=$wake
		40 0 0 cpu_idle state=1
		50 0 0 cpu_idle state=$wake
		51 0 0:8 local_timer_entry
		52 0 0:16 timer_expire_entry function=$vfs_read
		53 0 0:16 sched_waking pid=7
		60 0 0 cpu_idle state=1
		61 0 0:8 irq_handler_entry irq=9 name=acpi
		62 0 0 cpu_idle state=$wake
		63 0 0:8 local_timer_entry
		64 0 0:8 sched_waking pid=7
		70 0 0 cpu_idle state=1
		71 0 0 cpu_idle state=$wake
		72 0 0 sched_switch prev_pid=0 next_pid=7
		73 0 7:8 local_timer_entry
	EOF
	shows report power '.rows[] | [.count, .interrupt, .timer, .comm]' <<-EOF
		[2,"local_timer","vfs_read","sleeper"]
		[1,"irq 9 acpi",null,null]
		[1,null,null,"sleeper"]
	EOF
	shows report power '[.rows[].count]' --comm sleeper <<<'[2,1]'
}

@test "a frequency belongs to the CPU that the event names" {
	record_power <<-EOF
		1000 0 5 cpu_frequency state=800000 cpu_id=1
		1500 0 5 cpu_frequency state=800000 cpu_id=1
		2000 0 5 cpu_frequency state=3000000 cpu_id=1
		3000 0 5 cpu_frequency state=1 cpu_id=999
		5000 0 5 mark text=end
	EOF
	shows report power '.frequencies[] | [.cpu, .khz, .count, .time_ns]' <<-EOF
		[1,800000,1,1000]
		[1,3000000,1,3000]
	EOF
}

@test "energy comes from the recorder's note, whose bad lines make no rows" {
	record_power <<<'note energy 1 a:0 core 3000000 2000000000 0%0Ab c 1 0 1%0A%0Ajunk%0A'
	shows report power '.energy[] | [.zone, .name, .joules, .watts, .certain]' \
		<<<'["a:0","core",3,1.5,false]'
}

@test "a connection is listed once, although two CPUs made a socket for it" {
	local set='inet_sock_set_state protocol=6 sport=80' established=1 syn_recv=3 close=7

	record "$(trace_format sock:inet_sock_set_state 2000 skaddr newstate protocol sport dport)" <<-END
		100 0 5 $set skaddr=64 newstate=$syn_recv
		110 1 6 $set skaddr=128 newstate=$syn_recv
		120 1 6 $set skaddr=128 newstate=$close dport=1001
		130 0 5 $set skaddr=64 newstate=$established dport=1001
		200 0 5 $set skaddr=128 newstate=$syn_recv
		210 1 6 $set skaddr=192 newstate=$syn_recv
		220 1 6 $set skaddr=192 newstate=$established dport=1002
		230 0 5 $set skaddr=128 newstate=$close dport=1002
		300 0 5 $set skaddr=64 newstate=$close dport=1001
		400 0 5 $set skaddr=64 newstate=$syn_recv
		410 0 5 $set skaddr=64 newstate=$close dport=1001
	END
	# The last was never established either, but had no twin.
	[[ $(ktrace-report network --json | jq -c '[.rows[] | [.remote, .setup_ns]]') == \
		'[["?:1001",30],["?:1002",10],["?:1001",null]]' ]]
}
