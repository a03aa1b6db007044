# SPDX-License-Identifier: GPL-2.0-only
# Reading the functions of programs and libraries, as --list uprobe: shows them.

# shellcheck source=tests/cli/helpers.bash
. "${BATS_TEST_FILENAME%/*}/helpers.bash"

source=$BATS_TEST_DIRNAME/../workloads/probed.c

# compile OUTPUT FLAG...: builds the workload in the test's folder, and goes there.
compile() {
	cd "$BATS_TEST_TMPDIR" && gcc -D_GNU_SOURCE -O2 -g -pthread -o "$1" "${@:2}" "$source"
}

# rows PATH:GLOB FILTER
rows() {
	ktrace-read --list "uprobe:$1" --json | jq -r ".rows[] | $2"
}

@test "file offsets are objdump's, in every kind of file" {
	local flags

	for flags in '-fpie -pie' '-fno-pie -no-pie' '-fpic -shared' '-m32 -static' '-m32 -fpie -pie'; do
		# shellcheck disable=SC2086 # Several flags
		compile probed $flags
		objdump -dF probed |
			sed -n 's/^[0-9a-f]* <\(probed_[a-z]*\)> (File Offset: \(.*\)):$/uprobe:probed:\1 \2/p' |
			sort | shows rows 'probed:probed_*' '"\(.name) \(.offset)"'
	done
}

@test "arguments are placed as the ABI says, with or without optimization" {
	local level

	for level in -O0 -O2; do
		compile probed "$level"
		shows rows 'probed:probed_[am][din][dx]*' .arguments <<-'EOF'
			left=%di:s32,right=%si:u16,label=+0(%dx):string
			point=%di:x64,extra=%si:s64
		EOF
	done
	shows rows probed:probed_make .arguments <<<'x=%si:s64'
	compile probed -m32
	shows rows probed:probed_mixed .arguments <<<'point=+12(%sp):x32,extra=+16(%sp):s32'
}

@test "a stripped file says so, until its debug file is found by build id or by link" {
	compile probed -Wl,--build-id=0xabcdef01
	objcopy --only-keep-debug probed saved
	strip probed
	fails_with 'probed is stripped' ktrace-read --list uprobe:probed:probed_nap

	mkdir -p debug/.build-id/ab
	cp saved debug/.build-id/ab/cdef01.debug
	KTRACER_DEBUG_DIR=debug shows rows probed:probed_nap .arguments <<<'ms=%di:s64'

	objcopy --add-gnu-debuglink=saved probed
	shows rows probed:probed_nap .arguments <<<'ms=%di:s64'

	compile saved -Wl,--build-id=0xabcdef02
	fails_with 'probed is stripped' ktrace-read --list uprobe:probed:probed_nap
}

@test "C++ and Rust functions go by their own names, and by their symbols" {
	cd "$BATS_TEST_TMPDIR"
	gcc -shared -o names -x c - <<-'EOF'
		#define FUNCTION(name, symbol) void name(void) __asm__(symbol); void name(void) {}
		FUNCTION(a, "_ZN4shop4Cart3addEi")
		FUNCTION(b, "_ZN4shop4Cart3addEi.cold")
		FUNCTION(c, "_ZN4shop4Cart3addEl.isra.0")
		FUNCTION(d, "_ZN4shop4CartixEi")
		FUNCTION(e, "_ZN4shop5parse17h0123456789abcdefE")
		FUNCTION(f, "_RNvCs1234_4shop5total")
		FUNCTION(g, "_ZN4shop4pairIilEEvv")
	EOF
	shows rows 'names:shop::*' .name <<-'EOF'
		uprobe:names:shop::Cart::add
		uprobe:names:shop::Cart::add.isra.0
		uprobe:names:shop::Cart::operator[]
		uprobe:names:shop::pair<int??long>
		uprobe:names:shop::parse
		uprobe:names:shop::total
	EOF
	shows rows names:shop::Cart::add .symbol <<<$'_ZN4shop4Cart3addEi\n_ZN4shop4Cart3addEl.isra.0'
	shows rows 'names:shop::Cart::operator[]' .symbol <<<_ZN4shop4CartixEi
	shows rows 'names:shop::pair<int??long>' .symbol <<<_ZN4shop4pairIilEEvv
	shows rows names:_ZN4shop4Cart3addEi .name <<<uprobe:names:shop::Cart::add
}

