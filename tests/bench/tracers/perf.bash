# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # measure has the other variables, and uses these.

perf_count() {
	recorded=$(perf report --stats -i "$scratch/trace" |
		awk '$1 == "SAMPLE" && !seen++ { print $3 }')
}

# The rings hold the whole run, so that perf, like the others, writes no file meanwhile.
perf_trace() {
	local options=(-e "$(translate kernel_events "$1" ' ' | tr ' ' ,)")

	[[ $1 != function ]] || options+=(--filter "ip == $probed")
	define_probes "$1"
	perf record -a -m 128M --overwrite --synth=no --no-bpf-event --no-buildid \
		--no-buildid-cache -o "$scratch/trace" "${options[@]}" -- "${work[@]}"
	perf_count
}

# perf_script_ns OPTION...: how long it takes to name the samples.
perf_script_ns() {
	local start=${EPOCHREALTIME/./}

	perf script -i "$scratch/trace" -F ip,sym "$@" >/dev/null
	echo $(((${EPOCHREALTIME/./} - start) * 1000))
}

# ktracer unwinds while the work runs, so what perf needs for that afterwards is added.
perf_sample() {
	local elapsed made

	perf record -e cpu-clock -F 99 --call-graph dwarf --no-bpf-event --no-buildid \
		--no-buildid-cache -o "$scratch/trace" -- "${work[@]}"
	perf_count
	read -r elapsed made <"$folder/output"
	perf_script_ns >/dev/null # Fills the page cache.
	elapsed=$((elapsed + $(perf_script_ns) - $(perf_script_ns --hide-call-graph)))
	echo "$elapsed $made" >"$folder/output"
}
