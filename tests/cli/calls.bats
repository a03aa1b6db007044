# SPDX-License-Identifier: GPL-2.0-only
# Probes with arguments, trees of calls, spans and stacks.

load helpers

root=0xffffffff81001000
branch=0xffffffff81002000
leaf=0xffffffff81003000

# probe SYSTEM NAME ID PRINT [DECLARATION OFFSET SIZE SIGNED]...: a format as a capture defines it.
probe() {
	printf 'system: %s\nname: %s\nID: %s\nformat:\n' "$1" "$2" "$3"
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n' \
		'unsigned short common_type' 0 2 0 'int common_pid' 4 4 1
	echo
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n' \
		'u64 common_time' 8 8 0 'unsigned long func' 16 8 0 "${@:5}"
	printf '\nprint fmt: %s\n' "${4//[$'\n\t']/}"
}

entry() {
	probe "${@:1:4}" 'u32 common_missing' 24 4 0 'u32 common_sp' 28 4 0 "${@:5}"
}

# return_of SYSTEM ID [DECLARATION OFFSET SIZE SIGNED]
return_of() {
	probe "$1" call_exit "$2" '"%ps", REC->func' "${@:3}" 'u64 entered' 32 8 0 \
		'u32 common_sp' 40 4 0
}

record_probes() {
	record "$(
		entry probe kprobe 1024 '"%ps(file->size=%d, %%di=%x, name=%s, on=%d, mode=%s)",
			REC->func, REC->size, REC->di, __get_str(name), REC->on,
			__print_symbolic(REC->depth, { 1, "FAST" })' 's32 size' 32 4 1 \
			'x64 di' 40 8 0 '__data_loc char[] name' 48 4 0 'bool on' 56 1 0 \
			'enum depth' 64 4 0
		entry probe call_enter 1025 '"%ps", REC->func' 's32 n' 32 4 1
		return_of probe_int 1026 's32 ret' 24 4 1
		return_of probe_pointer 1027 'void * ret' 24 8 0
		return_of probe_unsigned 1028 'u32 ret' 24 4 0
		return_of probe_void 1029
		entry user:parse call_enter 1030 '"%ps", REC->func'
		return_of user:parse 1031 's32 ret' 24 4 1
	)"
	printf '%s T %s\n' "${root#0x}" root "${branch#0x}" branch "${leaf#0x}" leaf \
		ffffffff81004000 arch_rethook_trampoline ffffffff81005000 other \
		ffffffff81006000 clone.isra.0 >"$KTRACER_DIR/kallsyms"
}

filtered() {
	ktrace-read --replay "$@" | tail -n +2 | cut -c 50-
}

@test "arguments are typed, and missing and cut ones are marked" {
	record_probes <<-END
		1 0 5 probe/kprobe func=$root size=-3 di=255 name=a%1b on=1 depth=1
		2 0 5 probe/kprobe func=$root common_missing=1 name=long% depth=2
		3 0 5 probe/kprobe func=$root common_missing=4
	END
	shows events <<-'END'
		kprobe root(file->size=-3, %di=0xff, name="a\x1b", on=true, mode=FAST)
		kprobe root(file->size=?, %di=0x0, name="long"..., on=false, mode=2)
		kprobe root(file->size=0, %di=0x0, name=?, on=false, mode=0)
	END
	shows query '.fields | del(.address)' <<-'END'
		{"func":"root","size":-3,"di":"0xff","name":"a\u001b","on":true,"arg_depth":1,"arg_names":{"arg_depth":"FAST"}}
		{"func":"root","size":null,"di":"0x0","name":"long","on":false,"arg_depth":2,"cut":["name"]}
		{"func":"root","size":0,"di":"0x0","name":null,"on":false,"arg_depth":0}
	END
}

@test "a result is shown by its type, and only errors fail" {
	record_probes <<-END
		11 0 5 probe_int/call_exit func=$root ret=-2 entered=10
		12 0 5 probe_pointer/call_exit func=$root ret=-12 entered=10
		13 0 5 probe_pointer/call_exit func=$root ret=4096 entered=10
		14 0 5 probe_unsigned/call_exit func=$root ret=-2 entered=10
		15 0 5 probe_void/call_exit func=$root entered=10
		16 0 5 ktracer/call_exit func=$root ret=0xfffffffe entered=10
	END
	shows events <<-END
		... root = -2 (ENOENT)  <1 ns>
		... root = -12 (ENOMEM)  <2 ns>
		... root = 0x1000  <3 ns>
		... root = 4294967294  <4 ns>
		... root returns  <5 ns>
		... root = -2 (ENOENT)  <6 ns>
	END
	shows query '[.fields | .ret, .errno] | join(" ")' <<-END
		"-2 ENOENT"
		"0xfffffffffffffff4 ENOMEM"
		"0x1000 "
		"4294967294 "
		" "
		"-2 ENOENT"
	END
	[[ $(ktrace-read --replay --json --failed | jq .ts | xargs) == '11 12 16' ]]
}

