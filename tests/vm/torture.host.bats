# SPDX-License-Identifier: GPL-2.0-only
# Short runs of tests/vm/torture.
# kernels: debug (6.12-rt)

@test "a round of torture leaves no hook, leak or complaint, and sound recordings" {
	"$BATS_TEST_DIRNAME/torture" -k "$KTRACER_KERNEL" --seed 1 --steps 24 --cpus 2 \
		--out "$BATS_TEST_TMPDIR"
}

# bats test_tags=long
@test "an allocation that fails during set-up leaves no hook and no leak" {
	[[ $KTRACER_KERNEL == debug ]] || skip 'only the debug kernel can inject faults'
	"$BATS_TEST_DIRNAME/torture" --faults 29 --out "$BATS_TEST_TMPDIR"
}
