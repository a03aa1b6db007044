// SPDX-License-Identifier: GPL-2.0-only
/* The only file of the module that is compiled for ftrace. */
#include "hooks/function.h"

/* To ftrace an empty filter means every function. One that holds this means none. */
noinline void ktracer_never_called(void)
{
	barrier();
}
