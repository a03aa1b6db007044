# SPDX-License-Identifier: GPL-2.0-only
# Wrapping, and the account of what it overwrites.
# kernels: debug (6.1 6.12 6.12-rt)

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "after a wrap, recorded plus overwritten equals written" {
	local calls=3000 events recorded cause lost

	stay_on_cpu0
	record syscall:copy_file_range 16
	flood 1 "$calls"
	replay
	equal "$(counter_of 1 written) $(counter_of 1 dropped)" "$((2 * calls)) 0"

	events=$(columns '[a-z_]*' cpu event .cause .count .args | grep '^1 ')
	read -r _ _ cause lost _ <<<"$events"
	recorded=$(grep -c ' sys_' <<<"$events")
	equal "$cause" overwritten
	equal $((recorded + lost)) $((2 * calls))
	# A call takes four records, so a full ring holds 128 of them.
	((recorded > 240 && recorded <= 256))
	equal "$(mawk -F , '/sys_enter/ { print $2 }' <<<"$events")" \
		"$(mawk -v end="$calls" -v n=$((calls - recorded / 2)) \
			'BEGIN { while (n < end) printf "0x%x\n", n++ }')"
}

@test "no record is torn in snapshots taken under load" {
	record syscall:copy_file_range,sched,irq 16
	in_background flood 1 0
	taskset -c 0 snapshots "$ktracer/per_cpu/cpu1" 5
	taskset -c 1 snapshots "$ktracer/per_cpu/cpu1" 20
}

@test "reading consumes nothing" {
	record syscall:getppid
	run_script 4
	control none
	replay
	equal "$(ktrace-read --replay --json)" "$(<"$timeline")"
	matches "$(<"$timeline")" getppid
}
