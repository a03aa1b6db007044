/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_INSTANCE_RECORDER_H
#define KTRACER_INSTANCE_RECORDER_H

#include "instance/instance.h"

/**
 * struct ktracer_settings - a change to the flight recorder
 * @events: the new list, or NULL to keep it
 * @size: the new bytes per ring, or 0 to keep them
 * @clear: start again with empty rings
 */
struct ktracer_settings {
	const char *events;
	size_t size;
	bool clear;
};

int ktracer_recorder_set(const struct ktracer_settings *settings, struct ktracer_error *error);
void ktracer_recorder_destroy(void);
struct ktracer_instance *ktracer_recorder_lock(void);
void ktracer_recorder_unlock(void);

#endif
