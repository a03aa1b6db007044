# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report diff.

# shellcheck source=tests/cli/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

clock='sample counter_type=1 counter_config=0 period=1000'

# save FILE: makes it from a script on stdin.
save() {
	cd "$BATS_TEST_TMPDIR" && rm -rf "$KTRACER_DIR" && record '' &&
		ktrace-read --snapshot -o "$1" >/dev/null 2>&1
}

# answer FILTER [OPTION...]
answer() {
	ktrace-report diff --json "${@:2}" before after | jq -c "$1"
}

# spans TID NAME COUNT NS: one every 10 us.
spans() {
	for ((i = 1; i <= $3; i++)); do
		echo "${i}0000 $(($1 % 4)) $1 mark text=B|$1|$2"
		echo "$((i * 10000 + $4)) $(($1 % 4)) $1 mark text=E|$1"
	done
}

@test "a change of latency outranks a longer recording; rows come and go" {
	save before < <(spans 4 steady 200 5000 && spans 5 slower 100 100 && spans 6 old 3 100)
	save after < <(spans 4 steady 400 5000 && spans 5 slower 100 900 && spans 6 young 2 100)
	shows answer '.rows[] | [.name, .status, .small_sample, .before.count, .after.count, .before.p99_ns, .after.p99_ns, .change_ns]' <<-EOF
		["span:slower","both",false,100,100,100,900,80000]
		["span:old","gone",true,3,null,100,null,-300]
		["span:young","new",true,null,2,null,100,200]
		["span:steady","both",false,200,400,5000,5000,1000000]
	EOF
	shows answer '[.before.length_ns, .after.length_ns, .tasks, .rows[].name]' --tid 5 <<<'[1995000,3995000,null,"span:slower"]'
	run -0 ktrace-report diff before after
	[[ $(tr -s ' ' <<<"${lines[4]}") == 'span:slower 100 -> 100 100 ns -> 900 ns 100 ns -> 900 ns 100 ns -> 900 ns +80 us' ]]
	[[ ${lines[5]} == *'-300 ns  gone, small sample' ]]
}

# life TID RUNNING BLOCKED RUNNABLE: of a task called "job", in ns.
life() {
	echo "task $1 $1 job"
	echo "1000 0 0 sched_switch prev_pid=0 next_pid=$1"
	echo "$((1000 + $2)) 0 $1 sched_switch prev_pid=$1 next_pid=0 prev_state=1"
	echo "$((1000 + $2 + $3)) 0 0 sched_waking pid=$1"
	echo "$((1000 + $2 + $3)) 0 0 sched_wakeup pid=$1"
	echo "$((1000 + $2 + $3 + $4)) 0 0 sched_switch prev_pid=0 next_pid=$1"
}

@test "tasks are matched by name, and their time is split by state" {
	save before < <(life 5 1000 8000 1000)
	save after < <(life 9 2000 3000 5000)
	shows answer '.tasks[] | [.comm, .state, .before_ns, .after_ns, .rate_change]' <<-EOF
		["job","blocked",8000,3000,-0.625]
		["job","runnable",1000,5000,4]
		["job","running",1000,2000,1]
	EOF
}

save_stacks() {
	save before <<-EOF
		10 0 5 $clock user_frames=same@/x,main@/x
		20 0 5 $clock user_frames=old<&@/x,main@/x
		30 0 5 $clock user_frames=old<&@/x,main@/x
		40 0 5 lost count=2 cause=1
		1001 0 5 offcpu entered=100 resumed=1000 state=1 user_frames=read@/lib/libc.so.6,fetch@/x
	EOF
	save after <<-EOF
		10 0 5 $clock user_frames=same@/y,main@/y
		20 0 5 $clock user_frames=young@/y,main@/y
		40 0 5 lost count=5 cause=1
		1001 0 5 offcpu entered=900 resumed=1000 state=1 user_frames=read@/lib/libc.so.6,fetch@/y
		$*
	EOF
}

@test "functions are matched by name, and loss is stated for both files" {
	save_stacks
	shows answer '[.lost, .before.lost, .after.lost], (.profile[], .offcpu[] | [.name, .change_ns, .status, .small_sample])' <<-EOF
		[7,2,5]
		["old<&",-2000,"gone",true]
		["young",1000,"new",true]
		["same",0,"both",true]
		["fetch",-800,"both",true]
	EOF
	run -0 ktrace-report diff before after
	[[ ${lines[0]} == *' 2 events lost'* && ${lines[1]} == *' 5 events lost'* ]]
}

@test "the flame graph is red for more, blue for less, pale for few, and keeps what went" {
	save_stacks "$(seq -f "%g 1 5 $clock user_frames=hot@/y" 100 129)"
	ktrace-report diff --svg diff.svg before after >/dev/null
	grep -q '>young: 0 ns before, 1.0 us after<.*#e9dfde' diff.svg
	grep -q '>hot: 0 ns before, 30 us after<.*#f86858' diff.svg
	grep -q '>old&[#a-z0-9]*;&[#a-z0-9]*;: 2.0 us before, 0 ns after<.*#d5ddea' diff.svg
	grep -q '>same: 1.0 us before, 1.0 us after<.*#e8e8e8' diff.svg
	grep -q 'width="50.0.*>off a CPU: 900 ns before, 100 ns after<' diff.svg
}

@test "what cannot be compared is said" {
	save_stacks
	save plain < <(spans 5 a 1 1)
	run -0 ktrace-report diff before plain
	[[ $output == *'AFTER has no such events; record both with -e sample'* ]]
	run -2 ktrace-report diff --svg diff.svg before plain
	[[ $output == *'no stacks to compare'* && ! -e diff.svg ]]
	run -2 ktrace-report diff --time 0..2us before plain
	[[ $output == *'none of it lies in plain'* ]]
	run -2 ktrace-report diff before
	run -2 ktrace-report diff before after plain
	run -2 ktrace-report diff before absent
}
