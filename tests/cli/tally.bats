# SPDX-License-Identifier: GPL-2.0-only
# The summary of tests/run, for suites whose output is made up.

# summary_of STATUS LINE...
summary_of() (
	# shellcheck disable=SC2034 # tally.bash uses them.
	top=$BATS_TEST_TMPDIR work=$BATS_TEST_TMPDIR filter=''
	# shellcheck source=tests/harness/tally.bash
	. "$BATS_TEST_DIRNAME/../harness/tally.bash"
	mkdir "$top/build"
	# shellcheck disable=SC2016 # The inner shell expands them.
	tally suite bash -c 'printf "%s\n" "$@"; exit "$0"' "$@" >/dev/null
	summarize | grep -v '^time \|^$'
)

@test "the summary has what each failed test said, and not what the others did" {
	run summary_of 1 1..4 'ok 1 a' '# noise' 'not ok 2 b' '# why b' 'ok 3 c' 'not ok 4 d' '# why d'
	diff - <(echo "${output//        /}") <<-END
		suite| not ok 2 b
		suite| why b
		suite| not ok 4 d
		suite| why d
		FAILED  suite: b
		FAILED  suite: d
		2 passed, 2 failed
	END
}

@test "the summary has the last words of a suite that breaks off" {
	run summary_of 124 1..2 'ok 1 a' {1..99} 'the guest hung'
	[[ ${lines[0]} == *'| 71' && ${lines[29]} == *'| the guest hung' ]]
	[[ ${lines[30]} == 'FAILED  suite: ended with status 124, after 1 of 2 tests' ]]
	[[ ${lines[31]} == '1 passed, 1 failed' ]]
}
