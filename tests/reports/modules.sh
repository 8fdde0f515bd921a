#!/bin/bash
# The symbols, code and lines of kernel modules, and the names of BPF programs.
source tests/support/product.sh
source tests/support/recordings.sh

export HOME=$scratch/home
unset PERF_BUILDID_DIR
module=$scratch/snd-demo.ko data=$scratch/perf.data root=$scratch/root
kernel=0xffffffff81000000 base=0xffffffffc0001000 bpf=0xffffffffc0100000 kernel_id=0123456789abcdef0123456789abcdef01234567
mkdir "$root"

# The kernel loads .text at 0 and .text.unlikely at 0x40, and leaves out .init.text.
cat >"$scratch/demo.s" <<'END'
        .text
work:   call printk
        jnz rare
        ret
        .section .init.text, "ax"
setup:  .skip 100, 0x90
        .section .text.unlikely, "ax"
        .balign 64
rare:   nop
        jmp work
END
# Enough lines for their table to be worth compressing
printf 'nop\n%.0s' {1..300} >>"$scratch/demo.s"
"${CC:-cc}" -g -c "$scratch/demo.s" -o "$scratch/demo.o"
ld -r --build-id "$scratch/demo.o" -o "$module"

# record MODULE_PATH
record() {
    printf '%s\n' "map -1 0 $kernel 0x1000 $kernel [kernel.kallsyms]_text" "id [kernel.kallsyms] $kernel_id" \
        "map -1 0 $base 0x2000 0 $1" "id $1 $(build_id_of "$module")" "ksymbol -1 0 $bpf 0x100 bpf_prog_1234_demo" \
        "sample 1 1 $base $((base + 0x41)) $base 2 $((base + 5)) $((base + 0x40)) 2" \
        "sample 1 2 $bpf $((bpf + 0x20)) $((kernel + 0x100)) 2" | "$compose" "$data"
}

# branches [OPTION...]
branches() {
    query '[.branches[] | "\(.from.symbol)+\(.from.offset):\(.from.line)>\(.to.symbol)"] | sort | join(" ")' \
        report --sort addr "$@" "$data"
}

from_file='bpf_prog_1234_demo+32:null>null rare+1:10>work work+5:3>rare'
cp "$module" "$root"
record /snd-demo.ko
check_equal "every section of a module, with its lines" "$(branches --symfs "$root")" "$from_file"
run "$lbrlab" annotate --symfs "$root" "$data"
expect "its code is linked" 0 'call .* <printk>' 'jnz 0x40 <rare>' 'jmp 0x0 <work>' 'demo.s:3  jnz rare' '!no instruction'
objcopy --compress-debug-sections=zstd "$module" "$root/snd-demo.ko"
check "zstd packs its table of lines" grep -q 'debug_line .* C ' <(readelf -SW "$root/snd-demo.ko")
check_equal "which is still read" "$(branches --symfs "$root")" "$from_file"
record /snd-demo.ko.xz
check_equal "one that has been unpacked since" "$(branches --symfs "$root")" "$from_file"
rm "$root/snd-demo.ko"
for packer in gzip xz; do
    $packer <"$module" >"$root/snd-demo.ko.xz"
    check_equal "one packed by $packer" "$(branches --symfs "$root")" "$from_file"
done
record '[snd_demo]'
check_equal "and named by --elf" "$(branches --elf "$root/snd-demo.ko.xz")" "$from_file"
head -c 40M /dev/zero | xz -0 >"$scratch/huge.ko.xz"
run "$lbrlab" report --elf "$scratch/huge.ko.xz" "$data"
expect "what unpacks to too much is refused" 2 'unpacks to more than 17 MiB'

# kallsyms KERNEL MODULE
kallsyms() {
    printf '%x T _text\n%x T schedule\n' "$1" $(($1 + 0x100))
    printf '%x t work\t[snd_demo]\n%x t rare\t[snd_demo]\n' "$2" $(($2 + 0x40))
    printf '%x d table\t[snd_demo]\n%x t other\t[snd]\n' $(($2 + 0x41)) $(($2 + 0x2000))
}

from_list='bpf_prog_1234_demo+32:null>schedule rare+1:null>work work+5:null>rare'
kallsyms $kernel $base >"$scratch/kallsyms"
check_equal "--kallsyms names a module" "$(branches --kallsyms "$scratch/kallsyms")" "$from_list"
record /lib/snd-demo.ko.zst
check_equal "whatever its file is called" "$(branches --kallsyms "$scratch/kallsyms")" "$from_list"
{ printf '\xef\xbb\xbf' && kallsyms $((kernel + 0x200000)) $((base + 0x1000)) | sed 's/\t/  /; s/$/\r/'; } >"$scratch/later"
check_equal "from another boot, and saved by an editor" "$(branches --kallsyms "$scratch/later")" "$from_list"
install -D "$scratch/kallsyms" "$HOME/.debug/.build-id/01/${kernel_id:2}/kallsyms"
check_equal "perf's copy of kallsyms" "$(branches)" "$from_list"

# save_kcore TIME KERNEL INSTRUCTION: as perf buildid-cache --kcore does, of a kernel whose schedule starts so.
save_kcore() {
    local folder="$HOME/.debug/[kernel.kcore]/$kernel_id/$1"

    mkdir -p "$folder"
    kallsyms "$2" $base >"$folder/kallsyms"
    printf '.skip 0x100\n%s\n' "$3" | as -o "$scratch/kcore.o"
    ld -s -e 0 -Ttext="$(printf %x "$2")" "$scratch/kcore.o" -o "$folder/kcore"
}

printf '%s\n' "map -1 0 $kernel 0x1000 $kernel [kernel.kallsyms]_text" "id [kernel.kallsyms] $kernel_id" \
    "sample 1 1 $((kernel + 0x100)) $((kernel + 0x100)) $((kernel + 0x100)) 2" | "$compose" "$data"
kernel_branch='.branches[0] | "\(.from.symbol) \(.classes | keys[0])"'
save_kcore 2026020100000000 $((kernel + 0x200000)) 'jnz .'
check_equal "a kcore of another boot is not used" "$(query "$kernel_branch" report "$data")" 'schedule unknown'
save_kcore 2026010100000000 $kernel 'jmp .'
check_equal "that of the recorded one gives the code" "$(query "$kernel_branch" report "$data")" 'schedule uncond'
finish
