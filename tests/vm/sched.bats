# SPDX-License-Identifier: GPL-2.0-only
# Scheduler events, with ftrace as the witness.
# kernels: 6.1 (6.12 6.12-rt debug)
# on debug: same context switches

# shellcheck source=tests/vm/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

@test "ftrace sees the same context switches on every CPU" {
	local witness=$tracefs/instances/witness folder cpu ours theirs

	mkdir "$witness"
	defer rmdir "$witness"
	put "$witness/tracing_on" 0
	put "$witness/options/context-info" 0
	put "$witness/events/sched/sched_switch/enable" 1

	record sched:sched_switch 8192
	put "$witness/tracing_on" 1
	relay 50
	put "$witness/tracing_on" 0
	replay
	columns sched_switch cpu .prev_pid .prev_prio .prev_state .next_pid .next_prio \
		>"$scratch/switches"

	# The recording starts before the witness's and ends after it, so it must hold it unbroken.
	for folder in /sys/devices/system/cpu/cpu[0-9]*; do
		cpu=${folder##*cpu}
		ours=$(mawk -v cpu="$cpu" '$1 == cpu { print $2, $3, $4, $5, $6 }' "$scratch/switches")
		theirs=$(mawk '/prev_pid=/ {
			sub(/.*prev_pid=/, ""); sub(/==>.* next_pid=/, ""); gsub(/[a-z_]+=/, ""); print
		}' "$witness/per_cpu/cpu$cpu/trace")
		(($(wc -l <<<"$theirs") >= 100))
		[[ $'\n'$ours$'\n' == *$'\n'"$theirs"$'\n'* ]] || equal "$ours" "$theirs"
	done
}

@test "sched shows a task being born, moved, put to sleep and woken" {
	local tid events

	record sched 8192
	run_script 2 20
	freeze
	replay
	read -r tid _ <"$scratch/script"
	events=$(columns 'sched_[a-z_]*' .pid .child_pid .prev_pid event .prev_state .dest_cpu |
		mawk -v tid="$tid" '$1 == tid || $2 == tid || $3 == tid { print $4, $5, $6 }')
	matches "$events" '^sched_process_fork.*sched_wakeup_new.*sched_migrate_task - 1'
	matches "$events" 'sched_switch S.*sched_waking.*sched_wakeup .*sched_process_exit'
}
