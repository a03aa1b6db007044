# SPDX-License-Identifier: GPL-2.0-only
# "if", --where, --stat and tracepoint:, against planted counts.
# kernels: 6.12 (6.1 6.12-rt)
# on 6.1: a syscall's arguments

# shellcheck source=tests/vm/stat.bash
. "${BATS_TEST_FILENAME%/*}/stat.bash"

@test "a call is kept whole by its arguments, its result or its duration, and the rest is no loss" {
	capture -e 'call:vfs_write if count > 4096 && comm ~ "known*"' \
		-e 'call:vfs_read+stack if ret == 3000 && file->f_path.dentry->d_name.name == "known-file"' \
		-e 'syscalls if duration > 25ms && name ~ "*sleep", syscall:chdir if ret == ENOENT' -- "${work[@]}"
	equal "$(columns 'call_enter|call_exit' .func .count .ret | xargs -L 2)" \
		"$(repeat 7 'vfs_write 5000 - vfs_write - 5000' && repeat 13 'vfs_read 3000 - vfs_read - 3000')"
	equal "$(columns stack .of | uniq -c | xargs)" '13 call_enter'
	equal "$(columns 'sys_enter|sys_exit' .name .ret | xargs -L 2)" \
		"$(repeat 5 'chdir - chdir -2' && repeat 6 'clock_nanosleep - clock_nanosleep 0')"
	equal "$(columns 'sys_enter|sys_exit' .path | grep -c /no/such/folder)" 5
	# An entry that was held keeps its own time.
	columns 'sys_enter|sys_exit' ts .duration_ns | xargs -L 2 | mawk '$3 - $1 != $4 { exit 1 }'
	contains "$(ktrace-read --check "$file")" 'partial by condition, and with no loss'
	contains "$(ktrace-report syscalls "$file")" 'partial by condition'
	equal "$(ktrace-report syscalls --json "$file" | jq -c '[.lost, (.rows | map(.count) | sort)]')" '[0,[5,6]]'
	ktrace-report export --format perfetto -o "$scratch/out" "$file"
	equal "$(ktrace-report export --format otlp -o - "$file" | grep -o '"name":"vfs_read"' | wc -l)" 13
}

@test "--where takes from a whole recording what the kernel would have" {
	local condition

	ktrace-read --record -o "$scratch/whole.ktr" -e syscalls -- "${work[@]}"
	for condition in 'filename ~ "*/known-file" && !(flags & O_CREAT)' 'count > 2K && ret != 5000 || ret == -ENOENT'; do
		capture -e "syscalls if $condition" -- "${work[@]}"
		columns 'sys_enter|sys_exit' event .name .path .ret >"$scratch/kernel"
		(($(wc -l <"$scratch/kernel") >= 26))
		ktrace-read --json --where "$condition" "$scratch/whole.ktr" >"$timeline"
		equal "$(columns 'sys_enter|sys_exit' event .name .path .ret)" "$(<"$scratch/kernel")"
	done
}

@test "--stat gives the table that stat gives for a recording of the same work" {
	local list=(-e 'syscall:read,syscall:write,syscall:chdir,call:vfs_write') options

	ktrace-read --record -o "$file" "${list[@]}" -e 'call:vfs_read+stack' -- "${work[@]}"
	for options in '--by name' '--by comm,name,ret --sum ret' '--by event,ctx --hist ret'; do
		# shellcheck disable=SC2086 # They are several words.
		equal "$(ktrace-read --stat --json $options "${list[@]}" -e call:vfs_read -- "${work[@]}" | jq -c .rows)" \
			"$(ktrace-report stat --json $options "$file" | jq -c .rows)"
	done
	count --by count,stack -e call:vfs_read -- "${work[@]}"
	equal "$(rows '.key.count == 1500' | cut -c 1-17)" '1500 ["vfs_read",'
	equal "$(jq -c .rows "$table")" "$(ktrace-report stat --json --by count,stack --event vfs_read "$file" | jq -c .rows)"
}

@test "switches that a condition has thinned out give no states, and no inconsistency" {
	capture -e 'sched:sched_switch if prev_comm == "known-work" && prev_state == 1' -- "${work[@]}"
	(($(columns sched_switch .prev_comm | grep -cx known-work) >= 6))
	equal "$(columns sched_switch .prev_comm | grep -cvx known-work)" 0
	ktrace-read --check "$file"
	run ktrace-report sched "$file"
	equal "$status" 2
}

@test "an event that is always recorded stays so under a condition, with a note" {
	run ktrace-read --follow -e 'sched:sched_process_exec if filename ~ "*cat"' -- true
	matches "$output" 'taken whole anyway.*executes /usr/bin/true'
}

