#!/bin/bash
# Usage: contents.sh PACKAGE
# What is in the package, and that its commands need nothing from the checkout.
source tests/support/checks.sh

if ! command -v dpkg-shlibdeps >/dev/null; then
    skip "the package" "this system is not one of Debian's kin"
    finish
fi
package=$(realpath "$1")
version=$(dpkg-deb --field "$package" Version)
root=$scratch/root

run lintian --fail-on error "$package"
expect "lintian finds no error" 0 '!^E: '
run dpkg-deb --field "$package" Depends
expect "it depends on the libraries that it was linked with" 0 'libzydis[0-9]' 'libdw1' 'efibootmgr'
run dpkg-deb --field "$package" Built-Using
expect "and names the one that is linked in" 0 '^libiberty \(= [0-9]'
run dpkg-deb --field "$package" Recommends
expect "and brings what lbrlab-qemu runs" 0 qemu-system-x86 ovmf mtools

dpkg-deb --extract "$package" "$root"
check_empty "no file names the checkout" matching -rlF -- "$PWD/" "$root/usr/"{bin,sbin,libexec}
check_empty "no blank is left to fill in" matching -rlE '@(VERSION|PREFIX|LIBDIR)@' "$root"
check "the service is enabled" test -f "$root/usr/lib/systemd/system/multi-user.target.wants/lbrlab-reboot.service"

cd "$scratch" || exit
run "$root/usr/bin/lbrlab-qemu" --cpu knl --log knl.log
expect "lbrlab-qemu runs the packaged image" 0 '^# lbrlab: PASS'
run "$root/usr/bin/lbrlab" check knl.log
expect "and lbrlab agrees" 0 'LBR: knl, depth 8' '^# lbrlab: PASS' '!differs'

# With any other argument it would restart this machine, so boot.sh tries those in a guest.
run "$root/usr/sbin/lbrlab-reboot" --version
expect "lbrlab-reboot --version" 0 "^lbrlab-reboot $version\$"
run "$root/usr/sbin/lbrlab-reboot" --help
expect "lbrlab-reboot --help" 0 '^Usage: lbrlab-reboot '
mapfile -t options < <(grep -oE -- '--[a-z-]+' "$stdout")
run groff -man -ww -Tascii -P-cbou <(zcat "$root/usr/share/man/man8/lbrlab-reboot.8.gz")
expect "its man page is sound, and has every option" 0 '!warning' "${options[@]/#/^ +(--help, )?}"

finish
