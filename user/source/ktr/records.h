/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs of records that hold whole events. */
#ifndef SOURCE_KTR_RECORDS_H
#define SOURCE_KTR_RECORDS_H

#include <stddef.h>
#include <stdint.h>

#include <ktracer/record.h>

#include "source/ktr/layout.h"

#define KTR_CHUNK_RECORDS (KTR_RECORDS_MAX / KTRACER_RECORD_SIZE)

struct ktr_records {
	union ktracer_record *records;
	size_t count;
};

/* How many of @count records, at least one, the first event takes. */
static inline size_t ktr_event_length(const union ktracer_record *records, size_t count)
{
	size_t length = 1;

	while (length < count && records[length].header.type == KTRACER_TYPE_EXTENSION)
		length++;
	return length;
}

/* How many events a record stands for. */
static inline uint64_t ktr_record_weight(const union ktracer_record *record)
{
	if (record->header.type == KTRACER_TYPE_LOST)
		return record->payload[0];
	return record->header.type != KTRACER_TYPE_EXTENSION;
}

#endif
