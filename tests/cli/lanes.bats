# SPDX-License-Identifier: GPL-2.0-only
# A column for each CPU.

load helpers

# lanes COLUMNS [OPTION...]
lanes() {
	COLUMNS=$1 ktrace-read --replay --lanes "${@:2}"
}

record_handover() {
	record <<-END
		task 105 105 server
		task 106 106 client
		1000 0 105 sys_enter nr=1
		2000 0 105 sched_waking pid=106 target_cpu=1
		3000 1 0 sched_switch prev_pid=0 next_pid=106
		4000 0 105 sys_exit nr=1 ret=1
		5000 0 105 sched_switch prev_pid=105 next_pid=0 prev_state=1
		6000 1 106 task_rename pid=106 tgid=106 oldcomm=client newcomm=worker
		7000 1 106 mark text=done
	END
}

@test "a line for each change of who runs, and for each mark" {
	record_handover
	shows lanes 80 --cpu 0,1 <<'END'
      TIME  CPU 0                 CPU 1
  0.000001 *server/105            ?
  0.000003  server/105           *client/106
  0.000005 *.                     client/106
  0.000006  .                    *worker/106
  0.000007  .                    *worker/106            mark: done
END
	lanes 120 --cpu 0,1 | grep -E '\*\. +client/106 +sleeps \(S\); switch to idle$'
}

@test "a filter chooses the lines, and the lanes stay true" {
	record_handover
	shows lanes 80 --cpu 0,1 --event sched_waking,mark <<'END'
      TIME  CPU 0                 CPU 1
  0.000002 *server/105            ?                     wakes client/106 on CPU 1
  0.000007  .                    *worker/106            mark: done
END
	lanes 80 --min 1us --event write | grep -E '^  0.000004 \*server/105 +client/106 .* write\(.* = 1  <3.0 us>$'
}

@test "a lane is unknown throughout a gap" {
	record <<-END
		1000 0 0 sched_switch prev_pid=0 next_pid=105
		2000 1 0 sched_switch prev_pid=0 next_pid=106
		3000 0 107 lost count=3 cause=1
	END
	shows lanes 80 --cpu 0,1 <<'END'
      TIME  CPU 0                 CPU 1
  0.000001 *?/105                 ?
  0.000002  ?                    *?/106
  0.000003 *?/107                 ?/106                 CPU 0: LOST 3 events: the ring was full
END
}

@test "with 16 CPUs, names give way to tids and follow the lanes" {
	local cpu

	for cpu in {0..15}; do
		echo "task $((100 + cpu)) 100 long-name-$cpu"
		echo "$((cpu + 1))000 $cpu 0 sched_switch prev_pid=0 next_pid=$((100 + cpu))"
	done | record
	shows sed -n '1p;17p' <(lanes 120) <<'END'
      TIME  0    1    2    3    4    5    6    7    8    9    10   11   12   13   14   15
  0.000016  100  101  102  103  104  105  106  107  108  109  110  111  112  113  114 *115  long-name-15/115
END
	lanes 220 | tail -n 1 | grep -F 'long~/114 *long~/115  long-name-15/115'
}

@test "a name can neither drive the terminal nor push the next lane aside" {
	record <<-END
		task 105 105 %1b[2J%07%ff%0a%c2%9b%1b
		1000 1 0 sched_switch prev_pid=0 next_pid=0
		2000 0 0 sched_switch prev_pid=0 next_pid=105
	END
	shows lanes 80 --cpu 0,1 <<'END'
      TIME  CPU 0                 CPU 1
  0.000001  ?                    *.
  0.000002 *\x1b[2J\x07\xff~/105  .                     \x1b[2J\x07\xff\n\xc2\x9b\x1b/105
END
}

@test "lanes say when they have no switches to go by, and are not JSON" {
	record <<<'1000 0 5 mark'
	lanes 80 2>&1 | grep 'no switch was recorded'
	fails_with '--lanes and --json: choose one' lanes 80 --json
}
