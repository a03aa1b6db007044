# SPDX-License-Identifier: GPL-2.0-only
# Files with good checksums, made to take all memory or time or to crash libtraceevent. These tests
# run the programs without sanitizers, which cannot work within a limit of 1 GiB.

load helpers

STATUS=1 FORMATS=2 TASKS=4 SYMBOLS=6 RECORDS=8 INDEX=10 FRAMES=13 NOTES=14

# The limit on CPU time only turns an endless loop into a failure.
capped() (
	ulimit -v $((1 << 20)) -t 120
	"$BATS_TEST_DIRNAME/../../build/$1" "${@:2}"
)

# forge [KIND TIMES PAYLOAD]...: adds chunks to a small recording, as ./forged.
forge() {
	record <<<'1 0 5 kprobe func=0xffffffff81001000'
	ktrace-read --snapshot -o plain 2>/dev/null
	forge-ktr plain 0 "$@" >forged
}

# repeat COUNT TEXT
repeat() {
	awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'
}

# forge_print: the event of ./forged gets the print format on stdin.
forge_print() {
	record "$(format odd 2000 '"-"' 'int n' 4 'u8 b[4]' 4)" <<<'1 0 5 odd'
	ktrace-read --snapshot -o plain 2>/dev/null
	{ format odd 2000 '' 'int n' 4 'u8 b[4]' 4 | head -c -1 && cat && echo; } >payload
	forge-ktr plain 0 $FORMATS 1 payload >forged
}

refused() {
	fails_with "forged: $1" capped ktrace-read --replay forged
	run -2 capped ktrace-report summary forged
	[[ $output =~ forged:\ $1 ]]
}

shown_as_fields() {
	capped ktrace-read --replay forged | grep -F 'odd: [fields] n=0'
}

# Which of the two depends on the version of the library.
refused_or_shown() {
	run capped ktrace-read --replay forged
	[[ ($status == 0 && $output == *odd:*) || ($status == 2 && $output == *libtraceevent*) ]]
}

in_scratch() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a small file that expands to 64 GiB is refused" {
	in_scratch
	head -c 64M /dev/zero >payload
	forge
	for kind in $STATUS $FORMATS $NOTES $INDEX; do
		# Without its end, the file is scanned, which reads every index.
		forge-ktr plain 0 "$kind" 1000 payload $NOTES 1 payload | head -c -1 >forged
		refused 'more metadata than any recording has'
	done
}

@test "a chunk that states a size beyond its limit is damage" {
	in_scratch
	head -c 65M /dev/zero >payload
	forge $NOTES 1 payload $RECORDS 1 payload
	capped ktrace-read --replay forged 2>&1 | grep 'damaged in 2 places'
}

@test "millions of frames are refused" {
	in_scratch
	head -c 64M /dev/zero >payload
	forge $FRAMES 1 payload
	refused 'more user frames than any recording has'
}

@test "millions of lines of status, or of symbols, do not stop a replay" {
	in_scratch
	head -c 60M <(yes '') >lines
	head -c 60M <(yes '1 t a') >symbols
	forge $STATUS 1 lines $SYMBOLS 1 symbols
	capped ktrace-read --replay forged 2>&1 | grep 'no kernel symbols: File too large'
}

@test "many small chunks after a large one take no quadratic time" {
	in_scratch
	seq -f '%047g' 300000 >large
	seq -f '%047g' 1 >small
	forge $TASKS 1 large $TASKS 50000 small $STATUS 50000 small $STATUS 1 large $STATUS 50000 small
	capped ktrace-read --info forged
}

@test "a full chunk for each of 8192 CPUs is refused" {
	in_scratch
	record <<<'1 0 5 softirq_entry'
	tail -c 32 "$KTRACER_DIR/per_cpu/cpu0" >payload
	for _ in {1..13}; do
		cat payload payload >twice && mv twice payload
	done
	forge $RECORDS 8192 payload
	refused 'out of memory for a chunk of each of its 8192 CPUs'
}

@test "endless tasks are refused" {
	in_scratch
	# Each line is an entry, whose tid is four of its letters and whose time is before the event.
	awk 'BEGIN {
		for (i = 0; i < 1100000; i++)
			printf "-------+--------%c%c%c%c%027d\n", 65 + i % 50, 65 + int(i / 50) % 50,
				65 + int(i / 2500) % 50, 65 + int(i / 125000), 0
	}' | tr -- '+-' '\200\0' >payload
	forge $TASKS 1 payload
	refused 'over 1048576 tasks are alive at once'
}

@test "endless formats are refused" {
	in_scratch
	repeat 70000 'system: a\nname: b\nID: 1\nformat:\n' >payload
	forge $FORMATS 1 payload
	refused 'formats: more than the 65536'
}

@test "a format with endless fields is refused" {
	in_scratch
	format odd 2000 '"-"' 'int n' 4 |
		awk '/int n;/ { for (i = 0; i < 600; i++) print } { print }' >payload
	forge $FORMATS 1 payload
	refused 'formats: event 1, of test, is malformed'
}

@test "a format that would take gigabytes to parse is refused" {
	in_scratch
	{ printf '"%%d"' && head -c 60M <(yes ,1 | tr -d '\n'); } | forge_print
	refused 'formats: libtraceevent (needs over 256 MiB|takes too long)'
}

@test "deep recursion in the parser is refused" {
	in_scratch
	{ printf '"%%d", ' && repeat 200000 '(' && printf 1 && repeat 200000 ')'; } | forge_print
	refused 'formats: too damaged for libtraceevent'
}

@test "division by zero does no harm, in the parser or in printing" {
	in_scratch
	for sign in / %; do
		forge_print <<<"\"%s\", __print_symbolic(REC->n, { 1 $sign 0, \"a\" })"
		refused_or_shown
		forge_print <<<"\"%d\", 1 $sign REC->n"
		shown_as_fields
	done
}

@test "a print format that is too deep or too long is not run" {
	in_scratch
	forge_print <<<"\"%d\", $(repeat 300 'REC->n + (')1$(repeat 300 ')')"
	shown_as_fields
	forge_print <<<"\"$(repeat 300 %9999d)\"$(repeat 300 ', 1')"
	shown_as_fields
	forge_print <<<"\"%d\", $(repeat 100 'REC->n + (')1$(repeat 100 ')')"
	capped ktrace-read --replay forged | grep 'odd: 1$'
}

@test "a print format that breaks off anywhere does no harm" {
	local print='"%s", __print_flags(REC->b[1] ? (u8)1 : 2, "|", { 1, "a" })' size

	in_scratch
	for ((size = 1; size < ${#print}; size += 7)); do
		forge_print <<<"${print:0:size}"
		refused_or_shown
	done
}
