# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154
# The estimate of what tracing took. With a write of 63 ns, an instruction takes a nanosecond.

load helpers

# calibrate [LINE...]: a millisecond of recording, with more lines of status.
calibrate() {
	printf '%s\n' "$@" 'write_cost_ps: 63000' 'started_ns: 1' 'stopped_ns: 1000001' |
		awk -F : '!seen[$1]++' >>"$KTRACER_DIR/status"
}

# cost FILTER [FILE]
cost() {
	ktrace-read --info --json "${@:2}" 2>"$errors" | jq -c ".cost | $1"
}

# repeat N EVENT: lines of a script, on CPU 0.
repeat() {
	seq -f "%.0f 0 5 $2" "$((time + 1))" "$((time += $1))"
}

kprobe='kprobe func=0xffffffff81003000'
time=0

@test "without the module's calibration, or with a senseless one, there is no estimate" {
	local line

	repeat 10 "$kprobe" | record
	[[ $(cost .) == null ]]
	ktrace-read --info | { ! grep -i cost; }
	for line in 'write_cost_ps: 0' 'write_cost_ps: 18446744073709551615' 'write_cost_ps: x' \
		'started_ns: 1000001' 'started_ns: 0'; do
		repeat 10 "$kprobe" | record
		calibrate "$line"
		[[ $(cost .) == null ]]
	done
}

@test "the cost follows the events and the calibration, and is a share of all CPUs" {
	repeat 100 "$kprobe" | record
	calibrate
	each=$(($(cost .ns) / 100))
	((each > 50))
	[[ $(cost '[.share * 4e6, .busiest_share * 1e6] | map(round / 100 | round)') == "[$each,$each]" ]]
	[[ $(cost '[.reader_ns, .drop, .omits_others]') == '[0,[],false]' && ! -s $errors ]]
	ktrace-read --info | grep -E '^Estimated cost +0\.[0-9]+% of CPU time, [0-9.]+% on the busiest CPU$'

	repeat 300 "$kprobe" | record
	calibrate 'write_cost_ps: 126000'
	(($(cost .ns) == 600 * each))
}

@test "events that are gone cost like those that are kept" {
	repeat 100 "$kprobe" | record
	calibrate
	kept=$(cost .ns)
	{ echo 'loss 0 250 50' && repeat 100 "$kprobe"; } | record
	calibrate
	(($(cost .ns) == 4 * kept))
}

@test "no share is more than all the time" {
	repeat 100 "$kprobe" | record
	calibrate 'stopped_ns: 101'
	[[ $(cost '[.share, .busiest_share, .drop[].share]') == '[1,1,1]' ]]
}

@test "an offline CPU has no time to share" {
	repeat 100 "$kprobe" | record
	calibrate 'cpu1: online=0' 'cpu2: online=0' 'cpu3: online=0'
	[[ $(cost '.share == .busiest_share') == true ]]
}

@test "a stream adds the reader's writing, and a target is said to hide other tasks" {
	repeat 100 "$kprobe" | record
	calibrate 'mode: stream' 'scope: tasks'
	[[ $(cost '.reader_ns > 0 and .ns == .hooks_ns + .reader_ns and .omits_others') == true ]]
	ktrace-read --info | grep 'without the tasks outside the target'
}

@test "a longer stack costs more" {
	repeat 1 'stack frames=1,2' | record
	calibrate
	short=$(cost .ns)
	repeat 1 "stack frames=$(seq -s , 30)" | record
	calibrate
	(($(cost .ns) > 3 * short))
}

@test "above 5%, a warning names the dearest items, and no more than it takes" {
	{
		repeat 3000 'sys_enter nr=0'
		repeat 3000 'sys_exit nr=0'
		repeat 1500 "$kprobe"
		repeat 10 'sched_waking pid=7'
	} | record
	calibrate
	[[ $(cost '[.drop[].name]') == '["syscalls","kprobe:"]' ]]
	grep -E 'warning: tracing took about [0-9.]+% .* syscalls \([0-9.]+%\), kprobe: \([0-9.]+%\)$' "$errors"
}

@test "a new file is announced with the estimate that --info gives for it" {
	{
		repeat 3000 'sys_enter nr=0 args=1,2,3,4,5,6 path=/a/path/that/takes/more/records'
		repeat 100 "stack frames=$(seq -s , 30)"
	} | record
	calibrate
	cd "$BATS_TEST_TMPDIR"
	announced=$(ktrace-read --snapshot --json 2>"$errors" | jq -c .cost)
	grep 'estimated cost: ' "$errors"
	grep 'warning: tracing took' "$errors"
	[[ $announced == "$(cost . trace.ktr)" && $announced == "$(cost .)" ]]
}
