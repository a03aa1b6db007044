# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # The tests use the variables.
# Shared by the VM tests. Those of one file share a loaded module, which goes when the file ends.

# shellcheck source=tests/vm/kernel-log.bash
. "${BASH_SOURCE[0]%/*}/kernel-log.bash"

vm=${BASH_SOURCE[0]%/*}
ktracer=/sys/kernel/debug/ktracer
tracefs=/sys/kernel/tracing
clocksource=/sys/devices/system/clocksource/clocksource0
target=ktracer_fixture_target
scratch=${BATS_TEST_TMPDIR:-}
timeline=$scratch/timeline.json
undo=()
# $sys starts the name of a syscall's function, and $syscall_entry is above it on the stack.
if [[ $HOSTTYPE == aarch64 ]]; then
	native_abi=arm64 compat_abi=arm sys=__arm64_sys syscall_entry=el0_svc
	first_register=%x0 cycle_clock=arch_sys_counter
	timer_interrupt=$(mawk '$NF == "arch_timer" { print "irq", $1 + 0, $NF }' /proc/interrupts)
	nr_clock_nanosleep=115 nr_futex=98 nr_ppoll=73 breakpoint_handler=kprobe_fault_handler
else
	native_abi=x86_64 compat_abi=i386 sys=__x64_sys syscall_entry=do_syscall_64
	first_register=%di timer_interrupt=local_timer cycle_clock=tsc
	nr_clock_nanosleep=230 nr_futex=202 nr_ppoll=271 breakpoint_handler=do_int3
fi

teardown() {
	local index failed=0

	for ((index = ${#undo[@]} - 1; index >= 0; index--)); do
		eval "${undo[index]}" || failed=1
	done
	kernel_log_check && ((!failed))
}

teardown_file() {
	unload && { [[ ! -d /sys/module/ktracer_fixture ]] || rmmod ktracer_fixture; } &&
		kernel_log_check
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

is_x86() {
	[[ $HOSTTYPE == x86_64 ]]
}

has_page_fault_events() {
	[[ -d $tracefs/events/exceptions/page_fault_user ]]
}

need_page_fault_events() {
	has_page_fault_events || skip 'this kernel has no trace events for page faults'
}

has_names_of_data() {
	grep -qw jiffies /proc/kallsyms
}

need_names_of_data() {
	has_names_of_data || skip 'this kernel has no CONFIG_KALLSYMS_ALL'
}

need_nmis() {
	is_x86 || skip 'these kernels have no NMIs'
}

# equal ACTUAL EXPECTED
equal() {
	[[ $1 != "$2" ]] || return 0
	diff -u --label expected --label actual <(echo "$2") <(echo "$1") | head -n 40 >&2
	return 1
}

# matches TEXT REGEX
matches() {
	[[ $1 =~ $2 ]] || fail "no match for: $2" "in: ${1:0:2000}"
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail "missing: $2" "from: ${1:0:2000}"
}

# defer COMMAND...: runs COMMAND when the test ends, however it ends.
defer() {
	undo+=("${*@Q}")
}

# put FILE TEXT
put() {
	echo "$2" >"$1"
}

# put_for_test FILE TEXT: FILE gets its present content back when the test ends.
put_for_test() {
	defer put "$1" "$(<"$1")"
	put "$1" "$2"
}

# eventually COMMAND...: waits until COMMAND succeeds.
eventually() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || fail "never succeeded: $*" || return
		sleep 0.05
	done
}

stop() {
	kill "$1" && { wait "$1" || true; }
}

# in_background COMMAND...: runs COMMAND until the test ends.
in_background() {
	"$@" 3>&- &
	defer stop $!
}

# Keeps the test's shell, and the forks and exits of what it starts, out of the other rings.
stay_on_cpu0() {
	taskset -pc 0 $$ >/dev/null
}

unload() {
	[[ ! -d /sys/module/ktracer ]] || rmmod ktracer
}

# load_with PARAMETER...: loads the module afresh.
load_with() {
	unload && insmod "$KTRACER_KO" "$@"
}

control() {
	local text=$*

	# The shell would split a long line into several writes.
	if ((${#text} < 1000)); then
		echo "$text" >"$ktracer/control"
	else
		dd of="$ktracer/control" bs=256K iflag=fullblock status=none <<<"$text"
	fi || fail "control: ${text:0:200}: $(<"$ktracer/error")"
}

# record LIST [BUFFER_KB]: starts recording into empty rings.
record() {
	if [[ -d /sys/module/ktracer ]]; then
		control "events=$1" "buffer_kb=${2:-512}" clear
	else
		insmod "$KTRACER_KO" "events=$1" "buffer_kb=${2:-512}"
	fi
}

# Ticks and switches go on while a slow host starts the reader, and would overwrite a test's events.
freeze() {
	control events=none
}

mark() {
	printf %s "$1" >"$ktracer/mark"
}

# status_of KEY
status_of() {
	[[ $'\n'$(<"$ktracer/status") =~ $'\n'$1:\ ([^$'\n']*) ]] || fail "status: no $1" || return
	echo "${BASH_REMATCH[1]}"
}

# counter_of CPU NAME
counter_of() {
	[[ $(status_of "cpu$1") =~ $2=([0-9]+) ]] || fail "status: no $2 for CPU $1" || return
	echo "${BASH_REMATCH[1]}"
}

# The kernel's own account of the kprobes and ftrace handlers that are attached.
kernel_hooks() {
	cat /sys/kernel/debug/kprobes/list "$tracefs/enabled_functions"
}

load_fixture() {
	[[ -d /sys/module/ktracer_fixture ]] ||
		insmod "$KTRACER_MODULES/tests/fixture/ktracer_fixture.ko"
}

# call_target COUNT [CONTEXT]: see tests/fixture/fixture.c.
call_target() {
	put "/sys/module/ktracer_fixture/parameters/${2:-task}" "$1"
}

# Saves the flight recorder's events for columns.
replay() {
	ktrace-read --replay --json >"$timeline"
}

# columns EVENT-REGEX KEY...: a line for each such event. ".KEY" is one of its fields, and a
# missing value is "-".
columns() {
	mawk -v events="$1" -v keys="${*:2}" -f "$vm/columns.awk" "$timeline"
}

# repeat COUNT LINE
repeat() {
	local index

	for ((index = 0; index < $1; index++)); do
		echo "$2"
	done
}

# run_script ROUNDS [PAUSE_MS]: each run adds to what check_script expects.
run_script() {
	syscall-script "$1" "${2:-1}" >>"$scratch/script"
}

check_script() {
	columns 'sys_enter|sys_exit|reconfigure' event tid ts .name .nr .args .ret .duration_ns |
		mawk -v abi="$native_abi" -f "$vm/script.awk" "$scratch/script" -
}

# Compares the calls of the children workload with its output, in $scratch/children.
check_children_names() {
	equal "$(columns sys_enter pid tid comm .name)" "$(mawk '{
		print $1, $1, "children getpgid"
		print $1, $1, "child-" $2, "getsid"
	}' "$scratch/children")"
}
