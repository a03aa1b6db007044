# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report profile and offcpu, and their flame graphs.

# shellcheck source=tests/cli/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

vfs_read=0xffffffff81001010
ksys_read=0xffffffff81002010
clock='sample counter_type=1 counter_config=0 period=1000'

# save: makes $file from a script on stdin.
save() {
	file=$BATS_TEST_TMPDIR/trace.ktr
	record '' && ktrace-read --snapshot -o "$file" >/dev/null 2>&1
}

# answer REPORT FILTER [OPTION...]
answer() {
	ktrace-report "$1" --json "${@:3}" "$file" | jq -c "$2"
}

save_samples() {
	save <<-EOF
		task 5 5 five
		task 6 6 six
		10 0 5 $clock user_frames=walk@/x,walk@/x,main@/x
		20 0 5 $clock user_frames=walk@/x,walk@/x,main@/x
		30 1 5 $clock frames=$vfs_read,$ksys_read user_frames=main@/x
		40 1 6 $clock user_frames=deep@/x,...
		$*
	EOF
}

@test "self and total time, with recursion counted once" {
	save_samples
	shows answer profile '[.samples, .total_ns, .cut_share], (.rows[] | [.name, .self_ns, .total_ns])' <<-EOF
		[4,4000,0.25]
		["walk",2000,2000]
		["deep",1000,1000]
		["vfs_read",1000,1000]
		["main",0,3000]
		["ksys_read",0,1000]
	EOF
	shows ktrace-report profile --folded "$file" <<-EOF
		five;main;ksys_read;vfs_read 1000
		five;main;walk;walk 2000
		six;[cut];deep 1000
	EOF
	shows answer profile .samples --cpu 1 --comm five <<<1
}

@test "counters are never added up" {
	save_samples '50 0 5 sample counter_type=1 counter_config=2 period=7 user_frames=touch@/x'
	shows answer profile '[.counter, .total_ns]' <<<'["cpu-clock",4000]'
	grep 'chooses another: page-faults' "$errors"
	shows ktrace-report profile --folded --counter page-faults "$file" <<<'five;touch 7'
	run -2 ktrace-report profile --counter cycles "$file"
	[[ $output == *'only of cpu-clock, page-faults' ]]
}

@test "a recording without the events says how to get them" {
	save <<<'10 0 5 sys_enter'
	run -2 ktrace-report profile "$file"
	[[ $output == *'has no samples; record it with -e sample' ]]
	run -2 ktrace-report offcpu "$file"
	[[ $output == *'record it with -e offcpu' ]]
}

@test "names stay text in a flame graph and in folded stacks" {
	local svg=$BATS_TEST_TMPDIR/flame.svg

	save <<<"10 0 5 $clock user_frames=</text><script>&%22]]>%1B%FF%EF%BF%BF;%0A@/<b>"
	ktrace-report profile --svg "$svg" "$file" >/dev/null
	shows python3 -c 'import sys, xml.etree.ElementTree as tree
root = tree.parse(sys.argv[1])
print(len(root.findall(".//{*}script")), root.findall(".//{*}svg/{*}svg/{*}text")[-1].text)' "$svg" <<-'EOF'
		1 </text><script>&"]]>\x1b\xff\xef\xbf\xbf;\n
	EOF
	[[ $(ktrace-report profile --folded "$file") == *'\x3b\n 1000' ]]
	run -2 ktrace-report profile --svg /dev/full "$file"
	[[ $output == *'/dev/full: cannot write'* ]]
}

@test "a wait counts across a gap, and an interrupt's waking is not blamed on a task" {
	save <<-EOF
		task 5 5 five
		task 6 6 six
		10 1 6 sys_enter
		500 0 0 lost count=3 cause=1
		1001 0 5 offcpu entered=100 woken=900 resumed=1000 state=1 waker_pid=6 user_frames=a@/x
		2001 0 5 offcpu entered=1500 woken=1900 resumed=2000 state=1 waker_pid=6 waker_flags=8 user_frames=b@/x
		3001 0 5 offcpu entered=2800 resumed=3000 state=256 user_frames=b@/x
	EOF
	shows answer offcpu '[.lost, .total_ns, .preempted_ns, .open], (.stacks[], .wakers[] | del(.share) | [.[]])' <<-EOF
		[3,1600,200,null]
		[900,1,"five",["a"]]
		[700,2,"five",["b"]]
		[900,1,"five","task",6,"six"]
		[500,1,"five","irq",null,null]
	EOF
	shows answer offcpu .total_ns --min 600ns <<<900
}

save_open_waits() {
	save <<-EOF
		note tasks-start 100 $(blocked 5 1 0 S 7 still && blocked 6 1 0 S 7 stuck && blocked 7 1 0 S 7 unseen)
		note tasks-end 20000 nonsense%0A$(blocked 5 1 0 S 7 still && blocked 6 1 0 D 8 stuck &&
			blocked 7 1 0 S 9 unseen && blocked 8 0 0 S 1 other && blocked 9 1 1 I 1 kworker)
		2000 0 6 sched_switch prev_pid=6 prev_state=2 next_pid=0
		$*
		9000 1 4 sys_enter
	EOF
}

@test "waits that are still open last as long as can be proved" {
	save_open_waits
	shows answer offcpu '.total_ns, (.open[] | [.comm, .at_least_ns, .never_ran, .syscall, .stack])' <<-EOF
		17900
		["stuck",8000,false,"read",["vfs_read","main"]]
		["still",9900,true,"read",["vfs_read","main"]]
		["unseen",null,false,"read",["vfs_read","main"]]
	EOF
	shows ktrace-report offcpu --folded --tid 5 "$file" <<<'still;main;vfs_read 9900'
}

@test "a gap shortens an open wait, unless the task's count of switches proves it" {
	save_open_waits '6000 1 0 lost count=3 cause=1'
	shows answer offcpu '[.open[].at_least_ns]' <<<'[4000,9900,null]'
}
