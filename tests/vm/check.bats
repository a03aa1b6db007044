# SPDX-License-Identifier: GPL-2.0-only
# --check on what a real kernel does.
# kernels: 6.1 (6.12 6.12-rt debug)

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

# without_switch N: a copy of the recording in $scratch/whole, but for a switch of CPU 0.
without_switch() {
	local type

	type=$(grep -A 1 -x 'name: sched_switch' "$ktracer/formats")
	cp -r "$scratch/whole" "$scratch/cut"
	drop-event "${type##* }" "$1" <"$scratch/whole/per_cpu/cpu0" >"$scratch/cut/per_cpu/cpu0"
}

@test "a recording of hackbench passes" {
	record none
	ktrace-read --record -o "$scratch/trace.ktr" -e sched,syscalls,irq -b 8M -- \
		hackbench -g 1 -f 5 -l 50
	run -0 ktrace-read --check "$scratch/trace.ktr"
	matches "$output" '^consistent and complete: .* [0-9]{2,} switches, [0-9]{4,} pairs$'
}

@test "hackbench with a single switch removed fails" {
	record sched,syscalls,irq 8192
	hackbench -g 1 -f 5 -l 10
	# The scheduler may keep hackbench off CPU 0.
	relay 10
	mkdir "$scratch/whole"
	cp -r "$ktracer"/{per_cpu,status,formats,syscalls,tasks,clock} "$scratch/whole"
	KTRACER_DIR=$scratch/whole ktrace-read --check

	without_switch 10
	KTRACER_DIR=$scratch/cut run -1 ktrace-read --check
	matches "$output" ' CPU 0: switch from .*, but the last one was to '
	rm -r "$scratch/cut"
	without_switch -10
	KTRACER_DIR=$scratch/cut run -1 ktrace-read --check
	matches "$output" ' CPU 0: [0-9]+ events were written, but [0-9]+ are recorded'
}

@test "a thread's exec and a change of event list pass" {
	record sched,syscalls,irq 16384
	thread-exec /bin/true >/dev/null
	ktrace-read --check
	control events=sched
	control events=syscalls,irq
	ktrace-read --check
}

@test "with one CPU flooded, the reader says from when all are covered" {
	local from

	stay_on_cpu0
	record syscall:copy_file_range 16
	flood 1 5
	flood 0 2000
	control events=none
	replay
	from=$(columns 'sys_enter|sys_exit' cpu ts | grep -m 1 '^0 ')
	equal "$(columns sys_enter cpu | grep -c 1)" 5
	equal "$(columns lost cpu .cause)" '0 overwritten'
	[[ $(ktrace-read --info --json) =~ \"covered_from_ns\":([0-9]+) ]]
	((BASH_REMATCH[1] > $(columns sys_exit cpu ts | grep '^1 ' | tail -n 1 | cut -d ' ' -f 2)))
	((BASH_REMATCH[1] <= ${from#* }))
	run -1 ktrace-read --check
	matches "$output" 'CPU 0: [0-9]+ events lost \(overwritten\)'
}
