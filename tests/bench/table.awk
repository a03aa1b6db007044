# SPDX-License-Identifier: GPL-2.0-only
# See "table". The first file has the limits.

function number(value) {
	return sprintf(value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value)
}

function find_limit(row, peer,    i) {
	for (i = 1; i <= limits; i++)
		if (row ~ limit_row[i] && peer == limit_peer[i])
			return i
	return 0
}

function verdict(i, result) {
	if (result > limit[i] + 0) {
		missed++
		return "MISSED"
	}
	held++
	return aim[i] != "-" && result <= aim[i] + 0 ? "ok, aim met" : "ok"
}

function print_line(row, ours, peer, theirs, result, most, best, word,    line) {
	line = sprintf("%-24s %8s  %-10s %8s %8s %7s %6s  %s", row, ours, peer, theirs, result,
		       most, best, word)
	sub(/ +$/, "", line)
	print line
}

# The row's name and ktracer's figure go on its first line only.
function print_comparison(row, peer,    ours, theirs, i, result, shown, word) {
	ours = value[row, "ktracer"]
	theirs = value[row, peer]
	i = find_limit(row, peer)
	if (ours == "" || (peer != "-" && theirs <= 0)) {
		i = 0
	} else if (test[i] == "is") {
		result = int(ours + 0.5)
	} else if (test[i] == "over") {
		result = ours - theirs
		shown = sprintf("%+.1f", result)
	} else if (peer != "-") {
		result = ours / theirs
		shown = sprintf("%.3fx", result)
		if (test[i] == "within" && result < 1)
			result = result > 0 ? 1 / result : limit[i] + 1
	}
	if (i)
		word = verdict(i, result)
	print_line(row in named ? "" : row, row in named || ours == "" ? "" : number(ours),
		   peer == "-" ? "" : peer, peer == "-" ? "" : number(theirs), shown,
		   i ? limit[i] : "", i && aim[i] != "-" ? aim[i] : "", word)
	named[row]
}

function print_row(row,    count, list, i) {
	count = split(peers[row], list)
	if ((row, "ktracer") in value && (!count || find_limit(row, "-")))
		print_comparison(row, "-")
	for (i = 1; i <= count; i++)
		print_comparison(row, list[i])
}

# The estimates come among the rows that they are for, and are shown after them.
function print_section(    i) {
	if (!rows)
		return
	print_line("ROW", "KTRACER", "PEER", "", "RATIO", "LIMIT", "AIM", "VERDICT")
	for (i = 1; i <= rows; i++)
		if (order[i] !~ /^estimate-/)
			print_row(order[i])
	for (i = 1; i <= rows; i++)
		if (order[i] ~ /^estimate-/)
			print_row(order[i])
	print ""
	rows = 0
}

NR == FNR {
	if (!NF || /^#/)
		next
	sub(/\*$/, ".*", $1)
	limit_row[++limits] = "^" $1 "$"
	test[limits] = $2
	limit_peer[limits] = $3
	limit[limits] = $4
	aim[limits] = $5
	next
}

/^#/ {
	print_section()
	print substr($0, 3)
	next
}

$3 == "skipped" {
	tracer = $2
	sub(/^[^ ]+ [^ ]+ skipped /, "")
	if (!skipped[tracer, $0]++)
		notes = notes "Skipped " tracer ": " $0 "\n"
	next
}

NF != 3 || $3 !~ /^-?[0-9]+(\.[0-9]+)?$/ {
	notes = notes "FAILED: " $0 "\n"
	failed++
	next
}

{
	if (!seen[$1]++)
		order[++rows] = $1
	figures++
	value[$1, $2] = $3 + 0
	if ($2 != "ktracer")
		peers[$1] = peers[$1] " " $2
}

END {
	print_section()
	if (!figures) {
		notes = notes "FAILED: nothing was measured\n"
		failed++
	}
	printf "%s%d limits held, %d missed, %d measurements failed\n", notes, held, missed, failed
	exit missed || failed
}
