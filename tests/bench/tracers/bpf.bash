# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.

bpf_trace() {
	[[ -e /sys/kernel/btf/vmlinux ]] || skip "this kernel lacks CONFIG_DEBUG_INFO_BTF"
	recorded=$("$programs/peer" "$programs/peer.bpf.o" "$1" "${work[@]}")
}
