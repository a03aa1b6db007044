# SPDX-License-Identifier: GPL-2.0-only
# The control, error, status and mark files.
# kernels: debug (6.1)

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

# refused TEXT REGEX: the write fails, and the error file says why.
refused() {
	if put "$ktracer/control" "$1" 2>/dev/null; then
		fail "accepted: $1"
	fi
	matches "$(<"$ktracer/error")" "$2"
}

@test "control takes a bare list, and shows the settings" {
	record syscall:getppid 16
	control syscall:getsid,sched:sched_waking
	equal "$(<"$ktracer/control")" 'events=syscall:getsid,sched:sched_waking buffer_kb=16'
	equal "$(status_of events)" syscall:getsid,sched:sched_waking
}

@test "a refused change leaves the settings, the hooks and the history as they were" {
	local before instance

	load_fixture
	record "kprobe:$target" 64
	before=$(kernel_hooks) instance=$(status_of instance)
	call_target 1
	refused 'clear buffer_kb=128 events=syscalls,function:vfs_read,kprobe:vfs_raed' \
		'^kprobe:vfs_raed: no such function'
	refused 'events=kprobe:vfs_read buffer_kb=2000000' buffer_kb
	call_target 1

	equal "$(<"$ktracer/control")" "events=kprobe:$target buffer_kb=64"
	equal "$(kernel_hooks)" "$before"
	equal "$(status_of instance)" "$instance"
	replay
	equal "$(columns 'kprobe|function|sys_enter' event)" $'kprobe\nkprobe'
}

@test "each kind of bad item is refused by name" {
	local item

	record syscall:getppid 16
	for item in shced syscall:raed sched:sched_nothing kprobe: kprobe:vfs_read+x \
		kretprobe:vfs_raed kprobe:nowhere:vfs_read function:vfs_raed buffer_kb=many; do
		refused "$item" "^${item/+/.}: [a-z]"
	done
}

@test "an accepted change empties the error file" {
	record syscall:getppid 16
	refused shced shced
	control clear
	equal "$(<"$ktracer/error")" ''
}

@test "a new list keeps the history, and notes the change in it" {
	load_fixture
	record "kprobe:$target"
	call_target 1
	control "kretprobe:$target"
	call_target 1
	control none
	call_target 1
	replay
	matches "$(columns 'kprobe|kretprobe|reconfigure' event .text)" "kprobe -
reconfigure kretprobe:$target
kretprobe -
reconfigure none\$"
}

@test "events in both lists are recorded once each throughout a change" {
	local script

	record syscalls 2048
	syscall-script 20 20 >"$scratch/script" 3>&- &
	script=$!
	while [[ -d /proc/$script ]]; do
		control syscalls,sched:sched_wakeup_new
		control 'syscall:*'
		sleep 0.02
	done
	wait "$script"
	replay
	check_script
}

@test "clear empties the rings, and recording goes on" {
	local instance

	record syscall:getppid
	instance=$(status_of instance)
	mark before
	control clear
	mark after
	replay
	equal "$(columns mark .text)" after
	[[ $(status_of instance) != "$instance" ]]
}

@test "a new size is rounded up, and starts with empty rings" {
	record syscall:getppid
	mark before
	control buffer_kb=1
	equal "$(status_of buffer_kb)" 16
	control buffer_kb=100
	equal "$(<"$ktracer/control")" 'events=syscall:getppid buffer_kb=128'
	mark after
	replay
	equal "$(columns mark .text)" after
}

@test "a file that is open keeps its content when the rings are replaced" {
	local fd

	stay_on_cpu0
	record syscall:getppid
	mark old
	exec {fd}<"$ktracer/per_cpu/cpu0"
	control buffer_kb=32
	grep -qa old <&"$fd"
	exec {fd}<&-
}

@test "marks of every length up to 1024 bytes come back whole" {
	local length text expected=''

	record syscall:getppid
	printf -v text %s {1000..1255}
	for length in {1..64} 1023 1024; do
		mark "${text:0:length}"
		expected+="$$ ${text:0:length}"$'\n'
	done
	replay
	equal "$(columns mark tid .text)" "${expected%$'\n'}"
}
