// SPDX-License-Identifier: GPL-2.0-only
/* The "control" and "error" files. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "debugfs/debugfs.h"
#include "hooks/list.h"
#include "instance/recorder.h"

#define CONTROL_MAX (KTRACER_LIST_MAX + 64)

static DEFINE_SPINLOCK(last_error_lock);
static struct ktracer_error last_error;

struct ktracer_blob *ktracer_view_error(struct ktracer_instance *instance, unsigned int cpu)
{
	struct ktracer_blob *blob = ktracer_blob_create(sizeof(last_error.text) + 1);

	if (!blob)
		return NULL;
	spin_lock(&last_error_lock);
	blob->size = last_error.text[0] ?
			     scnprintf(blob->data, blob->size, "%s\n", last_error.text) :
			     0;
	spin_unlock(&last_error_lock);
	return blob;
}

static struct ktracer_blob *view_settings(struct ktracer_instance *instance, unsigned int cpu)
{
	struct ktracer_blob *blob = ktracer_blob_create(strlen(instance->events) + 64);

	if (blob)
		blob->size = scnprintf(blob->data, blob->size, "events=%s buffer_kb=%zu\n",
				       instance->events, instance->sink.rings.size / 1024);
	return blob;
}

static int control_parse_word(struct ktracer_settings *settings, const char *word,
			      struct ktracer_error *error)
{
	u64 buffer_kb;

	if (!strcmp(word, "clear")) {
		settings->clear = true;
		return 0;
	}
	if (strstarts(word, "buffer_kb=")) {
		if (kstrtou64(word + strlen("buffer_kb="), 10, &buffer_kb))
			return ktracer_refuse(error, -EINVAL, KTRACER_ITEM "not a number of KiB",
					      word);
		return ktracer_instance_ring_size(buffer_kb, &settings->size, error);
	}
	if (settings->list.events)
		return ktracer_refuse(error, -EINVAL,
				      KTRACER_ITEM
				      "a second event list; join them with a comma and no space",
				      word);
	settings->list.events = word + str_has_prefix(word, "events=");
	return 0;
}

static int control_apply(char *text, size_t length, struct ktracer_error *error)
{
	struct ktracer_settings settings = {};
	char *word;
	int err;

	if (strlen(text) != length)
		return ktracer_refuse(error, -EINVAL, "the settings hold a NUL byte");
	while ((word = strsep(&text, " \t\r\n"))) {
		err = *word ? control_parse_word(&settings, word, error) : 0;
		if (err)
			return err;
	}
	if (!settings.list.events && !settings.size && !settings.clear)
		return ktracer_refuse(error, -EINVAL, "expected events=LIST, buffer_kb=N or clear");
	return ktracer_recorder_set(&settings, error);
}

static int control_take(const char __user *from, size_t count, struct ktracer_error *error)
{
	char *text;
	int err;

	if (count > CONTROL_MAX)
		return ktracer_refuse(error, -E2BIG, "the settings are longer than %d bytes",
				      CONTROL_MAX);
	text = kvzalloc(count + 1, KTRACER_GFP_LARGE);
	if (!text)
		return -ENOMEM;
	err = copy_from_user(text, from, count) ? -EFAULT : control_apply(text, count, error);
	kvfree(text);
	return err;
}

static ssize_t control_write(struct file *file, const char __user *from, size_t count,
			     loff_t *position)
{
	struct ktracer_error error = {};
	int err = ktracer_explain(&error, control_take(from, count, &error));

	spin_lock(&last_error_lock);
	last_error = error;
	spin_unlock(&last_error_lock);
	return err ?: (ssize_t)count;
}

static int control_open(struct inode *inode, struct file *file)
{
	return file->f_mode & FMODE_READ ? ktracer_view_open(file, view_settings, 0) : 0;
}

const struct file_operations ktracer_control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = ktracer_view_read,
	.write = control_write,
	.llseek = default_llseek,
	.release = ktracer_view_release,
};
