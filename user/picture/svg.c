// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "picture/svg.h"

/* Starts a file that is its owner's alone, as a recording is. It needs svg_close() on success. */
int svg_create(struct output *out, const char *path, struct error *error)
{
	const int flags = O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC;
	struct stat status;
	int fd;

	if (!lstat(path, &status) && S_ISREG(status.st_mode) && !access(path, W_OK))
		unlink(path);
	fd = open(path, flags | O_EXCL, 0600);
	if (fd >= 0)
		file_give_to_user(fd);
	else if (errno == EEXIST)
		fd = open(path, flags | O_TRUNC, 0600);
	if (fd < 0)
		return error_set(error, -errno, "%s: cannot create: %m", path);
	output_init(out, fd);
	output_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	return 0;
}

static const struct replacement {
	const char *from;
	const char *to;
} replacements[] = {
	{ "&", "&amp;" },
	{ "<", "&lt;" },
	{ ">", "&gt;" },
	{ "\"", "&quot;" },
	{ "'", "&apos;" },
	/* These two are valid UTF-8, but no XML document may hold them. */
	{ "\xef\xbf\xbe", "\\xef\\xbf\\xbe" },
	{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
};

static const struct replacement *find_replacement(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(replacements); i++)
		if (!strncmp(text, replacements[i].from, strlen(replacements[i].from)))
			return &replacements[i];
	return NULL;
}

/* Writes any bytes as the content of an element or attribute, spelt as on a terminal. */
void svg_text(struct output *out, const char *text)
{
	const char *plain = text;

	while (*text) {
		const struct replacement *replacement = find_replacement(text);

		if (!replacement) {
			text++;
			continue;
		}
		escape_text(out, plain, text - plain);
		output_string(out, replacement->to);
		text += strlen(replacement->from);
		plain = text;
	}
	escape_text(out, plain, text - plain);
}

int svg_close(struct output *out, const char *path, struct error *error)
{
	int err = output_flush(out);

	if (close(out->fd) && !err)
		err = -errno;
	return err ? error_set(error, err, "%s: cannot write: %m", path) : 0;
}
