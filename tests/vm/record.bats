# SPDX-License-Identifier: GPL-2.0-only
# --record: its file, and the ways in which it ends.
# kernels: 6.1 (6.12)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

# on_terminal COMMAND: runs a shell command on a terminal, with stdin as its keyboard.
on_terminal() {
	TERM=xterm SHELL=/bin/sh script -qefc "exec $1" /dev/null
}

@test "a recording is in order, although its thread changes CPU before each call" {
	capture -e syscall:lseek -- hop 1000
	check_hops 1000
}

@test "a recording has the default events and name, and ends with the command that replays it" {
	cd "$scratch"
	ktrace-read --record -- sleep 0.01 2>"$notes"
	equal "$(tail -n 1 "$notes")" 'ktrace-read: see it with: ktrace-read --replay trace.ktr'
	replay_file
	equal "$(columns 'hrtimer_expire_entry|sched_switch|sys_enter' event | sort -u | wc -l)" 3

	ktrace-read --record -o "-it's \$here" --json -e syscall:lseek -- hop 3 >totals 2>"$notes"
	eval "$(sed -n 's/.*see it with: //p' "$notes") --json" >"$timeline"
	check_hops 3
	equal "$(number_of recorded "$(<totals)")" "$(wc -l <"$timeline")"
	equal "$(number_of bytes "$(<totals)")" "$(stat -c %s "./-it's \$here")"
}

@test "an idle machine gives a small recording, without the reader's syscalls" {
	spawn ktrace-read --record -o "$file" --duration 1
	ends_with 0 "$spawned"
	replay_file
	equal "$(columns 'sys_enter|sys_exit' pid | grep -cx "$spawned")" 0
	(($(columns sched_switch .next_pid | grep -cx "$spawned") >= 3))
	(($(wc -l <"$timeline") < 20000))
	equal "$(lost_total)" 0
}

@test "--overwrite keeps the newest events, and counts the rest" {
	stay_on_cpu0
	capture --overwrite -b 16 -e syscall:write -- one-byte-writes 1 5000
	equal "$(account_for_writes)" '10000 events, 1 gaps'
	equal "$(columns 'sys_exit|lost' event .cause | uniq)" $'lost overwritten\nsys_exit -'
}

@test "a terminal shows the totals as they grow, and Ctrl-C loses nothing" {
	local screen=$scratch/screen totals='G[1-9][0-9]* events, [0-9.]+ KiB, 0 lost'

	: >"$screen"
	# shellcheck disable=SC2094 # The typist watches the screen.
	{
		eventually grep -qE "$totals" "$screen"
		hop 500
		eventually grep -qE 'G1[0-9]{3} events' "$screen"
		mark last
		printf '\3'
		eventually grep -q 'see it with' "$screen"
	} | on_terminal "ktrace-read --record -o $file -e syscall:lseek" >"$screen"
	replay_file
	equal "$(columns sys_exit comm | grep -c hop)" 500
	equal "$(columns mark .text)" last
}

@test "SIGTERM loses nothing, and is passed on to the command" {
	start_reader --record -o "$file" -e syscall:lseek -- sleep 1000
	mark last
	kill "$reader"
	ends_with 143 "$reader"
	replay_file
	equal "$(columns mark .text)" last
	equal "$(wc -l <"$notes")" 1
}

@test "a second signal kills a command that ignores the first, but not the file" {
	start_reader --record -o "$file" -e syscall:lseek -- \
		bash -c "trap '' TERM; : >$scratch/ready; exec sleep 1000"
	eventually test -e "$scratch/ready"
	insist "$reader"
	ends_with 137 "$reader"
	replay_file
	equal "$(wc -l <"$notes")" 1
}

@test "after kill -9, what was written opens, and no hook is left" {
	local hooks

	hooks=$(kernel_hooks)
	start_reader --record -o "$file" -e syscall:getsid,kprobe:ksys_sync
	[[ $(kernel_hooks) != "$hooks" ]]
	children 3 >/dev/null
	mark @@@@
	eventually grep -q @@@@ "$file"
	kill -KILL "$reader"
	ends_with 137 "$reader"
	equal "$(kernel_hooks)" "$hooks"
	replay_file
	equal "$(columns sys_enter comm)" $'child-0\nchild-1\nchild-2'
	(($(wc -l <"$notes") > 1))
}

@test "a full disk stops the recording, which keeps what fits and counts the rest" {
	local cut=$scratch/small/trace.ktr info

	mkdir "$scratch/small"
	mount -t tmpfs -o size=2M tmpfs "$scratch/small"
	defer umount "$scratch/small"
	run ktrace-read --record -o "$cut" -b 1M -e syscall:copy_file_range -- flood 1 0
	equal "$status" 2
	contains "$output" 'No space left'
	contains "$output" "--replay $cut"
	info=$(ktrace-read --info --json "$cut")
	(($(number_of recorded "$info") > 10000 && $(number_of lost "$info") > 0))
	[[ $info =~ \"cpu\":1,\"written\":([0-9]+),\"recorded\":([0-9]+),\"lost\":([0-9]+) ]]
	equal "$((BASH_REMATCH[2] + BASH_REMATCH[3]))" "${BASH_REMATCH[1]}"
}

@test "an earlier recording is kept as .old, and a capture that fails displaces nothing" {
	capture -e syscall:lseek -- hop 2
	capture -e syscall:lseek -- hop 4
	run ktrace-read --record -o "$file" -e syscall:no_such_call -- true
	equal "$status" 2
	replay_file "$file.old"
	check_hops 2

	echo 'no program' >"$scratch/text"
	chmod +x "$scratch/text"
	run ktrace-read --record -o "$file" -- "$scratch/text"
	equal "$status" 2
	contains "$output" 'Exec format error'
	replay_file
	check_hops 4
}

@test "under sudo the file belongs to the user who asked, and to nobody else" {
	SUDO_UID=1234 SUDO_GID=5678 ktrace-read --record -o "$file" -- true
	equal "$(stat -c '%u %g %a' "$file")" '1234 5678 600'
}
