#!/bin/bash
# The HTML pages, as a browser shows them. CHROMIUM names another one.
source tests/support/views.sh

hostile='<img src=x onerror=alert(1)>"&amp;'
readable='.contrast >= 4.5 and (.overflows | not) and .injected + .fetching + .deadLinks == 0'

# probe PAGE light|dark [WIDTH]: leaves the probe's JSON as the last `run`. The page's policy would stop the probe, and any
# script that a name had smuggled in, so it is taken out.
probe() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --user-data-dir="$(mktemp -d -p "$scratch")" "--window-size=${3:-1280},900")

    ((EUID != 0)) || flags+=(--no-sandbox)
    [[ $2 == light ]] || flags+=(--blink-settings=preferredColorScheme=0)
    { grep -v Content-Security-Policy "$1" && echo "<script>$(<tests/views/probe.js)</script>"; } >"$scratch/probed.html"
    run timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --dump-dom "file://$scratch/probed.html"
    sed -i -nE 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g; s|^<html[^>]*>(\{.*\})</html>$|\1|p' "$stdout"
}

build_program fixed -no-pie
objcopy --redefine-sym "leaf=$hostile" "$scratch/fixed"
walk 1000 | record fixed 0 "$any_branch" "$hostile.data"
data=$scratch/$hostile.data
run "$lbrlab" annotate --html "$scratch/annotate.html" "$data"
expect "annotate writes a page" 0
run "$lbrlab" report --html "$scratch/report.html" "$data"
check "report writes the same" cmp "$scratch/annotate.html" "$scratch/report.html"
check "the page forbids scripts and fetching" grep -q "Content-Security-Policy.*default-src 'none'" "$scratch/report.html"

"$lbrlab" annotate --json "$data" >"$scratch/annotate.json"
branches='[.functions[].instructions[].branch.targets[]?]'
probe "$scratch/annotate.html" light
expect_json "a profile is readable in light" "[.dark, $readable]" '[false,true]'
expect_json "names and source stay text" \
    "[.headings[], .sources[] | select(contains($(jq -R . <<<"$hostile")) or contains(\"<b>counts & \"))] | length" 3
expect_json "every branch is listed, hottest first" .branchCounts \
    "$(json "$branches | map(.records) | sort | reverse" "$scratch/annotate.json")"
expect_json "every branch has an arc from its row" '[.arcs[].from] | sort' \
    "$(json '[.functions[].instructions[] | select(.branch) | .address] | sort' "$scratch/annotate.json")"
arc_from() {
    echo "(.arcs[] | select(.from == \"$(label_address fixed "$1")\"))"
}
expect_json "arcs end at their targets, coloured by mispredicts" \
    "[$(arc_from even_branch), $(arc_from loop_branch), $(arc_from usual_branch) | .to, .tone]" \
    "[\"$(label_address fixed even)\",\"hot\",\"$(label_address fixed top)\",\"mild\",\"$(label_address fixed usual)\",\"cool\"]"
expect_json "a frequent branch has a wider arc" "$(arc_from loop_branch).width > $(arc_from work_ret).width + 2" true
expect_json "code that never ran is folded" .folds '["… 14 instructions not seen"]'
expect_json "a histogram holds all its branch's records" '[(.histograms | length), .histograms - .branchCounts]' '[8,[]]'
probe "$scratch/annotate.html" dark
expect_json "a profile is readable in dark" "[.dark, $readable]" '[true,true]'

cp "$scratch/fixed" "$scratch/long"
cp "$scratch/fixed.labels" "$scratch/long.labels"
objcopy --redefine-sym "work=$(printf 'long_%.0s' {1..40})" "$scratch/long"
walk 200 | record long 0 "$any_branch" long.data
"$lbrlab" report --html "$scratch/long.html" "$scratch/long.data" 2>/dev/null
for width in 500 1000; do
    probe "$scratch/long.html" light $width
    expect_json "at $width pixels, long names push out no figure or offset" \
        "[$readable, .scrollingTables, .cutOffsets, .cutNames > 0 or $width == 500]" '[true,0,0,true]'
