/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of libtracefs that we use. There is only the top instance, so @top is always NULL. */
#ifndef SMALL_TRACEFS_H
#define SMALL_TRACEFS_H

#include <stdbool.h>
#include <string.h>

const char *tracefs_tracing_dir(void);
char **tracefs_list_add(char **list, const char *string);
void tracefs_list_free(char **list);
char **tracefs_system_events(const char *top, const char *system);
char *tracefs_instance_file_read(void *top, const char *file, int *size);
char *tracefs_event_file_read(void *top, const char *system, const char *event, const char *file,
			      int *size);
bool tracefs_event_file_exists(void *top, const char *system, const char *event, const char *file);

/* Systems are folders, as their events are. */
#define tracefs_event_systems(top) tracefs_system_events(top, "")

#endif
