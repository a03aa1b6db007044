# SPDX-License-Identifier: GPL-2.0-only
# The group "stalls", the triggers on timers and hangs, and what "why" makes of a driver's bugs.
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: perf lock|snapshot
# on 6.12-rt: snapshot
# on debug: snapshot

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"
# shellcheck source=tests/vm/why.bash
. "${BATS_TEST_FILENAME%/*}/why.bash"

driver=/sys/kernel/debug/ktracer_stalls

setup_file() {
	insmod "$KTRACER_MODULES/tests/fixture/ktracer_stalls.ko"
	cat "$(command -v driver-faults)" >/dev/null
}

teardown_file() {
	rmmod ktracer_stalls
	unload
}

# A busy host adds findings of its own, so any will do.
any_finding() {
	ktrace-report why --json "$file" | jq -e "any(.rows[]; $1)" >/dev/null ||
		{ ktrace-report why --top 0 "$file" && false; }
}

# The task at fault is no target, and runs only while cyclictest does.
under_cyclictest() {
	mkfifo "$scratch/go" "$scratch/done"
	# shellcheck disable=SC2016 # The inner shells expand them.
	spawn sh -c 'read -r _ <"$1/go"; sleep 2; driver-faults "$2"; echo >"$1/done"' sh "$scratch" "$1"
	# shellcheck disable=SC2016
	ktrace-read --record -o "$file" -- sh -c 'cyclictest -q -a 1 -p 90 -i 2000 >"$1/said" &
		echo >"$1/go"; read -r _ <"$1/done"; kill $!; wait' sh "$scratch"
}

@test "a timer that is late for interrupts off has the guilty stack, and cyclictest's delay" {
	local worst_us

	under_cyclictest interrupts
	any_finding '.kind == "timer" and [.culprits[].comm] == ["poller"] and
		(.title | test("late for cyclictest/.*reset_hw")) and .chain[0].stack[:2] == ["reset_hw", "poll_device"]'
	replay_file
	worst_us=$(sed -n 's/.*Max: *//p' "$scratch/said")
	# No timer on its CPU is due long before cyclictest's, which also counts its wait for the CPU.
	columns late_timer comm .delay_ns | mawk -v most="$worst_us" '
		$1 == "poller" && $2 >= 50e6 && $2 / 1000 <= most + 5000 { found = 1 }
		END { exit !found }'
	equal "$(jq -c 'select(.event == "stack" and .comm == "poller") | .fields.user_frames' \
		"$timeline" | sort -u)" null
	ktrace-read --check "$file"
}

@test "a task that keeps preemption off is named with its function, although it is no target" {
	under_cyclictest preemption
	any_finding '.kind == "runqueue" and .comm == "cyclictest" and
		(.title | test("preemption was off in scanner/.*scan_table"))'
}

@test "a wait for a driver's mutex has its owner, and the lock's name if the kernel lists it" {
	capture -- driver-faults mutex
	if ! has_names_of_data; then
		any_finding '.title | test("^reader/.* for a kernel lock in get_config: fwupd/.* slept in update_firmware")'
		return
	fi
	equal "$(columns lock_wait comm .name .owner_pid | grep cfg_lock | sort -u)" \
		"reader cfg_lock $(columns task_rename .newcomm .pid | sed -n 's/^fwupd //p')"
	any_finding '.comm == "reader" and .chain[0].lock == "cfg_lock" and
		(.title | test("for cfg_lock in get_config: fwupd/.* slept in update_firmware"))'
	ktrace-read --check "$file"
}

@test "a wait for a driver's rwsem has the lock's name" {
	need_names_of_data
	capture -- driver-faults rwsem
	any_finding '.title | test("^reader/.* for map_sem[+0-9x]* in look_up_map: mapper/.* slept in rebuild_map")'
}

@test "a deadlock in a driver fires the trigger, and is named with its locks" {
	[[ $KTRACER_KERNEL != debug ]] || skip 'lockdep would report it'
	need_names_of_data
	ktrace-read --record -o "$file" --trigger 'blocked > 1500ms' -- driver-faults deadlock ||
		(($? == 143))
	first_finding "$file" '.kind == "deadlock" and
		(.title | test("a/[0-9]+ holds lock_a and wants lock_b") and test("b/[0-9]+ holds lock_b and wants lock_a"))'
}

