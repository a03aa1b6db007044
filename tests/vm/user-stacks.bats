# SPDX-License-Identifier: GPL-2.0-only
# The stacks of programs without frame pointers, whose calls are known.
# addresses: random
# kernels: 6.1 (6.12)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

workloads=$PWD/build/workloads
reading='read,block_in_read,pool::Worker::take,crate::pull,read_from_child,main,'

# stacks EVENT: prints whether each user stack is cut, and its frames.
stacks() {
	# columns takes no brackets within a name.
	sed -Ei 's/"\[([^]"]*)\]"/"\1"/g' "$timeline"
	columns "$1" .is_user_cut .user_frames
}

# has_whole EVENT REGEX
has_whole() {
	stacks "$1" | grep -Eq "^false .*$2" || fail "no whole stack with $2 in:" "$(stacks "$1")"
}

@test "a wait in libc's read has its callers, demangled, as has a forked child's; deleting the program changes nothing" {
	local before

	cp "$workloads/stacked" "$scratch"
	capture -e offcpu -- "$scratch/stacked" read
	has_whole offcpu "$reading.*,_start\$"
	has_whole offcpu ',usleep,nap,read_from_child,main,'
	before=$(ktrace-read --replay "$file")
	contains "$before" 'block_in_read [stacked]'
	rm "$scratch/stacked"
	equal "$(ktrace-read --replay "$file")" "$before"
}

@test "a program that spins for 100 ms and exits is sampled" {
	capture -e sample:500 -- stacked spin
	has_whole sample 'spin,spin_100_ms,main,'
	equal "$(stacks sample | grep '^[a-z]* spin,' | grep -vc '^false spin,spin_100_ms,main,')" 0
}

has_two_threads() {
	local threads=("/proc/$1/task/"*)

	((${#threads[@]} == 2))
}

@test "a thread that is older than the recording is unwound, though its program is deleted" {
	# shellcheck disable=SC2016 # The inner shell expands them.
	local await_naps='naps() { cat /proc/$0/task/*/status | mawk "/^vol/ { n += \$2 } END { print n }"; }
		enough=$(($(naps) + 3))
		until [ "$(naps)" -ge $enough ]; do sleep 0.1; done'

	cp "$workloads/stacked" "$scratch"
	spawn "$scratch/stacked" loop
	eventually has_two_threads "$spawned"
	rm "$scratch/stacked"
	capture -e offcpu -p "$spawned" -- sh -c "$await_naps" "$spawned"
	has_whole offcpu ',usleep,nap,nap_forever,'
}

@test "of two libraries at one address, each has its own time" {
	capture -e offcpu -- stacked swap "$workloads"/plugin-{a,b,a} >"$scratch/addresses"
	equal "$(uniq "$scratch/addresses" | wc -l)" 1
	equal "$(stacks offcpu | grep -o 'wait_in_.,plugin_run,run_plugins' | uniq)" \
		"$(printf 'wait_in_%s,plugin_run,run_plugins\n' a b a)"
}

@test "where a change of mappings was lost, a stack is cut and not misnamed" {
	stay_on_cpu0
	capture -e offcpu:20ms -- stacked flood "$workloads"/plugin-{a,b} >"$scratch/addresses"
	equal "$(uniq "$scratch/addresses" | wc -l)" 1
	equal "$(columns offcpu .state .frames .is_user_cut .user_frames | grep '^S.*nanosleep' |
		tail -n 1 | cut -d ' ' -f 3-)" 'true '
}

# has_open PID NAME
has_open() {
	[[ $(readlink "/proc/$1/fd/"*; cat "/proc/$1/maps") == *"/$2"* ]]
}

@test "a program in other mount and pid namespaces is not taken for the file at its path here" {
	mkdir "$scratch/mount"
	cp "$workloads/probed" "$scratch/mount/program"
	mkfifo "$scratch/leave"
	# shellcheck disable=SC2016 # The inner shell expands them.
	spawn ktrace-read --record -o "$file" -e offcpu -- unshare -mpf sh -c \
		'mount -t tmpfs none "$1" && cp "$2" "$1/program" && exec "$1/program" stay <>"$3"' \
		- "$scratch/mount" "$workloads/stacked" "$scratch/leave"
	# The file goes with its process, which must therefore last until the reader has it.
	eventually has_open "$spawned" program
	echo >"$scratch/leave"
	ends_with 0 "$spawned"
	replay_file
	has_whole offcpu "$reading"
}

@test "a stack passes through a signal handler and the vdso, and one that is too deep is marked" {
	capture -e offcpu,syscall:clock_gettime+stack -- \
		sh -c 'stacked signal; stacked clock; stacked deep'
	has_whole offcpu ',nap,.*raise,main,'
	has_whole stack ',clock_gettime,read_clock,main,'
	contains "$(columns stack .user_files)" 'vdso,'
	matches "$(stacks offcpu | grep descend)" '^true .*,nap(,descend)+$'
}

@test "--follow and --overwrite have user frames too" {
	follow -e offcpu -- stacked read
	has_whole offcpu "$reading"
	capture --overwrite -e offcpu -- stacked read
	has_whole offcpu "$reading"
}

@test "a file that went into a pipe has its user frames, as a finished one and a snapshot have" {
	ktrace-read --record -o /dev/fd/4 -e offcpu -- stacked read 4>&1 >/dev/null | cat >"$file"
	replay_file
	has_whole offcpu "$reading"

	record offcpu
	defer control events=none
	stacked read
	ktrace-read --snapshot -o "$file"
	replay_file
	equal "$(stacks offcpu | grep -c '^false')" 0
	contains "$(stacks offcpu)" true
	[[ $(<"$notes") != *"frames are missing"* ]]
}

@test "a counter is taken by name, and one that the machine lacks is explained" {
	capture -e sample:page-faults/10 -- stacked clock
	equal "$(columns sample .counter .period | uniq)" 'page-faults 10'
	contains "$(ktrace-read --list 'sample:*')" sample:page-faults/PERIOD
	! compgen -G '/sys/bus/event_source/devices/*/events/cpu?cycles' >/dev/null ||
		skip 'this guest has a PMU'
	run ktrace-read --record -o "$file" -e sample:cycles/100000 -- true
	contains "$status $output" '2 ktrace-read: sample:cycles/100000: this machine has no PMU'
}
