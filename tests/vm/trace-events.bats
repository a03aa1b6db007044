# SPDX-License-Identifier: GPL-2.0-only
# SYSTEM:EVENT, with the kernel's own printing of the same run as the witness.
# kernels: 6.12 (6.1)
# on 6.1: thirteen subsystems

. "${BATS_TEST_FILENAME%/*}/capture.bash"

# 9p is a module.
compared=(
	9p:9p_client_req cgroup:cgroup_attach_task exceptions:page_fault_kernel tcp:tcp_destroy_sock
	filelock:locks_get_lock_context kmem:kfree mmap:vm_unmapped_area net:net_dev_queue
	oom:oom_score_adj_update signal:signal_generate sock:inet_sock_set_state task:task_newtask
	timer:timer_init
)
# These arm64 kernels have no events for page faults.
is_x86 || compared[2]=mmap_lock:mmap_lock_released

# One process that makes each of those. It prints its pid.
# shellcheck disable=SC2016
workload='echo $$
	trap : USR1; kill -USR1 $$
	echo 7 >/proc/self/oom_score_adj
	echo $$ >"$1/cgroup.procs"
	echo >/dev/udp/127.0.0.1/9
	(:); : 2>/dev/null <>/dev/tcp/127.0.0.1/9
	read -rt 0.01 <> <(:)
	exec flock -F "$1" true'

# Makes "TID EVENT: TEXT" comparable: the two differ in the 0x and the zeros before a pointer, and
# the kernel adds a function's size and module.
lines_of() {
	sed -nE "s/^$1 //p" | sed -E 's,(\+0x\w+)/0x\w+,\1,; s/(\+0x\w+) \[\w+\]/\1/
		s/\(nil\)/0/g; s/\b0x//g; s/\b0+([0-9a-f])/\1/g' | sed -E "$hashed" | sort
}

# Prints the EVENT column of the replay, after the tid.
replayed() {
	ktrace-read --replay "$file" 2>/dev/null | sed -nE 's,^[^/]*/([0-9]+) +([a-z0-9_]+: ),\1 \2,p'
}

@test "events of thirteen subsystems, one in a module, read as ftrace prints them" {
	local witness=$tracefs/instances/witness groups=$scratch/groups pid ours hashed=''

	busybox ip link set lo up
	mkdir "$witness" "$groups"
	defer rmdir "$witness"
	mount -t cgroup2 none "$groups"
	defer umount "$groups"
	# Without hashed pointers, 6.1 garbles its own text; so there, pointers are not compared.
	if [[ $KTRACER_KERNEL == 6.1 ]]; then
		hashed='s/\b(ctx|mm|ptr|timer|skbaddr)=\S+/\1/'
	else
		put "$witness/options/hash-ptr" 0
	fi
	put "$witness/buffer_size_kb" 4096
	printf '%s\n' "${compared[@]}" >"$witness/set_event"
	# shellcheck disable=SC2016
	pid=$(ktrace-read --record -o "$file" -e "$(IFS=,; echo "${compared[*]}")" -- \
		sh -c 'bash -c "$0" - "$1"; true' "$workload" "$groups")
	put "$witness/tracing_on" 0

	ours=$(replayed | lines_of "$pid")
	equal "$ours" "$(sed -nE 's/^.*-([0-9]+) +\[[0-9]+\] ..\.[^:]*: /\1 /p' "$witness/trace" |
		lines_of "$pid")"
	equal "$(cut -d: -f1 <<<"$ours" | sort -u)" "$(printf '%s\n' "${compared[@]#*:}" | sort)"
}

# check_sizes [SUFFIX]: probe N has N fields of 4 bytes, and each field has a value of its own.
check_sizes() {
	local count keys=() values=()

	ktrace-read --set -e "sizes:*${1-}"
	control clear
	call_target 1
	replay
	for count in {1..25}; do
		keys+=(".f$count") values+=($((0x01010101 * count)))
		((count % 2 == 0)) || equal "$(columns "size$count" "${keys[@]}")" "${values[*]}"
	done
}

@test "an event of each size keeps every field, with a stack and without" {
	local count fields=''

	load_fixture
	for count in {1..25}; do
		fields+=" f$count=\\$((0x01010101 * count)):u32"
		# perf would pad an even number to the size of the next.
		((count % 2 == 0)) || echo "p:sizes/size$count $target$fields"
	done >"$scratch/probes"
	defer put "$tracefs/kprobe_events" ''
	cat "$scratch/probes" >"$tracefs/kprobe_events"
	defer control events=none
	check_sizes
	check_sizes +stack
}

@test "a glob takes native handlers where there are any, and counters for the rest" {
	capture -e 'sch*:sched_[sp]*' -- sleep 0.01
	# Only the native layout has a process id.
	matches "$(columns sched_process_exit .tgid)" '^[0-9]+'
	matches "$(columns sched_process_wait .comm)$(columns sched_stat_runtime .runtime)" '[0-9]'
	ktrace-read --check "$file"
}

@test "the syscalls system follows the target, and +stack gives the way to an event" {
	in_background sh -c 'while :; do kill -0 1; sleep 0.01; done'
	capture -e syscalls:sys_enter_kill,signal:signal_generate+stack -- \
		bash -c 'sleep 0.1; kill -CONT 2'
	equal "$(columns sys_enter_kill .pid .sig)" '2 18'
	contains "$(ktrace-read --replay "$file")" "${sys}_kill"
}

@test "an event that two items select is recorded once" {
	capture -e 'syscalls:sys_enter_kil?,syscalls:sys_enter_kill+stack' -- bash -c 'kill -0 2'
	equal "$(columns sys_enter_kill .pid)" 2
}

@test "the file has the kernel's constant strings and the functions that fields point to" {
	capture -e rcu:rcu_utilization,timer:hrtimer_start -- sleep 0.01
	run ktrace-read --replay "$file"
	contains "$output" 'rcu_utilization: Start context switch'
	contains "$output" 'function=hrtimer_wakeup'
}

@test "a module stays pinned while its events are on" {
	modprobe jbd2
	start_reader --record -o "$file" -e jbd2:jbd2_start_commit
	run rmmod jbd2
	contains "$output" 'in use'
	kill -INT "$reader"
	ends_with 0 "$reader"
	eventually rmmod jbd2
}

has_hit_on_cpu1() {
	taskset -c 1 bash -c 'kill -0 2'
	replay && [[ $(columns sys_enter_kill cpu .pid) == *'1 2'* ]]
}

@test "a CPU that comes online later gets its counters, each time" {
	local online=/sys/devices/system/cpu/cpu1/online

	put_for_test "$online" 0
	defer control events=none
	ktrace-read --set -e syscalls:sys_enter_kill
	put "$online" 1
	eventually has_hit_on_cpu1
	put "$online" 0
	control clear
	put "$online" 1
	eventually has_hit_on_cpu1
}

@test "a wrong name gets the nearest ones" {
	run ktrace-read --follow -e kmem:kmaloc
	contains "$output" 'kmem:kmaloc: no such trace event; did you mean kmem:kmalloc?'
	run ktrace-read --follow -e sched:kmalloc
	contains "$output" 'did you mean kmem:kmalloc?'
	run ktrace-read --follow -e 'kmme:*'
	contains "$output" 'did you mean kmem?'
	run ktrace-read --follow -e ftrace:function
	contains "$output" 'try function:GLOB'
	equal "$status" 2
}
