# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12
# What the real trace-cmd records of a known workload. The module takes no part.

. "${BATS_TEST_FILENAME%/*}/helpers.bash"

# Saving and parsing all the kernel's symbols would take most of the time.
setup() {
	[[ -e $BATS_FILE_TMPDIR/symbols ]] ||
		grep -m 1 -A 1 ' T vfs_write$' /proc/kallsyms >"$BATS_FILE_TMPDIR/symbols"
	mount --bind "$BATS_FILE_TMPDIR/symbols" /proc/kallsyms
	defer umount /proc/kallsyms
	defer trace-cmd reset
	cd "$scratch" || return
}

@test "version 7: a call that is raw, by name and in an instance counts once" {
	trace-cmd record -o t.dat --file-version 7 --compression zstd -C mono \
		-e raw_syscalls -e syscalls:sys_enter_write -e syscalls:sys_exit_write \
		-e sched:sched_switch -e sched:sched_process_exec \
		-B second -C mono -e sched:sched_process_exec -e syscalls:sys_enter_write \
		taskset 1 sh -c "echo planted >$tracefs/trace_marker
			exec dd if=/dev/zero of=/dev/null bs=7 count=123 status=none"
	ktrace-read --replay t.dat >replay
	equal "$(grep -cE ' dd/[0-9]+ +write\(1, 0x[0-9a-f]+, 7\)' replay)" 123
	read -r marked _ < <(grep 'mark: planted$' replay)
	matches "$(ktrace-report syscalls --json --comm dd --time "$marked.." t.dat)" \
		'"name":"write",[^}]*"count":123,'
	matches "$(ktrace-read --info --json t.dat)" '"file_version":7,.*"instances":"second"'
	# Both buffers have the exec of dd.
	equal "$(trace-cmd report -N t.dat | grep -c 'sched_process_exec: *filename=[^ ]*/dd ')" 2
	equal "$(ktrace-read --replay --json --event sched_process_exec t.dat | grep -c '/dd"')" 1
}

@test "version 6: what a tiny buffer drops and what it keeps add up" {
	# The workload stops its siblings, which empty the buffers.
	cat >workload <<-'END'
		for child in $(cat /proc/$PPID/task/$PPID/children); do
			[ "$child" = $$ ] || readers="$readers $child"
		done
		kill -STOP $readers
		taskset 1 dd if=/dev/zero of=/dev/null bs=4099 count=5000 status=none
		kill -CONT $readers
	END
	trace-cmd record -o t.dat --file-version 6 --compression none -b 16 \
		-e syscalls:sys_enter_write -f 'count == 4099' sh workload
	matches "$(ktrace-read --info --json t.dat)" \
		'"file_version":6,.*"recorded":([0-9]+),"lost":([1-9][0-9]*),"lost_by_cause"'
	equal "$((BASH_REMATCH[1] + BASH_REMATCH[2]))" 5000
}
