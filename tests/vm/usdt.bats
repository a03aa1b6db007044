# SPDX-License-Identifier: GPL-2.0-only
# usdt: on probes with known arguments, and on Debian's Python.
# addresses: random
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: semaphore

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

marked=build/workloads/marked

# hits NAME COLUMN...
hits() {
	columns usdt .func "${@:2}" | sed -n "s/^[a-z]*:$1 //p" | xargs
}

@test "arguments have their values, wherever GCC and Clang put them, with 64 and 32 bits" {
	local program programs=("$marked"{,-clang})

	! is_x86 || programs+=("$marked"32)
	for program in "${programs[@]}"; do
		capture -e "usdt:$program:shop:[wco]*,usdt:$program:shop:places(arg1,arg2,\$arg3,arg4:string)" \
			-- "$program" </dev/null
		equal "$(hits widths .arg{1..5})" '-1 200 -300 60000 -70000'
		equal "$(hits places .arg{1..4})" '-7 -4 -2 ann'
		equal "$(hits constants .arg1 .arg3)" '-5 -5000000000'
		equal "$(($(hits constants .arg2)))" 2000000000
		equal "$(hits order .arg1)" '0 10 1 11 2 12'
		equal "$(hits odd .arg{1..4})" '18 null null -2'
	done
}

@test "a condition, a stack and a count hold for every site" {
	capture -e "usdt:$marked:shop:order(n=arg1,item=arg2:string)+stack if n == 1 || item == \"jam\"" \
		-- "$marked" </dev/null
	equal "$(hits order .n .item)" '10 jam 1 tea 11 jam 12 jam'
	equal "$(ktrace-read --replay "$file" | grep -oE 'order_(tea|jam)' | xargs)" \
		'order_jam order_tea order_jam order_jam'
	contains "$(ktrace-read --replay --event usdt:shop:order "$file")" \
		'usdt shop:order(n=1, item="tea")'
	ktrace-read --check "$file"
	equal "$(ktrace-read --stat --json --by item=arg2:string --sum arg1 -e "usdt:$marked:shop:order" \
		-- "$marked" </dev/null | grep '^{' | jq -c '[.rows[] | .key.item, .sum]')" '["jam",33,"tea",3]'
}

# says COUNT VALUE: the last of that many lines from the workload.
says() {
	[[ $(sed -n "$1p" "$scratch/said") == "$2" ]]
}

@test "a semaphore is raised only in a target, and only during the capture" {
	local target

	mkfifo "$scratch/lines"
	spawn sh -c "exec $marked <$scratch/lines >$scratch/said"
	target=$spawned
	exec 8>"$scratch/lines"
	eventually says 1 0
	start_reader --record -o "$file" -e "usdt:$marked:shop:guarded" -p "$target" 8>&-
	echo >&8
	eventually says 2 1
	equal "$("$marked" </dev/null)" 0
	kill -INT "$reader"
	ends_with 0 "$reader"
	echo >&8
	eventually says 3 0
	exec 8>&-
	replay_file
	equal "$(columns usdt .func)" shop:guarded
	equal "$(ktrace-read --record -o "$file" -e "usdt:$marked:shop:guarded" -- "$marked" </dev/null)" 1
}

@test "Python's probes give a script's audit events, and the names and lines of its calls" {
	local probe=usdt:/usr/bin/python3:python python=(/usr/bin/python3 -I -S "$scratch/script.py")

	printf '%s\n' 'def planted(n):' '    return n' 'for i in range(7):' '    planted(i)' \
		'import sys' 'sys.audit("planted.event")' >"$scratch/script.py"
	capture -e "$probe"':audit(what=arg1:string) if what ~ "planted*"' -- "${python[@]}"
	equal "$(hits audit .what)" planted.event

	# Python 3.13 has no probes on calls.
	grep -q function__return /usr/bin/python3 || return 0
	capture -e "$probe"':function__return(function=arg2:string,line=arg3) if function == "planted"' \
		-- "${python[@]}"
	equal "$(hits function__return .function .line)" "$(repeat 7 'planted 2' | xargs)"
}

@test "the module refuses a semaphore outside the file, and a call's letters on a probe" {
	local end

	for end in c-4097 c2000000000 c1 a4 o0; do
		if echo "uprobe:$PWD/$marked=4096;$end" 2>/dev/null >"$ktracer/control"; then
			fail "took $end"
		fi
	done
	put "$ktracer/control" "uprobe:$PWD/$marked=4096;c2"
	put "$ktracer/control" none
}
