// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder: the instance that lives as long as the module. */
#include "instance/recorder.h"

static DEFINE_MUTEX(recorder_lock);
static struct ktracer_instance *recorder;

/* Returns the flight recorder, which is the caller's until it unlocks, or NULL if it is killed. */
struct ktracer_instance *ktracer_recorder_lock(void)
{
	return mutex_lock_killable(&recorder_lock) ? NULL : recorder;
}

void ktracer_recorder_unlock(void)
{
	mutex_unlock(&recorder_lock);
}

static int recorder_replace(const char *events, size_t size, struct ktracer_error *error)
{
	struct ktracer_instance *other;
	int err;

	lockdep_assert_held(&recorder_lock);

	other = ktracer_instance_create(KTRACER_MODE_OVERWRITE, size, error);
	if (IS_ERR(other))
		return PTR_ERR(other);
	err = ktracer_instance_configure(other, events, error);
	if (!err)
		swap(recorder, other);
	if (other)
		ktracer_instance_destroy(other);
	return err;
}

/**
 * ktracer_recorder_set() - change the flight recorder, whole or not at all
 * @settings: the change; the first, which makes the recorder, has both a list and a size
 * @error: why it was refused
 *
 * Context: Process context.
 * Return: 0 or a negative errno.
 */
int ktracer_recorder_set(const struct ktracer_settings *settings, struct ktracer_error *error)
{
	const char *events;
	size_t size;
	int err;

	if (mutex_lock_killable(&recorder_lock))
		return -EINTR;
	events = settings->events ?: recorder->events;
	size = settings->size ?: recorder->sink.rings.size;
	if (!recorder || settings->clear || size != recorder->sink.rings.size)
		err = recorder_replace(events, size, error);
	else
		err = ktracer_instance_configure(recorder, events, error);
	mutex_unlock(&recorder_lock);
	return err;
}

/* Called when no file can reach the recorder any more. */
void ktracer_recorder_destroy(void)
{
	ktracer_instance_destroy(recorder);
	recorder = NULL;
}
