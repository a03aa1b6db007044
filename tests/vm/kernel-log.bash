# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What counts as a complaint in a kernel log, for the host and for tests in the guest.

kernel_complaints=(
	'WARNING:' 'BUG:' 'kernel BUG at' 'Oops' 'Kernel panic' 'general protection fault'
	'-+\[ cut here \]' 'KASAN:' 'UBSAN:' 'kmemleak: [0-9]+ new suspected'
	'INFO: (task .* blocked|trying to register|rcu_.* stall)' 'rcu: INFO: .* stall'
	'(NMI )?watchdog: .*(BUG:|LOCKUP)' 'irq [0-9]+: nobody cared'
)

# Succeeds if the log on standard input holds a complaint, and prints those lines. They must open
# the message: notes about CPU flaws at boot say "WARNING:" further along.
kernel_log_complaints() {
	local IFS='|'

	grep -aE "^(\[[^]]*\])+ +(${kernel_complaints[*]})"
}

# For a test's teardown: fails, showing the messages, if the kernel has complained since the last
# call. It empties the kernel's buffer, so that each test sees only its own messages.
kernel_log_check() {
	local log

	log=$(dmesg --read-clear) || return
	[[ $log ]] || return 0
	echo "$log" >>/run/guest/kernel.log
	kernel_log_complaints <<<"$log" >/dev/null || return 0
	printf 'The kernel complained:\n%s\n' "$log" >&2
	return 1
}
