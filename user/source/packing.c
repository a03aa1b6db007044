// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "source/packing.h"

#define CONVERT "convert it first: "
#define FTRACE_TEXT "ftrace's text, which lacks the events' fields"
#define FTRACE_ADVICE "give the trace.dat; trace-cmd extract makes one from the kernel's buffer"

static const struct packing packings[] = {
	{ "\x1f\x8b", "compressed with gzip", CONVERT "gzip -dc <FILE >UNPACKED" },
	{ "\3757zXZ", "compressed with xz", CONVERT "xz -dc <FILE >UNPACKED" },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", CONVERT "zstd -dc <FILE >UNPACKED" },
	{ "\x04\x22\x4d\x18", "compressed with lz4", CONVERT "lz4 -dc <FILE >UNPACKED" },
	{ "BZh", "compressed with bzip2", CONVERT "bzip2 -dc <FILE >UNPACKED" },
	{ "PERFILE2", "a perf.data",
	  "read it with perf report, or record with ktrace-read --record" },
	{ "# tracer: ", FTRACE_TEXT, FTRACE_ADVICE },
	{ "cpus=", FTRACE_TEXT, FTRACE_ADVICE },
	{ "version = ", FTRACE_TEXT, FTRACE_ADVICE },
	{ "LibvirtQemud", "a guest's saved state",
	  CONVERT "virsh restore --paused FILE; virsh dump --memory-only --format elf GUEST ELF" },
	{ "QEVM", "a guest's saved state",
	  CONVERT
	  "start QEMU with -S -incoming 'exec:cat FILE', and tell it to dump-guest-memory ELF" },
};

/* What trace_pipe gives has no heading. */
#define FTRACE_LINE "*-[0-9]* \\[[0-9]*] *[0-9].[0-9]*: *"
static const struct packing piped = { "", FTRACE_TEXT, FTRACE_ADVICE };

/* Returns the form that a file is in, or NULL. */
const struct packing *packing_of(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char start[128] = "";
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = pread(fd, start, sizeof(start) - 1, 0);
	close(fd);
	for (size_t i = 0; size > 0 && i < ARRAY_SIZE(packings); i++)
		if (!memcmp(start, packings[i].magic, strlen(packings[i].magic)))
			return &packings[i];
	return fnmatch(FTRACE_LINE, start, 0) ? NULL : &piped;
}
