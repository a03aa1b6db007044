# SPDX-License-Identifier: GPL-2.0-only
# Lockdown, as under Secure Boot. Only a reboot ends it.
# kernels: 6.12

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "the flight recorder can be replayed under lockdown" {
	mount -t securityfs securityfs /sys/kernel/security
	[[ -e /sys/kernel/security/lockdown ]] || skip "this kernel has no lockdown"
	record syscalls
	put /sys/kernel/security/lockdown integrity
	run put "$ktracer/control" clear
	matches "$output" 'not permitted'
	run_script 4
	replay
	check_script
}

@test "confidentiality closes the flight recorder, although the module is loaded already" {
	[[ -e /sys/kernel/security/lockdown ]] || mount -t securityfs securityfs /sys/kernel/security
	[[ -e /sys/kernel/security/lockdown ]] || skip "this kernel has no lockdown"
	[[ -d $ktracer ]] || record syscalls
	put /sys/kernel/security/lockdown confidentiality
	run cat "$ktracer/per_cpu/cpu0"
	matches "$output" 'not permitted'
	run ktrace-read --replay
	equal "$status" 2
	contains "$output" 'locked down'
}
