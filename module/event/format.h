/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_EVENT_FORMAT_H
#define KTRACER_EVENT_FORMAT_H

#include <linux/seq_buf.h>

void ktracer_formats_print(struct seq_buf *out);

#endif
