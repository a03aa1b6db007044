# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154
# Saving recordings as .ktr files, and reading those back, whole or not.

load helpers

# save: a snapshot of the recording, as trace.ktr in the test's folder.
save() {
	cd "$BATS_TEST_TMPDIR" && ktrace-read --snapshot 2>"$errors"
}

# info FILE FILTER
info() {
	ktrace-read --info --json "$1" 2>"$errors" | jq -c "$2"
}

# number FILE OFFSET BYTES
number() {
	echo $(($(od -An -j "$2" -N "$3" -t "u$3" "$1")))
}

# chunks FILE KIND: the offset, the size and the events of each such chunk, by the format's page.
chunks() {
	local at=24 size end

	end=$(stat -c %s "$1")
	for (( ; at < end; at += 56 + size)); do
		size=$(number "$1" $((at + 8)) 4)
		(($(number "$1" $((at + 4)) 2) != $2)) || echo "$at $size $(number "$1" $((at + 24)) 8)"
	done
}

spoil() {
	printf 'spoilt' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "every sample replays as it did in the guest that recorded it" {
	local sample data=$BATS_TEST_DIRNAME/../data

	for sample in "$data"/*.ktr; do
		ktrace-read --replay --json "$sample" | jq -rf "$data/columns.jq" |
			diff -u "${sample%.ktr}.tsv" -
		[[ $(info "$sample" .warning) == null ]]
	done
}

@test "so do their stacks and task lists, and the exports that were made of them" {
	local expected file data=$BATS_TEST_DIRNAME/../data

	for expected in "$data"/*.folded; do
		for file in "${expected%.folded}".{ktr,dat}; do
			ktrace-report offcpu --folded "$file" | diff -u "$expected" -
		done
		ktrace-read --replay --json "$file" | jq -rf "$data/columns.jq" |
			sed 's/\tkernel_stack$/\tstack/' | diff -u "${file%.dat}.tsv" -
	done
}

@test "a snapshot replays like the flight recorder, and keeps only the symbols in use" {
	record <<-EOF
		clock 1000 5000 1 1
		task 5 4 worker
		loss 1 70 3
		c1200 0 5 sys_enter args=1,2,3 path=$(printf 'x%.0s' {1..40000})
		c1400 1 5 kprobe func=0xffffffff81002004
		6000 1 5 lost count=9 cause=1
		7000 1 5 kprobe func=0xffffffff81003000
	EOF
	save
	grep -q 'trace.ktr: 3 events, .* 82 lost' "$errors"
	ktrace-read --replay --json >expected
	rm -r "$KTRACER_DIR"
	shows ktrace-read --replay --json trace.ktr <expected
	read -r at size _ < <(chunks trace.ktr 6)
	dd if=trace.ktr bs=1 skip=$((at + 56)) count="$size" status=none >symbols.zst
	shows zstd -dc symbols.zst <<-EOF
		ffffffff81002000 1000 0 ksys_read
		ffffffff81003000 40000 0 __x64_sys_getppid
	EOF
}

@test "the file is private, and the one before it is kept as .old" {
	record_calls 2
	echo before >"$BATS_TEST_TMPDIR/trace.ktr"
	umask 0
	save
	[[ $(stat -c %a trace.ktr) == 600 && $(<trace.ktr.old) == before ]]
	[[ $(echo trace.ktr*) == 'trace.ktr trace.ktr.old' ]]
}

@test "a snapshot that fails before its first event leaves the old file in place" {
	record_calls 2
	cd "$BATS_TEST_TMPDIR"
	echo before >trace.ktr
	fails_with 'File too large' bash -c 'ulimit -f 1; exec ktrace-read --snapshot'
	[[ $(<trace.ktr) == before && ! -e trace.ktr.old ]]
	fails_with 'none/x: cannot create: No such file' ktrace-read --snapshot -o none/x
}

@test "a link is followed, and a pipe gets the raw form" {
	record_calls 3000
	cd "$BATS_TEST_TMPDIR"
	touch target
	ln -s target link
	ktrace-read --snapshot -o link
	[[ -L link && -e target.old && $(info target .recorded) == 6000 ]]
	mkfifo pipe
	cat pipe >raw &
	ktrace-read --snapshot -o pipe
	wait $!
	[[ -p pipe && $(info raw '[.recorded, .warning]') == '[6000,null]' ]]
	shows ktrace-read --replay raw < <(ktrace-read --replay target)
}

@test "out of room, a file keeps what fits and counts the rest" {
	# Random arguments, which do not compress.
	awk 'function any() { return int(rand() * 2e9) }
	BEGIN {
		for (i = 1; i <= 10000; i++)
			print i, i % 4, 5, "sys_enter args=" any() "," any() "," any() "," any()
	}' | record ''
	cd "$BATS_TEST_TMPDIR"
	run -2 bash -c 'ulimit -f 150; exec ktrace-read --snapshot'
	[[ $output == *'trace.ktr: cannot write: File too large'* ]]
	[[ $(info trace.ktr '.recorded > 3000 and .lost_by_cause.full > 0 and
		.recorded + .lost == 10000 and .warning == null') == true ]]
}

@test "an empty, foreign, cut or corrupt file is called that" {
	record_calls 2
	save
	: >bad
	fails_with 'bad: not a recording: it is empty' ktrace-read --replay bad
	echo text >bad
	fails_with 'bad: not a recording: it does not start as' ktrace-read --replay bad
	fails_with 'not a recording: it is a folder' ktrace-read --replay .
	head -c 5 trace.ktr >bad
	fails_with 'bad: cut short inside its header' ktrace-read --replay bad
	head -c 300 trace.ktr >bad
	fails_with 'bad: cut short at byte 300, before its event formats' ktrace-read --info bad
	spoil trace.ktr 9
	fails_with 'trace.ktr: its header is damaged' ktrace-read --replay trace.ktr
}

@test "a cut file gives its whole chunks and a warning, and fails the check" {
	record_calls 5000
	save
	chunks trace.ktr 9 >list
	read -r at _ events < <(tail -n 1 list)
	truncate -s $((at + 60)) trace.ktr
	[[ $(info trace.ktr '[.recorded, .lost_by_cause.damaged]') == "[$((10000 - events)),$events]" ]]
	grep -q "trace.ktr: cut short at byte $((at + 60))" "$errors"
	run -1 ktrace-read --check trace.ktr
}

@test "a bad chunk is marked in place, between the good ones" {
	seq 30000 | sed 's/.*/& 0 5 sys_exit ret=&/' | record ''
	save
	read -r at _ events < <(chunks trace.ktr 9 | sed -n 2p)
	spoil trace.ktr $((at + 60))
	ktrace-read --replay --json trace.ktr 2>"$errors" | jq -c '.fields | .ret // .' >shown
	grep -q "trace.ktr: damaged in 1 place, at byte $at" "$errors"
	{
		seq "$events"
		echo "{\"count\":$events,\"cause\":\"damaged\"}"
		seq $((2 * events + 1)) 30000
	} | diff - shown
}

@test "damage to the formats is made good from their spare copy" {
	record_calls 2
	save
	read -r at _ < <(chunks trace.ktr 2)
	spoil trace.ktr $((at + 70))
	[[ $(info trace.ktr '[.recorded, .lost]') == '[4,0]' ]]
	grep -q 'damaged in 1 place' "$errors"
}

@test "--time skips distant chunks, and names, durations and losses stay right" {
	awk 'BEGIN {
		print "clock 0 0 1 1\nclock 4000000 2000000 1 1\ntask 5 5 first\nloss 0 11 0"
		for (i = 1; i <= 400000; i++) {
			at = "c" 20 * i " " i % 2 " "
			if (i == 20000)
				print at 5, "task_rename pid=5 tgid=5 newcomm=second"
			else if (i == 20001)
				print at 5, "sched_process_fork child_pid=6 child_tgid=6 child_comm=child"
			else if (i == 30000 || i == 390000)
				print at 5, "lost count=7 cause=1"
			else if (i == 180000 || i == 200001)
				print at 6, i % 2 ? "sys_exit" : "sys_enter"
			else
				print at 5, "softirq_raise vec=" i % 7
		}
	}' | record ''
	save
	ktrace-read --replay --json --time 2000us..2001us >expected
	grep -q '"comm":"child".*"duration_ns":200010' expected
	grep -q '"comm":"second"' expected
	[[ $(grep -c '"lost"' expected) == 3 ]]

	# Damage that goes unnoticed shows that those chunks are not read.
	chunks trace.ktr 9 | sed -n '1p;$p' | while read -r at _; do spoil trace.ktr $((at + 60)); done
	shows ktrace-read --replay --json --time 2000us..2001us trace.ktr <expected
	run ! grep damaged "$errors"
	[[ $(info trace.ktr '.lost_by_cause.damaged > 0') == true ]]
}

