# SPDX-License-Identifier: GPL-2.0-only
# The kernel's log, trace_printk() and trace_marker. A module that has trace_printk() leaves the
# kernel's tracer recording the names of tasks, until a reboot.
# kernels: 6.1 (6.12 6.12-rt debug)
# on debug: every context

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

chatty=/sys/module/ktracer_chatty/parameters

setup_file() {
	insmod "$KTRACER_MODULES/tests/fixture/ktracer_chatty.ko"
}

# texts EVENT [JQ-CONDITION]
texts() {
	jq -r "select(.event == \"$1\" and ${2:-true}) | .fields.text" "$timeline"
}

@test "messages from every context are those of dmesg and tracefs, with their task and place" {
	local place expected=() places=(task softirq irq)

	! is_x86 || places+=(nmi)
	load_with events=printk buffer_kb=512
	kernel_log_check
	put "$tracefs/trace" ''
	for place in "${places[@]}"; do
		put "$chatty/say" "$place"
		expected+=("$place from $place -1 2 abc d -5497558138880 chatty_speak [ktracer_chatty]")
	done
	replay
	# Each pr_cont() is an event of its own.
	equal "$(texts printk '(.fields.caller | not)' | sed '/begun$/{N;s/\n//}')" "$(dmesg -t)"
	equal "$(texts printk .fields.caller)" \
		"$(sed -nE 's/^[^#].*: chatty_(speak|relay)[^:]*: //p' "$tracefs/trace")"
	equal "$(jq -r 'select(.fields.text | test("^from")) | "\(.ctx) \(.fields.text)"' "$timeline")" \
		"$(printf '%s\n' "${expected[@]}")"
	equal "$(columns printk ctx .text | sed -nE 's/ chatty: from / /p')" \
		"$(printf '%s\n' "${places[@]}" | sed 's/.*/& & -7/')"
	equal "$(columns printk tid .caller .text | grep 'variable task 8')" \
		"$BASHPID chatty_speak variable task 8"
	equal "$(columns printk .caller | grep -c chatty_) $(lost_total)" "$((6 * ${#places[@]})) 0"
}

@test "a default recording has the log and the marks of tasks that are no targets, as text" {
	local line=$'<3>red \e[31m\ttab'

	mkfifo "$scratch/go" "$scratch/done"
	spawn bash -c "read -r <'$scratch/go'; echo '$line' >/dev/kmsg
		echo 'B|1|outside' >$tracefs/trace_marker; echo >'$scratch/done'"
	capture -b 1M -- sh -c "echo >'$scratch/go'; read -r _ <'$scratch/done'"
	equal "$(texts printk ".tid == $spawned")" "${line#<3>}"
	equal "$(columns mark tid .span .name)" "$spawned begin outside"
	contains "$(ktrace-read --replay --event printk "$file")" 'printk: red \x1b[31m'
	ktrace-read --check "$file"
}

@test "tracefs keeps its state and its lines, and tracing_on does not matter" {
	local before

	unload
	before=$(cat "$tracefs"/{tracing_on,trace_options,buffer_size_kb,set_event,kprobe_events})
	mkdir "$tracefs/instances/other"
	defer rmdir "$tracefs/instances/other"
	load_with events=printk buffer_kb=512
	put "$tracefs/instances/other/trace_marker" theirs
	contains "$(<"$tracefs/instances/other/trace")" 'tracing_mark_write: theirs'
	equal "$(cat "$tracefs"/{tracing_on,trace_options,buffer_size_kb,set_event,kprobe_events})" "$before"
	put_for_test "$tracefs/tracing_on" 0
	run ! put "$tracefs/trace_marker" refused
	put "$chatty/long" 3
	replay
	equal "$(columns 'mark|printk' event .text)" $'mark theirs\nmark refused\nprintk xxx'
	equal "$(<"$tracefs/tracing_on")" 0
}

