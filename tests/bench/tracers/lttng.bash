# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.
# LTTng as a flight recorder, from the folder that build-lttng made for a guest.

# It has no function tracer: its "function" is a kretprobe that records both ends.
declare -A lttng_events=(
	[syscall]='--syscall --all'
	[sched]='sched_switch,sched_waking'
	[kprobe]="--probe $probed hit"
	[call]="--function $probed call"
)

# The kernel lists the latest module first.
lttng_unload() {
	awk '/^lttng/ { print $1 }' /proc/modules | xargs -r rmmod
}

lttng_stop_daemon() {
	kill "$1"
	wait "$1"
}

lttng_start_daemon() {
	local root=$KTRACER_LTTNG/usr tries=600

	export PATH=$root/bin:$PATH LD_LIBRARY_PATH=$root/lib/x86_64-linux-gnu
	export LTTNG_SESSION_CONFIG_XSD_PATH=$root/share/xml/lttng LTTNG_HOME=$scratch
	# It loads its modules itself, and looks for them only in /lib/modules.
	# shellcheck disable=SC2016 # The inner shell expands it.
	unshare --mount sh -c 'mount -t overlay -o "lowerdir=$0/lib:/lib" lttng /lib && exec "$@"' \
		"$KTRACER_LTTNG" lttng-sessiond --kmod-probes=sched \
		--consumerd64-path="$LD_LIBRARY_PATH/lttng/libexec/lttng-consumerd" &
	defer lttng_stop_daemon $!
	until lttng --no-sessiond list &>/dev/null; do
		kill -0 $! || die "lttng-sessiond failed"
		((--tries)) || die "lttng-sessiond does not answer"
		sleep 0.1
	done
}

lttng_trace() {
	local group options

	[[ ${KTRACER_LTTNG:-} ]] || skip "it is built only for the guests of tests/bench/run"
	[[ -e $KTRACER_LTTNG/ready ]] || skip "$(<"$KTRACER_LTTNG/skipped")"
	defer lttng_unload
	lttng_start_daemon
	lttng --no-sessiond create bench --snapshot --output "$scratch/trace"
	lttng enable-channel --kernel --subbuf-size 16M --num-subbuf 4 ring
	lttng add-context --kernel --channel ring --type tid
	for group in ${1//,/ }; do
		read -ra options <<<"${lttng_events[$group]}"
		lttng enable-event --kernel --channel ring "${options[@]}"
	done
	lttng start
	"${work[@]}"
	lttng stop
	lttng snapshot record
	lttng destroy
	recorded=$(babeltrace2 "$scratch/trace" -c sink.utils.counter -p step=+0 |
		awk '$2 == "Event" { print $1 }')
}
