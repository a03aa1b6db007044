# SPDX-License-Identifier: GPL-2.0-only
# A reader that cannot keep up.
# kernels: 6.12

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "a million writes past a stopped reader are each read or counted as lost, in place" {
	local totals lost filter strays events gaps

	stay_on_cpu0
	record syscall:getsid
	totals=$(ktrace-read --record -o "$file" --json -e syscall:write -b 64 -- \
		one-byte-writes 4 250000)
	# A kernel thread that starts or ends on that CPU meanwhile is lost, and counted, with the writes.
	replay
	strays=$(columns 'sched_process_[a-z]+|task_rename' cpu | mawk '$1 == 1 { n++ } END { print n + 0 }')
	replay_file "$file"
	read -r events _ gaps _ <<<"$(account_for_writes)"
	((events >= 2000000 && events <= 2000000 + strays && gaps >= 4)) ||
		fail "$(account_for_writes), and $strays events of other tasks"
	lost=$(lost_total)
	((lost > 1900000))

	equal "$(number_of lost "$totals")" "$lost"
	equal "$(number_of lost "$(ktrace-read --info --json "$file")")" "$lost"
	equal "$(ktrace-read --replay "$file" |
		mawk 'sub(/.*LOST /, "") { sum += $1 } END { print sum }')" "$lost"
	for filter in --event=sys_exit --failed --comm=nobody --tid=1; do
		ktrace-read --replay --json "$filter" "$file" >"$timeline" 2>"$notes"
		equal "$filter $(lost_total)" "$filter $lost"
		contains "$(<"$notes")" "$lost lost"
	done
}
