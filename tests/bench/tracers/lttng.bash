# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.

lttng_trace() {
	skip "its modules were not built"
}
