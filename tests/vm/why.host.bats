# SPDX-License-Identifier: GPL-2.0-only
# "ktrace-report why" on a fault that is planted outside the guest.
# kernels: 6.12

# shellcheck source=tests/vm/why.bash
. "${BATS_TEST_FILENAME%/*}/why.bash"

@test "a disk that serves five requests a second" {
	local drive=driver=null-co,read-zeroes=on,size=16M,if=virtio,throttling.iops-total=5

	# shellcheck disable=SC2016 # The guest's shell expands them.
	"$BATS_TEST_DIRNAME/run" -k "$KTRACER_KERNEL" --out "$BATS_TEST_TMPDIR" --qemu "-drive $drive" \
		sh -ec '
		insmod "$KTRACER_KO" events=none
		modprobe virtio_blk
		ktrace-read --record -o "$OUT/trace.ktr" -- wait-faults disk /dev/vda' 3>&-
	first_finding "$BATS_TEST_TMPDIR/trace.ktr" '.kind == "disk" and .comm == "reader" and
		(.chain[0] | .syscall == "read" and within("load_records")) and
		.cause.kind == "interrupt" and (.cause.source | test("virtio"))'
}
