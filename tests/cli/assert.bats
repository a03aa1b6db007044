# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report assert.

# shellcheck source=tests/cli/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

# save: makes trace.ktr from a script on stdin.
save() {
	cd "$BATS_TEST_TMPDIR" && record '' && ktrace-read --snapshot -o trace.ktr >/dev/null 2>&1
}

# reads [N]: one a millisecond. The Nth takes N us, and every tenth fails.
reads() {
	awk -v count="${1:-100}" 'BEGIN {
		for (i = 1; i <= count; i++) {
			printf "%.0f 0 5 sys_enter\n", 1e6 * i
			printf "%.0f 0 5 sys_exit ret=%d\n", 1e6 * i + 1000 * (i % 1000), i % 10 ? 1 : -5
		}
	}'
}

# exits STATUS CONDITION...: each condition by itself gives that status, under $filters.
exits() {
	local condition

	for condition in "${@:2}"; do
		echo "$condition"
		run "-$1" ktrace-report assert "${filters[@]}" "$condition" trace.ktr
	done
}

@test "each metric is exact at its boundary, under each comparison" {
	save < <(reads)
	while read -r metric value; do
		exits 0 "syscall:read $metric "{'<=','>=','=='}" $value"
		exits 1 "syscall:read $metric "{'<','>','!='}" $value"
	done <<-EOF
		p50 50us
		p98.5 99us
		max 100us
		mean 50.5us
		total 5.05ms
		count 100
		errors 10
	EOF
	exits 0 'read p90 < 90001ns' 'read p90 > 89999ns'
	exits 1 'read p90 >= 90001ns' 'read p90 <= 89999ns'
}

@test "a line gives the value, and a failure the command that shows its worst case" {
	save < <(reads)
	run -1 ktrace-report assert 'syscall:read max<0.05ms' 'read errors = 0' lost==0 trace.ktr
	diff -u - <(echo "$output") <<-EOF
		FAILED     syscall:read max < 50 us: measured 100 us in 100 samples
		           See it: ktrace-read --replay --time 0.100000..0.100101 --tid 5 trace.ktr
		FAILED     syscall:read errors == 0: measured 10 in 100 samples
		           See it: ktrace-read --replay --failed --event syscall:read trace.ktr
		ok         lost count == 0: measured 0

		No events were lost.
	EOF
	[[ $(eval "${lines[1]#*See it: } --json" | jq -sc 'map(.fields.duration_ns)') == '[null,100000]' ]]
	run -1 ktrace-report assert --json 'read p50 < 50us' trace.ktr
	[[ $(jq -c '[.lost, .result, (.rows[] | .name, .value, .limit, .count)]' <<<"$output") == \
		'[0,"fail","syscall:read",50000,50000,100]' ]]
}

@test "spans, calls, run-queue delay and events; each row of a glob must hold" {
	save <<-EOF
		task 6 6 six
		100 0 0 sched_switch prev_pid=0 next_pid=6
		200 0 6 sched_switch prev_pid=6 next_pid=5
		1000 0 5 mark text=B|5|GET%20/a
		1100 0 5 mark text=E|5
		2000 0 5 mark text=B|5|GET%20/b%1b
		2900 0 5 mark text=E|5
		3000 0 5 kretprobe func=0xffffffff81001000 entered=2950
		3200 0 5 sched_switch prev_pid=5 next_pid=6 prev_state=1
	EOF
	exits 0 'span:GET /a max == 100ns' 'span:* max < 1us' 'runqueue p99 == 3us' \
		'runqueue:six count == 1' 'call:vfs_read max == 50ns' 'sched:sched_switch == 3' \
		'mark count == 4'
	exits 1 'span:GET* max < 500ns'
	[[ ${lines[0]} == FAILED*/b* && ${lines[2]} == ok*/a* && $output != *$'\e'* ]]
}

