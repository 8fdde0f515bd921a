#!/bin/bash
# Usage: folder.sh is-plain|claim|remove FOLDER
# BUILD= may name any folder, and may come from another project's environment. So a folder is marked as ours only if
# it was empty when the build first used it, and only a marked one is removed.
set -eu
shopt -s nullglob dotglob
export LC_ALL=C

folder=$2
mark=$folder/.made-by-lbrlab

case $1 in
is-plain)
    [[ -n $folder && $folder != [-~]* && ${folder//[-\/._+@~]/} != *[[:space:][:punct:][:cntrl:]]* ]]
    ;;
claim)
    mkdir -p "$folder"
    entries=("$folder"/*)
    ((${#entries[@]} > 0)) || : >"$mark"
    ;;
remove)
    # The checkout's own build/ is ours in any case.
    if [[ $folder == build || -e $mark ]]; then
        rm -rf "$folder"
    elif [[ -e $folder ]]; then
        echo "make clean: lbrlab did not make $folder, which BUILD names, so it is left alone" >&2
        exit 2
    fi
    ;;
esac
