# SPDX-License-Identifier: GPL-2.0-only
# What trips other tracers' probes: calls in flight, nesting, clones, and modules that come and go.
# kernels: 6.12 (6.1 6.12-rt debug)
# on debug: survive reloads

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

fixture=${KTRACER_MODULES:-}/tests/fixture

# set_events LIST [SIZE]: records a list that ktrace-read expands, into empty rings.
set_events() {
	record none "${2:-512}"
	ktrace-read --set -e "$1" >/dev/null 2>"$scratch/notes" || fail "$(<"$scratch/notes")"
}

unload_fixture() {
	[[ ! -d /sys/module/ktracer_fixture ]] || rmmod ktracer_fixture
}

@test "200 threads blocked in read give 200 returns" {
	record none
	ktrace-read --record -o "$scratch/trace.ktr" -e call:vfs_read -- readers 200
	ktrace-read --replay --json "$scratch/trace.ktr" >"$timeline"
	equal "$(columns call_exit comm .ret | grep -c '^reader 7$')" 200
	equal "$(columns lost .count)" ''
}

@test "calls beyond the limit of those in flight are counted as lost" {
	local returns

	[[ $KTRACER_KERNEL == 6.12 ]] || skip "2,100 threads take too long for every kernel"
	record call:vfs_read 4096
	readers 2100
	replay
	returns=$(columns call_exit comm | grep -c '^reader$')
	((returns >= 2000 && returns <= 2048))
	(($(status_of missed) >= 2100 - returns))
	equal "$(columns lost .cause | sort -u)" missed
}

@test "a hit inside another probe's handler is recorded or counted" {
	local hits=20

	load_fixture
	# Each hit on the first reads through a pointer once, which hits the second.
	ktrace-read --set -e 'kprobe:ktracer_fixture_leaf(+0(%sp)),kprobe:copy_from_kernel_nofault'
	control clear
	call_target $((hits / 2)) tree
	(($(status_of missed) >= hits))
}

@test "a call inside the handler of its own return is counted, and does not recurse" {
	load_fixture
	ktrace-read --set -e 'call:ktracer_fixture_leaf() if *(char *)ret == 1' \
		-e 'call:copy_from_kernel_nofault() if *(char *)ret == 1'
	control clear
	call_target 10 tree
	(($(status_of missed) >= 20))
}

@test "a function that was built as a clone is found, with a warning" {
	grep -q ' finish_task_switch\.' /proc/kallsyms || skip "this kernel has no such clone"
	set_events kprobe:finish_task_switch
	sleep 0.01
	replay
	matches "$(columns kprobe .func | sort -u)" '^finish_task_switch\.[a-z]+\.0$'
	contains "$(<"$scratch/notes")" 'arguments'
}

@test "probes wait for a module, catch an init that fails, and survive reloads" {
	local kind

	unload_fixture
	set_events "call:ktracer_fixture:ktracer_fixture_init,$(for kind in kprobe kretprobe function; do
		printf '%s,' "$kind:ktracer_fixture:$target"
	done)sched:sched_process_exec"
	run ! insmod "$fixture/ktracer_fixture.ko" fail=1
	load_fixture
	call_target 1
	unload_fixture
	load_fixture
	call_target 2
	replay
	equal "$(columns call_enter event)" "$(repeat 3 call_enter)"
	equal "$(columns call_exit .func | uniq)" ktracer_fixture_init
	matches "$(columns call_exit .ret | xargs)" '^(-19|4294967277) 0 0$'
	equal "$(columns kretprobe .ret | xargs)" '2998 2998 -2 2998 -2 1'
	equal "$(columns kprobe .func)" "$(repeat 6 "$target")"
	equal "$(columns function .func)" "$(repeat 6 "$target")"
	equal "$(status_of unarmed)" 0
}

@test "the module's own probes survive a reload too" {
	load_fixture
	record "kprobe:$target,function:$target"
	unload_fixture
	load_fixture
	call_target 2
	replay
	equal "$(columns 'kprobe|function' event | sort | uniq -c | xargs)" '3 function 3 kprobe'
}

@test "probes that waited for a module stay through a clear and a second --set, once each" {
	local list='kprobe:ktracer_fixture:*_target,function:ktracer_fixture:*_target'

	unload_fixture
	set_events "$list"
	load_fixture
	control clear
	call_target 1
	ktrace-read --set -e "$list,sched:sched_switch"
	call_target 1
	replay
	equal "$(columns 'kprobe|function' event | sort | uniq -c | xargs)" '2 function 2 kprobe'
	unload_fixture
	control clear
	load_fixture
	replay
	equal "$(columns 'kprobe|function' event | sort | xargs)" 'function kprobe'
}

@test "each address has the name that it had at the time" {
	local names

	unload_fixture
	set_events "function:ktracer_fixture:$target,kprobe:ktracer_another:ktracer_another_target"
	load_fixture
	call_target 1
	unload_fixture
	insmod "$fixture/ktracer_another.ko"
	defer rmmod ktracer_another
	put /sys/module/ktracer_another/parameters/task 1
	ktrace-read --snapshot -o "$scratch/trace.ktr"
	replay
	equal "$(columns 'function|kprobe' event .func)" \
		"$(repeat 2 "function $target" && repeat 2 'kprobe ktracer_another_target')"
	matches "$(columns function .caller | xargs)" '^ktracer_fixture_init.* ktracer_fixture_caller'
	names=$(columns 'function|kprobe' .func .caller)
	ktrace-read --replay --json "$scratch/trace.ktr" >"$timeline"
	equal "$(columns 'function|kprobe' .func .caller)" "$names"
}

@test "more return probes than the limit are refused before any is made" {
	record none
	run ! control "$(seq -s , -f 'kretprobe:f%g' 2049)"
	contains "$(<"$ktracer/error")" 'more than 2048 return probes'
}
