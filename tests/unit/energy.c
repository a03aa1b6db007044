// SPDX-License-Identifier: GPL-2.0-only
/* The counters are files in a folder that mimics /sys/class/powercap. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "capture/energy.h"
#include "support/suite.h"

#define ZONE "intel-rapl:0"
#define COUNTER ZONE "/energy_uj"

static char folder[32];
static struct energy energy;

static void put(const char *path, const char *line)
{
	FILE *file = fopen(path, "w");

	ck_assert_ptr_nonnull(file);
	fprintf(file, "%s\n", line);
	ck_assert_int_eq(fclose(file), 0);
}

static void start(void)
{
	snprintf(folder, sizeof(folder), "/tmp/ktracer-energy-XXXXXX");
	ck_assert_ptr_nonnull(mkdtemp(folder));
	ck_assert_int_eq(chdir(folder), 0);
	/* The control type has a folder beside its zones, but no counter. */
	ck_assert_int_eq(mkdir("intel-rapl", 0700) || mkdir(ZONE, 0700), 0);
	put(ZONE "/name", "package-0");
	put(ZONE "/max_energy_range_uj", "10000000000");
	put(COUNTER, "9000000000");
	energy_open(&energy, folder, 0);
}

static void read_at(uint64_t second, const char *value)
{
	put(COUNTER, value);
	energy_read(&energy, second * NSEC_PER_SEC);
}

static void end_with(const char *expected)
{
	char *text = energy_describe(&energy);

	energy_close(&energy);
	ck_assert(!unlink(COUNTER) && !unlink(ZONE "/name"));
	ck_assert(!unlink(ZONE "/max_energy_range_uj") && !rmdir(ZONE));
	ck_assert(!rmdir("intel-rapl") && !chdir("/") && !rmdir(folder));
	ck_assert_str_eq(text, expected);
	free(text);
}

START_TEST(every_wrap_is_counted)
{
	start();
	read_at(5, "1000000000");
	read_at(10, "6000000000");
	read_at(15, "5");
	end_with(ZONE " package-0 11000000005 15000000000 1\n");
}

START_TEST(a_bad_reading_is_passed_over)
{
	start();
	read_at(1, "nonsense");
	read_at(2, "10000000001");
	read_at(3, "9000000007");
	end_with(ZONE " package-0 7 3000000000 1\n");
}

START_TEST(a_long_pause_may_hide_a_wrap)
{
	start();
	read_at(11, "9000000007");
	end_with(ZONE " package-0 7 11000000000 0\n");
}

int main(void)
{
	const struct TTest *const tests[] = {
		every_wrap_is_counted,
		a_bad_reading_is_passed_over,
		a_long_pause_may_hide_a_wrap,
	};

	return suite_run("energy", tests, ARRAY_SIZE(tests));
}
