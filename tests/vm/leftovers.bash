# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the module could leave behind in a guest. Needs helpers.bash.

# A tracepoint, perf or uprobe handler that is left has no list: it crashes the guest when it is hit.
kernel_holdings() {
	kernel_hooks
	echo "$(grep -c ' vmap$' /proc/vmallocinfo) vmap areas"
}

# Needs the debug kernel, booted with kmemleak=on.
check_no_leak() {
	local kmemleak=/sys/kernel/debug/kmemleak

	# It reports only what is five seconds old, and has not changed between scans.
	put "$kmemleak" scan
	sleep 5
	put "$kmemleak" scan
	put "$kmemleak" scan
	equal "$(<"$kmemleak")" ''
}
