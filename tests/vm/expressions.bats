# SPDX-License-Identifier: GPL-2.0-only
# The module's machine and the reader's evaluator against the C compiler, on seeded expressions.
# kernels: 6.1 (6.12)

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

# The program prints a line "INDEX ROUND VALUE" for each expression and each call of take().
write_program() {
	cat <<'END'
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#define SHOW(value) printf("%d %d %ld\n", index++, round, (long)(value));
void take(signed char a, unsigned short b, int c, unsigned d, long e, unsigned long f, int round)
{
	int index = 0;
END
	sed 's/.*/SHOW(&)/' "$1"
	cat <<'END'
}
int main(void)
{
	take(0, 0, 0, 0, 0, 0, 0);
	take(-1, -1, -1, -1, -1, -1, 1);
	take(INT8_MIN, 0x8000, INT32_MIN, 0x80000000, INT64_MIN, 1UL << 63, 2);
	take(INT8_MAX, 0x7fff, INT32_MAX, INT32_MAX, INT64_MAX, INT64_MAX, 3);
	take(-37, 41000, -123456789, 3000000019, -98765432109876, 0x9e3779b97f4a7c15, 4);
	take(5, 3, 1000, 31, 0x100000000, 77, 5);
}
END
}

@test "seeded expressions have the compiler's values, in the kernel and on a recording" {
	local expressions items=() keys i program=$scratch/program count=70

	[[ $KTRACER_KERNEL == 6.1 ]] || count=210
	mawk -v seed="${KTRACER_SEED:-1}" -v count="$count" -f "$vm/expressions.awk" >"$scratch/list"
	mapfile -t expressions < <(mawk '{ print "v" NR - 1 "=(long)(" $0 ")" }' "$scratch/list")
	write_program "$scratch/list" | cc -w -g -fwrapv -fsigned-char -o "$program" -x c -
	for ((i = 0; i < ${#expressions[@]}; i += 5)); do
		items+=(-e "uprobe:$program:take(round$(printf ',%s' "${expressions[@]:i:5}"))")
	done
	ktrace-read --follow --json "${items[@]}" -- sh -c "$program | sort >$scratch/theirs" >"$timeline"
	equal "$(wc -l <"$scratch/theirs")" $((6 * count))
	# jq would round the numbers.
	values() {
		sed 's/"key"/\n/g' | mawk -F '[{}:,"]+' '{
			for (i = 1; i < NF; i++)
				if ($i == "round")
					round = $(i + 1)
				else if ($i ~ /^v[0-9]+$/)
					print substr($i, 2), round, $(i + 1)
		}' | sort | diff - "$scratch/theirs"
	}
	values <"$timeline"

	ktrace-read --record -o "$file" -e "uprobe:$program:take" -- "$program" >/dev/null
	for ((i = 0; i < ${#expressions[@]}; i += 7)); do
		printf -v keys ',%s' "${expressions[@]:i:7}"
		ktrace-report stat --json --by "round$keys" "$file"
	done | values
}
