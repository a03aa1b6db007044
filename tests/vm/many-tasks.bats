# SPDX-License-Identifier: GPL-2.0-only
# Names under a long run of short tasks.
# kernels: 6.12

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "each of 5,000 short children has the name that it had at the time" {
	record none
	ktrace-read --record -o "$scratch/trace.ktr" -e syscall:getpgid,syscall:getsid -- \
		children 5000 >"$scratch/children"
	ktrace-read --replay --json --event sys_enter "$scratch/trace.ktr" >"$timeline"
	check_children_names
}
