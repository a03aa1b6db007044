# SPDX-License-Identifier: GPL-2.0-only
# uprobe: and ucall:, on programs whose calls are known.
# addresses: random
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: a PIE program
# on debug: a PIE program

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

program=$BATS_FILE_TMPDIR/probed

setup_file() {
	cp build/workloads/probed build/workloads/probed32 "$BATS_FILE_TMPDIR"
}

@test "a PIE program that exits at once has its arguments, and the replay outlives the file" {
	local before

	cd "$scratch"
	cp "$program" 'odd=name%'
	capture -e 'uprobe:./odd=name%:probed_add' -- './odd=name%' add 3
	equal "$(columns uprobe .func .left .right .label)" "$(printf 'probed_add %d 7 seven\n' 0 -1 -2)"
	before=$(ktrace-read --replay "$file")
	contains "$before" probed_add
	rm 'odd=name%'
	equal "$(ktrace-read --replay "$file")" "$before"
}

@test "each level of a recursion returns its own value, inside the duration of its caller" {
	capture -e "ucall:$program:probed_rec*" -- "$program" recurse 4
	equal "$(columns call_enter .level)" "$(seq 4 -1 0)"
	equal "$(columns call_exit .func .ret)" "$(printf 'probed_recurse %d\n' 0 1 3 6 10)"
	columns call_exit .duration_ns | sort -nuc
	(($(columns call_exit ts | tail -n 1) - $(columns call_exit .duration_ns | tail -n 1) <
		$(columns call_enter ts | sed -n 2p)))
}

@test "past the 64 levels of the kernel's return probes, every call still ends" {
	capture -e "ucall:$program:probed_recurse" -- "$program" recurse 299
	equal "$(columns call_enter .level | wc -l) $(columns call_exit .duration_ns | grep -vc -e -)" \
		'300 300'
}

@test "a call lasts as long as the sleep in it" {
	capture -e "ucall:$program:probed_nap,syscall:clock_nanosleep" -- "$program" nap 20
	equal "$(columns 'call_.*|sys_.*' event | tr '\n' ' ')" 'call_enter sys_enter sys_exit call_exit '
	equal "$(columns call_enter .ms)" 20
	equal "$(columns call_exit .ret)" null
	(($(columns call_exit .duration_ns) >= $(columns sys_exit .duration_ns)))
	(($(columns call_exit .duration_ns) >= 20000000))
}

@test "every call of every thread is there, in that thread's order" {
	capture -e "ucall:$program:probed_add" -- "$program" threads 50
	equal "$(columns call_exit tid .ret | sort -sn -k 1,1 | cut -d ' ' -f 2)" \
		"$(repeat 4 "$(seq 7 -1 -42)")"
	equal "$(columns call_exit .duration_ns | grep -c '^[0-9]')" 200
	equal "$(lost_total)" 0
}

@test "arguments are found on the stack, and beside floats and a returned structure" {
	local bits

	for bits in '' $(! is_x86 || echo 32); do
		capture -e "ucall:$program$bits:probed_m[ai][nx]*" -- "$program$bits" many 77
		equal "$(columns call_enter .func .a .f .g .h .extra)" \
			$'probed_many 1 6 77 -8 -\nprobed_mixed - - - - -3'
		equal "$(columns call_exit .ret)" $'90\n153'
	done
	is_x86 || return 0
	capture -e "uprobe:$program:probed_make,uprobe:${program}32:probed_add" -- \
		sh -c "$program many 5; ${program}32 add 1"
	equal "$(columns uprobe .x .right .label)" $'5 - -\n- 7 seven'
}

@test "a library is found by its short name, and arguments can be spelled out" {
	capture -e "ucall:libc:open(path=+0($first_register):string,flags=\$arg2:s32)" -- "$program" open 2
	equal "$(columns call_enter .func .path .flags)" 'open /no/such/file 2'
	equal "$(columns call_exit .func)" open
}

@test "only the target's calls are recorded" {
	start_reader --record -o "$file" -e "uprobe:$program:probed_add" -- \
		sh -c "until [ -e $scratch/go ]; do sleep 0.1; done; $program add 2"
	"$program" add 5
	touch "$scratch/go"
	ends_with 0 "$reader"
	replay_file
	equal "$(columns uprobe .left)" $'0\n-1'
}

@test "a program survives ucall: on all its functions" {
	capture -e "ucall:$program:*" -- "$program" recurse 2
	equal "$(columns call_enter .func .argc | grep '^main ')" 'main 3'
	equal "$(columns call_exit .func | grep -c probed_recurse)" 3
}

@test "what cannot be probed is refused with its reason" {
	local list reason

	while IFS='|' read -r list reason; do
		run ktrace-read --record -o "$file" -e "$list" -- true
		equal "$status" 2
		contains "$output" "$reason"
	done <<-EOF
		uprobe:$program:probed_dad|did you mean probed_add
		uprobe:$program:probed_inlined|was inlined
		uprobe:$program:nanosleep|comes from a library
		uprobe:$program:probed_add+9999|past the end
		ucall:$program:probed_add+1|takes no offset
		uprobe:/bin/sed:probed_add|is stripped
		uprobe:libc:strlen|IFUNC
		uprobe:libc|PATH:FUNC
	EOF
}
