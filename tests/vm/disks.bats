# SPDX-License-Identifier: GPL-2.0-only
# The block I/O of ktrace-report summary, against the kernel's own counters.
# kernels: 6.12

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "a device's requests and bytes are those of its stat file" {
	local before after

	modprobe loop
	truncate -s 1M "$scratch/disk"
	losetup /dev/loop0 "$scratch/disk"
	defer losetup -d /dev/loop0
	read -ra before </sys/block/loop0/stat
	ktrace-read --record -o "$file" -e 'block:block_rq_*' -- \
		dd if=/dev/loop0 of=/dev/null iflag=direct bs=8K count=20 status=none
	read -ra after </sys/block/loop0/stat
	equal "$(ktrace-report summary --json "$file" | jq -c '.disks[] |
		[.device, .count, .bytes, .errors, .busy_share > 0 and .busy_share < 1]')" \
		"[\"7:0\",$((after[0] - before[0])),$(((after[2] - before[2]) * 512)),0,true]"
}