@test "items that overlap take a hit once, and a condition that decides nothing is pointed out" {
	capture -e 'tracepoint:sched_process_fo*,tracepoint:sched_process_fork,sched:sched_process_e*' \
		-e 'function:vfs_write if count == 10,function:vfs_w* if count <= 5000' -- "${work[@]}"
	equal "$(ktrace-report stat --json "$file" | jq -c '.rows | map([.key.name, .count]) | sort')" \
		'[["sched_process_exec",1],["sched_process_exit",4],["sched_process_fork",3],["vfs_write",16]]'
	run ktrace-read --record -o "$file" -e 'syscalls,syscall:openat if ret < 0' -- true
	contains "$output" 'leaves nothing out'
	run ktrace-read --record -o "$file" -e 'function:vfs_*,function:vfs_read if cuont' -- true
	contains "$output" 'did you mean count?'
	run ktrace-read --record -o "$file" -e 'offcpu:10ms,offcpu if pid == 1' -- true
	contains "$output" 'all waits share one condition'
}

@test "a tracepoint without a trace event has typed arguments" {
	follow -e 'tracepoint:pelt_se_tp(se->on_rq, same=current->pid == tid) if ctx == task' -- "${work[@]}"
	matches "$(columns tracepoint .func .same ctx | sort -u)" '^pelt_se_tp 1 task$'
	# Its sixth argument is on the stack.
	follow -e 'tracepoint:kmalloc,kmem:kmalloc' -- true
	equal "$(columns tracepoint .bytes_req .node | sort | cksum)" "$(columns kmalloc .bytes_req .node | sort | cksum)"
	contains "$(ktrace-read --list tracepoint:pelt_se_tp)" 'struct sched_entity *se'
}

@test "variables and casts are read, or refused if the kernel does not list its variables" {
	local item='tracepoint:pelt_se_tp(pid=((struct task_struct *)&init_task)->comm)'

	if ! has_names_of_data; then
		run -2 ktrace-read --follow -e "$item" -- true
		contains "$output" 'kernel variables need CONFIG_KALLSYMS_ALL'
		return
	fi
	follow -e "$item" -- "${work[@]}"
	equal "$(columns tracepoint .pid | sort -u)" swapper/0
	count --by 'runqueues.cpu == cpu,(u32)nr_cpu_ids' -e 'syscall:chdir' -- "${work[@]}"
	equal "$(rows)" "1 $(nproc --all) 5"
}

@test "a syscall's arguments have the names that this kernel gives them" {
	local least=900

	is_x86 || least=800
	ktrace-read --list --json 'syscall:*' | jq -r '.rows[] | "\(.name[8:]) \(.fields)"' >"$scratch/ours"
	# A 64-bit call has no use for pos_h, and tracefs's umount is umount2.
	grep -H 'field:' /sys/kernel/tracing/events/syscalls/sys_enter_*/format | mawk -F '[/;]' -v least="$least" '
		NR == FNR { name = $0; sub(/ .*/, "", name); gsub(/[|,]/, " "); ours[name] = $0 " "; next }
		{ name = substr($7, 11); sub(/^umount$/, "&2", name); sub(/.* /, "", $8) }
		name in ours && $8 !~ /^(common_|__syscall_nr|__.*_val|pos_h)/ {
			tried++
			if (!index(ours[name], " " $8 " "))
				print name, "lacks", $8
		}
		END { if (tried < least) print "only", tried }' "$scratch/ours" - >"$scratch/wrong"
	equal "$(<"$scratch/wrong")" ''
}

@test "a trigger takes any condition" {
	ktrace-read --record -o "$file" -e sched --trigger 'call:vfs_write if count == 10 && ret > 0' -- "${work[@]}" || true
	replay_file
	equal "$(columns 'call_exit|trigger' .ret | sed '/-/q' | xargs)" '5000 5000 5000 5000 5000 5000 5000 10 -'
	ktrace-read --record -o "$file" -e sched --trigger 'syscalls if count == 3000' -- "${work[@]}" || true
	replay_file
	equal "$(columns 'sys_enter|trigger' event .name | grep -B 1 -m 1 trigger | xargs)" 'sys_enter read trigger -'
	ktrace-read --record -o "$file" --trigger 'mark if text ~ "b*"' -- \
		sh -c 'ktrace-read --mark a; ktrace-read --mark b; sleep 100' || true
	replay_file
	equal "$(columns 'mark|trigger' .text | xargs)" 'a b -'
}

@test "a terminal is redrawn after each interval, and names stay text" {
	cp "$(type -P sleep)" "$scratch/"$'a\e[7mb'
	script -qec "ktrace-read --stat --by comm --interval 300ms -- $scratch/a?*b 1.5" "$scratch/screen" </dev/null
	(($(grep -c $'\e\[H\e\[J' "$scratch/screen") >= 2))
	grep -qF 'a\x1b[7mb' "$scratch/screen"
}
