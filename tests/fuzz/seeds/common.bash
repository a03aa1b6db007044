# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each script here fills ./seeds for the target of its name, which then runs in the same folder.

set -euo pipefail
# shellcheck source=tests/common.bash
. "${BASH_SOURCE[0]%/*}/../../common.bash"

seed_each_line() {
	local line count=0

	while IFS= read -r line; do
		count=$((count + 1))
		printf %s "$line" >"seeds/$count"
	done
}

# kernel_format NAME ID PRINT [DECLARATION SIZE]...: as in tracefs.
kernel_format() {
	local print=$3 offset=8

	printf 'name: %s\nID: %s\nformat:\n' "$1" "$2"
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n' \
		'unsigned short common_type' 0 2 'unsigned char common_flags' 2 1 'int common_pid' 4 4
	echo
	shift 3
	while (($#)); do
		printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:0;\n' "$1" "$offset" "$2"
		offset=$((offset + $2))
		shift 2
	done
	printf '\nprint fmt: %s\n' "$print"
}

# keep_used_formats FOLDER SCRIPT: parsing the others would take most of a run.
keep_used_formats() {
	awk 'NR == FNR { sub(/.*\//, "", $4); used[$4]; next }
		/^system: / { system_line = $0; is_native = $2 != "test"; next }
		/^name: / { keep = $2 in used || $2 == "lost"; if (keep) print system_line }
		is_native && /^print fmt: / { $0 = "print fmt: \"-\"" }
		keep' "$2" "$1/formats" >formats
	mv formats "$1/formats"
}
