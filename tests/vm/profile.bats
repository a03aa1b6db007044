# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report profile and offcpu, on planted times.
# addresses: random
# kernels: 6.1 (6.12)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

# near ACTUAL EXPECTED MARGIN
near() {
	echo "$1 is to be within $3 of $2"
	[[ $1 ]] && (($1 >= $2 - $3 && $1 <= $2 + $3))
}

# weight_of REGEX: the sum of the folded stacks on stdin that match.
weight_of() {
	mawk -v regex="$1" '$0 ~ regex { sum += $NF } END { printf "%.0f\n", sum }'
}

is_asleep() {
	[[ $(<"/proc/$1/syscall") == "$nr_clock_nanosleep "* ]]
}

# The margins are three standard errors of 500 samples.
@test "70%, 20% and 10% are reported so, as perf does" {
	local ours theirs share whole name

	ktrace-read --record -o "$file" -e sample:499 -- shares 1000 0 10
	ours=$(ktrace-report profile --folded "$file")
	perf record -q -e cpu-clock -F 499 --no-bpf-event --no-buildid --no-buildid-cache \
		-o "$scratch/perf.data" -- shares 1000 0 10
	theirs=$(perf script -F ip,sym -i "$scratch/perf.data" | mawk '{ print $2, 1 }')
	whole=$(weight_of ';main;(seventy|twenty|ten) ' <<<"$ours")
	# An emulator on a busy host misses some ticks.
	near "$whole" 800000000 400000000
	for name in seventy:70 twenty:20 ten:10; do
		share=$((100 * $(weight_of ";main;${name%:*} " <<<"$ours") / whole))
		near "$share" "${name#*:}" 6
		near "$share" $((100 * $(weight_of "^${name%:*} " <<<"$theirs") /
			$(weight_of '^(seventy|twenty|ten) ' <<<"$theirs"))) 8
	done
}

@test "a wait in libc's read has its caller and its time, even once the program is deleted" {
	local measured before

	cp "$(command -v shares)" "$scratch/shares"
	# shellcheck disable=SC2016 # The inner shell expands it.
	ktrace-read --record -o "$file" -e sample,offcpu -- \
		sh -c 'exec "$0" 200 4 >"$0.waited"' "$scratch/shares"
	measured=$(<"$scratch/shares.waited")
	near "$(ktrace-report offcpu --folded "$file" |
		weight_of ';main;await_reply;[_a-zA-Z]*read;.*pipe_read ')" "$measured" $((measured / 20))
	before=$(ktrace-report offcpu --json "$file" && ktrace-report profile --json "$file")
	# The same child may end a short wait too, by its exit.
	matches "$(ktrace-report offcpu --json --min 150ms "$file")" \
		'"count":4,"comm":"shares","waker_ctx":"task","waker_tid":[0-9]+,"waker_comm":"shares"'
	contains "$before" '"name":"seventy"'
	rm "$scratch/shares"
	equal "$(ktrace-report offcpu --json "$file" && ktrace-report profile --json "$file")" "$before"
}

@test "a sleep that outlasts the recording is blocked for all of it, with its stacks" {
	local report blocked start=${EPOCHREALTIME/./}

	spawn sleep 1000
	eventually is_asleep "$spawned"
	ktrace-read --record -o "$file" -e offcpu -p "$spawned" --duration 2
	report=$(ktrace-report offcpu --json "$file")
	blocked=$(number_of at_least_ns "$report")
	((blocked >= 2000000000 && blocked <= (${EPOCHREALTIME/./} - start) * 1000))
	matches "$report" '"open":\[\{[^{]*"never_ran":true,[^{]*"comm":"sleep","state":"S","syscall":"clock_nanosleep"[^{]*\}\]'
	matches "$report" '"__[a-z0-9]+_sys_clock_nanosleep",.*"[_a-zA-Z]*clock_nanosleep[^"]*",.*"__libc_start_main'
	equal "$(number_of cut_share "$report")" 0
}

@test "a snapshot has the tasks that are blocked" {
	spawn sleep 1000
	eventually is_asleep "$spawned"
	ktrace-read --snapshot -o "$file"
	matches "$(ktrace-report offcpu --tid "$spawned" "$file")" " $spawned +sleep +S +clock_nanosleep "
}

@test "a CPU that comes online is sampled" {
	local cpu1=/sys/devices/system/cpu/cpu1/online

	put_for_test "$cpu1" 0
	ktrace-read --record -o "$file" -e sample:499 -- \
		sh -c "echo 1 >$cpu1 && taskset -c 1 shares 1500 0"
	# The last two functions run after the reader has learnt what was mapped there.
	near "$(ktrace-report profile --folded --cpu 1 "$file" | weight_of ';main;(twenty|ten)')" \
		350000000 200000000
}
