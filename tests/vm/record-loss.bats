# SPDX-License-Identifier: GPL-2.0-only
# A reader that cannot keep up.
# kernels: 6.12

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "a million writes past a stopped reader are each read or counted as lost, in place" {
	local totals lost filter

	stay_on_cpu0
	totals=$(ktrace-read --record -o "$file" --json -e syscall:write -b 64 -- \
		one-byte-writes 4 250000)
	replay_file "$file"
	matches "$(account_for_writes)" '^2000000 events, ([4-9]|[0-9]{2,}) gaps$'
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