@test "a long message is whole up to 4096 bytes, and then visibly cut" {
	local letters

	printf -v letters %4096s ''
	letters=${letters// /x}
	record printk
	put "$chatty/long" 4096
	put "$chatty/long" 4097
	dd of="$tracefs/trace_marker" bs=5000 iflag=fullblock count=1 status=none <<<"$letters$letters"
	replay
	equal "$(texts printk)" "$letters"$'\n'"$letters<truncated>"
	# dd writes again what tracefs did not take.
	equal "$(texts mark | head -n 1)" "$letters<truncated>"
}

@test "cyclictest --tracemark fires the trigger, also once it has turned tracing off" {
	local state

	[[ -e /sys/kernel/debug/tracing/trace_marker ]] || skip 'cyclictest seeks tracefs in debugfs'
	record none
	put_for_test "$tracefs/tracing_on" 1
	for state in 1 0; do
		equal "$(<"$tracefs/tracing_on")" "$state"
		rm -f "$file"
		run ktrace-read --record -o "$file" -e syscall:getsid -b 256K --trigger mark -- \
			cyclictest --quiet --breaktrace=1 --tracemark
		replay_file
		matches "$(columns 'mark|trigger' event comm .text)" \
			$'^mark cyclictest hit latency threshold \\([0-9]+ > 1\\)\ntrigger cyclictest'
	done
}

@test "a condition chooses messages by their text, for a list, a stack, a count and a trigger" {
	record none
	capture -e 'printk+stack if text ~ "*from task*"' -- sh -c "echo task >$chatty/say"
	matches "$(columns 'printk|stack' event | xargs)" '^printk stack printk stack$'
	equal "$(ktrace-read --replay "$file" | grep -c ' chatty_say+')" 2
	equal "$(ktrace-read --stat --json --by text -e 'printk if text ~ "const*"' -- \
		sh -c "echo task >$chatty/say; echo irq >$chatty/say" |
		jq -r '.rows[] | "\(.count) \(.key.text)"' | sort)" \
		$'1 constant list irq 9\n1 constant list task 9\n2 constant text'
	run ktrace-read --record -o "$file" -e syscall:getsid -b 256K \
		--trigger 'printk if text == "chatty: from irq -7"' -- \
		sh -c "echo task >$chatty/say; echo irq >$chatty/say; exec sleep 100"
	replay_file
	equal "$(columns 'printk|trigger' event ctx .text | grep -B 1 ^trigger)" \
		$'printk irq chatty: from irq -7\ntrigger irq -'
}

@test "a change of list loses no message, and none is recorded twice" {
	record printk
	put "$chatty/long" 1
	control events=printk+stack
	put "$chatty/long" 2
	run ! put "$ktracer/control" events=printk,printk+stack
	contains "$(<"$ktracer/error")" twice
	control events=printk,syscall:getsid
	put "$chatty/long" 3
	freeze
	put "$chatty/long" 4
	replay
	equal "$(columns 'printk|stack' event .text)" $'printk x\nprintk xx\nstack -\nprintk xxx'
	equal "$(kernel_hooks)" ''
}

@test "what is printed in a kprobe's handler, or while kprobes are off, is counted as lost" {
	record printk
	put "$chatty/say" kprobe
	replay
	equal "$(columns lost .func .count | grep bprintk)" '__trace_bprintk 6'
	equal "$(($(columns printk .text | wc -l) + $(lost_total)))" 9
	record printk
	put_for_test /sys/kernel/debug/kprobes/enabled 0
	replay
	equal "$(columns lost .cause .uncounted | uniq)" 'disarmed true'
}

@test "the messages in a trace.dat, from trace-cmd or from an export, read as ours do" {
	local ours

	cd "$scratch"
	# Saving all the kernel's symbols would take most of the time.
	grep -F '[ktracer_chatty]' /proc/kallsyms >symbols
	record none
	mount --bind symbols /proc/kallsyms
	defer umount /proc/kallsyms
	defer put "$tracefs/tracing_on" 1
	defer trace-cmd reset
	trace-cmd start -e printk:console
	capture -e printk -- sh -c "echo task >$chatty/say"
	trace-cmd extract -o theirs.dat
	ktrace-report export --format trace-dat -o ours.dat "$file"
	# A trace_printk() whose format is no constant is a mark there, and %ps lacks the module.
	ours=$(columns printk .caller .text | grep -E 'chatty: |constant')
	equal "$(wc -l <<<"$ours")" 4
	replay_file ours.dat
	equal "$(columns printk .caller .text | grep -Ff <(echo "$ours"))" "$ours"
	# libtraceevent 1.8 refuses one of them, for trace-cmd too.
	[[ $(trace-cmd report -N theirs.dat) != *'FAILED TO PARSE'* ]] || ours=$(grep -v 'constant list' <<<"$ours")
	replay_file theirs.dat
	equal "$(columns printk .caller .text | grep -Ff <(echo "$ours"))" "$ours"
	matches "$(ktrace-read theirs.dat)" '"from %s %d %u %lx %c %lld %ps[^"]*", with unknown arguments'
}
