# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # dat.bash sets the variables.
# A trace.dat that is cut, damaged or made to do harm. The programs run without sanitizers, which
# cannot work within a limit of 1 GiB.

load helpers
load dat

programs=$BATS_TEST_DIRNAME/../../build

# The limit on CPU time only turns an endless loop into a failure.
capped() (
	ulimit -v $((1 << 20)) -t 120
	"$programs/ktrace-read" "$@"
)

# poke OFFSET BYTES: changes t.dat. BYTES may have printf's escapes.
poke() {
	printf '%b' "$2" | dd of=t.dat bs=1 seek="$1" conv=notrunc status=none
}

# Three pages of one CPU, which end the file; $page is where the second starts.
three_pages() {
	printf '%s000000000 0 5 print buf=text\n' 1 2 3 | make_dat --cpus 1
	page=$(($(stat -c %s t.dat) - 2 * 4096))
}

ends_after_one_event() {
	run -0 capped --replay t.dat
	[[ $output == *'mark: text'*'LOST at least 1 event: the file is damaged'* ]]
	[[ $output == *'damaged after 1 events of CPU 0'* ]]
	run -1 capped --check t.dat
}

@test "a file that is cut anywhere gives its whole pages and a loss, or is refused" {
	local opened

	three_pages
	for file in t.dat "$sample"; do
		capped --replay --json "$file" >whole
		jq -c '[.cpu, .ts, .event]' whole >all
		size=$(stat -c %s "$file") opened=0
		for ((cut = 1; cut < size - 300; cut += 1 + cut / 4)); do
			head -c "$cut" "$file" >cut.dat
			capped --replay --json cut.dat >part 2>"$errors" || [[ $? == 2 && ! -s part ]]
			grep -q 'cut.dat: cut short at byte' "$errors"
			[[ -s part ]] || continue
			grep -q '"event":"lost"' part
			jq -c 'select(.event != "lost") | [.cpu, .ts, .event]' part >kept
			run -1 grep -vxFf all kept
			[[ ! -s kept ]] || opened=$((opened + 1))
		done
		((opened))
		head -c -1 "$file" >cut.dat
		capped --replay --json cut.dat >part 2>"$errors"
		cmp -s part whole || grep -q 'cut short' "$errors"
	done
}

@test "a page that claims to be longer than it is ends its CPU, with a warning" {
	three_pages
	poke $((page + 8)) '\xff\xff\xff'
	ends_after_one_event
}

@test "an event that claims to be longer than its page does so too" {
	three_pages
	poke $((page + 16)) '\0\0\0\0\0\x20\0\0'
	ends_after_one_event
}

@test "an event that leads back to itself is no endless loop" {
	three_pages
	poke $((page + 16)) '\0\0\0\0\xfc\xff\xff\xff'
	ends_after_one_event
}

@test "a chunk that cannot be decompressed is not taken for the end" {
	awk 'BEGIN { for (i = 1; i <= 40; i++) print i "000000000 0 5 print" }' | make_dat --cpus 1
	trace-cmd convert --file-version 7 --compression zstd -i t.dat -o seven.dat
	mv seven.dat t.dat
	capped --check t.dat
	poke "$(LC_ALL=C grep -obaP '\x28\xb5\x2f\xfd' t.dat | tail -n 3 | head -n 1 | cut -d : -f 1)" xx
	fails_with 'a part of it cannot be decompressed' capped --check t.dat
}

@test "a header that cannot be right is refused" {
	three_pages
	poke 10 5
	fails_with 'neither version 6 nor 7' capped --replay t.dat
	three_pages
	poke 14 '\0\0\0\0'
	fails_with 'pages have an impossible size' capped --replay t.dat
	three_pages
	label=$(grep -oba 'options  ' t.dat | cut -d : -f 1)
	poke "$label" 'latency'
	fails_with "latency tracer's text" capped --replay t.dat
	poke $((label - 4)) '\xff\xff\xff\x7f'
	fails_with 'more CPUs than Linux can have' capped --replay t.dat
}

@test "options that loop, or that expand to gigabytes, are refused" {
	start='\x17\x08\x44tracing7\0\0\x08\0\x10\0\0zstd\0\0\x20\0\0\0\0\0\0\0'
	poke 0 "$start"
	poke 48 '\0\0\x08\0\0\0\x20\0\0\0\0\0\0\0'
	fails_with 'its options have no end' capped --replay t.dat
	poke 34 '\1'
	poke 48 '\1\0\0\0\xff\xff\xff\xff'
	fails_with 'more metadata than any recording has' capped --replay t.dat
}

@test "a format that crashes the library is refused" {
	make_dat --print "\"%d\", $(head -c 100000 /dev/zero | tr '\0' '(')" <<<'1 0 5 print'
	fails_with 'too damaged for libtracecmd' capped --replay t.dat
}

@test "a print format that divides by zero is not run" {
	make_dat --print '"%d", 1 / REC->s' <<<'1 0 5 rcu_utilization'
	capped --replay t.dat | grep -F 'rcu_utilization: [fields]'
}

@test "an event without a format is shown as unknown" {
	three_pages
	poke $((page + 20)) '\x39\x30'
	capped --replay t.dat | grep 'unknown_12345: the file has no format'
}

# peak_kib FILE: of a reading of all its events, which are counted in ./info.
peak_kib() {
	python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=open("info", "w"), check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' \
		"$programs/ktrace-read" --info --json "$1"
}

@test "memory does not grow with the events, compressed or not" {
	printf '%s\n' '1 0 5 print' '2 0 5 print' '1 1 6 function' 'buffer other' \
		'1 1 6 sched_waking' >script
	make_dat <script
	least=$(peak_kib t.dat)
	make_dat --repeat 10000 <script
	trace-cmd convert --file-version 7 --compression zstd -i t.dat -o seven.dat
	# The pages take 117 MiB.
	for limit in t.dat:8 seven.dat:48; do
		kib=$(peak_kib "${limit%:*}")
		((kib - least < ${limit#*:} << 10))
		[[ $(jq -c '[.rows[].count, .warning]' info) == '[20000,10000,10000,null]' ]]
	done
}
