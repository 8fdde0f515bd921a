#!/bin/bash
# Usage: packages.sh check|show|install GOALS NEED...
# Finds which needs are not met, by looking for the files themselves, and names this distribution's packages for them.
set -u
PATH=$PATH:/usr/sbin:/sbin

action=$1
goals=$2
needs=("${@:3}")
read -ra compiler <<<"${CC:-cc} ${CPPFLAGS:-} ${EFI_INCLUDE:+-idirafter $EFI_INCLUDE}"

system=other
# shellcheck disable=SC1090 # the system's own file
for name in $(source "${OS_RELEASE:-/etc/os-release}" 2>/dev/null && echo "${ID:-} ${ID_LIKE:-}"); do
    [[ $system != other || ! $name =~ ^(debian|ubuntu|fedora|arch)$ ]] || system=$name
done

as_root=()
((EUID == 0)) || as_root=(sudo)

fail() {
    echo "$1" >&2
    exit 1
}

# exists KIND NAME
exists() {
    case $1 in
    command)
        [[ ! $2 =~ ^[A-Z_]+$ ]] || set -- "$1" "${!2%% *}"
        command -v "$2" >/dev/null || { [[ $2 == /* ]] && exists file "$2"; }
        ;;
    header) [[ -e /usr/include/$2 ]] || "${compiler[@]}" -E -include "$2" -x c /dev/null >/dev/null 2>&1 ;;
    library) [[ $("${compiler[@]}" -print-file-name="$2" 2>/dev/null) == /* ]] ;;
    file) compgen -G "$2" >/dev/null ;;
    esac
}

# Fills `missing` with the names of packages.
find_missing() {
    local need debian ubuntu fedora arch kind names name packages

    missing=()
    # shellcheck disable=SC2034 # $system names one of the columns
    while read -r need debian ubuntu fedora arch kind names; do
        [[ " ${needs[*]} " == *" $need "* ]] || continue
        IFS=, read -ra names <<<"$names"
        for name in "${names[@]}"; do
            ! exists "$kind" "$name" || continue 2
        done
        packages=${!system:-=}
        for name in ${packages//,/ }; do
            [[ $name != = ]] || name=$debian
            [[ $name == - || " ${missing[*]} " == *" $name "* ]] || missing+=("$name")
        done
    done <"${BASH_SOURCE[0]%/*}/packages.txt"
}

apt_get() {
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 "$@" >&2 </dev/null
}

install_missing() {
    ((EUID == 0)) || command -v sudo >/dev/null || fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    echo "Installing ${missing[*]}" >&2
    # Package lists may be absent or stale. If one source fails to update, the others may still serve.
    apt_get update
    apt_get install --no-install-recommends "${missing[@]}" || fail "apt-get could not install: ${missing[*]}"
    find_missing
    ((${#missing[@]} == 0)) || fail "installed, but still not found: ${missing[*]}"
}

find_missing
((${#missing[@]} > 0)) || exit 0
sudo=${as_root:+sudo }
case $system,$action in
other,*) fail "missing what Debian calls: ${missing[*]}" ;;
fedora,*) fail "missing: ${missing[*]}. Run '${sudo}dnf install ${missing[*]}'" ;;
arch,*) fail "missing: ${missing[*]}. Run '${sudo}pacman -S ${missing[*]}'" ;;
*,check) fail "missing: ${missing[*]}. Run 'make setup $goals', or '${sudo}apt-get install ${missing[*]}'" ;;
*,show) echo "${sudo}apt-get install ${missing[*]}" ;;
*,install) install_missing ;;
esac