@test "a plain snapshot names the locks that tasks have long waited for, and their owners" {
	local holder waiters=()

	need_names_of_data
	spawn sh -c "echo 100000 >$driver/hold"
	holder=$spawned
	eventually grep -q hold_all "/proc/$holder/stack"
	for name in get get look_up sense; do
		spawn sh -c "echo 0 >$driver/$name"
		waiters+=("$spawned")
		eventually grep -q '^State:.D' "/proc/$spawned/status"
	done
	ktrace-read --set -e sched
	ktrace-read --snapshot -o "$file"
	ktrace-read --set -e none
	cp /sys/kernel/debug/ktracer/locks "$scratch/locks"
	kill "$holder"
	wait "${waiters[@]}"
	any_finding "[.chain[].lock] == [\"cfg_lock\", null] and .chain[1].tid == $holder"
	equal "$(mawk '$4 ~ /^(cfg|sensor)_lock/ { print $1, $3, $4 }' "$scratch/locks" | xargs)" \
		"${waiters[0]} $holder cfg_lock ${waiters[1]} $holder cfg_lock ${waiters[3]} $holder sensor_lock"
	# The newest kernels keep no way from a waiter to its rwsem.
	[[ $KTRACER_KERNEL == debug ]] || grep -P "^${waiters[2]}\t.*\tmap_sem" "$scratch/locks"
}

@test "a lock's waits are as many as perf lock contention counts" {
	[[ $KTRACER_KERNEL == 6.1 ]] || skip "Debian's perf is of 6.1, whose locks these are"
	need_names_of_data
	perf lock record -o "$scratch/perf.data" -a -- ktrace-read --record -o "$file" -e locks -- \
		sh -c "for i in 1 2 3; do (for j in 1 2 3 4 5 6; do echo 5 >$driver/update; done) & done; wait"
	equal "$(ktrace-report locks --json "$file" | jq -r '.rows[] |
		select(.lock == "cfg_lock" and .count > 3) | [.count, .kind, .caller] | join(" ")')" \
		"$(perf lock contention -i "$scratch/perf.data" 2>&1 | tee /dev/stderr |
			mawk '/ mutex +(update_firmware|simple_attr_write|debugfs_attr_write)/ { waits += $1 } END { print waits, "mutex update_firmware" }')"
}

@test "a spin for a spinlock has its function, and that of the task which holds it" {
	[[ $KTRACER_KERNEL != *-rt ]] || skip 'its spinlocks sleep'
	ktrace-read --record -o "$file" -- driver-faults spinlock
	any_finding '.title | test("^kicker/.* spun .* in kick_ring: filler/.* in fill_ring")'
}

@test "a work item that waited behind another is named with its queue, and has a latency row" {
	ktrace-read --record -o "$file" -- driver-faults work
	any_finding '.kind == "work" and (.title | test("^tx_work waited .* on drv_wq behind gc_work"))'
	equal "$(ktrace-report calls --json "$file" | jq -c '[.rows[] |
		select(.kind == "work" and .name == "gc_work") | .count > 0 and .p50_ns >= 350e6]')" '[true]'
}

@test "cpu.max is named with its cgroup, although the CPU never idles" {
	local group=/sys/fs/cgroup/limited

	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	defer rmdir "$group"
	echo '50000 500000' >"$group/cpu.max"
	spawn taskset -c 1 md5sum /dev/zero
	ktrace-read --record -o "$file" -- cpu-faults throttled "$group/cgroup.procs"
	any_finding '.comm == "batch" and .cause.kind == "throttled" and .cause.cgroup == "/limited" and
		.culprits == [] and .inferences == []'
}

@test "a call fires the trigger although it never returns, but not if its result is asked for" {
	ktrace-read --record -o "$file" --trigger 'syscall:clock_nanosleep > 100ms' -- sleep 1000 ||
		(($? == 143))
	first_finding "$file" '.kind == "trigger" and .comm == "sleep" and .cause.kind == "never"'
	ktrace-read --record -o "$file" -e sched \
		--trigger 'syscall:clock_nanosleep if duration > 1ms && ret != 0' -- sleep 2 2>"$notes"
	contains "$(<"$notes")" 'did not fire'
}

@test "a trigger fires while its task is still blocked, and not for a sleep" {
	ktrace-read --record -o "$file" --trigger 'blocked > 300ms' -- sleep 1 2>"$notes"
	contains "$(<"$notes")" 'did not fire'
	ktrace-read --record -o "$file" --trigger 'blocked > 2s' -- sh -c "echo 6000 >$driver/update" ||
		(($? == 143))
	replay_file
	equal "$(columns trigger .comm .duration_ns | mawk '{ print $1, ($2 > 2e9 && $2 < 5.9e9) }')" 'sh 1'
}

@test "a late timer fires the trigger, and one that was set for the past does not" {
	# shellcheck disable=SC2016 # Perl expands it.
	ktrace-read --record -o "$file" --trigger 'timer > 3s' -- \
		perl -e '$past = pack "qq", 1, 0; syscall 230, 1, 1, $past, 0 for 1 .. 20' 2>"$notes"
	contains "$(<"$notes")" 'did not fire'
	ktrace-read --record -o "$file" --trigger 'timer if duration > 500ms && comm == "sh"' -- \
		sh -c "echo 700 >$driver/poll; sleep 1" || (($? == 143))
	first_finding "$file" '.kind == "trigger" and .cause.kind == "masked" and
		(.chain[0] | within("reset_hw"))'
}
