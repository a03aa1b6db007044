# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report export --format otlp, on the kernel's own clocks and switches.
# kernels: 6.12

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "a span lies between two readings of the wall clock, and its sleep is blocked time" {
	local trace=0123456789abcdef0123456789abcdef caller=00000000deadbeef
	local before after ids start end blocked unknown

	before=${EPOCHREALTIME/./}000
	ktrace-read --record -o "$file" -e sched -- sh -c "exec >$ktracer/mark
		echo 'B|1|get|traceparent=00-$trace-$caller-01'; sleep 0.2; echo 'E|1'"
	after=${EPOCHREALTIME/./}000
	ktrace-report export --format otlp -o "$scratch/spans" "$file"
	read -r ids start end blocked unknown < <(jq -r '.resourceSpans[].scopeSpans[].spans[] |
		(.attributes | from_entries) as $of | ["\(.name)/\(.traceId)/\(.parentSpanId)",
		.startTimeUnixNano, .endTimeUnixNano,
		$of["ktracer.blocked_ns"].intValue, $of["ktracer.unknown_ns"].intValue] | @tsv' "$scratch/spans")
	echo "$before < $start < $end < $after; blocked $blocked, unknown $unknown"
	equal "$ids" "get/$trace/$caller"
	((before < start && start + 200000000 < end && end < after))
	((blocked > 0 && blocked + unknown < end - start))
}
