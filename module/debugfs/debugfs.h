/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_DEBUGFS_DEBUGFS_H
#define KTRACER_DEBUGFS_DEBUGFS_H

#include "debugfs/view.h"

extern const struct file_operations ktracer_capture_fops, ktracer_control_fops, ktracer_mark_fops;
ktracer_view_fn ktracer_view_error;

int ktracer_debugfs_create(struct ktracer_error *error);
void ktracer_debugfs_remove(void);

#endif
