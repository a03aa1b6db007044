# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/run sets $top, $work and $filter.
# Turns the TAP of test programs into lines of progress and, at the end, into the summary.

# record pass|fail|skip TEXT
record() {
	local -A label=([pass]=ok [fail]=FAILED [skip]=skipped)

	echo "$2" >>"$work/$1"
	printf '%-8s%s\n' "${label[$1]}" "$2"
}

# record_result SUITE ok|'not ok' TEXT. Check and KUnit cannot select tests by a pattern, so their
# results are filtered here. A failure always counts.
record_result() {
	local skip='^(.*) # (skip|SKIP) ?(.*)$' time='^(.*) # time=([0-9]+)ms$' name=$3 note=''

	if [[ $name =~ $time ]]; then
		name=${BASH_REMATCH[1]}
		printf -v note ' (%d.%d s)' $((BASH_REMATCH[2] / 1000)) $((BASH_REMATCH[2] / 100 % 10))
	fi
	if [[ $2 != ok ]]; then
		record fail "$1: $name$note"
	elif [[ $filter && $1 == *unit* && ! $name =~ $filter ]]; then
		return
	elif [[ $name =~ $skip ]]; then
		record skip "$1: ${BASH_REMATCH[1]}: ${BASH_REMATCH[3]:-no reason given}"
	else
		record pass "$1: ${name%: Passed}$note"
	fi
}

# keep_reason SUITE [LINE...]: for the summary, since a long log is often shown only by its end.
keep_reason() {
	local line

	for line in "${@:2:30}"; do
		echo "        $1| ${line:0:300}"
	done >>"$work/reasons"
}

# tally SUITE COMMAND...: records the results that COMMAND prints, and one failure more if it
# breaks off, runs no test, or fails without naming a test.
tally() {
	local suite=$1 result='^(ok|not ok) [0-9]+ (- )?(.*)$' line
	local planned='' seen=0 failed=0 running='' status=0 output producer file=-
	local last=${EPOCHREALTIME/[.,]/} now said=() has_failed=false
	shift

	exec {output}< <("$@" 2>&1)
	producer=$!
	while IFS= read -ru "$output" line || [[ $line ]]; do
		if [[ $line =~ $result ]]; then
			seen=$((seen + 1)) running=''
			! $has_failed || keep_reason "$suite" "${said[@]}"
			said=() has_failed=false
			[[ $line == ok* ]] || failed=$((failed + 1)) said=("$line") has_failed=true
			# Since the result before, so a test bears the boot or the build that it waited for.
			now=${EPOCHREALTIME/[.,]/}
			printf '%d.%d\t%s\t%s\t%s\n' $(((now - last) / 1000000)) \
				$(((now - last) / 100000 % 10)) "$suite" "$file" \
				"${BASH_REMATCH[3]% # time=*}" >>"$work/times"
			last=$now
			record_result "$suite" "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}"
		elif [[ $line =~ ^file\ ([^ ]+\.bats)$ ]]; then
			file=${BASH_REMATCH[1]}
		elif [[ $line =~ ^1\.\.([0-9]+)$ ]]; then
			planned=${BASH_REMATCH[1]}
		elif [[ $line =~ ^begin\ [0-9]+\ (.*) ]]; then
			running=" in \"${BASH_REMATCH[1]}\""
		else
			said+=("${line#'# '}")
			echo "        $suite| ${said[-1]}"
		fi
	done
	exec {output}<&-
	wait "$producer" || status=$?

	if $has_failed; then
		keep_reason "$suite" "${said[@]}"
	elif [[ $planned != "$seen" ]] || ((status && !failed)); then
		keep_reason "$suite" "${said[@]: ${#said[@]} > 30 ? -30 : 0}"
	fi
	if [[ $planned != "$seen" ]]; then
		record fail "$suite: ended$running with status $status, after $seen of ${planned:-its} tests"
	elif ((status && !failed)); then
		record fail "$suite: ended with status $status"
	elif ((seen == 0)) && [[ ! $filter ]]; then
		record fail "$suite: no tests ran"
	fi
}

save_times() {
	sort -rn "$work/times" >"$top/build/times.tsv"
	awk -F '\t' '{ sum[$2 FS $3] += $1 } END { for (key in sum) print sum[key] FS key }' \
		"$work/times" | sort -rn >"$top/build/times-by-file.tsv"
}

print_times() {
	awk -F '\t' '{ sum[$1] += $2 } END { for (suite in sum) print sum[suite], suite }' \
		"$work/jobs" | sort -rn | cat - <(echo "$SECONDS from start to end") |
		while read -r seconds suite; do
			printf 'time    %2d:%02d %s\n' $((seconds / 60)) $((seconds % 60)) "$suite"
		done
}

# A VM test that one kernel skips must run on another.
print_never_run() {
	awk -F '\t' '$2 ~ /^vm / {
		is_skipped = sub(/ # skip.*/, "", $4)
		ran[$3 ": " $4] += !is_skipped
	} END { for (test in ran) if (!ran[test]) print "skipped on every kernel: " test }' "$work/times"
}

# Succeeds if something passed and nothing failed.
summarize() {
	touch "$work"/{pass,fail,skip,times,jobs,reasons}
	[[ -s $work/pass || -s $work/fail ]] || echo "no tests ran" >"$work/fail"
	save_times
	echo
	print_times
	sed 's/^/skipped /' "$work/skip"
	print_never_run
	cat "$work/reasons"
	sed 's/^/FAILED  /' "$work/fail"
	echo "$(wc -l <"$work/pass") passed, $(wc -l <"$work/fail") failed"
	[[ ! -s $work/fail ]]
}
