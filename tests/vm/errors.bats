# SPDX-License-Identifier: GPL-2.0-only
# ktrace-report errors on a stock module, whose own message is the witness.
# kernels: 6.1

# shellcheck source=tests/vm/capture.bash
. "${BATS_TEST_FILENAME%/*}/capture.bash"

@test "a failed mount's errno is traced to its function, and pointers have names" {
	local type='&vfat_fs_type'

	modprobe -a loop vfat
	truncate -s 4M "$scratch/disk"
	losetup /dev/loop0 "$scratch/disk"
	defer losetup -d /dev/loop0
	run ktrace-read --record -o "$file" -e 'call:fat:*,call:vfat:*' -- \
		mount -t vfat /dev/loop0 "$scratch"
	contains "$(dmesg)" 'bogus number of reserved sectors'
	equal "$(ktrace-report errors --json "$file" | jq -c '.rows[] | [.errno, .func, .path]')" \
		'["EINVAL","fat_fill_super",["vfat_fill_super","vfat_mount"]]'
	has_names_of_data || type='0x[0-9a-f]+'
	matches "$(ktrace-read "$file")" "vfat_mount\(fs_type=$type,.*setup=setup\)"
}
