# SPDX-License-Identifier: GPL-2.0-only
# The capture file, used wrongly.
# kernels: debug (6.1)

load helpers

@test "the capture file refuses every misuse, and its rings cannot be written" {
	load_with events=none buffer_kb=16
	equal "$(capture-calls)" "stop before start: EBADFD
a second start: EBUSY
another ABI: EPROTO
a bad pointer: EFAULT
too many pids: E2BIG
more than 4096 pids
no cgroup: EBADF
cursors: ok
a tail past the head: EINVAL
a mapping: ok
making it writable: EACCES
a writable mapping: EACCES
a ring of no CPU: ENXIO
14 more, then: 16 captures are running already
unloading while mapped: EAGAIN"
	eventually unload
}
