// SPDX-License-Identifier: GPL-2.0-only
/* The tree of files. An open one holds a reference to the module, so none outlives it. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "debugfs/debugfs.h"

static const struct view_file {
	const char *name;
	ktracer_view_fn *view;
} view_files[] = {
	{ "status", ktracer_view_status },     { "formats", ktracer_view_formats },
	{ "syscalls", ktracer_view_syscalls }, { "tasks", ktracer_view_tasks },
	{ "clock", ktracer_view_clock },       { "error", ktracer_view_error },
};

static struct dentry *root;

static int view_file_open(struct inode *inode, struct file *file)
{
	const struct view_file *row = inode->i_private;

	return ktracer_view_open(file, row->view, 0);
}

static int ring_file_open(struct inode *inode, struct file *file)
{
	return ktracer_view_open(file, ktracer_view_ring, (unsigned long)inode->i_private);
}

/* With no write, ioctl or mmap, lockdown lets these be read. */
static const struct file_operations view_file_fops = {
	.owner = THIS_MODULE,
	.open = view_file_open,
	.read = ktracer_view_read,
	.llseek = default_llseek,
	.release = ktracer_view_release,
};

static const struct file_operations ring_file_fops = {
	.owner = THIS_MODULE,
	.open = ring_file_open,
	.read = ktracer_view_read,
	.llseek = default_llseek,
	.release = ktracer_view_release,
};

static int add_file(struct dentry *parent, const char *name, umode_t mode, const void *data,
		    const struct file_operations *fops)
{
	return PTR_ERR_OR_ZERO(debugfs_create_file_unsafe(name, mode, parent, (void *)data, fops));
}

static int add_files(void)
{
	struct dentry *per_cpu = debugfs_create_dir("per_cpu", root);
	int err = PTR_ERR_OR_ZERO(per_cpu);
	unsigned long i;
	char name[24];

	for_each_possible_cpu(i) {
		snprintf(name, sizeof(name), "cpu%lu", i);
		err = err ?: add_file(per_cpu, name, 0400, (void *)i, &ring_file_fops);
	}
	for (i = 0; i < ARRAY_SIZE(view_files); i++)
		err = err   ?:
			      add_file(root, view_files[i].name, 0400, &view_files[i],
				       &view_file_fops);
	err = err ?: add_file(root, "control", 0600, NULL, &ktracer_control_fops);
	return err ?: add_file(root, "mark", 0200, NULL, &ktracer_mark_fops);
}

/* These files are the module's only interface, so unlike a driver it fails without them. */
int ktracer_debugfs_create(struct ktracer_error *error)
{
	int err;

	if (!IS_ENABLED(CONFIG_DEBUG_FS))
		return ktracer_refuse(error, -ENODEV,
				      "this kernel was built without CONFIG_DEBUG_FS");
	root = debugfs_create_dir("ktracer", NULL);
	err = PTR_ERR_OR_ZERO(root) ?: add_files();
	if (!err)
		return 0;
	debugfs_remove(root);
	return ktracer_refuse(error, err, "cannot make files in debugfs (%pe); is debugfs=off set?",
			      ERR_PTR(err));
}

void ktracer_debugfs_remove(void)
{
	debugfs_remove(root);
}
