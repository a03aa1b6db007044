# SPDX-License-Identifier: GPL-2.0-only
# Turns the files of "strace -ff -y -s 0", and then a JSON timeline, into two lists of lines
# "TID NAME PATHS... = RESULT", written to the files "expected" and "actual". Where the timeline
# says that a descriptor refers to something under "folder", both lists have that too.

function number(text,    base, value, i) {
	if (text !~ /^0./)
		return text
	base = sub(/^0x/, "", text) ? 16 : 8
	for (i = 1; i <= length(text); i++)
		value = value * base + index("123456789abcdef", substr(text, i, 1))
	return sprintf("%.0f", value)
}

function member(key) {
	if (!match($0, "\"" key "\":(\"[^\"]*\"|[^,}]*)"))
		return ""
	found = substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 3)
	gsub(/"/, "", found)
	return found
}

function spaced(text) {
	return text == "" ? "" : " " text
}

FILENAME !~ /json$/ {
	tid = FILENAME
	sub(/.*\./, "", tid)
	call = substr($0, 1, index($0, "(") - 1)
	place = ++count[tid]
	if (match($0, /^[a-z0-9_]+\([0-9]+<[^>]*/))
		file[tid, place] = substr($0, index($0, "<") + 1, RLENGTH - index($0, "<"))

	# Of buffers, only this one is printed in spite of "-s 0".
	for (rest = call == "getcwd" ? "" : $0; match(rest, /"[^"]*"/);) {
		call = call spaced(substr(rest, RSTART + 1, RLENGTH - 2))
		rest = substr(rest, RSTART + RLENGTH)
	}
	sub(/.*\) += /, "")
	sub(/<.*/, "")
	line[tid, place] = call " = " ($2 ~ /^E[A-Z_]+$/ ? $2 : number($1))
	next
}

!/"event":"sys_e/ || !((tid = member("tid")) in count) {
	next
}

/"event":"sys_enter"/ {
	call = member("name")
	# What strace's child does before the exec is not traced.
	if (!seen[tid] && tid == first && call != "execve")
		next
	place = ++seen[tid]
	name[tid, place] = call
	path[tid, place] = member("path")
	path2[tid, place] = member("path2")
	result[tid, place] = "?"
	if (index(member("file"), folder) == 1)
		known[tid, place] = member("file")
	next
}

(place = seen[tid]) {
	path[tid, place] = path[tid, place] member("path")
	path2[tid, place] = path2[tid, place] member("path2")
	result[tid, place] = member("errno") != "" ? member("errno") : member("ret")
	# strace also knows the calls of later kernels.
	if (name[tid, place] == "null" && line[tid, place] ~ / = ENOSYS$/)
		line[tid, place] = "null = ENOSYS"
}

END {
	for (tid in count) {
		for (place = 1; place <= count[tid]; place++)
			print tid, line[tid, place] \
				((tid, place) in known ? " on " file[tid, place] : "") >"expected"
		for (place = 1; place <= seen[tid]; place++)
			print tid, name[tid, place] spaced(path[tid, place]) spaced(path2[tid, place]),
				"=", result[tid, place] \
				((tid, place) in known ? " on " known[tid, place] : "") >"actual"
	}
}
