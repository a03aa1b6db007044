# SPDX-License-Identifier: GPL-2.0-only
# The parts of an event that no later release may report differently.
[.ts, .cpu, .tid, .comm, .event,
 (.fields | .name, .ret, .path, .func, .next_pid, .prev_state, .count, .cause | values)] | @tsv
