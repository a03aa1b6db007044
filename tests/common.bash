# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the scripts that run on the host share.

top=$(realpath "${BASH_SOURCE[0]%/*}/..")
cache=$(realpath -m "${KTRACER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ktracer}")
test_kernels=(6.1 6.12 6.12-rt debug)

# An ordinary user's PATH lacks depmod and modprobe.
PATH=$PATH:/usr/sbin:/sbin

# The flags and variables of a calling make are not meant for the builds started from here.
unset MAKEFLAGS MAKELEVEL MFLAGS

say() {
	echo "${0#"$top"/}: $*" >&2
}

die() {
	say "$@"
	exit "${die_status:-1}"
}

# Prints the comment that opens the calling script.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0"
}

is_test_kernel() {
	[[ " ${test_kernels[*]} " == *" $1 "* ]]
}

require_test_kernel() {
	is_test_kernel "$1" || die "$1: no such test kernel; choose from: ${test_kernels[*]}"
}

# lock FILE: holds FILE's lock until the calling shell exits.
lock() {
	local fd

	mkdir -p "${1%/*}"
	exec {fd}>"$1"
	flock -n "$fd" && return
	say "waiting for $1"
	flock "$fd"
}

# build TARGET...: runs the top Makefile quietly, one caller at a time.
build() (
	lock "$top/build/.lock"
	make -s -j"$(nproc)" -C "$top" "$@" >&2
)

# Some virtual machines offer a /dev/kvm on which guests hang; they lack the CPU flag.
use_kvm() {
	case ${KTRACER_ACCEL:-} in
	kvm) true ;;
	tcg) false ;;
	'') [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo ;;
	*) die "KTRACER_ACCEL=$KTRACER_ACCEL: choose kvm or tcg" ;;
	esac
}

# unpack FOLDER APT-ARGUMENT...: downloads packages and extracts them into FOLDER.
unpack() {
	local folder=$1 deb
	shift

	mkdir -p "$folder"
	(cd "$folder" && apt-get -o APT::Sandbox::User="$(id -un)" download "$@") ||
		die "download failed; if the package lists are old, run: sudo apt-get update"
	for deb in "$folder"/*.deb; do
		dpkg -x "$deb" "$folder"
		rm "$deb"
	done
}
