/* SPDX-License-Identifier: GPL-2.0-only */
/* One line for each mode, in the order of --help. NAME_mode is defined in NAME.c. */
/* clang-format off */
MODE(replay)
MODE(record)
MODE(follow)
MODE(snapshot)
MODE(set)
MODE(mark)
MODE(check)
MODE(info)
MODE(list)
MODE(help)
MODE(version)
