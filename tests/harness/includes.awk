# SPDX-License-Identifier: GPL-2.0-only
# Checks that includes flow one way. File names must be relative to the top of the checkout.

function layers(side, list,    names, count, i) {
	count = split(list, names)
	for (i = 1; i <= count; i++)
		rank[side, names[i]] = i
}

function complain(text) {
	print FILENAME ":" FNR ": " text
	failed = 1
}

# A folder includes only itself and those to its right. Files above the folders may include all.
BEGIN {
	layers("module", "debugfs instance hooks event ring compat")
	layers("user", "read report export analysis capture timeline source symbols base")
}

FNR == 1 {
	depth = split(FILENAME, path, "/")
	side = path[1]
	own = 0
	if (depth > 2 && (side, path[2]) in rank)
		own = rank[side, path[2]]
	else if (depth > 2)
		complain(path[2] "/ has no place in the order in tests/harness/includes.awk")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
	match($0, /["<][^">]*/)
	quoted = substr($0, RSTART, 1) == "\""
	header = substr($0, RSTART + 1, RLENGTH - 1)
	ours = split(header, part, "/") > 1 && (side, part[1]) in rank

	if (header ~ /\.\.\// || quoted != ours)
		complain(header ": write \"folder/file.h\" for a header of " side "/, else <file.h>")
	else if (ours && rank[side, part[1]] < own)
		complain(path[2] "/ must not include " part[1] "/, which is to its left")
}

END { exit failed }
