/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_INSTANCE_CAPTURE_H
#define KTRACER_INSTANCE_CAPTURE_H

#include "instance/instance.h"

struct ktracer_instance *ktracer_capture_create(const struct ktracer_start *start,
						struct ktracer_error *error);
int ktracer_capture_set_recorder(const struct ktracer_start *start, struct ktracer_error *error);
void ktracer_capture_destroy(struct ktracer_instance *capture);

#endif
