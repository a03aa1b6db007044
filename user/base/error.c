// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

/**
 * error_format() - describe a failure; error_set() is the usual way in
 * @error: receives the sentence
 * @code: the negative errno that "%m" stands for
 * @format: as for printf()
 * @...: its arguments
 */
void error_format(struct error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	errno = -code;
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
}
