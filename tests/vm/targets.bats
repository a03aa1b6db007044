# SPDX-License-Identifier: GPL-2.0-only
# Whose events a capture takes, and when it ends.
# kernels: 6.1 (6.12-rt debug)
# on debug: takes old and new threads

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

# Calls getsid(), as the targets do, but is none of them.
stranger() {
	children 2 >/dev/null
}

@test "a command is traced from its execve, with its children and nobody else" {
	in_background bash -c 'while :; do sleep 0.01; done'
	capture -e syscalls -- children 3 >"$scratch/children"
	[[ $(columns sys_enter .name .path | head -n 1) == 'execve '*/children ]]
	equal "$(columns sys_enter .name tid | sed -n 's/^getsid //p')" \
		"$(cut -d ' ' -f 1 "$scratch/children")"
	equal "$(columns sys_enter tid | sort -u | wc -l)" 4
}

@test "a capture exits with its command's status" {
	run ktrace-read --record -o "$file" -- sh -c 'exit 7'
	equal "$status" 7
	run ktrace-read --follow -e syscall:kill -- sh -c 'kill -USR1 $$'
	equal "$status" 138
}

@test "a command inherits no descriptor, signal mask or priority of the reader's" {
	local show='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; nice'

	equal "$(ktrace-read --record -o "$file" -e syscall:kill -- bash -c "$show")" \
		"$(bash -c "$show")"
}

@test "--duration ends the capture, and its command" {
	run ktrace-read --record -o "$file" -e syscalls --duration 300ms -- sleep 1000
	equal "$status" 143
	replay_file
	contains "$(columns sys_enter .name)" execve
}

@test "-p takes old and new threads and descendants, and ends with the process" {
	spawn family "$scratch" >"$scratch/tids"
	eventually test -e "$scratch/ready"
	start_reader --record -o "$file" -e syscall:getsid -p "$spawned"
	stranger
	: >"$scratch/go"
	ends_with 0 "$reader"
	replay_file
	equal "$(wc -l <"$scratch/tids")" 6
	equal "$(columns sys_enter tid | sort)" "$(sort "$scratch/tids")"
}

@test "-p takes the numbers of the reader's pid namespace" {
	# shellcheck disable=SC2016 # The inner shell expands them.
	unshare --pid --fork --mount-proc bash -c '
		family "$1" >"$1/tids" &
		until [[ -e $1/ready ]]; do sleep 0.05; done
		ktrace-read --record -o "$2" -e syscall:getsid -p $! -- \
			bash -c ": >$1/go; while [[ -e /proc/$! ]]; do sleep 0.05; done"
		exit' - "$scratch" "$file"
	replay_file
	# Outside the namespace, this is kthreadd.
	grep -qx 2 "$scratch/tids"
	equal "$(columns sys_enter comm)" "$(repeat 6 family)"
}

@test "--cgroup takes the tasks in it and below it, and a command only bounds the time" {
	local group=/sys/fs/cgroup/traced

	mkdir -p "$group/below"
	defer eventually rmdir "$group/below" "$group"
	# shellcheck disable=SC2016 # The inner shell expands them.
	capture -e syscall:getsid --cgroup /traced -- bash -c '
		for group in "$1/.." "$1" "$1/below"; do
			echo $$ >"$group/cgroup.procs"
			children 1
		done
		echo $$ >"$1/../cgroup.procs"
		children 1' - "$group" >"$scratch/children"
	equal "$(columns sys_enter tid)" "$(sed -n '2,3s/ .*//p' "$scratch/children")"
}

@test "-a takes every task's syscalls but the reader's, whose switches stay" {
	mkfifo "$scratch/done"
	start_reader --record -o "$file" -a -- cat "$scratch/done"
	stranger
	: >"$scratch/done"
	ends_with 0 "$reader"
	replay_file
	equal "$(columns sys_enter .name | grep -c getsid)" 2
	equal "$(columns 'sys_enter|sys_exit' pid | grep -cx "$reader")" 0
	columns sched_switch .prev_pid | grep -qx "$reader"
	columns sched_switch .next_pid | grep -qx "$reader"
}

@test "two captures run beside the flight recorder, and each takes its own events" {
	local first

	record syscall:getpgid
	defer control events=none
	start_reader --record -o "$scratch/first.ktr" -e syscall:getsid
	first=$reader
	capture -e syscall:prctl -- children 5 >/dev/null
	equal "$(columns sys_enter .name)" "$(repeat 5 prctl)"
	stranger
	kill "$first"
	ends_with 0 "$first"
	replay_file "$scratch/first.ktr"
	equal "$(columns sys_enter .name)" "$(repeat 7 getsid)"
	replay
	equal "$(columns sys_enter .name)" "$(repeat 7 getpgid)"
	equal "$(status_of events)" syscall:getpgid
}
