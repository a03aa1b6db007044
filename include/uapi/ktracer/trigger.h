/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * A trigger belongs to a capture in overwrite mode. The items of its event list that end in
 * "+trigger" or start with "trigger:" say what it watches, and a condition when that counts.
 *
 * It fires by writing a "trigger" event. From then on each ring takes only another quarter of its
 * size and counts the rest as lost, so that the history stays however late the reader comes. poll()
 * reports POLLPRI until KTRACER_IOC_REARM.
 */
#ifndef _UAPI_KTRACER_TRIGGER_H
#define _UAPI_KTRACER_TRIGGER_H

#include <linux/types.h>

#define KTRACER_CONDITION_SIZE 256

/**
 * enum ktracer_measure - what a condition looks at
 * @KTRACER_MEASURE_NONE: nothing; every event or entry counts
 * @KTRACER_MEASURE_DURATION: the ns that a call or a wait for a CPU took
 * @KTRACER_MEASURE_RESULT: what a call returned
 */
enum ktracer_measure {
	KTRACER_MEASURE_NONE = 0,
	KTRACER_MEASURE_DURATION = 1,
	KTRACER_MEASURE_RESULT = 2,
};

/* Where a value lies from the limit. */
#define KTRACER_SIDE_BELOW 0x1
#define KTRACER_SIDE_AT 0x2
#define KTRACER_SIDE_ABOVE 0x4

/**
 * struct ktracer_condition - when a trigger fires
 * @measure: an enum ktracer_measure
 * @sides: the KTRACER_SIDE_* on which it does
 * @result_size: the bytes of a function's result: 1, 2, 4 or 8. With 0 for unknown, an errno in the
 *	low half alone is taken to be an int.
 * @result_signed: 1 if a result of fewer than 8 bytes has a sign, else 0
 * @limit: what the measure is compared with; a result as a signed number
 * @text: the condition as it was typed, for its event; ended by a NUL
 */
struct ktracer_condition {
	__u16 measure;
	__u16 sides;
	__u16 result_size;
	__u16 result_signed;
	__s64 limit;
	char text[KTRACER_CONDITION_SIZE];
};

#endif