done

good=tests/logs/haswell.log
sed -E 's|branch/cond/short|<img/onerror>|' "$good" | "$BUILD/tests/check/reseal" >"$scratch/$hostile.log"
log=$scratch/bad.log boot '--cpu knl --fault call-from-next' only=branch/ret/plain
run "$lbrlab" check --html "$scratch/check.html" "$scratch/$hostile.log" - < <(cat "$scratch/bad.log")
expect "check keeps its exit status" 1 '^FAILED +branch/ret/plain' '^-: lbrlab.efi'
probe "$scratch/check.html" light
expect_json "a check is readable in light" "[.dark, $readable]" '[false,true]'
expect_json "every case is there, as text" '[(.cases | length), (.cases | index("<img/onerror>") != null)]' \
    "[$(($(grep -c '^ok ' "$good") + 1)),true]"
expect_json "a failure is open, with its wrong record in each attempt" '[.opened, .wrongRows]' \
    '[["branch/ret/plain"],["wrong","wrong","wrong"]]'
expect_json "both runs say that they are synthetic" '[.notices[] | select(test("synthetic"))] | length' 2
expect_json "the matrices are those of accuracy" '.matrices[:2] | map([.[0], add])' \
    "[$("$lbrlab" accuracy "$good" | sed -nE 's/^(exact|perf): ([0-9]+) of ([0-9]+) .*/[\2,\3]/p' | paste -sd,)]"
probe "$scratch/check.html" dark
expect_json "a check is readable in dark" "[.dark, $readable]" '[true,true]'

"$lbrlab" check --html "$scratch/check.html" "$good" >/dev/null
run "$lbrlab" report --html "$scratch/report.html" "$good"
check "report writes the same page of a check" cmp "$scratch/check.html" "$scratch/report.html"
for option in --top=3 --symbol=work --sort=addr --raw --bench=1 --run=1 --symfs=. --elf="$scratch/fixed"; do
    run "$lbrlab" report --html "$scratch/refused.html" "$option" "$good"
    expect "and refuses ${option%%=*} there" 2 "so ${option%%=*} does not apply"
done
run "$lbrlab" report --html "$scratch/piped.html" - < <(cat "$good")
expect "the log may come through a pipe" 0 '^# lbrlab: PASS'
run "$lbrlab" report --html= "$data"
expect "an empty name is refused before any work" 2 'needs the name of a file'

cp "$good" "$scratch/kept.log"
run "$lbrlab" check --html "$scratch/kept.log" "$scratch/kept.log"
expect "a page does not replace its log" 2 'is an input'
check "the log is kept" cmp "$good" "$scratch/kept.log"
cp "$good" "$scratch/log.html"
for precious in "$scratch/kept.log" "$scratch/log.html" "$data" "$scratch/fixed" "$scratch/fixed.labels"; do
    cp "$precious" "$scratch/before"
    run "$lbrlab" check --html "$precious" "$good"
    expect "${precious##*/} is refused as the page" 2 'is not a page'
    check "and stays as it was" cmp "$precious" "$scratch/before"
done
run "$lbrlab" report --html "$scratch/fixed" "$data"
expect "report refuses such a file too" 2 'is not a page'
run "$lbrlab" annotate --html "$data" "$data"
expect "a page does not replace its recording" 2 'is an input'
run "$lbrlab" check --html "$scratch/check.html" "$scratch/absent.log"
expect "a missing log" 2 'No such file'
run bash -c 'ulimit -f 4 && exec "$@"' - "$lbrlab" annotate --html "$scratch/check.html" "$data"
expect "a page that does not fit" 3 'cannot write .*check.html: File too large'
check "the older page outlives both" cmp "$scratch/check.html" "$scratch/report.html"
check_empty "no temporary file is left" find "$scratch" -maxdepth 1 -name '*.html.*'
run "$lbrlab" check --html "$scratch/absent/page.html" "$good"
expect "a missing folder" 3 'cannot write .*No such file'
run "$lbrlab" check --html - "$good"
expect "a page needs a file" 2 'name of a file'
finish
