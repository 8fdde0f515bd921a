#!/bin/bash
# Usage: deb.sh BUILD VERSION BUILT-IN-BENCHMARK...
# Packs what `make install` gives, and GRUB's entry, for the release of Debian that this machine runs. Needs no root.
set -eu -o pipefail
umask 022
export LC_ALL=C SOURCE_DATE_EPOCH="${SOURCE_DATE_EPOCH:-315619200}"

here=mk/debian
version=$2
output=$1/lbrlab_${version}_amd64.deb
# The field must hold an address, and the project has none. No mail can reach a name that ends in .invalid.
maintainer='The lbrlab authors <nobody@lbrlab.invalid>'

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "make deb: this needs Debian or one of its kin; elsewhere 'make install' gives the same commands" >&2
    exit 2
fi

work=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
root=$work/debian/lbrlab
libdir=/usr/lib/x86_64-linux-gnu
manual=$root/usr/share/doc/lbrlab

# filled TEMPLATE [SED-ARGUMENT...]
filled() {
    sed -e "s/@VERSION@/$version/" -e "s/@MAINTAINER@/$maintainer/" "${@:2}" "$here/$1"
}

# A link is no conffile, and so goes when the package is removed. Its number puts lbrlab last in the menu, where it
# shifts no entry that GRUB_DEFAULT may name by position.
add_grub_entry() {
    install -m 755 "$here/grub-entry.sh" "$root/usr/libexec/lbrlab/grub-entry"
    mkdir -p "$root/etc/grub.d"
    ln -s /usr/libexec/lbrlab/grub-entry "$root/etc/grub.d/90_lbrlab"
}

follow_policy() {
    strip --remove-section=.comment --remove-section=.note "$root"/usr/bin/* "$root/usr/libexec/lbrlab/media-options"
    strip --strip-debug --enable-deterministic-archives "$root$libdir/liblbrlab.a"
    cat "$manual/LICENSE" "$here/libiberty-notice" >"$manual/copyright"
    rm "$manual/LICENSE"
    filled changelog -e "s/@DATE@/$(date -uR -d "@$SOURCE_DATE_EPOCH")/" >"$manual/changelog"
    gzip -9 --no-name "$manual/changelog" "$root"/usr/share/man/man?/*
    install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/lbrlab"
}

add_control_files() {
    local libraries built_using size script

    # dpkg-shlibdeps insists on this file, but needs nothing from it.
    : >"$work/debian/control"
    size=$(du -sk --apparent-size "$root" | cut -f1)
    mkdir "$root/DEBIAN"
    libraries=$(cd "$work" && dpkg-shlibdeps -O debian/lbrlab/usr/{bin/lbrlab{,-qemu},libexec/lbrlab/media-options})
    built_using=$(dpkg-query --show --showformat '${source:Package} (= ${source:Version})' libiberty-dev)
    filled control -e "s/@BUILT_USING@/$built_using/" \
        -e "s/@SIZE@/$size/" -e "s/@LIBRARIES@/${libraries#shlibs:Depends=}/" >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
    for script in postinst prerm postrm; do
        install -m 755 "$here/$script.sh" "$root/DEBIAN/$script"
    done
}

INSTALL_ROOT=$root INSTALL_PREFIX=/usr INSTALL_LIBDIR=$libdir INSTALL_MANDIR='' mk/install.sh install "$@" >/dev/null
add_grub_entry
follow_policy
add_control_files
dpkg-deb --root-owner-group --build "$root" "$work/package.deb" >/dev/null
mv "$work/package.deb" "$output"
echo "$output"
