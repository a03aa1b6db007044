# SPDX-License-Identifier: GPL-2.0-only
# What only arm64 has in its programs: signed return addresses, code without unwind rules, AAPCS64
# and AArch32.
# addresses: random
# kernels: 6.12-arm64-16k (6.1-arm64 6.12-arm64)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

program=$PWD/build/workloads/signed

# user_stacks EVENT: whether each is cut, and its frames.
user_stacks() {
	jq -r --arg event "$1" 'select(.event == $event).fields |
		"\(.is_user_cut) \(.user_frames | join(","))"' "$timeline"
}

@test "a stack is whole through signed return addresses, a signal's frame and the vDSO" {
	capture -e syscall:getppid+stack,sample:199 -- \
		sh -c 'signed stack; signed signal; signed clock' >"$scratch/said"
	equal "$(xargs <"$scratch/said")" 'signed signed'
	matches "$(user_stacks stack)" 'false getppid,signed_inner,signed_outer,main,[^ ]*,_start
false getppid,signed_inner,signed_handler,\[vdso\],kill,signed_raiser,main,[^ ]*,_start'
	matches "$(user_stacks sample)" 'false [^ ]*(kernel_clock_gettime|vdso\]),clock_gettime,signed_clock,main,'
	equal "$(user_stacks sample | grep -E '^true [^,]*(clock|vdso)')" ''
}

@test "a stack is whole through lazy binding, whose rules leave out what the PLT has pushed" {
	capture -e syscall:writev+stack -- env LD_DEBUG=bindings signed stack &>/dev/null
	matches "$(user_stacks stack)" 'false [^ ]*\],signed_inner,signed_outer,main,'
	equal "$(user_stacks stack | grep '^true.*signed_')" ''
}

@test "calls have their arguments in eight registers and on the stack, and end at every exit" {
	capture -e "ucall:$program:signed_*" -e 'uprobe:libc:strtol(text=+0(%x0):string) if %x2 == 10' \
		-- "$program" calls
	equal "$(columns call_enter .func .{a,b,h,i,j} | sed -n 's/^signed_ten //p')" '1 -2 8 -9 10'
	equal "$(columns call_enter .func .first .second | sed -n 's/^signed_large //p')" '11 12'
	equal "$(columns call_exit .func .ret | grep -v large | xargs)" \
		'signed_ten 33 signed_leaf 15 signed_tail 15 signed_library 60'
	equal "$(columns uprobe .text)" 60
}

@test "a static probe's operands are read in A64's syntax" {
	capture -e 'usdt:build/workloads/marked:shop:places(arg1,arg2,arg3,arg4:string)' -- \
		build/workloads/marked </dev/null
	equal "$(columns usdt .arg{1..4})" '-7 -4 -2 ann'
}

@test "AArch32's calls have their offsets and flags" {
	ktrace-read --record -o "$file" -e 'syscall:pread64 if pos == 0x100000002' \
		-e 'syscall:openat if flags & O_DIRECTORY,syscall:preadv,syscall:ftruncate64' \
		-e 'syscall:readahead,syscall:*fadvise*,syscall:*sync_file_range*' -- offsets32
	equal "$(ktrace-read --replay "$file" |
		sed -nE 's/0x[0-9a-f]{5,}/ADDRESS/; s/.* arm:(arm_)?(.*) = .*/\2/p' | sed 's/range2/range/')" \
		'pread64(99, ADDRESS, 1, 4294967298)
preadv(99, NULL, 0, 4294967298)
ftruncate64(99, 4294967298)
readahead(99, 4294967298, 7)
fadvise64_64(99, POSIX_FADV_DONTNEED, 4294967298, 8)
sync_file_range(99, 2, 4294967298, 9)
openat(AT_FDCWD, "/absent", O_RDONLY|O_LARGEFILE|O_NOFOLLOW|O_DIRECTORY)'
}

@test "a high address that AArch32's mmap returns is no error" {
	capture -e 'syscall:mmap2 if ret == 0x90000000' -- offsets32
	equal "$(columns sys_exit .ret)" $((0x90000000))
}

@test "what the kernel cannot probe is refused with its reason" {
	local list reason

	while IFS='|' read -r list reason; do
		run -2 ktrace-read --record -o "$file" -e "$list" -- true
		contains "$output" "$reason"
	done <<-EOF
		ucall:$program:authenticated_return|such as retaa
		uprobe:libc:getppid+8|takes no probe
		uprobe:$program:main+2|inside an instruction
		uprobe:build/workloads/offsets32:main|only 64-bit programs
		uprobe:$program:main(%di)|there are %x0 to %x30
	EOF
}
