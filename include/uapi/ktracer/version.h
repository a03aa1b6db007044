/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
#ifndef _UAPI_KTRACER_VERSION_H
#define _UAPI_KTRACER_VERSION_H

/* The release of the module and the programs. Only KTRACER_ABI decides whether they match. */
#define KTRACER_VERSION "0.1.0"

#endif
