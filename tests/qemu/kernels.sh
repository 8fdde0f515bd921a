#!/usr/bin/env bash
# Guests without UEFI, --pass and --strict. Linux itself boots in tests/witness/.

source tests/support/checks.sh

tool=$BUILD/lbrlab-qemu
guest=$BUILD/tests/qemu/multiboot.elf
echo_guest=$BUILD/tests/qemu/echo.efi

refused() {
    run "$tool" "${@:3}"
    expect "$1 is refused" 2 "$2"
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

test_multiboot() {
    echo module >"$scratch/a, b"
    run "$tool" --strict --pass $'was recorded\n' --initrd "$scratch/a, b" --log "$scratch/log" "$guest" one two
    expect "a multiboot guest has its arguments and an LBR" 0 'multiboot.elf one two$' '^the jump was recorded'
    check "and a log" cmp "$stdout" "$scratch/log"
    run "$tool" --cpu none --pass 'was recorded' "$guest"
    expect "plain QEMU has none" 3 '^no record' "did not print 'was recorded'"
    run "$tool" --pass 'was recorded' "$guest" U
    expect "an unknown MSR is reported" 0 'does not know RDMSR 0x12345, at 0x400'
    check_equal "once" "$(grep -c 'does not know' "$stderr")" 1
    run "$tool" --strict --pass 'was recorded' "$guest" U
    expect "and fails a strict run" 1 'failed by --strict'
    run "$tool" "$guest" G
    expect "a fault is reported" 3 'the model faults RDMSR 0x14ce' 'reset or powered off'
    run bash -c '"$@" 2>&1' - "$tool" "$guest" U
    expect "a note waits for the end of the guest's line" 0 'multiboot.elf U$' '^lbrlab-qemu: the model does not know'
    run bash -c '"$@" 2>&1' - "$tool" "$guest" G
    expect "or, if that never comes, gets its own" 3 'multiboot.elf G$' '^lbrlab-qemu: the model faults'
    run "$tool" --pass 'echo.efi a' "$echo_guest" a
    expect "--pass serves a UEFI guest too" 0 '^echo.efi a'
}

test_endings() {
    local cpu

    for cpu in haswell none; do
        run "$tool" --cpu $cpu "$guest"
        expect "0 at port 0xF4 is a pass on $cpu" 0 '^(no record|the jump was recorded)'
        run "$tool" --cpu $cpu "$guest" F
        expect "1 is a failure" 1 'wrote 1 to port 0xF4'
        run "$tool" --cpu $cpu "$guest" S
        expect "38 is a skip" 4
    done
    run "$tool" "$guest" R
    expect "a reset is none of them" 3 'reset or powered off'
    run "$tool" --timeout 2 "$guest" H
    expect "a time-out says where the guest has halted" 3 'no verdict after 2 s' 'near 0x400[0-9a-f]{3} in ring 0, halted'
}

test_refusals() {
    local linux=$scratch/bzImage

    refused "too little memory" 'at least 256' --memory 255 "$guest"
    refused "an empty --pass" 'text of 1 to' --pass '' "$guest"
    refused "--strict without a model" 'needs a virtual LBR' --cpu none --strict "$guest"
    refused "--initrd with a UEFI guest" 'is neither' --initrd Makefile "$echo_guest"
    refused "--file with a kernel" 'from --initrd' --file Makefile "$guest"
    refused "a missing initrd" 'cannot read missing' --initrd missing "$guest"
    refused "an ordinary ELF" 'without a multiboot header' "$tool"
    head -c 200 "$guest" >"$scratch/short.elf"
    refused "half an ELF" 'cut short' "$scratch/short.elf"
    cp "$guest" "$scratch/wide.elf"
    overwrite "$scratch/wide.elf" 4 '\x02'
    refused "a 64-bit multiboot file" 'objcopy -O elf32-i386' "$scratch/wide.elf"

    head -c 4096 /dev/zero >"$linux"
    overwrite "$linux" 0x202 'HdrS\x0f\x02'
    refused "a 32-bit Linux" 'not an x86-64 kernel' "$linux"
    overwrite "$linux" 0x236 '\x01\x00\x08'
    refused "a long command line" 'longer than 8 bytes' "$linux" 1234 6789
    refused "Linux on two cores" 'only on a CPU with one core' --cpu hybrid "$linux"
    overwrite "$linux" 0x1f5 '\x10'
    refused "half a bzImage" 'cut short' "$linux"
}

# The stand-in is a debugger that stops at once, with every bit of every register set, and whose monitor says nothing.
test_a_monitor_with_other_words() {
    cat >"$scratch/qemu" <<'END'
#!/usr/bin/env bash
[[ $* =~ id=debugger,fd=([0-9]+) ]] && exec <&"${BASH_REMATCH[1]}" >&"${BASH_REMATCH[1]}"
while read -r -d '#' packet; do
    case ${packet##*$} in
    vCont*) printf '$T05thread:01;#00' ;;
    g) printf '$%s#00' "$(printf 'f%.0s' {1..600})" ;;
    *) printf '$OK#00' ;;
    esac
done
END
    chmod +x "$scratch/qemu"
    run "$tool" --timeout 100 --step-all --qemu "$scratch/qemu" "$guest"
    expect "a label that the monitor lacks is named" 3 "no number after 'IDT='"
}

test_multiboot
test_endings
test_refusals
test_a_monitor_with_other_words
finish
