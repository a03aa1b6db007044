# SPDX-License-Identifier: GPL-2.0-only
# Tracing every function of the kernel, which is slow to attach.
# kernels: 6.1 debug

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "function:* is safe, and leaves nothing attached" {
	local before

	load_fixture
	before=$(kernel_hooks)
	record 'function:*' 64
	call_target 20 irq
	relay 2
	(($(counter_of 0 written) > 2048))
	control none
	equal "$(kernel_hooks)" "$before"
	replay
	(($(columns function .func | sort -u | wc -l) > 10))
}
