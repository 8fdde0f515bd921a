#!/bin/bash
# lbrlab-reboot: restarts the machine into lbrlab.efi, once.
#
# The firmware deletes BootNext before it starts the entry that it names. So the start after that is an ordinary one,
# even if lbrlab hangs. The entry is never put in BootOrder, and lbrlab-reboot.service removes it once Linux is back.
set -eu -o pipefail
shopt -s nullglob nocaseglob
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin

program=lbrlab-reboot
prefix=$(dirname "$(dirname "$(realpath "$0")")")
# shellcheck source=tools/reboot/esp.sh
source "$prefix/libexec/lbrlab/esp.sh"

installed_image=$prefix/share/lbrlab/lbrlab.efi
firmware=/sys/firmware/efi
label='lbrlab (once)'
run_folder=EFI/lbrlab-once
# A link to that folder, which exists for as long as there is something to clean up.
pending=/var/lib/lbrlab-reboot
# Holds the service off until the machine has restarted.
not_yet_run=/run/lbrlab-reboot

usage() {
    cat <<END
Usage: $program [OPTION...] [check|info|list|sample|trace|count] [KEY=VALUE...]
Restarts this machine into lbrlab.efi, once. That saves its log on the EFI system
partition, and restarts the machine as usual. lbrlab.efi(7) has the KEYs.

  --dry-run      only check, and say what would happen
  --no-reboot    prepare the next start, and leave the restart to you
  --clean        remove the boot entry and its files, which cancels a prepared run
  --esp FOLDER   where the partition is mounted, if not /boot/efi, /efi or /boot
  --image FILE   another image, such as one that is signed for Secure Boot
  --help, --version
END
}

fail() {
    complain "$@" || exit 1
}

fail_usage() {
    complain "$@" || exit 2
}

