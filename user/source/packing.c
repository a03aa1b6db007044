// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "source/packing.h"

#define UNPACK(tool) "compressed with " tool "; unpack it first: " tool " -dc <FILE >UNPACKED"

static const struct {
	const char *magic;
	const char *advice;
} packings[] = {
	{ "\x1f\x8b", UNPACK("gzip") },
	{ "\3757zXZ", UNPACK("xz") },
	{ "\x28\xb5\x2f\xfd", UNPACK("zstd") },
	{ "\x04\x22\x4d\x18", UNPACK("lz4") },
	{ "BZh", UNPACK("bzip2") },
	{ "makedumpfile",
	  "a dump in makedumpfile's flattened form; rearrange it first: makedumpfile -R DUMP <FILE" },
	{ "KDUMP   ",
	  "a kdump-compressed dump; convert it to ELF first, with the script in ktracer's "
	  "Documentation folder: kdump-to-elf FILE ELF" },
	{ "LibvirtQemud",
	  "a guest's saved state, not an ELF dump; bring it back with virsh restore --paused FILE, "
	  "then: virsh dump --memory-only --format elf GUEST ELF" },
	{ "QEVM",
	  "a guest's saved state, not an ELF dump; load it with QEMU's -S -incoming 'exec:cat FILE', "
	  "then in the monitor: dump-guest-memory ELF" },
};

/* Returns what a file is and how to convert it, or NULL if it is in none of these forms. */
const char *packing_advice(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char start[16] = "";
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = pread(fd, start, sizeof(start), 0);
	close(fd);
	for (size_t i = 0; size > 0 && i < ARRAY_SIZE(packings); i++)
		if (!memcmp(start, packings[i].magic, strlen(packings[i].magic)))
			return packings[i].advice;
	return NULL;
}
