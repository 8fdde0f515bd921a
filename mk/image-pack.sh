#!/bin/sh
# Usage: image-pack.sh PROGRAM.elf APPLICATION.efi
# Checks a program linked with boot/image.lds, copies it out as a UEFI application and stamps in its build id.
set -eu
export LC_ALL=C

elf=$1
efi=$2
copied='.header .text .rodata .rela.dyn .sbat .reloc .data'
left_out='.bss .dynamic .dynsym .dynstr .gnu.hash'

fail() {
    echo "$elf: $*" >&2
    exit 1
}

# One line for each section that takes memory: name, address.
sections=$(readelf -SW "$elf" | sed -n 's/^ *\[ *[0-9]*\] //p' | awk '$7 ~ /A/ { print $1, $3 }')

address_of() {
    echo "$sections" | awk -v name="$1" '$1 == name { print $2 }'
}

for name in $(echo "$sections" | cut -d' ' -f1); do
    case " $copied $left_out " in
    *" $name "*) ;;
    *) fail "stray section $name: use .text, .rodata, .data or .bss" ;;
    esac
done

# Addresses have 16 digits, so they compare as strings.
wrong=$(readelf -rW "$elf" | awk -v data="x$(address_of .data)" \
    '$3 ~ /^R_/ && ($3 != "R_X86_64_RELATIVE" || "x" $1 < data) { print $3, "at", $1; exit }')
[ -z "$wrong" ] || fail "the image cannot apply $wrong: pointers belong in .data"

set --
for name in $copied; do
    set -- "$@" -j "$name"
done
"${OBJCOPY:-objcopy}" -O binary "$@" "$elf" "$efi"

build_id=$(sha256sum <"$efi" | cut -c1-16)
printf %s "$build_id" | dd of="$efi" bs=1 seek=$((0x$(address_of .rodata))) conv=notrunc status=none
