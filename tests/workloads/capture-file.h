/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WORKLOADS_CAPTURE_FILE_H
#define WORKLOADS_CAPTURE_FILE_H

#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include <ktracer/capture.h>
#include <ktracer/record.h>
#include <ktracer/ring.h>

#define KTRACER_DIR "/sys/kernel/debug/ktracer/"

static inline int capture_open(void)
{
	int fd = open(KTRACER_DIR "capture", O_RDONLY);

	if (fd < 0)
		err(2, KTRACER_DIR "capture");
	return fd;
}

static inline struct ktracer_start capture_settings(const char *list, unsigned long buffer_kb)
{
	return (struct ktracer_start){
		.abi = KTRACER_ABI,
		.mode = KTRACER_MODE_STREAM,
		.buffer_kb = buffer_kb,
		.events = (unsigned long)list,
	};
}

#endif
