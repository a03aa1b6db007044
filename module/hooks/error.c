// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "hooks/error.h"

/**
 * ktracer_refuse() - give the reason for a failure
 * @error: where to
 * @err: a negative errno
 * @format: the reason; it may end in the kernel log, so what is not plain ASCII becomes '?'
 *
 * Context: Any context.
 * Return: @err.
 */
int ktracer_refuse(struct ktracer_error *error, int err, const char *format, ...)
{
	va_list args;
	char *c;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	for (c = error->text; *c; c++)
		if (!isascii(*c) || !isprint(*c))
			*c = '?';
	return err;
}

/* Gives a failure that has no reason yet the one that its errno implies. Returns @err. */
int ktracer_explain(struct ktracer_error *error, int err)
{
	if (!err || error->text[0])
		return err;
	if (err == -ENOMEM)
		return ktracer_refuse(error, err, "out of memory");
	return ktracer_refuse(error, err, "failed with %pe", ERR_PTR(err));
}
