# SPDX-License-Identifier: GPL-2.0-only
# Machines that the shared guest is not: one that sleeps, and one with eight busy CPUs.
# kernels: 6.12 (debug)
# shellcheck disable=SC2016 # The guest's shell expands them.

out=$BATS_TEST_TMPDIR

in_guest() {
	"$BATS_TEST_DIRNAME/run" -k "$KTRACER_KERNEL" --timeout 200 --out "$out" "$@" 3>&-
}

# holds FILE FILTER: for the array of its events.
holds() {
	ktrace-read --replay --json "$out/$1" | jq -se "$2"
}

@test "recordings during and after suspends open, show them, and keep their times" {
	in_guest --wake --append 'tsc=reliable clocksource=tsc' \
		tests/vm/guest/in-memory shares bash -ec '
		insmod "$KTRACER_KO" events=sched
		ktrace-read --record -a -o "$OUT/during.ktr" -e "sched,function:*syscore_*" -- \
			tests/vm/guest/suspend 6
		ktrace-read --record -a -o "$OUT/after.ktr" -e sched -- bash -c "
			echo \$(grep -m 1 ^now /proc/timer_list) >/sys/kernel/debug/ktracer/mark"
		ktrace-read --record -o "$OUT/stacks.ktr" -e sample:499 -- bash -c "
			echo processors >/sys/power/pm_test
			echo 0 >/sys/module/suspend/parameters/pm_test_delay
			echo mem >/sys/power/state && sleep 1 && exec taskset -c 1 shares 300 0"
		ktrace-read --snapshot -o "$OUT/snapshot.ktr"
		od -An -tu8 -w24 /sys/kernel/debug/ktracer/clock >"$OUT/clock"'
	awk '{ print $2 }' "$out/clock" | sort -nuc
	for name in during after snapshot; do
		ktrace-read --check "$out/$name.ktr"
	done
	holds during.ktr 'map(.event | select(. == "suspend" or . == "resume")) ==
		[range(6) | "suspend", "resume"]'
	holds during.ktr 'any(.event == "resume" and .fields.slept_ns > 1e9)'
	# A suspend that is called off has still stopped the other CPUs, and their perf events.
	ktrace-report profile --folded --cpu 1 "$out/stacks.ktr" | grep ';main;seventy'
	# The mark has the kernel's own CLOCK_MONOTONIC, from between the first event and itself.
	holds after.ktr '.[0].ts as $first | .[] | select(.event == "mark") |
		(.fields.text | split(" ")[2] | tonumber) as $now | $first < $now and $now < .ts'
}

# bats test_tags=long
@test "a snapshot of seven busy CPUs ends at one moment, and all of them cover a common time" {
	[[ $KTRACER_KERNEL == 6.12 ]] || skip 'seven busy CPUs take too long for every kernel'
	# The reader has a CPU to itself, since a flood beside it would stop before the moment.
	in_guest --cpus 8 bash -ec '
		insmod "$KTRACER_KO" events=syscall:copy_file_range
		for cpu in {1..7}; do
			nice flood "$cpu" 0 &
		done
		while (($(grep -cE "written=[0-9]{1,5} " /sys/kernel/debug/ktracer/status) > 1)); do
			sleep 1
		done
		taskset 1 ktrace-read --snapshot -o "$TMPDIR/trace.ktr"
		kill $(jobs -p)
		cp "$TMPDIR/trace.ktr" "$OUT"'
	ktrace-read --replay --json --event sys_exit "$out/trace.ktr" | jq -r '"\(.cpu) \(.ts)"' |
		awk '{ if (!($1 in first)) first[$1] = $2; last[$1] = $2 }
			END { for (cpu in first) print first[cpu], last[cpu] }' | tee "$out/spans"
	(($(wc -l <"$out/spans") == 7))
	(($(cut -d ' ' -f 1 "$out/spans" | sort -n | tail -n 1) <
		$(cut -d ' ' -f 2 "$out/spans" | sort -n | head -n 1)))
}