@test "a graph keeps its depth through a migration, an interrupt and a wrapping stack pointer" {
	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=16
		2 0 5 graph/function func=$branch caller=$((root + 9)) common_sp=0xfffffff0
		3 0 6 ktracer/call_enter func=$root common_sp=0xffffff00
		4 1 5:8 ktracer/call_enter func=$leaf common_sp=0x70000000
		5 1 5:8 ktracer/call_exit func=$leaf common_sp=0x70000000 entered=4
		6 1 5 graph/function func=$leaf caller=0xffffffff81005008 common_sp=0xffffff00
		7 1 5 graph/function func=$leaf caller=$((root + 20)) common_sp=0xfffffe00
		8 1 5 graph/function func=$branch caller=0xffffffff81004000 common_sp=16
		9 1 5 ktracer/call_exit func=$root common_sp=16 entered=1 ret=7
	END
	shows events <<-END
		root ...
		  branch
		root ...
		leaf = 0  <1 ns>
		    leaf <- other
		  leaf
		branch
		... root = 7  <8 ns>
	END
	shows query 'select(.ts == 8) | .fields | [.caller, .depth]' <<<'[null,0]'
}

@test "a function on the interrupt stack does not unwind the task's" {
	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=0x1000
		2 0 5 graph/function func=$branch common_sp=0x900000
		3 0 5 graph/function func=$leaf common_sp=0xf00
	END
	[[ $(query .fields.depth | xargs) == '0 1 1' ]]
}

@test "a call that a graph and a probe both saw counts once, whichever came first" {
	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=900
		2 0 5 graph/function func=$leaf caller=$((root + 9)) common_sp=800 common_returns=1
		3 0 5 probe/call_enter func=$leaf common_sp=800 n=1
		4 0 5 probe_int/call_exit func=$leaf common_sp=800 entered=3 ret=1
		5 0 5 graph/call_exit func=$leaf common_sp=800 entered=2 ret=1
		6 0 5 probe/call_enter func=$leaf common_sp=800 n=2
		7 0 5 graph/function func=$leaf caller=0xffffffff81004000 common_sp=800 common_returns=1
		8 0 5 graph/call_exit func=$leaf common_sp=800 entered=7 ret=2
		9 0 5 probe_int/call_exit func=$leaf common_sp=800 entered=6 ret=2
		10 0 5 graph/function func=$branch caller=$((root + 9)) common_sp=800 common_returns=1
		11 0 5 graph/function func=$leaf caller=0xffffffff81004000 common_sp=800 common_returns=1
		12 0 5 graph/call_exit func=$leaf common_sp=800 entered=11 ret=3
		13 0 5 graph/call_exit func=$branch common_sp=800 entered=10 ret=3
	END
	shows events <<-END
		root ...
		  leaf(n=1) = 1  <1 ns>
		  leaf(n=2) = 2  <3 ns>
		  branch ...
		    leaf = 3  <1 ns>
		  ... branch = 3  <3 ns>
	END
	shows filtered --min 2ns <<<$'  leaf(n=2) = 2  <3 ns>\n  branch = 3  <3 ns>'
	[[ $(ktrace-report calls --json | jq -c '[.rows[] | [.name, .count]] | sort') == \
		'[["branch",1],["leaf",3]]' ]]
}

@test "errors follows an errno through a clone, and passes over one that was handled" {
	local clone=0xffffffff81006000

	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=900
		2 0 5 graph/function func=$branch common_sp=800 common_returns=1
		3 0 5 graph/call_exit func=$branch common_sp=800 entered=2 ret=-2
		4 0 5 graph/function func=$clone common_sp=800 common_returns=1
		5 0 5 graph/function func=$leaf common_sp=700 common_returns=1
		6 0 5 graph/call_exit func=$leaf common_sp=700 entered=5 ret=-22
		7 0 5 probe_void/call_exit func=$clone common_sp=800 entered=4
		8 0 5 probe_int/call_exit func=$root common_sp=900 entered=1 ret=-22
	END
	[[ $(ktrace-report errors --json | jq -c '.rows[] | [.errno, .func, .path]') == \
		'["EINVAL","leaf",["clone.isra.0","root"]]' ]]
}

