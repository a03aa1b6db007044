# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.

empty_trace() {
	local module=$KTRACER_MODULES/tests/fixture/ktracer_empty.ko

	[[ -e $module ]] || skip "no $module; build with: make KTRACER_TESTS=1"
	insmod "$module"
	defer rmmod ktracer_empty
	"${work[@]}"
	recorded=none
}
