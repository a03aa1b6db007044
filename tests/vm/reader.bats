# SPDX-License-Identifier: GPL-2.0-only
# What the reader says about the recorder, and when it cannot reach it.
# kernels: 6.12

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# fails_with REGEX COMMAND...: it exits with 2, and explains on stderr alone.
fails_with() {
	local code=0

	"${@:2}" >"$scratch/stdout" 2>"$scratch/stderr" || code=$?
	matches "$(<"$scratch/stderr")" "^ktrace-read: .*$1"
	equal "$code $(<"$scratch/stdout")" '2 '
}

@test "without the module, the reader says to load it" {
	unload
	fails_with 'insmod ktracer.ko' ktrace-read --replay
}

@test "without debugfs, the reader says to mount it" {
	record syscall:getppid 16
	fails_with 'mount -t debugfs' \
		unshare -m sh -c 'umount -l /sys/kernel/debug && exec ktrace-read --replay'
}

@test "without root, the reader says to become it" {
	record syscall:getppid 16
	# The checkout may be closed to other users.
	cp "$(type -P ktrace-read)" /dev/shm
	defer rm /dev/shm/ktrace-read
	fails_with '(root|sudo)' as_nobody /dev/shm/ktrace-read --replay
}

@test "with a module of another ABI, the reader names both" {
	record syscall:getppid 16
	sed '1s/.*/abi: 999/' "$ktracer/status" >"$scratch/status"
	mount --bind "$scratch/status" "$ktracer/status"
	defer umount "$ktracer/status"
	fails_with 'ABI.*999' ktrace-read --replay
}

@test "the files are for root only, even if debugfs is open to all" {
	record syscall:getppid 16
	mount -o remount,mode=755 /sys/kernel/debug
	defer mount -o remount,mode=700 /sys/kernel/debug
	as_nobody ls /sys/kernel/debug >/dev/null
	# shellcheck disable=SC2016,SC2046 # The inner shell expands it; the names have no spaces.
	equal "$(as_nobody sh -c 'for f; do [ ! -r $f ] && [ ! -w $f ] || echo $f; done' - \
		$(find "$ktracer" -type f))" ''
}

@test "--info gives the kernel, the events and the loss" {
	local info

	stay_on_cpu0
	record syscall:copy_file_range 16
	flood 1 1000
	replay
	info=$(ktrace-read --info)
	contains "$info" "$(uname -r)"
	matches "$info" syscall:copy_file_range
	matches "${info//,/}" "[^0-9]$(columns lost .count)([^0-9]|\$)"
	contains "$(ktrace-read --info --json | jq -c .)" "$(uname -r)"
}

@test "every line of a JSON replay parses, whatever the text, and times never go back" {
	local text=$'"quoted" back\\slash\ttab \001 \303\251'

	load_fixture
	record "sched,irq,syscall:getppid,kprobe:$target,kretprobe:$target,function:$target" 8192
	put /proc/$$/comm $'a"b\\c\377'
	mark "$text"
	call_target 1
	run_script 1
	freeze
	replay
	equal "$(jq -rs '(map(.ts) | . == sort), (.[] | select(.event == "mark") | .fields.text)' \
		"$timeline")" "true"$'\n'"$text"
}

@test "a snapshot has every CPU up to one moment: a task that hops between them has no hole" {
	local round

	record syscall:lseek 4096
	in_background hop 1000000000
	for ((round = 0; round < 3; round++)); do
		replay
		columns sys_exit comm .ret | mawk '$1 == "hop" { if (seen++ && $2 != last + 1) exit 1; last = $2 }'
	done
	contains "$(columns sys_exit comm)" hop
}

@test "the readers push nothing out of a small flight recorder, and their commands are in it" {
	stay_on_cpu0
	record syscalls,function:vfs_read 32
	mark 'the history'
	# The shell's events fit in the ring, and those of the two loaders would not.
	ktrace-report --version
	ktrace-read --replay --json >"$timeline"
	equal "$(columns mark .text)" 'the history'
	equal "$(columns 'sys_enter|sys_exit' comm event .name | grep ^ktrace)" \
		"$(repeat 2 'ktrace-read sys_exit execve' | sed 1s/read/report/)"
	record syscall:getsid
	ktrace-read --follow -e syscall:reboot -- children 1
	replay
	equal "$(columns sys_enter comm)" child-0
}

@test "the flight recorder takes another user's program of the reader's name, and a reader's tid" {
	local tid

	cp /bin/sync /dev/shm/ktrace-read
	defer rm /dev/shm/ktrace-read
	record syscall:sync
	/dev/shm/ktrace-read
	ktrace-read --set -e none &
	tid=$!
	wait "$tid"
	control events=syscall:sync
	put /proc/sys/kernel/ns_last_pid $((tid - 1))
	as_nobody /dev/shm/ktrace-read
	replay
	equal "$(columns sys_enter comm tid)" "ktrace-read $tid"
}