parse_arguments() {
    local parsed

    parsed=$(getopt --name "$program" --options h --longoptions dry-run,no-reboot,clean,esp:,image:,help,version \
        -- "$@") || exit 2
    eval "set -- $parsed"
    action=reboot named_image=
    for (( ; ; )); do
        case $1 in
        --dry-run | --no-reboot | --clean)
            [[ $action == reboot || $action == "$1" ]] || fail_usage "$action and $1 do not go together"
            action=$1
            ;;
        --esp) esp_folders=("$2") && shift ;;
        --image) named_image=$2 && shift ;;
        -h | --help) usage && exit ;;
        --version) echo "$program @VERSION@" && exit ;;
        --) break ;;
        esac
        shift
    done
    shift
    [[ $action != --clean || $# == 0 ]] || fail_usage "--clean runs nothing, so it does not take '$1'"
    image=${named_image:-$installed_image}
    # An image that simply returns may leave the machine in the firmware's menu. A later after= replaces this one.
    config="after=reboot $*"
}

# read_options [ARGUMENT...]: sets `options` to what the image will make of them. The arguments are for media-options.
read_options() {
    options=$("$prefix/libexec/lbrlab/media-options" "$@" <<<"$config" 2>&1) ||
        fail_usage "${options#lbrlab.cfg line 1: }"
}

# This much needs no root.
check_arguments() {
    read_options
    cmp -s --bytes=2 -- "$image" <(echo MZ) || fail_usage "$image is not a UEFI application"
}

# Signing changes an image's headers, which lie in its first page, and appends to it.
is_installed_build() {
    local page=4096

    cmp -s --ignore-initial=$page --bytes=$(($(stat --dereference --format=%s "$installed_image") - page)) \
        -- "$image" "$installed_image"
}

check_run() {
    local home

    home=$(dirname "$(realpath -- "$image")")
    [[ ! $home -ef $esp/$run_folder && ! $home -ef $pending ]] ||
        fail_usage "$image is in the folder that is cleared before and after each run; move it elsewhere"
    if is_installed_build; then
        read_options --this-machine "$esp/$run_folder" "$esp"
    else
        echo "$image is another build, whose cases and events may differ, so only the form of the settings is checked."
    fi
}

# The first four bytes of a variable's file are its attributes.
secure_boot_is_on() {
    local variable=$firmware/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c

    [[ -e $variable && $(od -An -tu1 "$variable") == *' 1' ]]
}

check_firmware() {
    [[ -d $firmware ]] || fail "this machine was not started by UEFI, which lbrlab needs; lbrlab-witness runs without"
    [[ $(<"$firmware/fw_platform_size") == 64 ]] || fail "this machine's UEFI is 32-bit, and lbrlab needs 64-bit"
    command -v efibootmgr >/dev/null || fail "efibootmgr is not installed"
    [[ $(stat --file-system --format=%T "$firmware/efivars") != sysfs && -w $firmware/efivars ]] ||
        fail "the firmware's variables cannot be written: mount efivarfs, read-write, on $firmware/efivars"
    if secure_boot_is_on; then
        [[ -n $named_image ]] || fail "Secure Boot is on, so the firmware would refuse the image, which is not signed." \
            "Turn it off, or give a signed one with --image; see $program(8)"
        echo "Secure Boot is on: unless the firmware trusts the signature of $image, it will not start it."
    fi
}

# our_entries LISTING: their numbers, from what efibootmgr has printed.
our_entries() {
    sed -n "s/^Boot\([0-9A-F]\{4\}\). $label\(\t.*\)\?\$/\1/p" <<<"$1"
}

# next_entry LISTING
next_entry() {
    sed -n 's/^BootNext: //p' <<<"$1"
}

# A firmware update, for one, waits in BootNext.
check_next_start_is_free() {
    local listing next

    listing=$(efibootmgr) || fail "efibootmgr cannot read the boot entries"
    next=$(next_entry "$listing")
    [[ -z $next || $(our_entries "$listing") == *"$next"* ]] ||
        fail "the next start is already promised to Boot$next. Restart first, or run 'efibootmgr --delete-bootnext'"
}

# firmware_sees DISK, a folder of sysfs. Of the disks that Linux makes up, it sees only a RAID whose metadata are its own,
# such as Intel's IMSM. Linux calls those external.
firmware_sees() {
    [[ $1 != */devices/virtual/block/* ]] || grep -qs '^external:' "$1/md/metadata_version"
}

# Sets `esp`, `disk` and `partition`.
check_esp() {
    local device

    esp=$(find_esp) || fail "mount it, and name any other folder with --esp"
    check_room "$esp" "$image" || exit
    device=$(realpath "/sys/dev/block/$(mountpoint --fs-devno -- "$esp")")
    if [[ ! -e $device/partition ]] || ! firmware_sees "${device%/*}"; then
        fail "$esp is on ${device##*/}, which is not a partition of a disk that the firmware sees." \
            "Of a RAID of Linux's, it would write to just one member"
    fi
    partition=$(<"$device/partition")
    disk=/dev/$(sed -n 's/^DEVNAME=//p' "${device%/*}/uevent")
}

# The image takes the number after the highest.
next_log() {
    local log highest=0

    for log in "$esp"/lbrlab-*.log; do
        if [[ ${log##*-} =~ ^([0-9]{1,9})\....$ ]] && ((10#${BASH_REMATCH[1]} > highest)); then
            highest=$((10#${BASH_REMATCH[1]}))
        fi
    done
    echo "$esp/lbrlab-$((highest + 1)).log"
}

describe_run() {
    echo "lbrlab will run once: $options"
    [[ " $options " == *' save=off '* ]] ||
        echo "Its log will be $(next_log); $(($(free_kib "$esp") / 1024)) MiB are free there."
    [[ " $options " == *' after=reboot '* ]] || echo "With that after=, the machine may not come back by itself."
}

clean() {
    local listing entry folder

    if [[ -d $firmware ]]; then
        listing=$(efibootmgr) || fail "efibootmgr cannot read the boot entries"
        for entry in $(our_entries "$listing"); do
            [[ $entry != "$(next_entry "$listing")" ]] || efibootmgr --quiet --delete-bootnext ||
                fail "cannot delete BootNext"
            efibootmgr --quiet --bootnum "$entry" --delete-bootnum || fail "cannot delete Boot$entry"
        done
    fi
    if [[ -L $pending ]]; then
        folder=$(readlink "$pending")
        [[ -d ${folder%/*} ]] || echo "${folder%/"$run_folder"} is not mounted, so $run_folder may be left on it." >&2
        remove_from "$folder" lbrlab.{efi,cfg,new} || fail "cannot remove $folder"
    fi
    rm -f "$pending" "$not_yet_run"
}

# The options go in a file, since not all firmware passes on those of a boot entry intact.
prepare() {
    local listing

    trap clean EXIT
    : >"$not_yet_run"
    ln -sT "$esp/$run_folder" "$pending"
    place_image "$image" "$esp/$run_folder"
    printf '%s\n' "$config" >"$esp/$run_folder/lbrlab.cfg"
    sync --file-system "$esp" "${pending%/*}"
    listing=$(efibootmgr --create-only --disk "$disk" --part "$partition" --label "$label" \
        --loader "\\${run_folder//\//\\}\\lbrlab.efi") || fail "the firmware did not take the boot entry"
    efibootmgr --quiet --bootnext "$(our_entries "$listing")" || fail "the firmware did not take BootNext"
    trap - EXIT
}

parse_arguments "$@"
[[ $action == --clean ]] || check_arguments
((EUID == 0)) || fail "only root may change boot entries; use sudo"
if [[ $action == --clean ]]; then
    clean
    exit
fi

check_firmware
check_next_start_is_free
check_esp
check_run
describe_run
if [[ $action == --dry-run ]]; then
    echo "This was a dry run, and nothing has changed."
    exit
fi

clean
prepare
if [[ $action == --no-reboot ]]; then
    echo "It runs at the next start, unless you cancel it with '$program --clean'."
    exit
fi

echo "Restarting."
# Left to itself, systemd may take a short cut that leaves out the firmware.
SYSTEMCTL_SKIP_AUTO_KEXEC=1 SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT=1 reboot ||
    fail "reboot failed. lbrlab runs at the next start, unless you cancel it with '$program --clean'"
