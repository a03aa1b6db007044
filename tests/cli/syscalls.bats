# SPDX-License-Identifier: GPL-2.0-only
# How syscalls are decoded, where a guest cannot arrange the events: gaps, races and bad copies.

load helpers

# calls: records a script of "TID CALL ARGS RESULT [FIELD=VALUE]..." and "TID EVENT FIELD=VALUE...".
# CALL> is an entry alone, and <CALL an exit alone, with no ARGS. Threads 5 and 6 are of one process.
calls() {
	local names='read close openat dup2 fcntl execve close_range connect rename unshare'

	awk -v names="$names io_uring_enter mmap wait4" -v table="$BATS_TEST_TMPDIR/table" '
		BEGIN {
			for (i = split(names, name); i; i--)
				print "x86_64", number[name[i]] = 100 + i, name[i] >table
			print "task 5 5 main\ntask 6 5 thread"
		}
		function emit(event, from) {
			for (; from <= NF; from++)
				event = event " " $from
			print ++time, 0, $1, event
		}
		{ call = $2; gsub(/[<>]/, "", call) }
		!(call in number) { emit("", 2); next }
		$2 ~ /^</ { emit("sys_exit nr=" number[call] " ret=" $3, 4); next }
		{ emit("sys_enter nr=" number[call] " args=" $3, $2 ~ />$/ ? 4 : 5) }
		$2 !~ />$/ { emit("sys_exit nr=" number[call] " ret=" $4, NF + 1) }' | record ''
	cat "$BATS_TEST_TMPDIR/table" >>"$KTRACER_DIR/syscalls"
}

text() {
	events | sed 's/  <.*>$//'
}

# What the descriptor of each read refers to.
reads() {
	query 'select(.event == "sys_enter" and .fields.name == "read") | .fields.file' | paste -s -d ' '
}

@test "flags without a name are kept as a number" {
	calls <<-END
		5 mmap 0,4096,0x43,0x22,-1,0 0x7f0000001000
		5 wait4 -1,0,0x10 -10
	END
	shows text <<-END
		mmap(NULL, 4096, PROT_READ|PROT_WRITE|0x40, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7f0000001000
		wait4(-1, NULL, 0x10, NULL) = -1 ECHILD
	END
}

@test "paths and descriptors cannot reach the terminal, or break the JSON" {
	calls <<-END
		5 openat -100,1,0 3 path=a%1b[2J%0a%22%ff
	END
	shows text <<-'END'
		openat(AT_FDCWD, "a\x1b[2J\n\"\xff", O_RDONLY) = 3<a\x1b[2J\n"\xff>
	END
	shows query '.fields | .path // .file' <<-'END'
		"a\u001b[2J\n\"�"
		"a\u001b[2J\n\"�"
	END
}

@test "every cut is marked, and a cut path names no descriptor" {
	calls <<-END
		5 openat -100,1,0 3 path=lon%
		5 execve 1,2,0 -2 path=/x data=x%00%00arg%
	END
	shows text <<-END
		openat(AT_FDCWD, "lon"..., O_RDONLY) = 3
		execve("/x", ["x", "", "arg"...], NULL) = -1 ENOENT
	END
	shows query 'select(.event == "sys_enter").fields | [.path_cut, .argv, .argv_cut]' <<-END
		[true,null,null]
		[null,["x","","arg"],true]
	END
}

@test "a socket address may be short, abstract or of an unknown family" {
	calls <<-END
		5 connect 3,1,3 -22 data=%02%00%00%
		5 connect 3,1,1 -22 data=%01%
		5 connect 3,1,6 -22 data=%01%00%00a%00b%
		5 connect 3,1,4 -22 data=%e7%03ab%
	END
	shows text <<-'END'
		connect(3, {AF_INET}, 3) = -1 EINVAL
		connect(3, {AF_UNSPEC}, 1) = -1 EINVAL
		connect(3, {AF_UNIX, "@a\x00b"}, 6) = -1 EINVAL
		connect(3, {0x3e7}, 4) = -1 EINVAL
	END
}

@test "threads share descriptors, a child has a copy, and an exec closes those so marked" {
	calls <<-END
		5 openat -100,1,0 3 path=kept
		5 openat -100,1,0x80000 4 path=closes
		6 read 3 0
		5 read> 4
		5 sched_process_fork parent_pid=5 child_pid=7 child_tgid=7 child_comm=child
		5 close 3 0
		6 read 3 -9
		7 read 4 0
		7 execve> 1,0,0 path=/x
		7 sched_process_exec pid=7 old_pid=7 filename=/x
		7 <execve 0
		7 read 3 0
		7 read 4 -9
	END
	shows reads <<<'"kept" "closes" null "closes" "kept" null'
}

@test "dup2 of an unknown descriptor, and close_range, leave no name behind" {
	calls <<-END
		5 openat -100,1,0 3 path=three
		5 fcntl 3,0,8 8
		5 dup2 0,3 3
		5 read 3 0
		5 read 8 0
		5 close_range 4,-1,0 0
		5 read 8 -9
	END
	shows reads <<<'null "three" null'
}

@test "a gap forgets every descriptor, and later ones are learned again" {
	calls <<-END
		5 openat -100,1,0 3 path=before
		5 read 3 0
		5 lost count=4 cause=1
		5 read 3 0
		6 read 3 0
		5 openat -100,1,0 4 path=after
		6 read 4 0
	END
	shows reads <<<'"before" null null "after"'
}

@test "a descriptor that another thread may have closed before its open returned is not named" {
	calls <<-END
		5 openat> -100,1,0 path=raced
		6 close 3 0
		5 <openat 3
		5 read 3 -9
	END
	shows reads <<<null
}

@test "a thread that unshares its descriptors no longer changes the others'" {
	calls <<-END
		5 openat -100,1,0 3 path=shared
		6 unshare 0x400 0
		6 close 3 0
		6 openat -100,1,0 3 path=private
		5 read 3 0
		6 read 3 0
	END
	shows reads <<<'"shared" "private"'
}

@test "io_uring can close a descriptor unseen, so its users have none named" {
	calls <<-END
		5 openat -100,1,0 3 path=file
		5 io_uring_enter 4,1 1
		5 read 3 0
	END
	shows reads <<<null
}

@test "descriptors are named only while every syscall was recorded" {
	calls <<-END
		5 openat -100,1,0 3 path=early
		5 read 3 0
		5 openat -100,1,0 4 path=within
		5 read 4 0
		5 read 4 0
	END
	sed -i 's/since_ns: 1/since_ns: 3/; s/until_ns: 0/until_ns: 9/' "$KTRACER_DIR/status"
	shows reads <<<'null "within" null'
}

@test "a huge descriptor costs no memory" {
	calls <<-END
		5 openat -100,1,0 0x7fffffff path=file
		5 read 0x7fffffff 0
	END
	shows reads <<<null
}
