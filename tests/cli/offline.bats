# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154,SC2119,SC2030,SC2031 # The helpers set $errors, and run $output.
# Offline CPUs, suspends, and rings that end at different times, in every view.

# shellcheck source=tests/cli/perfetto.bash
. "${BATS_TEST_FILENAME%/*}/perfetto.bash"

# answer REPORT FILTER [OPTION...]
answer() {
	ktrace-report "$1" --json "${@:3}" "$file" | jq -c "$2"
}

# The shell stops CPU 1 from 1,300 to 6,300. Probes see its idle task, to which no switch is seen.
hotplug() {
	cat <<-END
		task 5 5 sh
		task 20 20 cpuhp/1
		task 21 21 migration/1
		1000 0 0 -R> 5
		1000 1 0 -R> 20
		1050 1 20 cpu_stopping target_cpu=1
		1060 1 20 sched_waking pid=21 target_cpu=1
		1100 1 20 -S> 21
		1150 1 21 function func=$vfs_read
		1200 1 0 function func=$vfs_read
		1300 0 5 cpu_offline target_cpu=1
		1310 1 0 function func=$vfs_read
		6300 0 5 cpu_starting target_cpu=1
		6400 0 5 sched_waking pid=20 target_cpu=1
		6500 1 0 -R> 20
		6600 1 20 cpu_online target_cpu=1
		6700 1 20 sched_waking pid=21 target_cpu=1
		6800 1 20 -S> 21
		7000 1 21 -S> 0
		11000 0 5 -S> 0
	END
}

@test "the replay and its lanes show a CPU go and come" {
	hotplug | save
	events | grep ^CPU | diff -u - <(printf '%s\n' 'CPU 1 is going offline' 'CPU 1 is offline' \
		'CPU 1 is starting, after 5.0 us offline' 'CPU 1 is online')
	shows query 'select(.event == "cpu_starting") | .fields' <<<'{"target_cpu":1,"duration_ns":5000}'
	ktrace-read --replay --lanes | grep -E '\*sh/5 +off .*CPU 1 is offline'
	ktrace-read --replay --lanes | grep -E '\*sh/5 +\. .*CPU 1 is starting'
	ktrace-read --replay --cpu 1 | grep 'CPU 1 is offline'
}

@test "offline time is neither busy nor idle, and its last task does not run through it" {
	hotplug | save
	# Busy for 150 and 500 ns, idle for 4,000, and out of sight for 150 and 200.
	shows answer summary '.offline, (.cpus[] | select(.cpu == 1) |
		[.busy_share * 4650, .offline_share * 10000, .unknown_share * 10000 | round])' <<-END
		[{"cpu":1,"ns":5000}]
		[650,5000,350]
	END
	shows answer sched '.rows[] | select(.tid == 21) | [.running_ns, .unknown_ns, .max_ns]' \
		<<<'[250,150,100]'
	shows answer summary .offline --time 0.000006..1 <<<'[{"cpu":1,"ns":300}]'
	ktrace-report summary "$file" | grep -E '^ +1 +14.0% .* 50.0%$'
	ktrace-report why "$file" | grep -x 'CPU 1 was offline for 5.0 us.'
	ktrace-report export --format trace-dat -o "$out" "$file"
	ktrace-report sched --json "$out" | jq -c .offline,.rows | diff - <(answer sched .offline,.rows)
}

@test "Perfetto has the CPU offline, and running no task meanwhile" {
	needs trace_processor
	hotplug | save
	slices | grep -x 'CPU_1/state 1300 6300 0 offline'
	timed cpu | grep '^cpu 1' | cut -d ' ' -f 3-5 | diff -u - <(printf '%s\n' '1000 1100 20' \
		'1100 1150 21' '1150 6500 10000001' '6500 6800 20' '6800 7000 21' '7000 ? 0')
}

@test "idle states end with the CPU" {
	{ hotplug && printf '%s\n' '7100 1 0 cpu_idle state=1' '8100 1 0 cpu_idle state=4294967295'; } |
		sed '/^1000 1/i 900 1 0 cpu_idle state=4294967295' |
		save "$(trace_format power:cpu_idle 2000 state)"
	# Known from 900 to 1,150, and from 7,100 to 11,000.
	shows answer power '.idle[] | [.time_ns, (.share * 4150 | round)]' <<<'[1000,1000]'
}

@test "a CPU that is offline from the start is so until it starts, or throughout" {
	record <<-END
		1000 0 5 sched_switch prev_pid=5 next_pid=6
		4000 0 6 cpu_starting target_cpu=1
		4100 1 0 sched_switch next_pid=20
		5000 0 6 mark
		end 2 2000
	END
	printf 'cpu%s: online=0\n' 2 3 >>"$KTRACER_DIR/status"
	ktrace-read --snapshot -o "$file"
	shows answer summary '.duration_ns, [.offline[] | .ns], [.cpus[] | select(.cpu == 1).busy_share]' <<-END
		4000
		[3000,4000,4000]
		[1]
	END
	ktrace-report sched "$file" | grep -x 'CPUs 2-3 were offline throughout.'
	ktrace-read --replay --lanes | grep -E 'off +off'
	needs trace_processor
	slices | grep -x 'CPU_3/state 1000 5000 0 offline'
}

