# SPDX-License-Identifier: GPL-2.0-only
# The ring's barriers under weak memory order: they are enough, and each one is needed.

# without_each_barrier COMMAND: runs it on a build that lacks one barrier, for each.
without_each_barrier() {
	local barriers barrier file line
	local remove='s/smp_[rw]\?mb();//; s/smp_load_acquire(/READ_ONCE(*/'

	remove+='; s/smp_store_release(/WRITE_ONCE(*/'
	cd "$BATS_TEST_DIRNAME/../../module/ring" || return
	mapfile -t barriers < <(grep -noE '\b(smp_\w+|barrier)\(' {ring,snapshot}.[ch])
	((${#barriers[@]}))
	for barrier in "${barriers[@]}"; do
		IFS=: read -r file line _ <<<"$barrier"
		echo "$file, line $line"
		CFLAGS=-O1 "$BATS_TEST_DIRNAME/build" litmus "$BATS_TEST_TMPDIR" "$file" "$line { $remove }"
		"$@"
	done
}

allows_a_fault() {
	run "$BATS_TEST_TMPDIR/litmus"
	((status == 1))
	[[ $output == *': allowed: '* ]]
}

# herd_agrees STATUS VERDICT: on each of the runs to which the program gives that verdict.
herd_agrees() {
	local tests test file=$BATS_TEST_TMPDIR/run.litmus status=0

	"$BATS_TEST_TMPDIR/litmus" --herd >"$file" || status=$?
	((status == $1))
	mapfile -t tests < <(sed -n "s/^$2 //p" "$file" | sort -u)
	((${#tests[@]}))
	for test in "${tests[@]}"; do
		printf 'C run\n%s\n' "$test" >"$file"
		run env -C "$model" "$herd" -conf linux-kernel.cfg "$file"
		[[ $output == *"Observation run $2 "* ]] || { cat "$file" && false; }
	done
}

@test "no reordering lets a reader see a torn event or a wrong count, or keeps a ring open" {
	"$BATS_TEST_DIRNAME/build" litmus "$BATS_TEST_TMPDIR"
	run "$BATS_TEST_TMPDIR/litmus"
	((status == 0))
	[[ $output == *forbidden=* && $output != *forbidden=0* ]]
}

@test "planted: each barrier in the ring's source is removed in turn" {
	without_each_barrier allows_a_fault
}

# bats test_tags=long
@test "herd7 forbids each wrong result under the kernel's model, and allows one if a barrier is removed" {
	herd=$("$BATS_TEST_DIRNAME/../setup/fetch" herd7)/herd7
	model=$("$BATS_TEST_DIRNAME/../vm/kernel" --source debug)/tools/memory-model
	"$BATS_TEST_DIRNAME/build" litmus "$BATS_TEST_TMPDIR"
	herd_agrees 0 Never
	without_each_barrier herd_agrees 1 Sometimes
}
