// SPDX-License-Identifier: GPL-2.0-only
/* Clang's optimiser passes neither function its first argument. */
static volatile int seed = 40, total;

__attribute__((noinline)) static int dropped_constant(int step, int count)
{
	total += step * count;
	return count + 2;
}

__attribute__((noinline)) static int dropped_unused(int ignored, int count)
{
	total += count;
	return count + 3;
}

int main(void)
{
	total += dropped_constant(9, seed);
	total += dropped_constant(9, seed + 1);
	total += dropped_unused(seed + 2, seed + 3);
	return 0;
}
