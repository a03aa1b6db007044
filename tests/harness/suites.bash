# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/run sets $work, $filter, $files and $kernels.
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

# kernels_of FILE: the kernels that its "# kernels:" line names, or else all.
kernels_of() {
	sed -n 's/^# kernels: *//p' "$1" | grep . || echo "${test_kernels[*]}"
}

# A misspelt kernel would silently keep a file from running.
check_kernel_lines() {
	local file kernel

	while read -r file; do
		for kernel in $(kernels_of "$file"); do
			is_test_kernel "$kernel" || record fail "${file#"$top"/}: $kernel: no such kernel"
		done
	done < <(bats_files tests/vm)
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
	tally model bats --tap --print-output-on-failure --filter "${filter:-.}" "$top/tests/model"
}

job_cli() {
	local selected

	mapfile -t selected < <(bats_files tests/cli)
	((${#selected[@]})) || { record fail "cli: no tests ran" && return; }
	build user user-asan || { record fail "cli: the programs did not build" && return; }
	PATH=$top/build/asan:$PATH tally cli \
		bats --tap --print-output-on-failure --filter "${filter:-.}" "${selected[@]}"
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

# preprocess FOLDER FILE...: prepares FOLDER for tests/vm/guest/bats-suite, and prints the files
# in which the filter leaves a test.
preprocess() {
	local folder=$1 file count=0 source
	shift

	bats --version | cut -d ' ' -f 2 >"$folder/version"
	for file; do
		source=$(BATS_ROOT=/usr BATS_TEST_FILTER=$filter \
			/usr/libexec/bats-core/bats-preprocess "$file") || return
		[[ $source == *$'\n'bats_test_function* ]] || continue
		count=$((count + 1))
		echo "$source" >"$folder/$count.bash"
		echo "$file"
	done
}

# A test that takes too long is stopped inside the guest, so a longer silence means a hung kernel.
longest_silence() {
	awk -F = -v limit=180 '/BATS_TEST_TIMEOUT=/ && $2 + 0 > limit { limit = $2 + 0 }
		END { print limit + 60 }' "$@"
}

# run_guest SUITE 'KERNEL [OPTION]' FILE...: runs the files in one guest.
run_guest() {
	local suite=$1 options folder chosen selected

	read -ra options <<<"$2"
	folder=$(mktemp -d "$work/bats.XXXXXX")
	chosen=$(preprocess "$folder" "${@:3}") ||
		{ record fail "$suite: bats could not read the tests" && return; }
	if [[ ! $chosen ]]; then
		[[ $filter || ${options[1]:-} || ${#files[@]} != 0 ]] || record fail "$suite: no tests ran"
		return
	fi
	mapfile -t selected <<<"$chosen"
	tally "$suite" "$top/tests/vm/run" -k "${options[@]}" --timeout 0 \
		--silence "$(longest_silence "${selected[@]}")" \
		"$top/tests/vm/guest/bats-suite" "$folder" "${selected[@]}"
}

# run_on_host SUITE KERNEL FILE: for tests that boot their own guests.
run_on_host() {
	[[ ! $filter ]] || (($(bats --count --filter "$filter" "$3"))) || return 0
	build user-asan || { record fail "$1: the programs did not build" && return; }
	KTRACER_KERNEL=$2 PATH=$top/build/asan:$PATH tally "$1" \
		bats --tap --print-output-on-failure --filter "${filter:-.}" "$3"
}

# job_vm KERNEL [--mttcg]
job_vm() {
	local suite="vm $1${2:+ mttcg}" file mode shared=() alone=() hosted=()

	while read -r file; do
		mode=''
		[[ $file != *.mttcg.bats ]] || mode=--mttcg
		[[ $mode == "${2:-}" && " $(kernels_of "$file") " == *" $1 "* ]] || continue
		case $file in
		*.alone.bats) alone+=("$file") ;;
		*.host.bats) hosted+=("$file") ;;
		*) shared+=("$file") ;;
		esac
	done < <(bats_files tests/vm)

	run_guest "$suite" "$*" "${shared[@]}"
	for file in "${alone[@]}"; do
		run_guest "$suite" "$*" "$file"
	done
	for file in "${hosted[@]}"; do
		run_on_host "$suite" "$1" "$file"
	done
}
