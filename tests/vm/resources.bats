# SPDX-License-Identifier: GPL-2.0-only
# The memory and power reports, against planted truths.
# kernels: 6.12 (6.1 debug)

. "${BATS_TEST_FILENAME%/*}/capture.bash"

leak=/sys/module/ktracer_fixture/parameters/leak

# report NAME FILTER [OPTION...]
report() {
	ktrace-report "$1" --json "${@:3}" "$file" | jq -c "$2"
}

@test "a planted leak tops the allocations with its exact bytes, until another task frees it" {
	load_fixture
	start_reader --record -o "$file" -e memory -b 8M -p $$
	put "$leak" 300123
	kill -INT "$reader"
	ends_with 0 "$reader"
	equal "$(report memory '[.lost, .certain, (.rows[0] | .function, .count, .asked_bytes,
		.given_bytes >= 300 * 1024 + 128)]')" '[0,true,"ktracer_fixture_leak",301,300123,true]'
	# The slabs that hold it are not counted again.
	equal "$(report memory '[.rows[] | select(.stack | index("ktracer_fixture_leak"))] | length')" 1

	mkfifo "$scratch/leaked" "$scratch/freed"
	spawn ktrace-read --record -o "$file" -e memory -b 8M -- \
		dash -c "echo 5000 >$leak; echo >$scratch/leaked; read -r _ <$scratch/freed"
	read -r <"$scratch/leaked"
	rmmod ktracer_fixture
	echo >"$scratch/freed"
	ends_with 0 "$spawned"
	equal "$(report memory '[.lost, any(.rows[]; .function == "ktracer_fixture_leak")]')" \
		'[0,false]'
}

@test "planted page faults are counted, under their task and function" {
	need_page_fault_events
	ktrace-read --record -o "$file" -e memory -b 8M -- touch-pages 200
	equal "$(report memory '[.lost, (.faults[0] | .count, .comm, .stack[0], .stack[1])]')" \
		'[0,200,"touch-pages","touch_pages","main"]'
}

@test "a 1 kHz timer task tops the wake-ups" {
	stay_on_cpu0
	ktrace-read --record -o "$file" -e power -- ticker 1000
	ktrace-report power "$file"
	# A sleep can end before the CPU is idle, or while something else runs.
	equal "$(report power '[.lost, (.rows[0] | .interrupt, .timer, .comm,
		.count > 500 and .count <= 1000), (.idle[] | select(.cpu == 1) | .time_ns > 3e8),
		.energy]')" '[0,"'"$timer_interrupt"'","hrtimer_wakeup","ticker",true,true,null]'
}

@test "energy counters that wrap are read while recording, and kept in the file" {
	local zone=/sys/class/powercap/intel-rapl:0

	[[ -d ${zone%/*} ]] || skip 'this kernel has no CONFIG_POWERCAP, so no folder to mount over'
	mount -t tmpfs none "${zone%/*}"
	defer umount "${zone%/*}"
	mkdir "$zone"
	put "$zone/name" package-0
	put "$zone/max_energy_range_uj" 262143000000
	put "$zone/energy_uj" 262142000000
	ktrace-read --record -o "$file" -e power -- dash -c "echo 2500000 >$zone/energy_uj"
	equal "$(report power '.energy[] | [.zone, .name, .joules + 0, .certain]')" \
		'["intel-rapl:0","package-0",3.5,true]'
}
