// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

/* @code is the negative errno that "%m" stands for. Most callers want error_set(). */
void error_format(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	errno = -code;
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
}
