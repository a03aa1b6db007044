# SPDX-License-Identifier: GPL-2.0-only
# Captures under lockdown, which only a reboot ends.
# kernels: 6.12

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "lockdown is named as the cause of a refusal, and the command does not run" {
	local words

	mount -t securityfs securityfs /sys/kernel/security
	[[ -e /sys/kernel/security/lockdown ]] || skip "this kernel has no lockdown"
	put /sys/kernel/security/lockdown integrity
	cd "$scratch"
	for words in '--record -- touch ran' --follow '--set -e sched' '--mark text'; do
		# shellcheck disable=SC2086 # They are several words.
		run ktrace-read $words
		equal "$status" 2
		contains "$output" 'refused by kernel lockdown'
	done
	[[ ! -e ran && ! -e trace.ktr ]]
}