@test "a CPU whose end was overwritten on another is offline all the same" {
	{ hotplug | sed '/^1[0-9]* 0 5/d; /^1000 0/d' && echo 'loss 0 9 0' && echo '2300 0 5 mark'; } |
		sort -s -n -k 1,1 | save
	shows answer summary .offline <<<'[{"cpu":1,"ns":4000}]'
	run -1 ktrace-read --check --json
	jq -e '.inconsistencies == 0' <<<"$output"
}

# finds SED-SCRIPT TEXT: --check has that one finding, once the script has changed the recording.
finds() {
	hotplug | sed "$1" | save
	run -1 ktrace-read --check --json
	[[ $(jq -r '.rows[].text' <<<"$output") == "$2" ]]
}

@test "--check allows for the switch that the kernel hides, and for no other" {
	hotplug | save
	ktrace-read --check
	finds '/^1100/d; /^1150/d' 'CPU 1 is offline, but its last switch was to cpuhp/1/20'
	finds 's/^1150 1 21/1150 1 5/' 'function of sh/5, but the last switch was to migration/1/21'
	finds '/^6500/d; /^6[67]00/d' 'switch from cpuhp/1/20, but the last one was to idle'
	finds '/^6300/d' 'switch to cpuhp/1/20, but the CPU is offline'
	finds '/^1300/d; /^6300/d; s/^1050.*//' 'switch from idle, but the last one was to migration/1/21'
}

@test "a stop that is called off leaves the CPU as it was" {
	save <<-END
		1000 1 0 -R> 20
		1100 1 20 cpu_stopping target_cpu=1
		1200 1 20 cpu_online target_cpu=1
		2000 1 20 -S> 0
	END
	shows answer sched '.offline, .rows[].running_ns' < <(printf '%s\n' null 1000)
	ktrace-read --check
}

@test "a suspend is neither busy nor idle, whether or not the clock stood still" {
	save <<-END
		task 5 5 sh
		1000000 0 0 -R> 5
		2000000 0 5 suspend
		2000000 0 5 resume slept_ns=3000000000
		3000000 0 5 suspend
		4000000 0 5 -D> 0
		52000000 0 0:8 sched_waking pid=5
		52000000 0 0 -R> 5
		53000000 0 5 resume
		54000000 0 5 -S> 0
		55000000 0 0 mark
	END
	events | grep machine | diff -u - <(printf 'the machine %s\n' suspends \
		'resumes, after 3.000 s; the clock stood still for 3.000 s' suspends 'resumes, after 50.0 ms')
	shows answer summary '[.duration_ns, .suspended_ns, .cpus[0].busy_share]' \
		<<<'[4000000,3050000000,0.75]'
	shows answer why '[.rows[] | select(.duration_ns > 1e7) | .cause.kind]' --idle <<<'["suspended"]'
	ktrace-report sched "$file" | grep 'The machine was suspended for 3.050 s'
	needs trace_processor
	slices | grep -x 'CPU_0/state 3000000 53000000 0 suspended'
	timed cpu | grep '^cpu 0 3000000 53000000 10000000'
}

# CPU 1 ends at 3,000, one way or another. Task 6 may have left and entered its call there unseen.
save_early_end() {
	{ printf '%s\n' "$@" && cat <<-END; } | save
		1000 0 0 -R> 5
		1000 1 0 -R> 6
		1500 0 5 sys_enter nr=0
		2000 0 5 sys_exit nr=0
		2500 1 6 sys_enter nr=1
		3000 1 6 -R> 7
		3000 2 0 mark
		4000 0 5 -S> 6
		9000 0 6 sys_exit nr=1
	END
}

@test "Perfetto has no slice past the end of the first ring" {
	local how

	needs trace_processor
	for how in 'end 1 3000' 'loss 1 0 4'; do
		save_early_end "$how"
		timed 'cpu slice' | awk '$3 > 3000 || $4 + 0 > 3000 { late++ } END { exit late || !NR }'
	done
}

@test "the time that all CPUs cover ends with the first ring, copied early or full" {
	local how

	for how in 'end 1 3000' 'loss 1 0 4'; do
		save_early_end "$how"
		ktrace-read --info "$file" | grep -x 'All CPUs covered 0.000001 to 0.000003 (2.0 us)'
		ktrace-read --info --json "$file" | jq -e '.covered_to_ns == 3000'
		shows query 'select(.event == "sys_exit").fields.duration_ns' < <(printf '%s\n' 500 null)
		grep 'all CPUs are covered from 0.000001 to 0.000003' "$errors"
		shows answer summary '[.duration_ns, .covered_to_ns]' <<<'[2000,3000]'
		shows answer sched '[.rows[] | select(.tid < 7).running_ns]' <<<'[2000,2000]'
		shows answer syscalls '[.rows[].name]' <<<'["read"]'
		ktrace-report sched "$file" | grep 'All CPUs are covered from 0.000001 to 0.000003.'
		ktrace-report export --format trace-dat -o "$out" "$file"
		ktrace-report summary --json "$out" | jq -e '.duration_ns == 2000'
	done
}
