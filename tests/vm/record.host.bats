# SPDX-License-Identifier: GPL-2.0-only
# A recording leaves the machine on which it was made.
# kernels: 6.1

@test "a file recorded in a guest replays identically outside it" {
	local out=$BATS_TEST_TMPDIR

	# shellcheck disable=SC2016 # The guest's shell expands them.
	"$BATS_TEST_DIRNAME/run" -k "$KTRACER_KERNEL" --out "$out" sh -ec '
		insmod "$KTRACER_KO" events=none
		cd "$OUT"
		ktrace-read --record -e sched,syscalls,irq,function:vfs_read -- \
			sh -c "cat /etc/passwd | wc -l"
		ktrace-read --replay trace.ktr >text
		ktrace-read --replay --json trace.ktr >json
		ktrace-read --info trace.ktr >info' 3>&-
	cd "$out"
	grep -qF 'openat(AT_FDCWD, "/etc/passwd"' text
	grep -qF 'vfs_read <- ksys_read' text
	ktrace-read --replay trace.ktr | cmp - text
	ktrace-read --replay --json trace.ktr | cmp - json
	ktrace-read --info trace.ktr | cmp - info
}