@test "steady calls with a byte of jitter in their times take under 2 bytes an event" {
	awk 'BEGIN {
		for (i = 0; i < 30000; i++) {
			task = int(i / 20) % 40
			print now += 900 + int(rand() * 256), 0, 100 + task, "sys_enter args=" task ",8,100"
			print now += 4000 + int(rand() * 256), 0, 100 + task, "sys_exit ret=100"
		}
	}' | record ''
	save
	(($(stat -c %s trace.ktr) < 2 * 60000))
}

# Three threads open, read, duplicate and close files, fork, sleep and call, on CPUs of their own.
busy_script() {
	awk 'function emit(text) { print now += 1 + int(rand() * 2000), cpu, tid, text }
	BEGIN {
		srand(7)
		print "task 9 9 sleeper\n1 3 9 sys_enter nr=257 args=-100,1,0 path=/early\n2 3 9 sys_exit nr=257 ret=4"
		print "3 3 9 mark text=B|9|outer\n4 3 9 call_enter func=0xffffffff81001000 common_sp=64"
		print "5 3 9 sys_enter nr=0 args=4,0,1\n6 3 9 sched_switch prev_pid=9 next_pid=0 prev_state=1"
		for (now = 10; now < 420000000; ) {
			cpu = int(rand() * 3); tid = 5 + cpu; fd = 3 + int(rand() * 5); act = int(rand() * 5)
			if (open[tid] != "") { emit("sys_exit " open[tid]); open[tid] = ""; continue }
			if (act == 0) { emit("sys_enter nr=257 args=-100,1,0 path=/f" now); open[tid] = "nr=257 ret=" fd }
			if (act == 1) { emit("sys_enter nr=0 args=" fd ",0,1"); open[tid] = "nr=0 ret=1" }
			if (act == 2) { emit("sys_enter nr=33 args=" fd ",9"); open[tid] = "nr=33 ret=9" }
			if (act == 3) { emit("sys_enter nr=22"); open[tid] = "nr=22 ret=0 data=%0A%00%00%00%0B%00%00%00" }
			if (act == 4) { emit("sys_enter nr=1 args=" 9 + fd % 3 ",0,1"); open[tid] = "nr=1 ret=1" }
		}
		emit("sched_waking pid=9")
		cpu = 3; tid = 0; emit("sched_switch prev_pid=0 next_pid=9")
		tid = 9; emit("sys_exit nr=0 ret=1"); emit("call_exit func=0xffffffff81001000 common_sp=64")
		emit("mark text=E|9"); emit("sys_enter nr=3 args=4")
	}'
}

@test "--time gives the lines of the full replay, for calls and files that are far older" {
	local range

	busy_script | record ''
	printf 'x86_64 %s\n' '257 openat' '3 close' '33 dup2' '22 pipe' >>"$KTRACER_DIR/syscalls"
	save
	for range in 0.1310..0.1330 0.2620..0.2640 0.4199..0.43; do
		# The folder that the file was made from is always read from its start.
		ktrace-read --replay --time "$range" >expected
		shows ktrace-read --replay --time "$range" trace.ktr <expected
	done
	grep -q 'end: outer  <42[0-9.]* ms>' shown
	grep -q 'close(4</early>)' shown
	# Damage before the checkpoint goes unnoticed, so that part was not read.
	printf xxxx | dd of=trace.ktr bs=1 seek=20000 conv=notrunc status=none
	run -0 ktrace-read --replay --time 0.4199..0.43 trace.ktr
	[[ $output == *'close(4</early>)'* && $output != *damaged* ]]
}
