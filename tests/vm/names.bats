# SPDX-License-Identifier: GPL-2.0-only
# A recording has the right names for all its stacks, wherever it ends, and no stack memory.
# addresses: random
# kernels: 6.12 (6.1 6.12-rt debug)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

# waits_in REGEX [FILE]: some wait has a stack that matches.
waits_in() {
	matches "$(ktrace-report offcpu --folded "${2:-$file}")" "$1"
}

has_named_nap() {
	ktrace-report offcpu --folded "$file" 2>/dev/null | grep -q 'nap_often.*hrtimer_nanosleep'
}

@test "a file that is left by kill -9 has its names, and no stack memory" {
	spawn naps secret
	start_reader --record -o "$file" -p $!
	eventually has_named_nap
	kill -9 "$reader"
	waits_in "_start;.*main;.*nap_often;.*$syscall_entry;.*hrtimer_nanosleep"
	run -0 ktrace-read --replay --json "$file"
	[[ $output != *'"is_user_cut":true'* ]]
	(($(stat -c %s "$file") < 100000 + 100 * ${#lines[@]}))
	run -1 grep -c hunter2 "$file"
}

@test "so has a recording on the standard output, which the command's output stays out of" {
	ktrace-read --record -o - -- sh -c 'echo noise; exec naps long' | cat >"$file"
	waits_in 'main;nap_often;.*hrtimer_nanosleep'
	ktrace-read --check "$file"
	equal "$(ktrace-read --info --json "$file" | jq -r '.host, .boot_id, .machine' | xargs)" \
		"$(uname -n) $(</proc/sys/kernel/random/boot_id) $(uname -m)"
}

@test "each file of a trigger has its own names" {
	ktrace-read --record -o "$file" --trigger 'syscall:clock_nanosleep > 100ms' --count 2 -- \
		sh -c 'naps long; while :; do naps-other long; done' || [[ $? == 143 ]]
	waits_in 'main;nap_often;usleep' "${file%.ktr}.1.ktr"
	waits_in '_start;[^ ]*;main;nap_(often|elsewhere);usleep' "${file%.ktr}.2.ktr"
	[[ $(ktrace-report offcpu --folded "${file%.ktr}.2.ktr") != *'[unknown]'* ]]
}

@test "two programs with one inode number, in two subvolumes, keep their own names" {
	type mkfs.btrfs || skip "this system has no mkfs.btrfs"
	modprobe -a loop btrfs || skip "this kernel has no btrfs"
	truncate -s 120M "$scratch/disk"
	mkfs.btrfs -q "$scratch/disk"
	mkdir "$scratch/mnt"
	mount -o loop "$scratch/disk" "$scratch/mnt"
	defer umount "$scratch/mnt"
	btrfs -q subvolume create "$scratch/mnt/a"
	btrfs -q subvolume create "$scratch/mnt/b"
	cp build/workloads/naps "$scratch/mnt/a/first"
	cp build/workloads/naps-other "$scratch/mnt/b/second"
	equal "$(stat -c %i "$scratch/mnt/a/first")" "$(stat -c %i "$scratch/mnt/b/second")"
	capture -e offcpu -- sh -c "$scratch/mnt/a/first long; $scratch/mnt/b/second long"
	waits_in $'first;[^\n]*nap_often'
	waits_in $'second;[^\n]*nap_elsewhere'
}

@test "a reader in a time namespace has whole stacks" {
	[[ -e /proc/self/ns/time ]] || skip "this kernel has no time namespaces"
	unshare --fork -T --monotonic 100000 ktrace-read --record -o "$file" -e offcpu -- naps long
	waits_in 'naps;_start;.*main;nap_often'
}

@test "a debug link without a build id, MiniDebugInfo and a perf map give names" {
	capture -e offcpu -- sh -c 'naps-linked long; naps-mini long; naps jit'
	waits_in $'naps-linked;[^\n]*main;nap_often'
	waits_in $'naps-mini;[^\n]*main;nap_often'
	waits_in 'main;made by the JIT;nap_often'
}

@test "so does a debug file that only the program's mount namespace has" {
	mkdir "$scratch/app"
	capture -e offcpu -- unshare -m sh -c "mount -t tmpfs none $scratch/app
		cp build/workloads/naps-linked* $scratch/app; exec $scratch/app/naps-linked long"
	waits_in 'main;nap_often'
}

@test "text that has been moved to anonymous pages keeps its names" {
	spawn sh -c "exec naps moved >$scratch/said"
	eventually grep -qs moved "$scratch/said"
	capture -e offcpu -p $! --duration 0.3
	waits_in '_start;.*nap_often;usleep'
}

@test "a kernel that hides its symbols is named as the cause, at once and in the report" {
	put_for_test /proc/sys/kernel/kptr_restrict 2
	run -0 ktrace-read --record -o "$file" -- sh -c 'echo started; naps long'
	[[ $output == *kptr_restrict*started* ]]
	run -0 ktrace-report offcpu "$file"
	contains "$output" kptr_restrict
}

@test "short waits are all attributed: offcpu agrees with sched, and blames their function" {
	local life waited

	capture -- naps short
	# Before its exec and after its exit, the task is no target.
	life=$(columns 'sched_process_e(xec|xit)' comm ts | mawk '$1 == "naps" { printf "%sns%s", $2, n++ ? "" : ".." }')
	waited=$(ktrace-report sched --json --comm naps --time "$life" "$file" |
		jq '.rows[0] | .blocked_ns + .runnable_ns')
	ktrace-report offcpu --json --comm naps --time "$life" "$file" | jq -e --argjson waited "$waited" '
		(.total_ns / $waited - 1 | fabs) < 0.05 and .sampled_ns > 0 and
		(.rows[] | select(.name == "nap_often").total_ns) > 0.7 * $waited'
}

@test "a read that never returns fails a budget, also if it began before the recording" {
	run ktrace-read --record -o "$file" -e syscalls --duration 1 -- naps hang
	run -1 ktrace-report assert 'syscall:read max < 100ms' "$file"
	contains "$output" '1 had not ended, with the longest'
	matches "$(ktrace-report syscalls "$file")" 'Still open at the end.*syscall:read +1 '

	spawn naps hang
	eventually grep -q pipe_read "/proc/$!/stack"
	capture -e syscalls -p $! --duration 0.5
	run -1 ktrace-report assert 'syscall:read max < 100ms' "$file"
}

@test "an event list is taken as people type it" {
	local list

	for list in 'sched, syscalls' 'Sched,' sched_switch sched/sched_switch; do
		capture -e "$list" -- sleep 0.01
		contains "$(columns sched_switch .prev_comm)" sleep
	done
}

@test "--pid inside a pid namespace is that namespace's" {
	run -0 unshare -pf --mount-proc sh -c "sh -c 'while :; do echo >/dev/null; done' &
		ktrace-read --follow --json -e syscall:write --pid \$! --duration 0.2 | tail -n 1"
	contains "$output" '"name":"write"'
}
