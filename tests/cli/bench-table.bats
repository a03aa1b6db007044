# SPDX-License-Identifier: GPL-2.0-only
# The benchmark's verdicts, on figures that are made up.

# verdict STATUS REGEX LINE...
verdict() {
	run "$BATS_TEST_DIRNAME/../bench/table" <(printf '%s\n' "${@:3}")
	echo "$output"
	((status == $1))
	[[ $output =~ $2 ]]
}

@test "a ratio is held to its limit and its aim" {
	verdict 0 '0.330x .* ok, aim met' 'syscall ktracer 33' 'syscall bpf 100'
	verdict 0 $'0.500x .* ok\n' 'syscall ktracer 50' 'syscall bpf 100'
	verdict 1 '0.510x .* MISSED' 'syscall ktracer 51' 'syscall bpf 100'
}

@test "a filtered task is held to a difference, and the idle module to nothing" {
	verdict 0 '\+30.0 .* ok' 'filtered ktracer 67' 'filtered empty 37'
	verdict 1 '\+31.0 .* MISSED' 'filtered ktracer 68' 'filtered empty 37'
	verdict 0 '1 limits held' 'none ktracer 0.04'
	verdict 1 MISSED 'none ktracer 1'
}

@test "an estimate can miss on either side" {
	verdict 0 '1 limits held' 'estimate-call ktracer 70' 'estimate-call measured 100'
	verdict 1 MISSED 'estimate-call ktracer 60' 'estimate-call measured 100'
	verdict 1 MISSED 'estimate-call ktracer 160' 'estimate-call measured 100'
}

@test "a failed measurement fails the table, and a skipped one gives its reason" {
	verdict 1 'FAILED: syscall bpf' 'syscall ktracer 100' 'syscall bpf failed'
	verdict 0 'Skipped lttng: not built' 'syscall ktracer 100' 'syscall lttng skipped not built'
}

@test "no figures are no success" {
	verdict 1 'nothing was measured' '# A heading'
}
