/* SPDX-License-Identifier: GPL-2.0-only */
/* The summary's sections on the utilisation, saturation and errors of each resource. */
#ifndef REPORT_SUMMARY_RESOURCES_H
#define REPORT_SUMMARY_RESOURCES_H

#include "analysis/resources/overview.h"
#include "report/section.h"

#define SUMMARY_LACKS_SWITCHES "no switches; record with -e sched"

int summary_write_resources(struct sections *sections, const struct overview *overview);

#endif
