# shellcheck shell=bash
# Booting the image for a log.

# shellcheck source=tests/check/sample.sh
source tests/check/sample.sh

# boot NAME OPTIONS [ARG...]: runs lbrlab-qemu with the words in OPTIONS, and keeps $scratch/NAME.log.
boot() {
    local options

    read -ra options <<<"$2"
    run "$BUILD/lbrlab-qemu" --timeout 120 --log "$scratch/$1.log" "${options[@]}" "$BUILD/lbrlab.efi" "${@:3}"
}