# origin_after RESULT [LINES]: the path of the errno that leaf returns, after branch has returned RESULT.
origin_after() {
	local newline=$'\n'

	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=900
		2 0 5 graph/function func=$branch common_sp=800 common_returns=1
		3 0 5 graph/call_exit func=$branch common_sp=800 entered=2 ret=$1
		4 0 5 graph/function func=$leaf common_sp=800 common_returns=1${2:+$newline$2}
		7 0 5 graph/call_exit func=$leaf common_sp=800 entered=4 ret=0xffffffea
		8 0 5 probe_int/call_exit func=$root common_sp=900 entered=1 ret=-22
	END
	ktrace-report errors --json | jq -r '.rows[] | [.func, .path[]] | join(" ")'
}

@test "errors follows an error pointer into a function that only returns it" {
	[[ $(origin_after -22) == 'branch leaf root' ]]
	# Another errno, an int, and a function that does some work.
	[[ $(origin_after -2) == 'leaf root' ]]
	[[ $(origin_after 0xffffffea) == 'leaf root' ]]
	[[ $(origin_after -22 "5 0 5 graph/function func=$root common_sp=700 common_returns=1
6 0 5 graph/call_exit func=$root common_sp=700 entered=5") == 'leaf root' ]]
}

@test "an entry that two hooks saw is shown once, whichever came first" {
	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=900
		2 0 5 graph/function func=$leaf caller=0xffffffff81001020 common_sp=800
		3 0 5 probe/call_enter func=$leaf common_sp=800 n=1
		4 0 5 probe_int/call_exit func=$leaf common_sp=800 entered=3
		5 0 5 probe/call_enter func=$leaf common_sp=800 n=2
		6 0 5 graph/function func=$leaf caller=0xffffffff81004000 common_sp=800
		7 0 5 probe_int/call_exit func=$leaf common_sp=800 entered=5
	END
	shows events <<-END
		root ...
		  leaf(n=1) = 0  <1 ns>
		  leaf(n=2) = 0  <2 ns>
	END
	shows filtered --event function <<<$'  leaf\n  leaf'
	shows filtered --event call:leaf --min 2ns <<<'  leaf(n=2) = 0  <2 ns>'
}

@test "a program's calls are paired by stack pointer, and never across a gap" {
	record_probes <<-END
		10 0 5 user:parse/call_enter func=0x401000 common_sp=900
		20 0 5 user:parse/call_enter func=0x401000 common_sp=800
		30 0 5 user:parse/call_enter func=0x401000 common_sp=700
		45 1 5 user:parse/call_exit func=0x401000 common_sp=800 ret=-1
		50 1 5 lost count=2 cause=1
		60 1 5 user:parse/call_exit func=0x401000 common_sp=900
	END
	shows query 'select(.event == "call_exit") | .fields | [.func, .duration_ns]' <<-END
		["parse",25]
		["parse",null]
	END
	record_probes <<-END
		10 0 5 user:parse/call_enter func=0x401000 common_sp=900
		20 0 5 user:parse/call_enter func=0x401000 common_sp=800
		30 0 5 user:parse/call_enter func=0x401000 common_sp=700
		45 1 5 user:parse/call_exit func=0x401000 common_sp=800 ret=3
		60 1 5 user:parse/call_exit func=0x401000 common_sp=900
	END
	shows filtered --event ucall:parse <<-END
		parse ...
		  parse ...
		    parse ...
		  ... parse = 3  <25 ns>
		... parse = 0  <50 ns>
	END
}

@test "a gap empties the tree, and endless recursion is bounded" {
	record_probes <<-END
		1 0 5 ktracer/call_enter func=$root common_sp=900
		2 0 5 lost count=2 cause=1
		3 0 5 ktracer/call_enter func=$leaf common_sp=800
	END
	[[ $(query .fields.depth | xargs) == '0 null 0' ]]
	for i in {1..300}; do
		echo "$i 0 5 ktracer/call_enter func=$root common_sp=$((9000 - 16 * i))"
	done | record_probes
	[[ $(query .fields.depth | tail -n 1) == 256 ]]
}

@test "marks become nested spans, for each thread" {
	record <<-END
		10 0 5 mark text=B|5|outer%0a
		20 0 5 mark text=B|5|a|b
		25 1 6 mark text=E|5
		30 1 5 mark text=E|5%0a
		40 0 5 mark text=B|x|plain
		70 0 5 mark text=E
	END
	shows events <<-END
		begin: outer
		  begin: a|b
		end: ?
		  end: a|b  <10 ns>
		mark: B|x|plain
		end: outer  <60 ns>
	END
	shows query 'select(.ts == 70).fields' <<<'{"text":"E","span":"end","name":"outer","depth":0,"duration_ns":60}'
	shows filtered --min 20ns --event 'out*' <<<'end: outer  <60 ns>'
}

@test "a stack is shown with its event, and filtered with it" {
	record_probes <<-END
		1000 0 5 ktracer/kprobe func=$leaf
		1001 0 5 stack frames=$((branch + 4)),0x1234
		2000 0 5 probe/call_enter func=$root common_sp=900 n=4
		2001 0 5:8 mark text=between
		2002 0 5 stack frames=$((leaf + 8)) is_cut=1
		3000 0 5 probe_int/call_exit func=$root common_sp=900 entered=2000
	END
	shows events <<-END
		kprobe leaf
		    branch+0x4
		    0x1234
		root(n=4) ...
		mark: between
		stack of the call_enter at 0.000002:
		    leaf+0x8
		    (more frames)
		... root = 0  <1.0 us>
	END
	shows filtered --event leaf <<<$'kprobe leaf\n    branch+0x4\n    0x1234'
	shows filtered --min 1us <<-END
		root(n=4) ...
		    leaf+0x8
		    (more frames)
		... root = 0  <1.0 us>
	END
	shows query 'select(.event == "stack").fields | [.of, .of_ts, .frames, .is_cut]' <<-END
		["kprobe",1000,["branch","0x1234"],false]
		["call_enter",2000,["leaf"],true]
	END
}

@test "each address has the name that it had at the time, in a file too" {
	local file=$BATS_TEST_TMPDIR/trace.ktr

	record "$(format uses 2000 '"%ps", REC->at' 'void * at' 8)" <<-END
		100 0 5 kprobe func=0xffffffffc0001000
		101 0 5 uses at=0xffffffffc0001000
		200 0 5 kprobe func=0xffffffffc0001000
		300 0 5 kprobe func=0xffffffffc0001000
		301 0 5 kprobe func=0xffffffffc0003000
		302 0 5 function func=0xffffffffc0001800 caller=0xffffffffc0001800
	END
	printf 'ffffffffc0001000 t third\t[c]\nffffffffc0002000 d data\t[c]\n' >"$KTRACER_DIR/kallsyms"
	printf '%s\n' 'ffffffffc0001000 20 150 first [a]' 'ffffffffc0000ff0 b0 200 second [b]' \
		>"$KTRACER_DIR/symbols"
	ktrace-read --snapshot -o "$file"
	for source in '' "$file"; do
		shows filtered ${source:+"$source"} <<-END
			kprobe first
			uses: first
			kprobe second+0x10
			kprobe third
			kprobe 0xffffffffc0003000
			0xffffffffc0001800 <- third
		END
	done
}

@test "a module that goes while the symbols are being read keeps its names" {
	record <<<'100 0 5 kprobe func=0xffffffffc0001000'
	: >"$KTRACER_DIR/symbols"
	rm "$KTRACER_DIR/kallsyms"
	mkfifo "$KTRACER_DIR/kallsyms"
	(
		exec >"$KTRACER_DIR/kallsyms"
		cd "$KTRACER_DIR"
		# More than a pipe holds, so the reader is under way when the files are replaced.
		yes 'ffffffff81000000 T start' | head -n 20000 || true
		echo 'ffffffffc0001000 20 150 gone [a]' >new && mv new symbols
		echo 'ffffffff81000000 T start' >new && mv new kallsyms
	) 3>&- &
	shows events <<<'kprobe gone'
}

@test "an errno is blamed on the function where it arose, and a handled one on none" {
	record_probes <<-END
		1 0 5 probe/call_enter func=$root common_sp=900
		2 0 5 probe/call_enter func=$leaf common_sp=800
		3 0 5 probe_int/call_exit func=$leaf ret=-2 entered=2 common_sp=800
		4 0 5 probe/call_enter func=$branch common_sp=800
		5 0 5 probe/call_enter func=$leaf common_sp=700
		6 0 5 probe_int/call_exit func=$leaf ret=-22 entered=5 common_sp=700
		7 0 5 probe_int/call_exit func=$branch ret=-22 entered=4 common_sp=800
		8 0 5 probe_int/call_exit func=$root ret=-22 entered=1 common_sp=900
		11 0 5 probe/call_enter func=$root common_sp=900
		12 0 5 probe/call_enter func=$leaf common_sp=800
		13 0 5 probe_int/call_exit func=$leaf ret=-11 entered=12 common_sp=800
		14 0 5 probe/call_enter func=$leaf common_sp=800
		15 0 5 probe_int/call_exit func=$leaf ret=0 entered=14 common_sp=800
		16 0 5 probe_int/call_exit func=$root ret=-11 entered=11 common_sp=900
	END
	shows eval "ktrace-report errors --json | jq -c '.rows[] | [.errno, .func, .count, .path]'" <<-END
		["EINVAL","leaf",1,["branch","root"]]
		["EAGAIN","root",1,[]]
	END
}
