#!/bin/bash
# Usage: fetch-kernel.sh [PATTERN [FLAVOUR [PART]]]
# Prints the bzImage of the kernel that Debian has today, or what mk/from-debian.sh prints for the pattern.
set -u -o pipefail

newest=linux-image-${2:-cloud-amd64}
package=$(LC_ALL=C apt-cache depends "$newest" 2>/dev/null |
    awk '$1 == "Depends:" && /linux-image-/ && !seen++ { print $2 }')
echo "Fetching ${package:=$newest}" >&2
# After Debian 13 each part, binary and modules, has a package of its own.
mk/from-debian.sh "${1-*/vmlinuz*}" "${package/-image-/-${3:-binary}-}" "$package" && exit
echo "fetch-kernel: run apt-get update, or name a kernel with KERNEL=bzImage" >&2
exit 1
