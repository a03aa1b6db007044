# SPDX-License-Identifier: GPL-2.0-only
# Graphs of the kernel's own code, against function_graph and what that code is known to return.
# Each capture patches every function of the kernel, so one serves several tests.
# kernels: 6.12 (6.1 6.12-rt debug)
# on 6.1: function_graph
# on debug: a depth ends

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

root=filename_lookup
folder=$BATS_FILE_TMPDIR
file=$folder/graph.ktr

# Looks a name up 20 times. tmpfs refuses it in simple_lookup(), as it is too long.
look_up() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	"$@" bash -c 'for _ in {1..20}; do [[ -e $0 ]]; done; :' "/dev/shm/$(printf %0300d 0)"
}

# Takes lines "DEPTH FUNCTION", and prints the tree of that name which comes most often. The others
# had to refill a cache. What an interrupt does before and after it counts as one is left out, and
# so are a kernel's self-checks that every probe runs.
usual_tree() {
	mawk '
		function end() { if (tree ~ / simple_lookup/ && ++seen[tree] > seen[best]) best = tree; tree = "" }
		$1 == 0 { end() }
		edge && $1 > edge { next }
		{ edge = $2 ~ /^(irq_(enter|exit)_rcu|do_softirq_own_stack|idle_cpu|__hrtimer_rearm_deferred|handle_softirqs)$/ ? $1 : 0 }
		edge { next }
		$2 !~ /^rcu_(read_lock.*_held|.*_online)/ { tree = tree $0 "\n" }
		END { end(); printf "%s", best }'
}

# tree_of EVENT FILE
tree_of() {
	replay_file "$2"
	columns "$1" ctx .depth .func | sed -n 's/^task //p' | uniq_twins | usual_tree
}

# The second entry of a function that both a graph and a call probe cover.
uniq_twins() {
	mawk '$0 != last || $2 != "simple_lookup" { print } { last = $0 }'
}

stop_ftrace() {
	trace-cmd reset
	echo >"$tracefs/kprobe_events"
}

# function_graph stays on beneath ktracer, and so do return probes of both, as they all divert the
# same returns.
setup_file() {
	insmod "$KTRACER_KO" events=none buffer_kb=512
	trace-cmd start -b 4096 -p function_graph -g "$root" -O nofuncgraph-irqs \
		-O nofuncgraph-duration -O nofuncgraph-overhead -O nofuncgraph-cpu >/dev/null
	echo 0 >"$tracefs/tracing_on"
	echo >"$tracefs/trace"
	# shellcheck disable=SC2016 # The inner shell expands it.
	look_up taskset 1 sh -c 'echo $$ >"$0/set_ftrace_pid"; echo 1 >"$0/tracing_on"; exec "$@"' \
		"$tracefs"
	echo 0 >"$tracefs/tracing_on"
	mawk '/^ *[a-zA-Z_].*\(\)/ { match($0, /^ */); sub(/\(.*/, ""); print int(RLENGTH / 2), $1 }' \
		"$tracefs/trace" | usual_tree >"$folder/witness"
	trace-cmd extract -o "$folder/trace.dat" &>/dev/null
	trace-cmd start -p function_graph -g "$root" >/dev/null
	printf 'r:graph/%s %s\n' one simple_lookup two d_alloc >"$tracefs/kprobe_events"
	echo 1 >"$tracefs/events/graph/enable"
	look_up ktrace-read --record -o "$file" -e "graph:$root,call:simple_lookup" -- 2>"$folder/said"
	echo 0 >"$tracefs/events/graph/enable"
	stop_ftrace
}

@test "a graph has the functions and the nesting that function_graph has" {
	contains "$(<"$folder/witness")" ' simple_lookup'
	equal "$(tree_of 'call_enter|function' "$file")" "$(<"$folder/witness")"
	equal "$(lost_total)" 0
	ktrace-read --check "$file"
}

@test "so has function_graph's own trace.dat" {
	equal "$(tree_of funcgraph_entry "$folder/trace.dat")" "$(<"$folder/witness")"
	matches "$(ktrace-read "$folder/trace.dat")" $'\n[^\n]*      simple_lookup returns  <[0-9]'
}

@test "each function has one return, with a duration and a result of its own type" {
	replay_file
	equal "$(columns function .func | sort | uniq -c)" \
		"$(columns call_exit .func .duration_ns | mawk -v root="$root" '
			$1 != root && $2 ~ /^[0-9]+$/ { print $1 }' | sort | uniq -c)"
	equal "$(ktrace-read "$file" | grep -c 'simple_lookup.* = -36 (ENAMETOOLONG)  <')" 20
	equal "$(ktrace-report calls --json "$file" |
		jq '.rows[] | select(.name == "simple_lookup") | .errors')" 20
	equal "$(columns call_exit .func .ret | grep '^[^ ]*\.' | cut -d ' ' -f 2 | sort -u)" null
	[[ -e /sys/kernel/btf/vmlinux ]] || return 0
	equal "$(columns call_exit .func .ret | grep '^dput ' | sort -u)" 'dput null'
}

@test "errors finds where an errno arose, and the way that it came up" {
	matches "$(ktrace-report errors --json "$file" | jq -r '.rows[0] |
		"\(.count) \(.errno) \(.func) \(.path | join(" "))"')" \
		"^20 ENAMETOOLONG simple_lookup .*lookup_slow .*path_lookupat.* $root\$"
}

@test "a depth ends the tree, and a graph can go while a task sleeps in it" {
	load_fixture
	mkfifo "$scratch/pipe"
	control events=graph:ktracer_fixture_root/1,graph:vfs_read/3
	spawn cat "$scratch/pipe"
	exec 9>"$scratch/pipe"
	eventually grep -q pipe_read "/proc/$spawned/stack"
	echo 2 >/sys/module/ktracer_fixture/parameters/tree
	control events=none
	replay
	equal "$(columns function .func .depth | sed -n 's/^ktracer_fixture_//p')" \
		"$(repeat 2 $'branch 1\nleaf 1')"
	equal "$(columns function .func | grep -c '^msleep$')" 0
	rmmod ktracer
	exec 9>&-
	ends_with 0 "$spawned"
}

# bats test_tags=long
@test "a stack beneath a graph is as whole as without it" {
	local items

	for items in '' ",graph:$root"; do
		look_up ktrace-read --record -o "$scratch/stack.ktr" -e "kprobe:simple_lookup+stack$items" --
		replay_file "$scratch/stack.ktr"
		jq -c 'select(.event == "stack") | .fields | [.is_cut, .frames]' "$timeline" |
			sort -u >"$scratch/stacks${items:+-beneath}"
	done
	contains "$(<"$scratch/stacks")" "$syscall_entry"
	equal "$(<"$scratch/stacks-beneath")" "$(<"$scratch/stacks")"
}

@test "a bad depth is refused" {
	run -2 ktrace-read --record -o "$scratch/bad" -e "graph:$root/deep" -- true
	contains "$output" 'a depth is a number of levels, up to 255'
	run ! control "events=graph:$root/256"
	contains "$(</sys/kernel/debug/ktracer/error)" 'a depth is a number up to 255'
}
