# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Drives "ktrace-report view" in tmux: for the tests on the host and in guests, and the benchmark.
# The caller sets $socket, and calls view_stop when it is done.

in_tmux() {
	tmux -u -f /dev/null -S "${socket:?}" "$@" 3>&-
}

# view_shell WIDTH HEIGHT COMMAND: the pane outlasts the command, and says how that ended.
view_shell() {
	view_stop
	LC_ALL=C.UTF-8 in_tmux new-session -d -x "$1" -y "$2" env TERM=screen bash -c "$3; echo \"status \$?\"; sleep 1h"
}

# view [OPTION...] [FILE]: at 80x24
view() {
	view_shell 80 24 "ktrace-report view ${*@Q}"
	glimpses '\A \S+.* \||status \d'
}

# A server that is exiting still accepts clients, and then drops them. The next needs a new socket.
view_stop() {
	in_tmux kill-server 2>/dev/null || true
	while in_tmux has-session 2>/dev/null; do sleep 0.01; done
	rm -f "$socket"
}

# keys KEY...: by tmux's names; any other word is typed as it stands.
keys() {
	in_tmux send-keys -- "$@"
}

# sees REGEX...: waits until the screen matches all and nothing is being read. Leaves it in $screen.
sees() {
	glimpses '\A(?!.* (reading|surveying|exporting)[ ,])' "$@"
}

# glimpses REGEX...: likewise, at any moment. They are Perl's, and may span lines.
glimpses() {
	local deadline=$((SECONDS + ${patience:-120})) regex

	while screen=$(in_tmux capture-pane -p); do
		for regex; do
			LC_ALL=C.UTF-8 grep -qzP -- "$regex" <<<"$screen" && continue
			((SECONDS < deadline)) || break 2
			sleep "${pause:-0.05}"
			continue 2
		done
		return 0
	done
	printf 'the screen lacks: %s\n%s\n' "$regex" "$screen" >&2
	return 1
}

# click X Y [BUTTON]: from 1. The wheel is 64 for up and 65 for down. It is in the encoding
# that the terminfo entry "screen" asks for.
click() {
	local -a bytes

	read -ra bytes < <(printf '1b 5b 4d %x %x %x ' $((32 + ${3:-0})) $((32 + $1)) $((32 + $2)) \
		35 $((32 + $1)) $((32 + $2)) && echo)
	in_tmux send-keys -H "${bytes[@]:0:$# > 2 ? 6 : 12}"
}

# The viewer's own process.
view_pid() {
	pgrep -P "$(in_tmux display -p '#{pane_pid}')" -x ktrace-report
}
