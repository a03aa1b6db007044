# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2028 # The text is for the other shell.
# Presses Tab in an interactive bash that has the completion, on the host or in a guest.

completion=$(realpath "${BASH_SOURCE[0]%/*}/../user/completion.bash")
runner=()

# press KEYS: types a line into a shell, which the command in the array "runner" starts, if any.
press() {
	{
		echo '. /usr/share/bash-completion/bash_completion'
		echo ". ${completion@Q}"
		echo 'words() { printf "%s\n" "${@:2}"; }'
		printf '%s\n' "$1"
	} | INPUTRC=/dev/null HISTFILE='' TERM=dumb LC_ALL=C "${runner[@]}" setsid -w bash --norc -i 2>/dev/null
}

# completes LINE: the arguments that the program gets, after Tab at the end of LINE.
# A "|" is typed after the Tab, to show whether the word was ended.
completes() {
	press "$1"$'\t\\|\001words ' | paste -sd ' '
}

# offers LINE: all that Tab offers at the end of LINE, one a line.
offers() {
	local spy='spy() { _ktrace "$@"; printf "%s\n" "${COMPREPLY[@]}"; }; complete -F spy ktrace-re{ad,port}'

	press "$spy"$'\n'"$1"$'\t\025' | sort
}
