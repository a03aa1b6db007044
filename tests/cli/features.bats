# SPDX-License-Identifier: GPL-2.0-only
# What Kbuild finds in a kernel's headers, for the kinds of kernel that no guest runs.

# features_of TRACEPOINT-HEADER
features_of() {
	local top=$BATS_TEST_DIRNAME/../..

	mkdir -p "$BATS_TEST_TMPDIR/include/linux"
	echo "$1" >"$BATS_TEST_TMPDIR/include/linux/tracepoint.h"
	# shellcheck disable=SC2016 # make expands it.
	make -s --no-print-directory -C "$top" -f Kbuild srctree="$BATS_TEST_TMPDIR" \
		--eval 'show: ; @echo $(filter -DKTRACER_%,$(subdir-ccflags-y))' show
}

@test "a kernel in which only the syscalls' tracepoints are preemptible is known by its header" {
	[[ $(features_of 'guard(preempt_notrace)(); might_fault();') == \
		'-DKTRACER_ATOMIC_TRACEPOINTS -DKTRACER_FAULTABLE_SYSCALLS' ]]
}

@test "a header that says nothing of preemption leaves that to the handlers" {
	[[ $(features_of 'guard(something_new)();') == '' ]]
}