@test "a library is found by its short name, with each version of a function" {
	cd "$BATS_TEST_TMPDIR"
	echo 'V1 { local: old; new; }; V2 {} V1;' >versions
	gcc -shared -o libshop.so.2 -Wl,--version-script=versions -x c - <<-'EOF'
		__attribute__((symver("pay@V1"))) int old(void) { return 1; }
		__attribute__((symver("pay@@V2"))) int new(void) { return 2; }
	EOF
	export LD_LIBRARY_PATH=/absent:$PWD
	cd /
	shows rows libshop:pay .name <<<$'uprobe:libshop:pay\nuprobe:libshop:pay@V1'
	shows rows libshop.so:pay@V1 .offset <<<"$(rows libshop:old .offset)"
	shows rows libc:getppid .path <<<"$(realpath "$(gcc -print-file-name=libc.so.6)")"
}

@test "a program is found in PATH, and a wrong name is explained" {
	compile probed
	printf '#!/bin/sh\n' >script
	mkfifo fifo
	(cd / && PATH=$BATS_TEST_TMPDIR:$PATH shows rows probed:main .path <<<"$(realpath "$OLDPWD/probed")")
	fails_with 'is a script; .* interpreter, /bin/sh$' ktrace-read --list uprobe:script:main
	fails_with 'is not an ELF' ktrace-read --list "uprobe:$source:main"
	fails_with 'not a regular file' ktrace-read --list uprobe:./fifo:main
	fails_with 'give its path' ktrace-read --list uprobe:no-such-program:main
	fails_with 'did you mean probed_add' ktrace-read --list uprobe:probed:probed_dad
	fails_with 'was inlined' ktrace-read --list uprobe:probed:probed_inlined
	fails_with 'comes from a library' ktrace-read --list uprobe:probed:nanosleep
	fails_with 'IFUNC' ktrace-read --list uprobe:libc:strlen
}

@test "a damaged file is read or refused" {
	local size at status

	compile probed
	size=$(stat -c %s probed)
	for ((at = 16; at < size; at += at < 64 ? 8 : size / 40)); do
		cp probed damaged
		printf '\377\377\377\177%.0s' {1..12} | dd of=damaged bs=1 seek="$at" conv=notrunc status=none
		status=0
		ktrace-read --list 'uprobe:damaged:*' >/dev/null 2>"$errors" || status=$?
		[[ $status == [02] ]] || { cat "$errors" && false; }
	done
}

@test "arguments come from split DWARF too" {
	compile probed -gsplit-dwarf
	shows rows probed:probed_add .arguments <<<'left=%di:s32,right=%si:u16,label=+0(%dx):string'
}

@test "an offset is taken only where objdump starts an instruction" {
	local starts offset

	compile probed
	starts=$(objdump -d --no-show-raw-insn --disassemble=probed_recurse probed |
		awk -F : '/^ +[0-9a-f]+:/ { print "0x" substr($1, match($1, /[^ ]/)) }' | head -n 5)
	for ((offset = 1; offset < ${starts##*$'\n'} - ${starts%%$'\n'*}; offset++)); do
		run -2 ktrace-read --record -e "uprobe:./probed:probed_recurse+$offset"
		if grep -qx "$(printf %#x $((${starts%%$'\n'*} + offset)))" <<<"$starts"; then
			[[ $output != *'inside an instruction'* ]]
		else
			[[ $output == *'inside an instruction'* ]]
		fi
	done
	((offset > 4))
}
