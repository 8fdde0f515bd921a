#!/bin/bash
# Usage: dist.sh BUILD VERSION
# Packs the sources. The same sources give the same bytes, whoever owns them and whenever they were written.
set -eu -o pipefail
shopt -s nullglob
export LC_ALL=C

name=lbrlab-$2
output=$1/$name.tar.gz

mkdir -p "$1"
trap 'rm -f "$output.$$"' EXIT
tar --create --format=gnu --sort=name --mtime="@${SOURCE_DATE_EPOCH:-315619200}" --owner=0 --group=0 --numeric-owner \
    --mode=u+w,go=u-w,a-s --exclude-backups --exclude='.*.sw?' --transform="s,^,$name/,S" \
    .ci .clang-* .gitignore CHANGELOG.md LICENSE Makefile README* arch boot docs kernel lib mk qemu tests tools |
    gzip -9 --no-name >"$output.$$"
mv "$output.$$" "$output"
echo "$output"
