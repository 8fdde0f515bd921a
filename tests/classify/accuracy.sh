#!/bin/bash
# Usage: accuracy.sh LEGACY.log ARCHITECTURAL.log
# `lbrlab accuracy` on real runs of the suite. Wrong classifiers must score lower, and wrong answers be refused.
# shellcheck disable=SC2016
source tests/support/product.sh

logs=("$@")
dataset=$scratch/dataset.tsv
answers=$scratch/answers.tsv

# rows CONDITION: how many of the dataset's meet it.
rows() {
    awk -F '\t' "NR > 1 && ($1) { n++ } END { print n + 0 }" "$dataset"
}

"$lbrlab" accuracy --dataset "${logs[@]}" >"$dataset"
"$lbrlab" classify "$dataset" >"$answers" 2>/dev/null
total=$(rows 1)
check_equal "the dataset holds what the image scored" "$total" \
    "$(grep -aohE 'perf:? +[0-9]+ of [0-9]+|undecided: [0-9]+' "${logs[@]}" | awk '{ n += $NF } END { print n }')"
check "it has both rings" test "$(rows '$10 == 0')" -gt 0 -a "$(rows '$10 == 3')" -gt 0
check_equal "a legacy LBR, which has no types to go by, records every conditional jump" \
    "$(awk -F '\t' '$7 == "-" && $NF == "cond" && match($4, /^(7.|0f8.|e[0-3])/) { print substr($4, 1, RLENGTH) }' "$dataset" |
        sort -u | wc -l)" 36
check "it has both modes" test "$(rows '$5 == 32')" -gt 0 -a "$(rows '$5 == 64')" -gt 0
check "a handler at TO does not give the class away" test "$(rows '$8 != "-" && $NF != "irq" && $NF != "int"')" -gt 0
check_empty "exact gives the truth, or is undecided at a handler that code may enter" \
    awk -F '\t' 'NR > 1 && $NF != $(NF - 1) && !($NF == "unknown" && $9 == "0")' "$answers"
undecided=$(matching -c 'unknown$' "$answers")
right=$((total - undecided))

run "$lbrlab" accuracy "${logs[@]}"
expect "the report" 0 "^exact: $right of $total right \(99\.[0-9]%\), $undecided undecided, 0 wrong; ([0-9]+) of [0-9]+ details, 0 inv" \
    "^$total records, with [0-9]+ distinct encodings" '^exact without handlers: ' '^hardware: ([0-9]+) of \1 right' \
    '^truth . answer.* dropped \| precision recall$' ' int +unknown +int/.* int3$' ' irq +dropped +fault/.* ud2$' \
    'come from the virtual LBR'
run "$lbrlab" accuracy "$1"
expect "a legacy LBR has no types" 0 '^hardware: no types to score'

run "$lbrlab" accuracy --json --classifier "'$lbrlab' classify --policy perf" "${logs[@]}"
check_equal "a command's score" "$(json '.classifiers | "\(.outside.right) \(.outside.agrees_with.perf)"')" \
    "$(json .classifiers.perf.right) $total"
check_equal "every miss is listed" "$(json '.classifiers.perf | .right + (.misses | length)')" "$total"
check_equal "perf names no INT" "$(json '.classifiers.perf.classes.int | "\(.recall) \(.precision) \(.records)"')" \
    "0 null $(rows '$NF == "int"')"
check_equal "each record is right, undecided or wrong" \
    "$(json '.classifiers.exact | [.right, .undecided, .wrong] | @sh')" "$right $undecided 0"
check_equal "no details are scored of a command that gives none" "$(json .classifiers.outside.details)" null
check_equal "INT3 and the like are few encodings" "$(json '.classifiers.exact.classes.int.encodings')" \
    "$(awk -F '\t' '$NF == "int" { match($4, /^(2e|3e|66|4.)*(cd..|c[ce]|f1)/); print $5, substr($4, 1, RLENGTH) }' "$dataset" |
        sort -u | wc -l)"

run "$lbrlab" accuracy --json --classifier "cut -f 1-7 | '$lbrlab' classify --explain" "${logs[@]}"
check_equal "exact without handlers is classify without their columns" "$(json '.classifiers.outside | del(.name, .agrees_with)')" \
    "$(json '.classifiers.exact_without_handlers | del(.name)')"
