// SPDX-License-Identifier: GPL-2.0-only
/* The .ktr container: its codec, and files that are cut or damaged at every byte. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/ktr/layout.h"
#include "source/ktr/metadata.h"
#include "source/ktr/output.h"
#include "source/ktr/reader.h"
#include "source/ktr/writer.h"
#include "support/suite.h"

#define CHUNKS 6
#define CHUNK_EVENTS 3
#define EVENTS ((uint64_t)CHUNKS * CHUNK_EVENTS)
#define FORMATS                                                                \
	"system: test\nname: step\nID: 1\nformat:\n"                           \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"           \
	"\tfield:int n;\toffset:16;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"

static struct error error;

static uint64_t random_value(void)
{
	uint64_t value = (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ random();

	return random() % 3 ? value % 4 : value;
}

static union ktracer_record *random_records(size_t count, int extensions_percent)
{
	union ktracer_record *records = calloc(count, sizeof(*records));

	for (size_t i = 0; i < count; i++) {
		const uint64_t words[] = { random_value(), random_value(), random_value(),
					   random_value() };

		memcpy(&records[i], words, sizeof(words));
		if (random() % 100 < extensions_percent)
			records[i].header.type = KTRACER_TYPE_EXTENSION;
	}
	return records;
}

static size_t packed_size(const struct ktr_packed *packed)
{
	size_t size = sizeof(*packed);

	for (int i = 0; i < KTR_COLUMNS; i++)
		size += packed->sizes[i];
	return size;
}

START_TEST(the_checksum_is_crc32c)
{
	ck_assert_uint_eq(crc32c(0, "123456789", 9), 0xe3069283);
	ck_assert_uint_eq(crc32c(crc32c(0, "1234", 4), "56789", 5), 0xe3069283);
}

START_TEST(any_records_come_back_from_packing)
{
	struct ktr_unpacker *unpacker = ktr_unpacker_create();
	struct ktr_packer *packer = ktr_packer_create();
	struct ktr_records result = {};

	for (int percent = 0; percent <= 100; percent += 10) {
		union ktracer_record *records = random_records(KTR_CHUNK_RECORDS, percent);
		const struct ktr_packed *packed = ktr_pack(packer, records, KTR_CHUNK_RECORDS);

		ck_assert_uint_le(packed_size(packed), KTR_PACKED_MAX);
		ck_assert_int_eq(ktr_unpack(unpacker, packed, packed_size(packed), &result), 0);
		ck_assert_uint_eq(result.count, KTR_CHUNK_RECORDS);
		ck_assert_mem_eq(result.records, records, KTR_RECORDS_MAX);
		free(records);
	}
	free(result.records);
	free(packer);
	free(unpacker);
}

/* A checksum can be forged, so the sanitizers must find nothing even then. */
START_TEST(unpacking_stays_in_bounds_on_any_bytes)
{
	struct ktr_unpacker *unpacker = ktr_unpacker_create();
	union ktracer_record *records = random_records(40, 60);
	struct ktr_packer *packer = ktr_packer_create();
	const struct ktr_packed *packed = ktr_pack(packer, records, 40);
	size_t size = packed_size(packed), refused = 0;
	struct ktr_records result = {};
	uint8_t *copy = malloc(size);

	for (size_t i = 0; i < 16 * size; i++) {
		memcpy(copy, packed, size);
		copy[i % size] = random();
		refused += ktr_unpack(unpacker, copy, size, &result) == -EBADMSG;
	}
	ck_assert_uint_gt(refused, size);
	ck_assert_int_eq(ktr_unpack(unpacker, packed, size - 1, &result), -EBADMSG);
	free(copy);
	free(result.records);
	free(packer);
	free(records);
	free(unpacker);
}

