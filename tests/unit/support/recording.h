/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Synthetic recordings: a folder like the module's, made from a script with lines of these forms.
 *
 *	TIME CPU TID[:FLAGS] [SYSTEM/]EVENT [FIELD=VALUE]...
 *	task TID PID COMM [SINCE [BORN]]
 *	clock CYCLES NS MULT SHIFT
 *	loss CPU OVERWRITTEN PENDING
 *	end CPU NS			(when its ring was copied)
 *	note TOPIC NS TEXT		(the rest of the line; %0A parts its lines)
 *
 * A time is in ns, or in cycles after a 'c'; so is the field "entered". An array's values are
 * separated by commas, and %XX in a string is a byte. There are RECORDING_CPUS CPUs, or as many
 * as the script uses, and the snapshot is taken 1000 ns after the latest time; at no known time
 * if any is in cycles.
 * A dynamic string that ends with a lone % has no final NUL. "woken" and "resumed" are times
 * too. Each of "user_frames" is FUNCTION[@FILE], or "..." where the stack is cut.
 */
#ifndef SUPPORT_RECORDING_H
#define SUPPORT_RECORDING_H

#include <stdio.h>

#define RECORDING_CPUS 4
#define RECORDING_CPUS_MAX 64

void recording_write(const char *folder, FILE *script, const char *more_formats);
void recording_write_formats(FILE *file);

#endif
