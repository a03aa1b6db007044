# SPDX-License-Identifier: GPL-2.0-only
# Snapshots that race with a writer on a CPU that really runs in parallel.
# kernels: 6.12 (debug)

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "no record is torn in snapshots that race with the writer" {
	record syscall:copy_file_range,sched,irq 16
	in_background flood 1 0
	taskset -c 0 snapshots "$ktracer/per_cpu/cpu1" 500
}

@test "a replay that races with the writer has consecutive calls" {
	local serial previous=''

	record syscall:copy_file_range 64
	in_background flood 1 0
	snapshots "$ktracer/per_cpu/cpu1" 1
	replay
	for serial in $(columns sys_enter .args | cut -d , -f 2); do
		[[ ! $previous ]] || equal $((serial)) $((previous + 1))
		previous=$serial
	done
	[[ $previous ]]
}