/* Returns a nameless file of EVENTS numbered events. */
static int make_file(bool finished)
{
	char folder[] = "/tmp/ktr-XXXXXX", path[sizeof(folder) + 2];
	union ktracer_record records[CHUNK_EVENTS] = {};
	const struct iovec all = { records, sizeof(records) };
	struct ktr_writer *writer;
	int fd;

	snprintf(path, sizeof(path), "%s/t", mkdtemp(folder));
	ck_assert(!ktr_writer_create(&writer, path, &error));
	ck_assert(!ktr_writer_add(writer, KTR_FORMATS, FORMATS, strlen(FORMATS), &error));
	ck_assert(!ktr_writer_add(writer, 999, "from the future", 15, &error));
	ck_assert(!ktr_writer_stream(writer, &(struct stream){ .written = EVENTS }, &error));
	for (uint64_t n = 0; n < EVENTS; n++) {
		records[n % CHUNK_EVENTS] = (union ktracer_record){
			.header = { .type = 1, .time = n | KTRACER_TIME_NS },
			.payload = { n },
		};
		if (n % CHUNK_EVENTS == CHUNK_EVENTS - 1)
			ck_assert(!ktr_writer_records(writer, 0, &all, &error));
	}
	ck_assert_uint_eq(ktr_writer_totals(writer)->events, EVENTS);
	ck_assert_uint_eq(ktr_writer_totals(writer)->lost, 0);
	if (finished)
		ck_assert(!ktr_writer_finish(writer, NULL, NULL, &error));
	else
		ktr_writer_abandon(writer);
	fd = open(path, O_RDWR);
	ck_assert(fd >= 0 && !unlink(path) && !rmdir(folder));
	return fd;
}

struct outcome {
	int err;
	uint64_t events;
	uint64_t lost;
	enum ktr_ending ending;
	uint64_t damage_count;
};

/* Each event's number must be that of the events before it, shown or lost. */
static void count_block(struct outcome *outcome, const struct block *block)
{
	const union ktracer_record *record = block->data;

	for (size_t left = block->size / sizeof(*record); left; left--, record++) {
		if (record->header.type == KTRACER_TYPE_LOST &&
		    record->payload[1] == KTRACER_LOST_DAMAGED)
			outcome->lost += record->payload[0];
		else if (record->payload[0] != outcome->events++ + outcome->lost)
			ck_abort_msg("event %llu is out of place", record->payload[0]);
	}
}

static struct outcome read_file(int fd)
{
	struct ktr_file file = { .fd = fd, .name = "file" };
	struct stream stream = { .written = EVENTS };
	struct ktr_reader reader = { .file = &file, .stream = &stream };
	struct ktr_metadata metadata = {};
	struct outcome outcome = {};
	struct block block;

	outcome.err = ktr_file_open(&file, &error) ?: ktr_metadata_load(&metadata, &file, &error);
	while (!outcome.err && ktr_reader_next(&reader, &block) > 0)
		count_block(&outcome, &block);
	outcome.ending = file.ending;
	outcome.damage_count = file.damage_count;
	free(reader.records.records);
	ktr_metadata_release(&metadata);
	ktr_file_release(&file);
	return outcome;
}

START_TEST(a_file_cut_at_any_byte_gives_every_whole_chunk)
{
	const off_t chunk = sizeof(struct ktr_chunk) + CHUNK_EVENTS * sizeof(union ktracer_record);
	int fd = make_file(false);
	off_t whole = lseek(fd, 0, SEEK_END), first = whole - CHUNKS * chunk;

	for (off_t size = whole; size >= (off_t)sizeof(struct ktr_header); size--) {
		struct outcome outcome;

		ck_assert(!ftruncate(fd, size));
		outcome = read_file(fd);
		ck_assert(!outcome.err && !outcome.damage_count && outcome.ending < KTR_COMPLETE);
		ck_assert_uint_eq(outcome.events,
				  size < first ? 0 : (size - first) / chunk * CHUNK_EVENTS);
		ck_assert_uint_eq(outcome.events + outcome.lost, EVENTS);
	}
}

static void flip(int fd, off_t at)
{
	char byte;

	ck_assert(pread(fd, &byte, 1, at) == 1);
	byte ^= 0x10;
	ck_assert(pwrite(fd, &byte, 1, at) == 1);
}

