/* SPDX-License-Identifier: GPL-2.0-only */
/* One line for each report, in the order of --help. NAME_report is defined in NAME.c. */
/* clang-format off */
REPORT(profile)
REPORT(offcpu)
REPORT(memory)
REPORT(power)
