/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing a source's events, with the filters and the view that the command line chose. */
#ifndef READ_REPLAY_H
#define READ_REPLAY_H

#include "read/mode.h"
#include "source/source.h"

/* How to follow a source that is still being written. */
struct replay_live {
	/*
	 * Called, with all output flushed, whenever timeline_next() gives -EAGAIN; returns 0 when
	 * it is worth asking again, or a negative errno. Optional, if the source itself waits.
	 */
	int (*wait)(void *data, struct error *error);
	void *data; /* for @wait */
};

int replay_timeline(struct source *source, const struct options *options,
		    const struct replay_live *live, struct error *error);

#endif