check "and it is wrong on some" test "$(json .classifiers.outside.wrong)" -gt 0

run "$lbrlab" accuracy --json --answers <(sed '1s/$/\tdetail/; 1!s/$/\tfar/' "$answers") "${logs[@]}"
far=$(json '[.classifiers.exact.details.far[].records] | add')
check_equal "one detail for all is mostly invented, and costs no class" \
    "$(json '.classifiers.outside | [.right, .details.right, .details.invented] | @sh')" "$right $far $((total - far))"

# Each of these classifiers mistakes one class for the one before it.
wrong=abort
for class in cond uncond ind call ind_call ret syscall sysret eret irq int abort; do
    sed "1s/truth/class/; s/\t$class\$/\t$wrong/" "$dataset" >"$scratch/wrong"
    run "$lbrlab" accuracy --json --answers "$scratch/wrong" "${logs[@]}"
    lost=$(rows "\$NF == \"$class\"")
    check "the suite has $class" test "$lost" -gt 0
    check_equal "a classifier wrong about $class scores lower" \
        "$(json ".classifiers.outside | [.right, .classes.$class.recall, .classes.$class.answers.$wrong] | @sh")" \
        "$((total - lost)) 0 $lost"
    wrong=$class
done

run "$lbrlab" accuracy --json --classifier "echo class; sed '1d; s/.*/PERF_BR_RET/'" "${logs[@]}"
check_equal "one answer for all has full recall and low precision" \
    "$(json ".classifiers.outside.classes.ret | [.recall, (.precision * $total | round)] | @sh")" "1 $(rows '$NF == "ret"')"
run "$lbrlab" accuracy --answers - --name mine "${logs[@]}" < <(head -n 1 "$answers" && tail -n +2 "$answers" | tac)
expect "answers in any order" 0 "^mine: $right of $total right"
run "$lbrlab" accuracy --classifier "tee '$scratch/seen' | '$lbrlab' classify" "$1"
check_equal "a command is not shown the truth" "$status $(matching -cE 'truth|branch/' "$scratch/seen")" "0 0"

# refuses NAME PATTERN OPTION...
refuses() {
    run "$lbrlab" accuracy "${@:3}" "${logs[@]}"
    expect "$1" 2 "$2" '!right'
}

refuses "too few answers" "4 answers for $total records" --answers <(head -n 5 "$answers")
refuses "an answer twice" "line 3: id is '1'" --answers <(sed 2p "$answers")
refuses "answers for other logs" "line 2: from is '0x1.*other logs" --answers <(sed '2s/0x./0x1/' "$answers")
refuses "a word that is no class" "line 2: class is 'jump'" --answers <(sed '2s/[a-z_]*$/jump/' "$answers")
refuses "a word that is no detail" "line 2: detail is 'wide'" --answers <(sed '1s/$/\tdetail/; 2s/$/\twide/' "$answers")
refuses "a command that fails" "exited with status 7" --classifier "'$lbrlab' classify; exit 7"
refuses "a broken pipe of its own" "exited with status 141" --classifier "'$lbrlab' classify; exit 141"
refuses "a word with one dash" "'-j' is not an option" -json
refuses "a command that never ends" "more answers than" --classifier "echo class; yes ret"
for filler in class "''" "'# busy'"; do
    refuses "or that repeats $filler for ever" "100000 lines on end" --classifier "echo class; yes $filler"
done
refuses "a command that says nothing" "output: line 1: empty" --classifier true
refuses "a file that is no log" "Makefile" Makefile
refuses "options that clash" "--dataset does not go with --json" --dataset --json

head -n "$(($(wc -l <"$1") / 2))" "$1" >"$scratch/cut.log"
run "$lbrlab" accuracy "$scratch/cut.log"
expect "a damaged log is scored, but not passed off as whole" 3 'is damaged' '^exact: [1-9]'

boot '--cpu haswell --fault drop-record' only=stack/
run "$lbrlab" accuracy "$log"
expect "a missing record is a miss" 0 ' missing .*\(not recorded\)$' '^exact: .* [1-9][0-9]* wrong'
finish
