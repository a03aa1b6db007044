# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Reads the man pages, on the host or in a guest.

documentation=$(realpath "${BASH_SOURCE[0]%/*}/../Documentation")

# roff PAGE: the man page, such as ktr.5, as it is installed.
roff() {
	"$documentation/to-man" "$documentation/$1.md"
}

# terms PAGE HEADING [END]: what the page defines under HEADING, one a line, as far as the next
# heading that matches END: by default, the next section.
terms() {
	roff "$1" | sed -E 's/\\f[BIRP]|\\&//g; s/\\-/-/g' | awk -v title="$2" -v end="${3:-^.SH}" '
		$0 ~ end { is_inside = 0 }
		last ~ /^\.S[HS]$/ && $0 == title { is_inside = 1 }
		last == ".TP" && is_inside { gsub(/, /, "\n"); print }
		{ last = $0 }' | sort
}
