#!/bin/bash
# Prints the bzImage of the cloud kernel that Debian has today.
set -u -o pipefail

package=$(LC_ALL=C apt-cache depends linux-image-cloud-amd64 2>/dev/null |
    awk '$1 == "Depends:" && /linux-image-/ && !seen++ { print $2 }')
echo "Fetching ${package:=linux-image-cloud-amd64}" >&2
# After Debian 13 the bzImage has a package of its own.
mk/from-debian.sh '*/vmlinuz*' "${package/-image-/-binary-}" "$package" && exit
echo "fetch-kernel: run apt-get update, or name a kernel: make linux-witness KERNEL=bzImage" >&2
exit 1
