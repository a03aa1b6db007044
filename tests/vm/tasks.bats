# SPDX-License-Identifier: GPL-2.0-only
# Every event has the name that its task had at the time.
# kernels: debug (6.1 6.12 6.12-rt)

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

# check_children COUNT
check_children() {
	record syscall:getpgid,syscall:getsid
	children "$1" >"$scratch/children"
	replay
	check_children_names
}

@test "a child has its parent's name until it takes its own" {
	check_children 20
}

@test "a reused tid is a new task, with its own name" {
	# Numbers wrap to 300, so few are free.
	put_for_test /proc/sys/kernel/pid_max 330
	check_children 70
	[[ $(cut -d ' ' -f 1 "$scratch/children" | sort | uniq -d) ]]
}

@test "a task that is older than the recording is named" {
	printf elder >/proc/$$/comm
	record syscall:getppid
	mark first
	printf renamed >/proc/$$/comm
	mark second
	replay
	equal "$(columns mark pid tid comm)" "$$ $$ elder"$'\n'"$$ $$ renamed"
}

@test "a task is named after its fork, exec and exit have been overwritten" {
	local pid

	stay_on_cpu0
	ln -s "$(type -P flood)" "$scratch/short-lived"
	record syscall:copy_file_range 16
	"$scratch/short-lived" 1 1 3>&- &
	pid=$!
	wait "$pid"
	flood 0 500
	replay
	equal "$(columns 'sched_process_[a-z]*' .pid .child_pid | grep -w "$pid")" ''
	equal "$(columns sys_enter cpu pid tid comm | grep '^1 ')" "1 $pid $pid short-lived"
}
