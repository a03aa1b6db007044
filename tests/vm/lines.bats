# SPDX-License-Identifier: GPL-2.0-only
# Probes on source lines, and the types that a module's file gives.
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: without BTF

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

folder=$KTRACER_MODULES/tests/fixture
module=$folder/ktracer_lines.ko
parameter=/sys/module/ktracer_lines/parameters/run

# line WORD: the place of that comment in the fixture.
line() {
	local found

	found=$(grep -n "/\* $1 \*/" "$vm/../fixture/lines.c")
	echo "lines.c:${found%%:*}"
}

unload() {
	[[ ! -d /sys/module/ktracer_lines ]] || rmmod ktracer_lines
}

refused() {
	run ktrace-read --record -o "$file" -e "$1" -- true
	equal "$status" 2
	contains "$output" "$2"
}

# hits PLACE KEY...: those values of each hit of that line.
hits() {
	columns kprobe .source_line "${@:2}" | sed -n "s/^$1 //p" | paste -sd,
}

# Makes $scratch/other/ktracer_lines.ko, which differs in its build id.
make_other_build() {
	local note=$scratch/note

	mkdir -p "$scratch/other"
	printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%s' 01234567890123456789 >"$note"
	objcopy --update-section ".note.gnu.build-id=$note" "$module" "$scratch/other/ktracer_lines.ko"
}

@test "each run of a line is one hit, with its variables, from the module's init on" {
	local word list=

	defer unload
	for word in always init inlined loop cold; do
		list+=kprobe:$(line "$word"),
	done
	capture -e "$list" -- sh -c "insmod $module; echo 4 >$parameter"
	equal "$(hits "$(line always)" .number .square)" '100 10000,0 0,1 1,2 4,3 9'
	equal "$(hits "$(line init)" .func .ret_2)" 'lines_start 50'
	equal "$(hits "$(line inlined)" .step)" '1,-1,3,-1'
	equal "$(hits "$(line loop)" .turn)" '0,0,1,0,1,2'
	equal "$(hits "$(line cold)" .source_line)" "$(line cold)"
	matches "$(ktrace-read "$file")" "kprobe lines_check\+0x[0-9a-f]+ at $(line always) \(.*square=9"
}

@test "a line of a loaded module takes a list and a condition, and a refusal says why" {
	defer unload
	insmod "$module"
	capture -e "kprobe:$folder/$(line always)(square,next=number+1) if ret == 50" -- \
		sh -c "echo 5 >$parameter"
	equal "$(hits "$(line always)" .square .next)" '9 4,16 5'
	cd "$folder"
	refused "kprobe:$(line empty)" 'that line has no code; the nearest are'
	refused "kprobe:$(line always)(sqare)" 'did you mean square?'
	run -0 ktrace-read --record -o "$file" -e "kprobe:$(line last)" -- true
	contains "$output" "lines_init ends the module's init code"
	refused "call:$(line always)" 'only kprobe: takes a line'
	refused kprobe:ktracer_lines:ines.c:50 'no file of module ktracer_lines has ines.c'
	mkdir "$scratch/bare"
	objcopy --strip-debug "$module" "$scratch/bare/ktracer_lines.ko"
	cd "$scratch/bare"
	refused "kprobe:$(line always)" 'ktracer_lines.ko has no debug information'
}

@test "another build gets neither a line nor types" {
	defer unload
	make_other_build
	cd "$folder"
	start_reader --record -a -o "$file" -e "kprobe:$(line always),call:ktracer_lines:lines_check" \
		2>"$scratch/said"
	insmod "$scratch/other/ktracer_lines.ko"
	refused "kprobe:$(line always)" 'ktracer_lines.ko is not the build that runs'
	echo 1 >"$parameter"
	unload
	insmod "$module"
	kill "$reader"
	ends_with 0 "$reader"
	replay_file
	equal "$(columns kprobe .number)" 100
	equal "$(columns call_enter .number | xargs)" 'null null 100'
	contains "$(<"$scratch/said")" '1 hooks could not follow'
	contains "$(<"$scratch/said")" '1 probes followed a module that was rebuilt'
}

@test "a module that the command loads has its enums and pointers by name, also without BTF" {
	need_names_of_data
	defer unload
	objcopy --remove-section .BTF "$module" "$scratch/renamed.ko"
	capture -e 'call:ktracer_lines:lines_*' \
		-e 'kprobe:ktracer_lines:lines_check(device->mood,device->judge) if number == 1' -- \
		sh -c "insmod $scratch/renamed.ko; echo 2 >$parameter; rmmod ktracer_lines"
	run -0 ktrace-read "$file"
	contains "$output" 'lines_judge(mood=LINES_CALM, number=1) = LINES_CROSS'
	contains "$output" 'lines_judge(mood=LINES_CALM, number=100) = 50'
	contains "$output" 'lines_check(device->mood=LINES_CALM, device->judge=lines_judge)'
	contains "$output" 'lines_check(device=&lines_first, number=1)'
	equal "$(jq -r '.fields.arg_names.mood // .fields.ret_name // empty' "$timeline" | xargs)" \
		'LINES_CALM LINES_CALM LINES_CALM LINES_CALM LINES_CALM LINES_CROSS'
	contains "$(ktrace-report stat --event kprobe --by judge "$file")" lines_judge
}

@test "a stock module that modprobe loads has named arguments" {
	modprobe -n nbd || skip 'this kernel has no nbd'
	[[ -e /sys/kernel/btf/vmlinux ]] || skip 'this kernel has no BTF'
	defer modprobe -r nbd
	capture -e 'call:nbd:nbd_dev_a*' -e 'kprobe:nbd:nbd_dev_add(refs)+stack if index == 2' -- \
		modprobe nbd nbds_max=3
	equal "$(columns call_enter .index .refs | paste -sd,)" '0 1,1 1,2 1'
	equal "$(columns kprobe .refs)" 1
	matches "$(ktrace-read "$file")" $'nbd_init\\+0x[0-9a-f]+ \\[nbd\\]\n *do_one_initcall\\+0x[0-9a-f]+\n'
}

@test "--stat names a pointer, and a module is the file of its functions" {
	need_names_of_data
	defer unload
	insmod "$module"
	cd "$folder"
	run -0 ktrace-read --stat --by 'device,device->judge' -e kprobe:lines_check -- \
		sh -c "echo 3 >$parameter"
	matches "$output" '&lines_first +lines_judge'
	load_fixture
	defer rmmod ktracer_fixture
	capture -e offcpu -- sh -c 'echo 1 >/sys/module/ktracer_fixture/parameters/tree'
	matches "$(ktrace-report offcpu --top 0 "$file")" 'fixture_branch +\[ktracer_fixture\]'
	contains "$(<"$timeline")" '"[kernel]","[ktracer_fixture]"'
}
