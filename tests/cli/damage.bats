# SPDX-License-Identifier: GPL-2.0-only
# A recording that cannot be read gets a message and status 2, never a crash.

load helpers

# After its header of 64 bytes, cpu0 has a mark of one record and two extensions, and a switch.
record_sample() {
	record <<-END
		clock 0 0 1 0
		task 5 5 five
		1 0 5 mark text=a-text-that-takes-two-extension-records
		c2 0 5 sched_switch prev_pid=5 prev_state=1 next_pid=6
	END
}

# refused FILE OFFSET BYTES REGEX
refused() {
	record_sample
	overwrite "$1" "$2" "$3"
	fails_with "$4" ktrace-read --replay
	fails_with "$4" ktrace-read --info
}

@test "without the module, the message says how to load it" {
	fails_with 'not found; load the module first: sudo insmod ktracer.ko' ktrace-read --replay
}

@test "another ABI is named, whatever else differs" {
	refused per_cpu/cpu1 8 '\x63' 'the module has ABI 99 but this program reads ABI [0-9]+; build'
	sed -i 's/^abi: .*/abi: 999/' "$KTRACER_DIR/status"
	rm -r "$KTRACER_DIR/per_cpu"
	fails_with 'the module has ABI 999' ktrace-read --replay
}

@test "rings of different instances are not mixed" {
	refused per_cpu/cpu2 16 '\x01' 'the rings were replaced while being read; try again'
}

@test "damaged headers and records are located" {
	refused per_cpu/cpu0 0 X 'cpu0: not a snapshot'
	refused per_cpu/cpu0 32 '\x81' 'cpu0: the header is damaged'
	refused per_cpu/cpu0 33 '\x01' 'cpu0: ends before its last record'
	refused per_cpu/cpu0 64 '\xff\xff' 'CPU 0 is damaged at record 0: an extension that'
	refused per_cpu/cpu0 83 '\x7f' 'points outside itself'
	refused per_cpu/cpu0 103 '\x01' 'record 1: an event of an impossible size'
	refused per_cpu/cpu0 130 '\x05' 'record 2: an event lacks one of its extensions'
}

@test "the events before the damage are still shown" {
	refused per_cpu/cpu0 160 '\x77\x77' 'record 3: an event of a type that has no format'
	run -2 ktrace-read --replay
	[[ $output == *'mark: a-text'* ]]
}

@test "damaged metadata is named" {
	refused tasks 48 x 'tasks: ends inside an entry'
	refused clock 20 '\xff' 'calibration point 0'
	refused syscalls 9 '\x1b' 'syscalls: a line is not'
	refused formats 16 '?' 'formats: event 1, of ktracer, is malformed'
	refused status 0 x 'status: states no ABI'
	record_sample
	: >"$KTRACER_DIR/clock"
	fails_with 'the clock has no calibration' ktrace-read --replay
	record_sample
	sed -i 's/offset:16;/offset:65530;/' "$KTRACER_DIR/formats"
	fails_with 'formats: .* has a bad name, ID or field' ktrace-read --replay
}

@test "a format that may crash libtraceevent's parser does not crash the reader" {
	record_sample
	sed -i 's/__print_flags(REC->prev_state/__print_flags(REC->absent/' "$KTRACER_DIR/formats"
	run ktrace-read --replay
	[[ $status == 0 || ($status == 2 && $output == *'formats: too damaged'*) ]]
}

@test "a known event that lacks its usual fields is shown as an unknown one" {
	record_sample
	sed -i 's/next_pid/successor/g' "$KTRACER_DIR/formats"
	events | grep 'sched_switch: prev_pid=5 .*prev_state=S ==> successor=6'
}

@test "no damaged word of a ring's records causes a crash" {
	local offset

	record_sample
	cp "$KTRACER_DIR/per_cpu/cpu0" "$BATS_TEST_TMPDIR/whole"
	for ((offset = 64; offset < 192; offset += 4)); do
		cp "$BATS_TEST_TMPDIR/whole" "$KTRACER_DIR/per_cpu/cpu0"
		overwrite per_cpu/cpu0 "$offset" '\xff\xff\xff\xff'
		run ktrace-read --replay
		[[ $status == [02] ]]
	done
}
