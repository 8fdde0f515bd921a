#!/bin/bash
# Usage: events-tables.sh is-current | shipped GENERATOR | all GENERATOR
# arch/events/shipped.inc is kept in the tree, so that the image needs no JSON library until someone changes a table.
#   is-current  succeeds if it was made from the JSON files as they are now
#   shipped     prints what it should hold
#   all         prints that, and the tables of $EVENTS
set -eu -o pipefail
export LC_ALL=C

heading() {
    local sum

    sum=$(cd arch/events && grep -a '' mapfile.csv ./*.json ./*/*.json | cksum)
    echo "/* Made by 'make update-events' from the files beside it (checksum ${sum%% *}). Edit those, not this. */"
}

is_current() {
    [[ -f arch/events/shipped.inc && $(head -n 1 arch/events/shipped.inc) == "$(heading)" ]]
}

shipped() {
    heading
    "$1" shipped arch/events
}

case $1 in
is-current) is_current ;;
shipped) shipped "$2" ;;
all)
    if is_current; then cat arch/events/shipped.inc; else shipped "$2"; fi
    # Not every shell expands the ~ of EVENTS=~/perfmon.
    [[ -z ${EVENTS:-} ]] || "$2" own "${EVENTS/#\~\//$HOME/}"
    ;;
esac
