// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: touch-pages COUNT
 *
 * Takes exactly COUNT page faults in touch_pages().
 */
#include <sys/mman.h>

#include "argument.h"

#define PAGE 4096

/* It shares its page of code with main(), so fetching it takes no fault. */
static __attribute__((noinline, used)) void touch_pages(char *pages, long count)
{
	for (long n = 0; n < count; n++)
		pages[n * PAGE] = 1;
}

int main(int argc, char **argv)
{
	long count = argument(argc, argv, 1);
	char *pages = mmap(NULL, count * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map %ld pages", count);
	/* This fails only where there are no huge pages to avoid. */
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	touch_pages(pages, count);
	return 0;
}
