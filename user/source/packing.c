// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "source/packing.h"

static const struct packing packings[] = {
	{ "\x1f\x8b", "compressed with gzip", "gzip -dc <FILE >UNPACKED" },
	{ "\3757zXZ", "compressed with xz", "xz -dc <FILE >UNPACKED" },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -dc <FILE >UNPACKED" },
	{ "\x04\x22\x4d\x18", "compressed with lz4", "lz4 -dc <FILE >UNPACKED" },
	{ "BZh", "compressed with bzip2", "bzip2 -dc <FILE >UNPACKED" },
	{ "LibvirtQemud", "a guest's saved state",
	  "virsh restore --paused FILE; virsh dump --memory-only --format elf GUEST ELF" },
	{ "QEVM", "a guest's saved state",
	  "start QEMU with -S -incoming 'exec:cat FILE', and tell it to dump-guest-memory ELF" },
};

/* Returns the form that a file is in, or NULL. */
const struct packing *packing_of(const char *path)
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
			return &packings[i];
	return NULL;
}
