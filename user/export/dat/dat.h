/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace.dat of version 6 being made. trace-cmd.dat.v6(5) describes the file. */
#ifndef EXPORT_DAT_DAT_H
#define EXPORT_DAT_DAT_H

#include "export/dat/entry.h"
#include "export/dat/names.h"
#include "export/exporter.h"

/**
 * struct dat_export - all that the file is made from
 * @export: the request
 * @machine: the machine that was traced
 * @types: the types of its events
 * @names: what they refer to
 * @pages: the events
 * @entry: the latest of them
 * @is_in_gap: for each stream, whether the file has opened a gap in it
 */
struct dat_export {
	struct conversion *export;
	struct dat_machine machine;
	struct dat_targets types;
	struct dat_names names;
	struct dat_pages pages;
	struct dat_entry entry;
	bool is_in_gap[];
};

int dat_write_header(const struct dat_export *dat);

#endif