@test "the filters choose the samples" {
	save < <(reads)
	filters=(--time 0..20.5ms)
	exits 0 'syscall:read max == 20us' 'sys_exit == 20'
	filters=(--tid 6)
	exits 2 'syscall:read max < 1s'
	[[ $output == *'passes the filters'* ]]
}

@test "what matches nothing, or cannot be read, is an error" {
	save < <(reads)
	exits 2 'syscall:raed p99 < 1s'
	[[ $output == *'did you mean syscall:read?' ]]
	exits 2 'sys_entre count < 5'
	[[ $output == *'did you mean sys_enter?' ]]
	exits 2 'syscall:write count == 0' 'span:* max < 1s' 'sys_exit max < 1s' 'sched_switch < 5' \
		'syscall:read p99' 'syscall:read < 2ms'
	run -2 ktrace-report assert 'read max < 1ns' 'write max < 1s' trace.ktr
	run -2 ktrace-report assert trace.ktr
	run -2 ktrace-report assert lost==0 absent.ktr
}

@test "loss leaves undecided only what the lost events could change" {
	save < <(reads && echo '100500000 0 5 lost count=3 cause=1')
	exits 0 'read max > 99us' 'read max < 1s' 'read count >= 100' 'read count <= 103' \
		'read errors != 0' 'read errors < 14' 'read total > 5ms' 'read mean > 49us' \
		'read p50 <= 52us' 'read p50 >= 49us' 'read p90 < 94us' 'sys_exit < 104' 'lost == 3' \
		'syscall:* count < 200'
	exits 1 'read max < 100us' 'read max > 1s' 'read count < 100' 'read count > 103' \
		'read errors == 0' 'read total < 5ms' 'read mean < 49us' 'read p50 < 49us' \
		'read p50 > 52us' 'read p99 < 99us' 'lost == 0'
	exits 125 'read max < 1ms' 'read max > 1ms' 'read max == 100us' 'read count == 100' \
		'read count > 102' 'read errors <= 10' 'read total < 6ms' 'read mean > 50us' \
		'read mean < 60us' 'read p50 < 52us' 'read p50 > 49us' 'read p99 < 1ms' 'sys_exit < 103'
	exits 125 'syscall:* p50 < 60us'
	[[ $output == *'other rows may match; up to 3 more may be lost'* ]]
	run -1 ktrace-report assert 'read max < 1ms' 'read max < 1us' trace.ktr
	run -125 ktrace-report assert 'read max < 1ms' 'read max > 1us' trace.ktr
}

@test "loss outside the filters, or of probes alone, is no doubt about syscalls" {
	save < <(reads && echo '100500000 0 5 lost count=3 cause=1')
	filters=(--time 0..50ms)
	exits 0 'read max < 1ms'
	filters=()
	rm -r "$KTRACER_DIR" trace.ktr
	save < <(reads && echo '100500000 0 5 lost count=3 cause=3 func=0xffffffff81001000')
	exits 0 'read max < 1ms'
}

@test "a call that spans a gap may be the slow one" {
	save <<-EOF
		1000 0 5 sys_enter
		1100 0 5 sys_exit
		2000 0 5 sys_enter
		3000 0 5 lost count=1 cause=1
		9000 0 5 sys_exit
	EOF
	filters=(--time 5us..10us --time 1us..1.5us)
	exits 125 'read max < 1us'
}

@test "a cut file can fail a maximum, but cannot pass it" {
	save < <(reads 20000)
	truncate -s "$(($(stat -c %s trace.ktr) * 2 / 3))" trace.ktr
	exits 1 'read max < 10us' 'read errors == 0'
	exits 0 'read count > 10'
	exits 125 'read max < 1h' 'read p50 < 1s' 'read p50 > 1ns' 'read count < 1M' 'lost < 1M'
	[[ $output == *'part of the file is missing'* ]]
}

@test "a reader that has gone does not turn a failure into a success" {
	save < <(reads)
	exec 7> >(:)
	wait $!
	run -1 bash -c "trap '' PIPE; ktrace-report assert 'read max < 1ns' trace.ktr >&7"
}
