# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # The helpers set $errors.
# Calibrations with a point that falls, as older modules wrote after a suspend.

load helpers

# Six suspends to RAM under tsc=reliable. Each mark has a time just read from /proc/timer_list.
@test "a file that an older module wrote across suspends opens whole, with the right times" {
	local file=$BATS_TEST_DIRNAME/../data/version-1-suspends.ktr

	shows ktrace-read --check "$file" \
		<<<'consistent and complete: checked 114 events, 0 switches, 0 pairs'
	ktrace-read --replay --json --event mark "$file" | jq -es 'length == 12 and
		all(.ts - (.fields.text | split(" ")[4] | tonumber) | . > 0 and . < 30e6)'
}

@test "so do a flight recorder and a dump" {
	record '' <<-EOF
		clock 1000 1000 1 0
		clock 3000 3000 1 0
		clock 9000 2990 1 0
		clock 9900 3890 1 0
		c2000 0 5 mark
		c2995 0 5 mark
		c8000 0 5 mark
		c9500 0 5 mark
	EOF
	shows query .ts < <(printf '%s\n' 2000 2990 2990 3490)
	make-dump "$KTRACER_DIR" >"$BATS_TEST_TMPDIR/vmcore"
	ktrace-read --replay --json "$BATS_TEST_TMPDIR/vmcore" | jq .ts | diff - <(query .ts)
}

@test "to write a file that cannot be opened is a failure" {
	record '' <<-EOF
		clock 1000 2000000000 1 0
		clock 3000 1000000000 1 0
		c2000 0 5 mark
	EOF
	fails_with 'was written, but cannot be opened: .*point 1 is damaged' \
		ktrace-read --snapshot -o "$BATS_TEST_TMPDIR/trace.ktr"
}
