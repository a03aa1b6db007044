# SPDX-License-Identifier: GPL-2.0-only
# Prints the values of "keys" for each event of a JSON timeline whose name matches "events".
# jq takes far longer to start under emulation. Values must hold no quotes or brackets.

function value(text, key) {
	if (!match(text, "\"" key "\":(\"[^\"]*\"|\\[[^]]*\\]|[^,}]*)"))
		return "-"
	text = substr(text, RSTART + length(key) + 3, RLENGTH - length(key) - 3)
	gsub(/[]["]/, "", text)
	return text
}

BEGIN {
	count = split(keys, key, " ")
	wanted = "\"event\":\"(" events ")\""
}

$0 ~ wanted {
	at = index($0, "\"fields\":")
	head = substr($0, 1, at)
	fields = substr($0, at)
	for (i = 1; i <= count; i++)
		printf "%s%s", key[i] ~ /^\./ ? value(fields, substr(key[i], 2)) : value(head, key[i]),
			i < count ? " " : "\n"
}
