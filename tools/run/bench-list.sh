# shellcheck shell=bash
# Builds what $BENCH names: source files or built-in benchmarks, with commas between.

bench_elves=() # with symbols, for reading the samples
bench_files=() # to go beside the image
bench_names=   # the value for bench=

# add_bench BUILD FOLDER SOURCE. FOLDER takes a copy under a name that FAT and the image's options both allow.
add_bench() {
    local LC_ALL=C elf name=$3 number=${#bench_elves[@]}

    if [[ ! -e $3 && $3 != */* && -f $1/image/bench/$3.elf ]]; then
        elf=$1/image/bench/$3.elf
    else
        name=${3##*/}
        name=${name%.*}
        # Two versions of a benchmark often have one name.
        [[ " ${bench_elves[*],,} " != *"/${name,,}.elf "* ]] || name+=-$((number + 1))
        elf=$(BENCH_INSPECT=$1/bench-inspect "${BASH_SOURCE[0]%/*}/bench-elf.sh" "$3" "$1/bench/$name.elf") || exit
        name=${name//[^A-Za-z0-9_-]/_}
        name=${name:0:48}
        [[ ! -e $2/$name.elf ]] || name+=-$((number + 1))
        name+=.elf
        cp -- "$elf" "$2/$name" || exit
        bench_files+=("$2/$name")
    fi
    bench_elves+=("$elf")
    bench_names+=${bench_names:+,}$name
}

# build_benches BUILD FOLDER: sets the variables above.
build_benches() {
    local source sources=("$BENCH")

    [[ -e $BENCH ]] || IFS=, read -ra sources <<<"$BENCH"
    for source in "${sources[@]}"; do
        add_bench "$1" "$2" "$source"
    done
}
