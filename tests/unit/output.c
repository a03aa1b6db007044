// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/json.h"
#include "base/units.h"
#include "support/suite.h"

static struct output out;

static const char *taken(void)
{
	out.buffer[out.used] = '\0';
	out.used = 0;
	return out.buffer;
}

static void expect_number(uint64_t value)
{
	char expected[128];

	snprintf(expected, sizeof(expected), "%" PRIu64 "%12" PRIu64 "%" PRId64 "0x%" PRIx64, value,
		 value, (int64_t)value, value);
	output_unsigned(&out, value);
	output_padded(&out, value, 12, ' ');
	output_signed(&out, value);
	output_hex(&out, value);
	ck_assert_str_eq(taken(), expected);
}

static const char *duration(uint64_t ns)
{
	units_write_duration(&out, ns);
	return taken();
}

static const char *text(const char *bytes)
{
	escape_string(&out, bytes);
	return taken();
}

static const char *json(const char *bytes)
{
	escape_json(&out, bytes, strlen(bytes));
	return taken();
}

START_TEST(numbers_agree_with_printf)
{
	for (uint64_t power = 1, i = 0; i < 20; i++, power *= 10) {
		expect_number(power - 1);
		expect_number(power);
	}
	for (int bit = 0; bit < 64; bit++) {
		expect_number(1ULL << bit);
		expect_number(UINT64_MAX >> bit);
	}
}

START_TEST(durations_take_the_unit_that_suits)
{
	ck_assert_str_eq(duration(999), "999 ns");
	ck_assert_str_eq(duration(5210), "5.2 us");
	ck_assert_str_eq(duration(999999), "999 us");
	ck_assert_str_eq(duration(201150000), "201.1 ms");
	ck_assert_str_eq(duration(61005000000), "61.005 s");
}

START_TEST(no_control_character_reaches_a_terminal)
{
	ck_assert_str_eq(text("a\033[2J\n\\\177"), "a\\x1b[2J\\n\\\\\\x7f");
	ck_assert_str_eq(text("\x9b|\xc2\x9b"), "\\x9b|\\xc2\\x9b");
	ck_assert_str_eq(text("\xe2\x80\xa8"), "\\xe2\\x80\\xa8");
	ck_assert_str_eq(text("\xc3\xa9\xe2\x82\xac\xe2\x82"), "\xc3\xa9\xe2\x82\xac\\xe2\\x82");
}

START_TEST(json_stays_valid_utf8)
{
	ck_assert_str_eq(json("\"\\\n\xc2\x85"), "\"\\\"\\\\\\u000a\\u0085\"");
	ck_assert_str_eq(json("\xf0\x9f\x90\xa7"), "\"\xf0\x9f\x90\xa7\"");
	ck_assert_str_eq(json("\xc0\xaf"), "\"\\ufffd\\ufffd\"");
	ck_assert_str_eq(json("\xed\xa0\x80"), "\"\\ufffd\\ufffd\\ufffd\"");
	ck_assert_str_eq(json("\xf4\x90\x80\x80"), "\"\\ufffd\\ufffd\\ufffd\\ufffd\"");
}

START_TEST(json_has_a_comma_between_values_and_nowhere_else)
{
	output_init(&out, -1);
	for (int line = 0; line < 2; line++) {
		json_object(&out, NULL);
		json_array(&out, "a");
		json_array(&out, NULL);
		json_array_end(&out);
		json_object(&out, NULL);
		json_object_end(&out);
		json_string(&out, NULL, "{[:,");
		json_signed(&out, NULL, -1);
		json_array_end(&out);
		json_key(&out, "b");
		json_bool(&out, NULL, true);
		json_string(&out, "c", NULL);
		json_end(&out);
	}
	ck_assert_str_eq(taken(), "{\"a\":[[],{},\"{[:,\",-1],\"b\":true,\"c\":null}\n"
				  "{\"a\":[[],{},\"{[:,\",-1],\"b\":true,\"c\":null}\n");
}

START_TEST(json_commas_survive_a_flush)
{
	FILE *file = tmpfile();
	char received[16] = "";

	output_init(&out, fileno(file));
	json_array(&out, NULL);
	for (int i = 0; i < 2; i++) {
		output_flush(&out);
		output_flush(&out);
		json_unsigned(&out, NULL, i);
	}
	json_array_end(&out);
	ck_assert_int_eq(output_flush(&out), 0);
	ck_assert_int_gt(pread(out.fd, received, sizeof(received) - 1, 0), 0);
	ck_assert_str_eq(received, "[0,1]");
	fclose(file);
}

START_TEST(more_than_a_buffer_is_written_whole)
{
	static char sent[3 * OUTPUT_BUFFER_SIZE + 7], received[sizeof(sent) + 1];
	FILE *file = tmpfile();

	for (size_t i = 0; i < sizeof(sent); i++)
		sent[i] = i % 251;
	output_init(&out, fileno(file));
	output_bytes(&out, sent, 5);
	output_bytes(&out, sent + 5, sizeof(sent) - 5);
	ck_assert_int_eq(output_flush(&out), 0);
	ck_assert_int_eq(pread(out.fd, received, sizeof(received), 0), sizeof(sent));
	ck_assert_mem_eq(received, sent, sizeof(sent));
	fclose(file);
}

int main(void)
{
	const struct TTest *tests[] = {
		numbers_agree_with_printf,
		durations_take_the_unit_that_suits,
		no_control_character_reaches_a_terminal,
		json_stays_valid_utf8,
		json_has_a_comma_between_values_and_nowhere_else,
		json_commas_survive_a_flush,
		more_than_a_buffer_is_written_whole,
	};

	return suite_run("output", tests, ARRAY_SIZE(tests));
}