START_TEST(any_bad_byte_among_events_costs_only_its_chunk)
{
	const off_t chunk = sizeof(struct ktr_chunk) + CHUNK_EVENTS * sizeof(union ktracer_record);
	int fd = make_file(false);
	off_t size = lseek(fd, 0, SEEK_END);

	for (off_t at = size - CHUNKS * chunk; at < size; at++) {
		struct outcome outcome;

		flip(fd, at);
		outcome = read_file(fd);
		ck_assert(!outcome.err && outcome.damage_count == 1);
		ck_assert(outcome.lost == CHUNK_EVENTS && outcome.events == EVENTS - CHUNK_EVENTS);
		flip(fd, at);
	}
}

START_TEST(any_bad_byte_in_a_finished_file_is_noticed)
{
	int fd = make_file(true);
	struct outcome outcome = read_file(fd);

	ck_assert(outcome.ending == KTR_INDEXED && outcome.events == EVENTS &&
		  !outcome.damage_count);
	for (off_t at = lseek(fd, 0, SEEK_END) - 1; at >= 0; at--) {
		flip(fd, at);
		outcome = read_file(fd);
		ck_assert_msg(outcome.err || outcome.damage_count, "byte %ld", at);
		ck_assert(outcome.err || outcome.events + outcome.lost == EVENTS);
		flip(fd, at);
	}
}

START_TEST(a_newer_format_is_refused_as_such)
{
	int fd = make_file(true);
	struct ktr_header header;

	ck_assert(pread(fd, &header, sizeof(header), 0) == sizeof(header));
	header.version++;
	header.checksum = ktr_header_checksum(&header);
	ck_assert(pwrite(fd, &header, sizeof(header), 0) == sizeof(header));
	ck_assert_int_eq(read_file(fd).err, -EPROTONOSUPPORT);
	ck_assert(strstr(error.text, "file: too new") && strstr(error.text, "upgrade"));
}

START_TEST(later_metadata_holds_and_repeats_are_dropped)
{
	const struct ktracer_clock_point points[] = { { .cycles = 1 }, { .cycles = 2 } };
	struct ktr_output output = { .fd = memfd_create("file", 0) };
	struct ktr_file file = { .fd = output.fd, .name = "file" };
	struct ktr_metadata metadata = {};
	struct status status = {};

	ck_assert(!ktr_output_start(&output));
	ck_assert(!ktr_output_append(&output, &(struct ktr_chunk){ .kind = KTR_STATUS },
				     "a: 1\nb: 2\n", 10));
	ck_assert(!ktr_output_append(&output, &(struct ktr_chunk){ .kind = KTR_CLOCK }, points + 1,
				     sizeof(*points)));
	ck_assert(!ktr_output_append(&output, &(struct ktr_chunk){ .kind = KTR_STATUS }, "a: 3",
				     4));
	ck_assert(!ktr_output_append(&output, &(struct ktr_chunk){ .kind = KTR_CLOCK }, points,
				     sizeof(points)));
	ck_assert(!ktr_file_open(&file, &error) && !ktr_metadata_load(&metadata, &file, &error));
	ck_assert_uint_eq(metadata.parts[KTR_CLOCK].size, sizeof(points));
	ck_assert(!memcmp(metadata.parts[KTR_CLOCK].data, points, sizeof(points)));
	ck_assert(!status_parse(&status, strdup(metadata.parts[KTR_STATUS].data)));
	ck_assert_str_eq(status_get(&status, "a"), "3");
	ck_assert_str_eq(status_get(&status, "b"), "2");
	status_release(&status);
	ktr_metadata_release(&metadata);
	ktr_file_release(&file);
}

int main(void)
{
	const struct TTest *const tests[] = {
		the_checksum_is_crc32c,
		any_records_come_back_from_packing,
		unpacking_stays_in_bounds_on_any_bytes,
		a_file_cut_at_any_byte_gives_every_whole_chunk,
		any_bad_byte_among_events_costs_only_its_chunk,
		any_bad_byte_in_a_finished_file_is_noticed,
		a_newer_format_is_refused_as_such,
		later_metadata_holds_and_repeats_are_dropped,
	};

	return suite_run("ktr", tests, ARRAY_SIZE(tests));
}
