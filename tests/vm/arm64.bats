# SPDX-License-Identifier: GPL-2.0-only
# What only arm64 has in its kernel, and what must be the same there as on x86.
# kernels: 6.12-arm64-16k (6.1-arm64 6.12-arm64)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "the recordings of either architecture read as they do on x86" {
	local sample

	for sample in tests/data/{version-1,version-2,version-2-arm64}.ktr; do
		ktrace-read --replay --json "$sample" | jq -rf tests/data/columns.jq |
			diff -u "${sample%.ktr}.tsv" -
	done
	for sample in tests/data/*.folded; do
		ktrace-report offcpu --folded "${sample%.folded}.ktr" | diff -u "$sample" -
	done
}

# The kernel's own unwinder skips the caller of a function that has no frame.
@test "a sample in a leaf of the kernel has its caller, once" {
	ktrace-read --record -o "$file" -e sample:199 -- \
		timeout 2 dd if=/dev/zero of=/dev/null bs=4M status=none || [[ $? == 124 ]]
	ktrace-report profile --folded "$file" | sed -n 's/ [0-9]*$//; s/_\[k\]//g; /__arch_clear_user$/p' |
		grep -o 'el0_svc;.*' | sort -u >"$scratch/stacks"
	matches "$(<"$scratch/stacks")" \
		'^el0_svc;[a-z0-9_.;]*;ksys_read;vfs_read;read_zero;__arch_clear_user$'
}

# A fault there would be taken for the stepped instruction's.
@test "a hook that is hit while the kernel steps over a kprobe reads no memory" {
	local handler

	handler=$(grep -owEm 1 'do_el1_brk64|do_debug_exception' /proc/kallsyms)
	capture -e "kprobe:__arm64_sys_getppid(%pstate)+stack,function:$handler+stack" -- bash -c :
	matches "$(columns 'kprobe|function|stack' .func .is_cut | xargs)" \
		"^($handler - - true __arm64_sys_getppid - - false $handler - - true ?)+$"
	capture -e 'kprobe:__arm64_sys_getppid(%pstate)' -e "function:$handler if *(long *)8 == 0" -- \
		bash -c :
	equal "$(columns 'kprobe|function' .func | uniq)" __arm64_sys_getppid
}

# hits_of ARGS: what a probe records in each context, and whether the kernel has a breakpoint for it.
hits_of() {
	local context

	record none
	ktrace-read --set -e "call:$target($1)+stack" >/dev/null
	for context in irq softirq task; do
		call_target 2 "$context"
	done
	grep -c " $target+.*DISABLED" /sys/kernel/debug/kprobes/list || true
	replay
	columns 'call_enter|call_exit' event ctx .index .ret
	columns stack .frames | grep -oE 'ktracer_fixture_[a-z]+' | xargs
}

@test "a probe at an entry needs no breakpoint, and records what a breakpoint does" {
	local short

	grep -qw ftrace_ops_nop_func /proc/kallsyms || skip 'this kernel has no CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS'
	load_fixture
	short=$(hits_of index=%x0)
	contains "$short" $'\ncall_enter irq 0x1'
	equal "${short/#1/0}" "$(hits_of index=%x0,%pstate)"
	equal "${short%%$'\n'*}" 1
}

@test "the last of the registers can be recorded" {
	load_fixture
	record none
	ktrace-read --set -e "kprobe:$target(%pc,%pstate)"
	call_target 1 irq
	replay
	equal "$(columns kprobe .pc)" "$(columns kprobe .address)"
	# EL1, with interrupts masked.
	equal $(($(columns kprobe .pstate) & 0x8c)) $((0x84))
}

@test "a probe has its stack in the breakpoint of a uprobe" {
	capture -e kprobe:uprobe_pre_sstep_notifier+stack,uprobe:libc:getppid -- bash -c :
	matches "$(columns 'kprobe|uprobe|lost' event | xargs)" '^(kprobe uprobe ?)+$'
	contains "$(columns stack .frames)" el0t_64_sync
}

@test "the tutorial's fault is explained" {
	cat "$(command -v service)" >/dev/null
	ktrace-read --record -o "$file" -- service
	ktrace-read --check "$file"
	matches "$(ktrace-report why --top 0 "$file")" 'for a lock: resolver/[0-9]+ slept in upstream_lookup'
}

@test "a ring is at least a page, and can be mapped" {
	load_with events=none buffer_kb=1
	equal "$(status_of page_size)" "$(getconf PAGESIZE)"
	(($(status_of buffer_kb) * 1024 % $(getconf PAGESIZE) == 0))
	capture -b 4K -e syscall:getppid -- bash -c :
	equal "$(columns sys_exit .name | uniq)" getppid
}
