# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/run sets $work, $filter, $files, $kernels, $all and $left_out.
# How each suite is built and run. A job_* function is one job for tests/run.

# bats_files FOLDER: those named on the command line, or else all.
bats_files() {
	local file

	for file in "$top/$1"/*.bats; do
		[[ -e $file ]] || continue
		[[ ${#files[@]} == 0 || ${files[$file]:-} ]] || continue
		echo "$file"
	done
}

# kernels_of FILE: its "# kernels:" line, or else all. Those in parentheses are for --all.
kernels_of() {
	sed -n 's/^# kernels: *//p' "$1" | grep . || echo "${test_kernels[*]}"
}

# tests_of FILE KERNEL: prints a regex for the tests of FILE to run on KERNEL; fails if there are none.
tests_of() {
	local line like=$2

	line=$(kernels_of "$1")
	$all || line=${line%%(*}
	# What shares a guest on x86 does so on arm64 too.
	! $all || [[ $1 =~ \.(host|mttcg)\.bats$ ]] || like=${2%-arm64}
	if [[ " ${line//[()]/} " =~ \ ("$2"|"$like")\  ]]; then
		echo "${filter:-.}"
	else
		[[ ! $filter ]] && sed -n "s/^# on $2: *//p" "$1" | grep .
	fi
}

# A misspelt kernel, or a test that has been renamed, would silently keep tests from running.
check_kernel_lines() {
	local file kernel part

	while read -r file; do
		for kernel in $(kernels_of "$file" | tr -d '()') $(sed -n 's/^# on \([^ ]*\):.*/\1/p' "$file"); do
			is_test_kernel "$kernel" || is_cross_kernel "$kernel" ||
				record fail "${file#"$top"/}: $kernel: no such kernel"
		done
		while read -r part; do
			grep -qE "^@test .*$part" "$file" || record fail "${file#"$top"/}: $part: no such test"
		done < <(sed -n 's/^# on [^ ]*: *//p' "$file" | tr '|' '\n')
	done < <(bats_files tests/vm)
}

# run_bats REGEX FILE: on the host, with the sanitized programs.
run_bats() {
	echo "file ${2##*/}"
	PATH=$top/build/asan:$PATH without_mounts bats --tap --print-output-on-failure --filter "$1" \
		${left_out:+--filter-tags "!$left_out"} "$2"
}

job_lint() {
	tally lint "$top/tests/lint" --filter "$filter" "${kernels[@]/#/--kernel=}"
}

job_unit() {
	local source programs=0

	build unit-tests || { record fail "unit: the tests did not build" && return; }
	for source in "$top"/build/asan/unit/*; do
		[[ -f $source && -x $source ]] || continue
		programs=$((programs + 1))
		CK_TAP_LOG_FILE_NAME=- CK_VERBOSITY=silent tally "unit ${source##*/}" "$source"
	done
	((programs)) || record fail "unit: no tests ran"
}

job_model() {
	tally model bats --tap --print-output-on-failure --filter "${filter:-.}" \
		${left_out:+--filter-tags "!$left_out"} "$top/tests/model"
}

job_cli() {
	local file selected

	mapfile -t selected < <(bats_files tests/cli)
	((${#selected[@]})) || { record fail "cli: no tests ran" && return; }
	build user user-asan || { record fail "cli: the programs did not build" && return; }
	for file in "${selected[@]}"; do
		tally cli run_bats "${filter:-.}" "$file"
	done
}

job_fuzz() {
	tally fuzz "$top/tests/fuzz/run" --replay --filter "$filter"
}

run_kunit() {
	local modules

	modules=$("$top/tests/vm/build-modules" debug) || return
	# shellcheck disable=SC2016 # The guest's shell expands it.
	"$top/tests/vm/run" -k debug --no-build --timeout 600 sh -c \
		'insmod "$0" && cat /sys/kernel/debug/kunit/*/results && rmmod "$0"' \
		"$modules/tests/kunit/ktracer_kunit.ko" | awk -f "$top/tests/harness/ktap.awk"
}

job_kunit() {
	tally kunit run_kunit
}

# preprocess FOLDER KERNEL FILE...: prepares FOLDER for tests/vm/guest/bats-suite, and prints the
# files that have a test to run.
preprocess() {
	local folder=$1 kernel=$2 file count=0 source
	shift 2

	bats --version | cut -d ' ' -f 2 >"$folder/version"
	for file; do
		source=$("$top/tests/vm/guest/bats-preprocess" "$(tests_of "$file" "$kernel")" "$file" \
			"$left_out") || return
		[[ $source == *$'\n# bats-suite: '* ]] || continue
		count=$((count + 1))
		echo "$source" >"$folder/$count.bash"
		echo "$file"
	done
}

# A test that takes too long is stopped inside the guest, so a longer silence means a hung kernel.
longest_silence() {
	awk -F = -v limit=400 '/BATS_TEST_TIMEOUT=/ && $2 + 0 > limit { limit = $2 + 0 }
		END { print limit + 60 }' "$@"
}

# run_guest SUITE 'KERNEL [OPTION]' FILE...: runs the files in one guest.
run_guest() {
	local suite=$1 options folder chosen selected

	read -ra options <<<"$2"
	folder=$(mktemp -d "$work/bats.XXXXXX")
	chosen=$(preprocess "$folder" "${options[0]}" "${@:3}") ||
		{ record fail "$suite: bats could not read the tests" && return; }
	if [[ ! $chosen ]]; then
		[[ $filter ]] || record fail "$suite: no tests ran"
		return
	fi
	mapfile -t selected <<<"$chosen"
	"$(builder_for "${options[0]}")" foreign-workloads ||
		{ record fail "$suite: the programs did not build" && return; }
	tally "$suite" "$top/tests/vm/run" -k "${options[@]}" --timeout 0 \
		--silence "$(longest_silence "${selected[@]}")" \
		"$top/tests/vm/guest/bats-suite" "$folder" "${selected[@]}"
}

# run_on_host KERNEL FILE: for tests that boot their own guests.
run_on_host() {
	local regex

	regex=$(tests_of "$2" "$1")
	[[ ! $filter ]] || (($(bats --count --filter "$filter" "$2"))) || return 0
	build user-asan || { record fail "vm $1: the programs did not build" && return; }
	KTRACER_KERNEL=$1 tally "vm $1" run_bats "$regex" "$2"
}

# vm_files KERNEL KIND: the files with tests for KERNEL that are named *.KIND.bats. The rest are of
# the kind "shared".
vm_files() {
	local file kind

	while read -r file; do
		kind=shared
		[[ ! $file =~ \.(host|alone|mttcg)\.bats$ ]] || kind=${BASH_REMATCH[1]}
		[[ $kind != "$2" ]] || ! tests_of "$file" "$1" >/dev/null || echo "$file"
	done < <(bats_files tests/vm)
}

# job_vm KERNEL shared|mttcg|NAME.host.bats|NAME.alone.bats
job_vm() {
	local selected

	case $2 in
	*.host.bats) run_on_host "$1" "$top/tests/vm/$2" ;;
	*.alone.bats) run_guest "vm $1" "$1" "$top/tests/vm/$2" ;;
	*)
		mapfile -t selected < <(vm_files "$1" "$2")
		if [[ $2 == mttcg ]]; then
			run_guest "vm $1 mttcg" "$1 --mttcg" "${selected[@]}"
		else
			run_guest "vm $1" "$1" "${selected[@]}"
		fi
		;;
	esac
}
