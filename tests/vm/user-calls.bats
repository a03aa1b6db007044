# SPDX-License-Identifier: GPL-2.0-only
# ucall: changes nothing that a program does, and finds the end of each call.
# addresses: random
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: only a target
# on debug: tail calls

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

program=$BATS_FILE_TMPDIR/ends

setup_file() {
	cp build/workloads/{ends,dropped,goroutines} "$BATS_FILE_TMPDIR"
}

@test "a coroutine runs as it does untraced, and each of its calls has a duration" {
	equal "$(ktrace-read --record -o "$file" -e "ucall:$program:ends_*" -- "$program" coroutine)" 3
	replay_file
	equal "$(columns call_exit .ret | xargs)" '1 0 1 0 1'
	[[ $(columns call_exit .duration_ns) != *-* ]]
}

@test "tail calls give the result of their last function, or say that it was not seen" {
	capture -e "syscalls,ucall:$program:ends_*+stack" -- "$program" tail
	equal "$(columns call_exit .func .ret)" "$(printf '%s\n' 'ends_in_tail_call 15' \
		'ends_in_library 60' 'ends_in_library null' 'ends_in_table 32' 'ends_in_table -2')"
	matches "$(columns call_exit .duration_ns | xargs)" '^[0-9]+ [0-9]+ - [0-9]+ [0-9]+$'
	[[ $(columns sys_enter .name) != *uretprobe* && $(columns stack .is_user_cut) != *true* ]]
	contains "$(ktrace-read --replay "$file")" '= ? (tail call)'
	ktrace-read --check "$file"
}

@test "a function and the one that it jumps to both end, the inner first" {
	capture -e "ucall:$program:ends_in_tail_call,ucall:$program:triple" -- "$program" tail
	equal "$(columns call_exit .func .ret | xargs)" 'triple 300 triple 15 ends_in_tail_call 15'
}

@test "a call that longjmp leaves has no end, and the next has its own" {
	capture -e "ucall:$program:ends_unless_left" -- "$program" longjmp
	equal "$(columns 'call_.*' event .leaves .ret | xargs)" \
		'call_enter 1 - call_enter 0 - call_exit - 7'
}

@test "only a target has breakpoints, whether it ran before the capture or starts during it" {
	local plain bystander target breakpoint=0xcc

	is_x86 || breakpoint=0xa0
	plain=$("$program" peek </dev/null)
	mkfifo "$scratch/gate"
	spawn sh -c "exec $program peek <$scratch/gate >$scratch/bystander"
	bystander=$!
	spawn sh -c "exec $program peek <$scratch/gate >$scratch/target"
	target=$!
	exec 8>"$scratch/gate"
	eventually grep -q ends "/proc/$bystander/comm"
	eventually grep -q ends "/proc/$target/comm"
	spawn sleep 1000 8>&-
	start_reader --record -o "$file" -e "ucall:$program:ends_in_table" -p "$target,$!" 8>&-
	equal "$("$program" peek </dev/null)" "$plain"
	exec 8>&-
	wait "$bystander" "$target"
	equal "$(<"$scratch/bystander") $(<"$scratch/target")" "$plain $((breakpoint))"
}

@test "an argument that Clang has dropped is unknown, and the next is right" {
	local results='42 43 46'

	capture -e "ucall:$BATS_FILE_TMPDIR/dropped:dropped_*" -- "$BATS_FILE_TMPDIR/dropped"
	equal "$(columns call_enter .step .ignored .count | xargs)" \
		'null - 40 null - 41 - null 43'
	# Newer releases say that such a function follows no convention, so its result may be gone too.
	[[ $(readelf -wi "$BATS_FILE_TMPDIR/dropped") != *'(nocall)'* ]] || results='null null null'
	equal "$(columns call_exit .ret | xargs)" "$results"
}

@test "a function of a stripped Go program is hit once a call, although its stack grows" {
	local first=%ax

	is_x86 || first=%x0
	capture -e "uprobe:$BATS_FILE_TMPDIR/goroutines:main.serve(n=$first:s64)+stack" -- \
		"$BATS_FILE_TMPDIR/goroutines"
	equal "$(columns uprobe .n | xargs)" "$(seq 0 9 | xargs)"
	contains "$(ktrace-read --replay "$file")" runtime.goexit
}

@test "a probe by another process's root is in that process's file" {
	mkdir "$scratch/app"
	cp build/workloads/naps-other "$scratch/app/naps"
	spawn unshare -m sh -c "mount -t tmpfs none $scratch/app; cp build/workloads/naps $scratch/app
		ln -s $scratch/app/naps $scratch/app/link; exec $scratch/app/naps secret"
	eventually grep -q naps "/proc/$!/comm"
	capture -e "uprobe:/proc/$!/root$scratch/app/link:nap_often" -p $! --duration 0.5
	equal "$(columns uprobe .us | sort -u)" 5000
}
