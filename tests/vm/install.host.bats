# SPDX-License-Identifier: GPL-2.0-only
# The three ways to install, from a clone of the tracked files as they are now. The host compiles,
# and tests/vm/guest/install does the rest. With KTRACER_COMPILE_IN_GUEST=1, DKMS compiles the
# package's module in the guest instead, which is slow without KVM.
# kernels: 6.1

# shellcheck source=tests/common.bash
. "${BATS_TEST_FILENAME%/*}/../common.bash"

clone_tracked_files() {
	mkdir origin
	(cd "$top" && git ls-files -z | xargs -0 cp --parents -t "$work/origin")
	git -C origin init -q
	git -C origin add -f .
	git -C origin -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false \
		commit -qm snapshot
	git clone -q origin clone
}

setup_file() {
	set -o pipefail
	export work=''
	git -C "$top" ls-files --error-unmatch Makefile >/dev/null || return 0
	kernel=$("$top/tests/vm/kernel" "$KTRACER_KERNEL")
	# Not in $TMPDIR: a guest must see the clone at the same path, and write to it.
	work=$(mktemp -d /tmp/ktracer-install.XXXXXX)
	# Lets ccache find what it compiled in the last run's folder.
	export kernel CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1
	cd "$work" || return
	clone_tracked_files
	cp "$top/tests/vm/guest/install" .
	make -C clone deb
	mv clone/build/deb .
}

teardown_file() {
	[[ ! ${work:-} ]] || rm -rf "$work"
}

setup() {
	[[ ${work:-} ]] || skip "these tests clone the project, and this is no git checkout"
	set -o pipefail
	cd "$work" || return
}

# in_guest SCENARIO [SECONDS]
in_guest() {
	"$top/tests/vm/run" -k "$KTRACER_KERNEL" --no-build --timeout "${2:-1200}" \
		"$work/install" "$1" "$kernel" 3>&-
}

# Leaves dkms.ko, as DKMS builds it from the package's sources. Without a sign_file it makes no key.
build_with_dkms() {
	local sources

	[[ ! -e dkms.ko ]] || return 0
	dpkg -x deb/ktracer-dkms_*.deb unpacked
	sources=(unpacked/usr/src/ktracer-*)
	mkdir -p dkms
	sign_file=/absent dkms build -m ktracer -v "${sources[0]##*-}" -k "$(<"$kernel/release")" \
		--kernelsourcedir "$kernel/build" --sourcetree "$work/unpacked/usr/src" \
		--dkmstree "$work/dkms" || { cat dkms/ktracer/*/build/make.log && return 1; }
	zstd -dcf dkms/ktracer/*/*/*/module/ktracer.ko* >dkms.ko
}

# The checkout has compiled the same sources with the same flags, and "make deb" did so from nothing.
borrow_objects() {
	build user
	(lock "$top/build/.lock" && cp -r "$top"/build/{obj,generated} clone/build)
	find clone/build/{obj,generated} -type f -exec touch -r clone/build/obj {} +
}

# bats test_tags=long
@test "lintian finds no error in the packages" {
	lintian --fail-on error deb/ktracer_*.changes
}

@test "the packaged programs have Debian's hardening, and their manual pages" {
	local program file

	dpkg -x deb/ktracer-tools_*.deb tools
	for program in ktrace-read ktrace-report ktrace-load; do
		readelf -W --dynamic --dyn-syms "tools/usr/bin/$program" >elf
		# One sign each of CFLAGS, CPPFLAGS and LDFLAGS.
		grep -q ' __stack_chk_fail' elf
		grep -q 'printf_chk' elf
		grep -q BIND_NOW elf
	done
	for file in man/man1/ktrace-{read,report,load}.1.gz man/man4/ktracer.4.gz man/man5/ktr.5.gz \
		bash-completion/completions/ktrace-{read,report,load}; do
		[[ -s tools/usr/share/$file ]]
	done
}

@test "the packages give a signed module that loads and replays, and can be purged" {
	if [[ ${KTRACER_COMPILE_IN_GUEST:-} ]]; then
		in_guest compiled_packages 7200
	else
		build_with_dkms
		in_guest packages
	fi
}

# bats test_tags=long
@test "make install-dkms gives a module that loads, and uninstall-dkms removes it" {
	build_with_dkms
	in_guest dkms
}

# bats test_tags=long
@test "a clone's make install gives a module that loads and replays, and can be undone" {
	borrow_objects
	make -s -j"$(nproc)" -C clone KDIR="$kernel/build" install DESTDIR="$work/stage"
	cmp clone/ktracer.ko "stage/lib/modules/$(<"$kernel/release")/extra/ktracer.ko"
	in_guest clone
}
