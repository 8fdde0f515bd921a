#!/bin/bash
# Source lines in the views: inlined ones, files that were edited, and long names.
source tests/support/product.sh
source tests/support/recordings.sh

program=$scratch/demo data=$scratch/perf.data library=$scratch/include/c++/12
mkdir -p "$library"
cat >"$library/spin" <<'END'
#define INLINE static inline __attribute__((always_inline))
INLINE void inner(void) { __asm__ volatile("here: dec %edi; jnz here"); }
INLINE void outer(void) { inner(); }
END
cat >"$scratch/demo.c" <<'END'
#include <spin>
INLINE void helper(void)
{
    outer(); /* mine */
}
void WORK(void)
{
    helper(); /* also mine */
}
END

# Of the loop in the program.
record() {
    local here

    here=$(address_of "$program" here)
    { map_line 1 0 "$program" 0 && echo "sample 1 1 $here $((here + 2)) $here 0x32 $((here + 2)) $here 0x32"; } |
        "$compose" "$data"
}

# build FUNCTION [FLAG...]. DWARF 4 has no checksums.
build() {
    (cd "$scratch" && "${CC:-cc}" -O1 -gdwarf-4 -I"$library" -DWORK="$1" "${@:2}" -c demo.c)
    "${CC:-cc}" -nostdlib -static -no-pie -Wl,--build-id,-e,0 "$scratch/demo.o" -o "$program"
    record
}

chain='.branches[0].from | [.line, (.inlined[] | "\(.function) \(.file | split("/")[-1]):\(.line)")]'
for flags in '-gdwarf-5 -gsplit-dwarf' -gdwarf-5 -gdwarf-4; do
    # shellcheck disable=SC2086 # several flags
    build work $flags
    check_equal "every inlined call, with $flags" "$(query "$chain" report --sort addr "$data")" \
        '[2,"inner spin:3","outer demo.c:4","helper demo.c:8"]'
done
run "$lbrlab" annotate "$data"
same_text "annotate sets an inlined line under the own lines that call it" "$(grep -m1 -A2 demo.c:8 "$stdout" | cut -c10-50)" \
    'demo.c:8  helper(); /* also mine */
  inlined helper, demo.c:4  outer(); /* m
    inlined inner, spin:2  INLINE void in'
for view in 'report --sort addr' history; do
    # shellcheck disable=SC2086 # with its options
    run "$lbrlab" $view "$data"
    expect "${view%% *} names the nearest own line" 0 'spin:2 in demo.c:4'
done
run "$lbrlab" diff "$data" "$data"
expect "diff counts a library's line as that of its caller" 0 'work +demo.c:4$'
"$lbrlab" annotate --html "$scratch/page.html" "$data"
check "so does the page" grep -qF 'demo.c:4</span> outer(); /* mine */  <span class="faint">inlined inner' "$scratch/page.html"

touch -d '1 hour' "$scratch/demo.c"
run "$lbrlab" annotate "$data"
expect "the text of a newer file is left out" 0 'demo.c is newer than the binary' 'demo.c:4$' '!mine' 'INLINE void inner'
run "$lbrlab" annotate --any-source "$data"
expect "unless it is asked for" 0 'may not fit the code' 'also mine'
"$lbrlab" report --html "$scratch/page.html" "$data"
run cat "$scratch/page.html"
expect "on the page too" 0 'demo.c is newer than the binary' '!mine \*'

# A name of 200 columns: grid::walk<std::tuple<...> >(std::tuple<...>)
build "_ZN4grid4walkISt5tupleIJ$(printf '4Cell%.0s' {1..14})EEEEvT_"
for view in report 'report --sort addr' history "diff $data"; do
    # shellcheck disable=SC2086 # with its options
    run "$lbrlab" $view "$data"
    expect "a long name is shortened in ${view/ $data/}" 0 'grid::walk<std::tuple<\.\.\.> >\(std::tuple<\.\.\.>\)' '!Cell'
done
run "$lbrlab" report --sort addr "$data"
expect "and keeps its offset" 0 '\.\.\.>\)\+0x2 '
run script -qec "stty cols 100; $(printf '%q ' "$lbrlab" report --color never --sort addr "$data")" /dev/null </dev/null
expect "a terminal gets whole cells, on several lines" 0 '^ {6}grid::walk<.*\)\+0x2' '!^  .{100}'
run "$lbrlab" annotate --symbol grid::walk "$data"
expect "annotate also has the whole name" 0 '^grid::walk<.*\.\.\..* in demo: ' '^void grid::walk<std::tuple<Cell, '

# With a checksum, as clang writes one, the file's time does not matter.
echo 'while (--n) {}' >"$scratch/loop.c"
touch -d '1 hour' "$scratch/loop.c"
bytes=$(md5sum <"$scratch/loop.c" | cut -c-32 | fold -w2)
for order in cat tac; do
    checksum=0x$($order <<<"$bytes" | tr -d '\n')
    cat >"$scratch/loop.s" <<END
        .file 0 "$scratch" "loop.c" md5 $checksum
        .file 1 "loop.c" md5 $checksum
        .text
        .loc 1 1
here:   dec %edi
        jnz here
        ret
END
    as --gdwarf-5 "$scratch/loop.s" -o "$scratch/loop.o"
    ld --build-id -e 0 "$scratch/loop.o" -o "$program"
    record
    run "$lbrlab" annotate "$data"
    expect "a newer file with the same checksum is shown, its bytes through $order" 0 'loop.c:1  while' '!newer'
done
echo 'other();' >"$scratch/loop.c"
touch -d '1 hour ago' "$scratch/loop.c"
run "$lbrlab" annotate "$data"
expect "an older one with another is not" 0 'loop.c has changed since it was compiled' '!other'
finish
