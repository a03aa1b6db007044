# SPDX-License-Identifier: GPL-2.0-only
# CPUs that come and go.
# kernels: 6.1 6.12-rt debug

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

cpu1=/sys/devices/system/cpu/cpu1/online

@test "a CPU that was offline at load is traced whenever it is up" {
	local round rounds=3

	[[ $KTRACER_KERNEL != 6.1 ]] || rounds=50
	unload
	put_for_test "$cpu1" 0
	load_with events=syscall:copy_file_range,sched,irq,function:do_idle buffer_kb=1024
	for ((round = 0; round < rounds; round++)); do
		equal "$(counter_of 1 online)" 0
		put "$cpu1" 1
		equal "$(counter_of 1 online)" 1
		flood 1 10
		put "$cpu1" 0
	done
	replay
	equal "$(columns sys_exit cpu .name)" "$(repeat $((10 * rounds)) '1 copy_file_range')"
}

@test "a CPU that was offline when the rings were replaced gets a ring" {
	record syscall:copy_file_range 16
	put_for_test "$cpu1" 0
	control buffer_kb=64
	put "$cpu1" 1
	flood 1 300
	replay
	equal "$(columns sys_exit cpu)" "$(repeat 300 1)"
}
