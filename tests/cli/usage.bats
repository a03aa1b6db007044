# SPDX-License-Identifier: GPL-2.0-only
# The command line, and where the output goes.

load helpers
# shellcheck source=tests/view.bash
. "${BATS_TEST_FILENAME%/*}/../view.bash"

socket=${BATS_TEST_TMPDIR:-}/tmux

teardown() {
	view_stop
}

# on_terminal COMMAND: runs a shell command with a terminal as its output.
on_terminal() {
	TERM=xterm script -qec "$1" /dev/null </dev/null
}

@test "--help and --version need no module" {
	ktrace-read --help | grep -E '^ +--replay +print'
	ktrace-read --version | grep -xE 'ktrace-read [0-9.]+ \(ABI [0-9]+\)'
	ktrace-read --version --json | jq -e '.abi > 0'
}

@test "bad usage names the fault" {
	fails_with 'say what to do' ktrace-read
	fails_with '--bogus: no such option' ktrace-read --bogus
	fails_with '-x: no such option' ktrace-read -x
	fails_with '--json=1: takes no value' ktrace-read --replay --json=1
	fails_with '--replay and --info: choose one' ktrace-read --replay --info
	fails_with 'extra: unexpected argument' ktrace-read --version extra
	fails_with 'absent: No such file' ktrace-read --replay "$BATS_TEST_TMPDIR/absent"
	fails_with 'not a recording' ktrace-read --replay "$BATS_TEST_FILENAME"
}

@test "a closed pipe ends quietly, and a full disk does not" {
	record_calls 5000
	ktrace-read --replay 2>"${errors:?}" | head -n 1
	[[ $(wc -l <"${errors:?}") == 1 ]]
	fails_with 'standard output: No space left' sh -c 'ktrace-read --replay >/dev/full'
}

@test "a terminal gets colour, unless NO_COLOR is set" {
	record <<<'1 0 5 sys_exit nr=0 ret=-2'
	[[ $(NO_COLOR='' on_terminal 'ktrace-read --replay --no-pager') == *$'\e[0;31m-1 ENOENT'* ]]
	[[ $(NO_COLOR=1 on_terminal 'ktrace-read --replay --no-pager') == *'read = -1 ENOENT'* ]]
}

@test "only a terminal gets the pager, which may quit early" {
	export PAGER='head -n 2 | sed s/^/paged:/'

	record_calls 5000
	[[ $(on_terminal 'ktrace-read --replay' | grep -c paged:) == 2 ]]
	[[ $(on_terminal 'ktrace-read --info --no-pager') != *paged:* ]]
	[[ $(ktrace-read --info) != *paged:* ]]
}

# pages COMMAND: leaves in $screen what a terminal of 60 columns shows once less waits for a key.
pages() {
	view_shell 60 12 "env -u LESS -u PAGER $1"
	glimpses '\n(:|\(END\))\n\z'
}

@test "the pager wraps no line, and opens a file at its start and the flight recorder at its end" {
	cd "$BATS_TEST_TMPDIR"
	record_calls 100
	ktrace-read --snapshot
	# less marks a line that goes on in the last column.
	ktrace-read --replay | sed -E 's/^(.{59}).{2,}/\1>/' >lines
	grep -q '>$' lines
	pages 'ktrace-read --replay'
	diff <(tail -n 11 lines && echo '(END)') - <<<"$screen"
	pages 'ktrace-read trace.ktr'
	diff <(head -n 11 lines && echo :) - <<<"$screen"
}

@test "--speed changes when events are shown, and nothing else" {
	record_calls 50
	diff <(ktrace-read --replay) <(ktrace-read --replay --speed 0.0001)
	fails_with '--speed 0: not a number above 0' ktrace-read --replay --speed 0
	fails_with '--speed nan: not a number' ktrace-read --replay --speed nan
	fails_with '--speed 1s: not a number' ktrace-read --replay --speed 1s
	fails_with '--speed: not for --follow' ktrace-read --follow --speed 1
}

@test "--speed shows what is due before it waits, and stops waiting when its reader leaves" {
	record <<-END
		1000 0 5 mark text=now
		86400000000000 0 5 mark text=tomorrow
	END
	timeout 60 ktrace-read --replay --json --speed 1 2>"${errors:?}" |
		dd bs=64k count=1 status=none >"$BATS_TEST_TMPDIR/first"
	[[ $(jq -r .fields.text "$BATS_TEST_TMPDIR/first") == now ]]
	[[ $(wc -l <"${errors:?}") == 1 ]]
}

@test "--speed does not wait for what a filter hides" {
	record <<-END
		loss 0 1 0
		1000 0 5 mark text=now
		86400000000000 0 5 mark text=tomorrow
	END
	timeout 60 ktrace-read --replay --speed 1 --time 1h.. | grep tomorrow
}
