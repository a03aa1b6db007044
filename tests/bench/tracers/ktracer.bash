# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.

ktracer=/sys/kernel/debug/ktracer

declare -A ktracer_lists=(
	[syscall]=syscalls
	[sched]='sched:sched_switch,sched:sched_waking'
	[function]=function:$probed
	[kprobe]=kprobe:$probed
	[call]=call:$probed
)

ktracer_load() {
	insmod "$KTRACER_KO" "$@"
	defer rmmod ktracer
}

# ktracer_estimate [FILE]: what the reader tells its user that the tracing cost.
ktracer_estimate() {
	[[ $row != hackbench ]] || return 0
	[[ $(ktrace-read --info --json "$@") =~ \"cost\":\{\"ns\":([0-9]+) ]] ||
		die "ktrace-read --info gave no estimate"
	estimate=${BASH_REMATCH[1]}
}

# ktracer_trace GROUPS: the flight recorder.
ktracer_trace() {
	if [[ $1 == default ]]; then
		ktracer_load
	else
		ktracer_load "events=$(translate ktracer_lists "$1" ,)"
	fi
	"${work[@]}"
	echo none >"$ktracer/control"
	recorded=$(awk -F '[ =]' '/^cpu[0-9]+:/ { n += $5 - $7 } END { print n }' "$ktracer/status")
	ktracer_estimate
}

# ktracer_record GROUPS: every task to a file, with the default buffers.
ktracer_record() {
	local list=() totals

	[[ $1 == default ]] || list=(-e "$(translate ktracer_lists "$1" ,)")
	ktracer_load events=none
	totals=$(ktrace-read --record --json -a "${list[@]}" -o "$scratch/trace" -- "${work[@]}")
	[[ $totals =~ \"lost\":0[,}] ]] || die "events were lost: $totals"
	[[ $totals =~ \"recorded\":([0-9]+) ]]
	recorded=${BASH_REMATCH[1]}
	ktracer_estimate "$scratch/trace"
}

ktracer_sample() {
	ktracer_load events=none
	ktrace-read --record -e sample:99 -o "$scratch/trace" -- "${work[@]}"
	[[ $(ktrace-report profile --json "$scratch/trace") =~ \"samples\":([0-9]+) ]]
	recorded=${BASH_REMATCH[1]}
}

# ktracer_filter_out GROUPS: a capture of another process, which starts only when the hooks are
# attached. The pause lets the reader finish its own start.
ktracer_filter_out() {
	local reader

	ktracer_load events=none
	mkfifo "$scratch/armed" "$scratch/done"
	# shellcheck disable=SC2016 # The inner shell expands it.
	ktrace-read --record --json -e "$(translate ktracer_lists "$1" ,)" -o "$scratch/trace" -- \
		sh -c 'echo >"$0/armed"; read -r _ <"$0/done"' "$scratch" >"$scratch/totals" &
	reader=$!
	read -r -t 60 <>"$scratch/armed" || die "the capture did not start"
	sleep 0.5
	"${work[@]}"
	echo >"$scratch/done"
	wait "$reader"
	[[ $(<"$scratch/totals") =~ \"recorded\":([0-9]+) ]]
	((BASH_REMATCH[1] > 0 && BASH_REMATCH[1] < 1000)) ||
		die "the capture should hold its target's few events, and has ${BASH_REMATCH[1]}"
	recorded=none
}

ktracer_idle() {
	ktracer_load events=none
	work_at_best
	recorded=none
}
