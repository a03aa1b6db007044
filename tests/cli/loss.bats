# SPDX-License-Identifier: GPL-2.0-only
# Lost events are shown in place, and every view has the same totals.

load helpers

record_losses() {
	record <<-END
		loss 0 100 0
		loss 1 0 20
		1000 1 5 mark text=early
		2000 0 5 mark text=first
		3000 0 5 lost count=3 cause=1
		4000 0 5 lost count=1 cause=3 func=0xffffffff81001000
		5000 0 5 mark text=last
	END
}

@test "each loss is shown where it happened" {
	record_losses
	shows events <<-END
		mark: early
		LOST 100 events: overwritten; this CPU is covered from here
		mark: first
		LOST 3 events: the ring was full
		LOST 1 event: the kernel missed the probe on vfs_read
		mark: last
		LOST 20 events: the ring was full
	END
	grep -q 'all CPUs are covered from 0.000002' "${errors:?}"
	grep -q '3 events shown, 124 lost' "${errors:?}"
	shows query 'select(.event == "lost") | [.ts, .cpu, .fields.count, .fields.cause]' <<-END
		[2000,0,100,"overwritten"]
		[3000,0,3,"full"]
		[4000,0,1,"missed"]
		[6000,1,20,"full"]
	END
}

@test "--info gives the totals, the coverage and each CPU's share" {
	record_losses
	shows ktrace-read --info <<'END'
Source           the flight recorder
Kernel           6.1.0-test
Module version   9.9
Event list       sched,syscalls,kprobe:__x64_sys_getppid
KiB per CPU      16
Time             0.000001 to 0.000006 (5.0 us)
All CPUs covered never
Recorded         3
Lost             124 (full 23, overwritten 100, missed 1)

 CPU     WRITTEN    RECORDED        LOST            FROM
   0         106           2         104        0.000002
   1          21           1          20        0.000001
   2           0           0           0
   3           0           0           0

       COUNT  EVENT
           3  mark
END
	ktrace-read --info --json | jq -e '
		.lost == 124 and .lost_by_cause.full == 23 and .covered_from_ns == 2000 and
		.cpus[1] == {cpu: 1, written: 21, recorded: 1, lost: 20, first_ns: 1000} and
		.rows == [{name: "mark", count: 3}] and .buffer_kb == 16'
}

@test "a ring with nothing but losses still counts them" {
	record <<<'loss 2 7 4'
	shows query '[.cpu, .fields.count]' <<-END
		[2,7]
		[2,4]
	END
}

@test "an empty recorder says so" {
	record </dev/null
	shows ktrace-read --replay --json </dev/null
	grep -q 'holds no events' "${errors:?}"
	ktrace-read --info --json | jq -e '.recorded == 0 and .rows == []'
}
