// SPDX-License-Identifier: GPL-2.0-only
/* The "mark" file. */
#include <linux/module.h>
#include <linux/slab.h>

#include "debugfs/debugfs.h"

static ssize_t mark_write(struct file *file, const char __user *from, size_t count,
			  loff_t *position)
{
	size_t length;
	char *text;

	if (!count)
		return 0;
	/* The newline that echo adds is not part of the mark. */
	if (count > KTRACER_MARK_MAX + 1)
		return -EMSGSIZE;
	text = memdup_user(from, count);
	if (IS_ERR(text))
		return PTR_ERR(text);

	length = count - (text[count - 1] == '\n');
	if (length <= KTRACER_MARK_MAX)
		ktracer_instances_mark(text, length);
	kfree(text);
	return length <= KTRACER_MARK_MAX ? (ssize_t)count : -EMSGSIZE;
}

const struct file_operations ktracer_mark_fops = {
	.owner = THIS_MODULE,
	.write = mark_write,
	.llseek = noop_llseek,
};
