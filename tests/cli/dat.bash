# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # The tests use the variables.
# What the tests of trace.dat share. They run in a scratch folder.

setup() {
	set -o pipefail
	errors=$BATS_TEST_TMPDIR/errors
	sample=$BATS_TEST_DIRNAME/../data/trace-cmd.dat
	cd "$BATS_TEST_TMPDIR" || return
}

# make_dat [OPTION...]: makes ./t.dat from a script on stdin.
make_dat() {
	"$BATS_TEST_DIRNAME/make-dat.py" "$@" >t.dat
}

# The EVENT column of its replay.
dat_events() {
	ktrace-read --replay "$@" t.dat | tail -n +2 | cut -c 50-
}

# dat_report REPORT FILTER
dat_report() {
	ktrace-report "$1" --json t.dat | jq -c "$2"
}
