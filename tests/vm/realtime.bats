# SPDX-License-Identifier: GPL-2.0-only
# A real-time task that never gives its CPU up.
# kernels: 6.12-rt (debug)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "the reader learns of a trigger while the task that fired it still spins" {
	stay_on_cpu0
	start_reader --record -a -b 1M -e syscall:getppid -o "$file" --trigger mark
	# The task's own start wakes the reader, so it first lets that pass. A fork would too.
	# shellcheck disable=SC2016 # The inner shell expands them.
	taskset -c 1 chrt -f 50 bash -c '
		until ((SECONDS > 2)); do :; done
		echo now >"$0"
		until [[ -s $1 ]]; do
			((SECONDS < 18)) || exit 1
		done' "$ktracer/mark" "$file"
	ends_with 0 "$reader"
	replay_file
	equal "$(columns trigger cpu)" 1
}
