#!/bin/bash
# Code with many targets, branches or functions, and the limits of a page.
source tests/support/product.sh
source tests/support/recordings.sh

program=$scratch/demo data=$scratch/perf.data page=$scratch/page.html

# record FUNCTIONS JUMPS: each function has that many jumps of 2 bytes to the next, and the first jump is the hottest.
record() {
    awk -v functions="$1" -v jumps="$2" 'BEGIN {
        for (i = 0; i < functions; i++) printf "f%d:\n.fill %d, 2, 0xeb\n", i, jumps }' >"$scratch/demo.s"
    "${CC:-cc}" -nostdlib -static -no-pie -Wl,--build-id,-e,0 "$scratch/demo.s" -o "$program"
    {
        map_line 1 0 "$program" 0
        awk -v start=$(($(address_of "$program" f0))) -v count=$(($1 * $2)) 'BEGIN {
            for (i = -1; i < count; i++) {
                at = start + 2 * (i < 0 ? 0 : i)
                printf "sample 1 1 %d %d %d 2\n", at, at, at + 2
            } }'
    } | "$compose" "$data"
}

record 1 8000
"$lbrlab" annotate --top 0 --html "$page" "$data"
run cat "$page"
expect "a large function says what it leaves out" 0 'the 2000 hottest of 8000 branches' '3000 instructions not shown' \
    'The first 1000 of 8000' 'f0\+0x0 &rarr; f0\+0x2: 2 records'
check_equal "and has that many arcs" "$(grep -c 'class="arc ' "$page")" 2000

record 100 1000
"$BUILD/lbrlab" annotate --top 0 --html "$page" "$data"
check_between "many functions fill a page to its limit" "$(wc -c <"$page")" $((16 << 20)) $((18 << 20))
check "which it says" grep -qE 'hottest of 100\. A page has no room' "$page"
check_empty "no link leads past it" \
    comm -23 <(grep -oP 'href="#\K[^"]*' "$page" | sort -u) <(grep -oP ' id="\K[^"]*' "$page" | sort -u)

printf 'site: call *%%rax\n' >"$scratch/demo.s"
printf 'to%d: ret\n' {1..6} >>"$scratch/demo.s"
"${CC:-cc}" -nostdlib -static -no-pie -Wl,--build-id,-e,0 "$scratch/demo.s" -o "$program"
{
    map_line 1 0 "$program" 0
    for target in 1 2 3 4 5 6 6 6 6 5; do
        echo "sample 1 1 0 $(address_of "$program" site) $(address_of "$program" to$target) 2"
    done
} | "$compose" "$data"
run "$lbrlab" annotate --symbol site "$data"
same_text "annotate shows where an indirect branch went" "$(tail -n 5 "$stdout" | tr -s ' ')" ' -> 40.00% to6+0x0
 -> 20.00% to5+0x0
 -> 10.00% to1+0x0
 -> 10.00% to2+0x0
 and 2 more; --json has all'
finish
