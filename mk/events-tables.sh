#!/bin/bash
# Usage: events-tables.sh is-current | shipped GENERATOR | all GENERATOR
# lib/events/tables/shipped.inc is kept in the tree, so that the image needs no JSON library until someone changes a table.
#   is-current  succeeds if it was made from the JSON files as they are now
#   shipped     prints what it should hold
#   all         prints that, and the tables of $EVENTS
set -eu -o pipefail
export LC_ALL=C

# shellcheck source=mk/home.sh
source mk/home.sh

heading() {
    local sum

    sum=$(cd lib/events/tables && grep -a '' mapfile.csv ./*.json ./*/*.json | cksum)
    echo "/* Made by 'make update-events' from the files beside it (checksum ${sum%% *}). Edit those, not this. */"
}

is_current() {
    [[ -f lib/events/tables/shipped.inc && $(head -n 1 lib/events/tables/shipped.inc) == "$(heading)" ]]
}

shipped() {
    heading
    "$1" shipped lib/events/tables
}

case $1 in
is-current) is_current ;;
shipped) shipped "$2" ;;
all)
    if is_current; then cat lib/events/tables/shipped.inc; else shipped "$2"; fi
    [[ -z ${EVENTS:-} ]] || "$2" own "$(expand_home "$EVENTS")"
    ;;
esac
