#!/bin/bash
# Usage: unpack-kernel.sh PACKAGE FOLDER
# Makes FOLDER, with the bzImage of a Debian package as vmlinuz, and below it those modules that we may need.
set -u -o pipefail

mkdir -p "$2" && dpkg-deb --fsys-tarfile "$1" | tar -x -C "$2" || exit
find "$2" -type f -name 'vmlinuz?*' -exec mv {} "$2/vmlinuz" \; -quit
find "$2" -type f ! -name vmlinuz ! -regex '.*/\(9p\|fscache\|netfs\|overlayfs\|virtio\|kvm\|virt/lib\)/[^/]*' -delete
[[ -f $2/vmlinuz ]]
