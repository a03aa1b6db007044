/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_HOOKS_KPROBE_H
#define KTRACER_HOOKS_KPROBE_H

unsigned long ktracer_kprobe_resolve(const char *symbol);

#endif
