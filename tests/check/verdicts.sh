#!/bin/bash
# The verdict comes from the evidence alone, and bad input is named.
source tests/support/sample_log.sh

for log in tests/logs/*.log; do
    run "$lbrlab" check "$log"
    expect "$log is judged as it was when it was written" 0 '!differs' '^core 0: ' 'on the virtual LBR' '^  LBR: '
    check_equal "with the same last line" "$(tail -n 1 "$stdout")" "$(tail -n 1 "$log" | tr -d '\r')"
    check "and the same accuracy" diff <(matching '^accuracy: ' "$stdout") <(tr -d '\r' <"$log" | matching -o 'accuracy: .*')
done
judge <"$sample"
check_equal "every case is listed" "$(grep -cE '^(ok|skipped) ' "$stdout")" "$cases"
expect "and what was observed" 0 '^ +observed [a-z-]+: '
judge --brief <"$sample"
expect "--brief leaves out what passed" 0 '!^ok ' '^accuracy: exact' '^# lbrlab: PASS'

judge < <(forged '')
expect "forging alone changes nothing" 0 '!differs'
judge < <(with_wrong_record)
expect "a wrong record fails, whatever the log concluded" 1 "^FAILED +$first_case: .*TO is 0x[0-9a-f]+dead" \
    'the LBR disagrees with ground truth' ' WRONG ' "$first_case differs: the log says pass, its evidence says fail" \
    'the verdict differs: the log says PASS, its evidence says FAIL' "^# lbrlab: FAIL .* 1 failed"
judge < <(forged "$(line_of ' code\.[0-9]+=')"'s/( code\.[0-9]+=)../\190/')
expect "so does changed code, for which the classifier is blamed" 1 'the classifier disagrees with ground truth'
judge < <(sed 's/^ok /not ok /' "$sample")
expect "plain lines are not trusted" 0
judge < <(sed 's/^# lbrlab: PASS/# lbrlab: FAIL/' "$sample")
expect "but a closing line that tells of a failure is some run's" 3 'the closing line that says FAIL'

judge < <(without_cases -e 's/probe=records/probe=silent/')
expect "a silent LBR under a hypervisor is a SKIP, never a PASS" 4 '^# lbrlab: SKIP the LBR records nothing' differs
judge < <(without_cases -e '')
expect "so is a run with no cases" 4 '^# lbrlab: SKIP'
judge < <(without_cases -e 's/command=check/command=info/; s/verdict=PASS/verdict=DONE/; s/lbrlab: PASS/lbrlab: DONE/')
expect "info is DONE" 0 '^  LBR: haswell' '^# lbrlab: DONE'
judge < <(without_cases -e 's/verdict=PASS/verdict=USAGE/')
expect "a refused option stays USAGE" 2 '^# lbrlab: USAGE'
judge < <(forged 's/verdict=PASS/verdict=BROKEN/')
expect "a run that broke outside its cases stays BROKEN" 3 '^# lbrlab: BROKEN'
judge < <(forged "$(line_of ': case '),$(line_of '^ok 1 ')d")
expect "a case taken out is noticed" 3 "ends after $((cases - 1)) cases, but $cases were planned"
judge < <(forged "$(line_of ' depth=16')s/depth=16/depth=99/")
expect "a value out of range is named" 3 "line $(line_of ': case '): the case record has a bad value for depth"

# The model does not imitate these two hypervisors, since what they answer is not known.
signed() {
    judge --brief < <(without_cases -e 's/probe=records/probe=silent/' -e "s/(40000000=[0-9a-f]+),[0-9a-f,]+/\\1,$1/")
}
signed 7263694d,666f736f,76482074
expect "Hyper-V" 4 'SKIP .*\(Microsoft Hv\): .*Set-VMProcessor NAME -Perfmon'
signed 61774d56,4d566572,65726177
expect "VMware" 4 'SKIP .*\(VMwareVMware\): no setting is known'

judge < <(forged 's/format=1/format=4/')
expect "a newer format is refused" 2 'has format 4, and this lbrlab reads format 3' '!^# lbrlab: '
judge < <(forged -e 's/: plan (cases=[0-9]+)/: plan \1 mood=fine/' -e '/: plan /i # 1: novelty a=1 *000000000000')
expect "a newer release's records and keys are passed over" 0

with_wrong_record >"$scratch/fail.log"
head -n 50 "$sample" >"$scratch/cut.log"
without_cases -e '' >"$scratch/skip.log"
run "$lbrlab" check "$sample" "$scratch/skip.log"
expect "a SKIP is worse than a PASS" 4 '^# lbrlab: SKIP is the worst of 2: 1 PASS, 1 SKIP$'
judge < <(cat "$scratch"/{skip,fail}.log "$sample")
expect "a FAIL is worse still, also within one file" 1 'worst of 3' ', run 3 at line '
run "$lbrlab" check "$scratch"/{cut,fail}.log
expect "and then BROKEN" 3

judge --brief < <(cat "$sample" && printf '\r\nKTAP version 1\r\n')
expect "a run that died after its first line counts" 3 'worst of 2: 1 PASS, 1 BROKEN'
judge --brief < <(printf '\r\nKTAP version 1\r\n\r\n' && cat "$sample")
expect "also before a good one" 3 'worst of 2: 1 PASS, 1 BROKEN'
judge --brief < <(head -n 1 "$sample" && cat "$sample")
expect "even with nothing between them" 3 'worst of 2: 1 PASS, 1 BROKEN'
judge --brief < <(echo 'DIMM # 1: 8 GB' && cat "$sample" && printf '%s\n' '# 2024: hello' 'KTAP version 1' '# Subtest: a')
expect "text that only resembles a log does not" 0 '!worst of'
judge --brief < <(cat "$sample" && echo '# lbrlab: FAIL 1 failed')
expect "so does a run of which only the verdict is left" 3 'worst of 2: 1 PASS, 1 BROKEN'
judge --brief < <(cat "$sample" && printf '[  1.5] %s\n' 'KTAP version 1' 1..1 '  KTAP version 1' '  # Subtest: a' '  1..1')
expect "but not the KTAP of a Linux that boots afterwards" 0 '!worst of'
judge --brief < <(cat "$sample" && sleep 1.5 && cat "$scratch/fail.log")
expect "a pipe is read to its end, however it pauses" 1 'worst of 2'
run "$lbrlab" check --brief --baseline "$sample" <(sed '0,/: s /{//d}' tests/logs/knl-samples.log)
expect "a sampling log that has lost a line does not get past the gate" 1 '^damage: ' '^# lbrlab: FAIL .*regression'

run "$lbrlab" check "$scratch/missing" "$sample"
expect "a missing file is named, and the others are judged" 2 'missing: No such file' '^# lbrlab: PASS'
run "$lbrlab" check $'a\e[2Jb'
expect "a name cannot drive the terminal" 2 'a\\x1b\[2Jb'
run "$lbrlab" check "$scratch"
expect "a folder is named" 2 'Is a directory'
judge </dev/null
expect "an empty file is no log" 2 'it is empty'
judge </bin/true
expect "nor is a binary" 2 'no lbrlab log'
judge < <(gzip <"$sample")
expect "a compressed log is named as such" 2 "compressed with gzip; .* 'gzip -dc'"
judge --brief < <(cat "$sample" && gzip <"$sample")
expect "also after a plain one" 2 'compressed with gzip'
for magic in zstd:'\x28\xb5\x2f\xfd' xz:'\xfd7zXZ' bzip2:'BZh91AY&SY' zip:'PK\x03\x04'; do
    judge < <(printf '%b' "${magic#*:}" && cat "$sample")
    expect "${magic%:*} too, though it may store text as it is" 2 "compressed with ${magic%:*};"
done
judge < <(printf 'KTAP version 1\n1..1\nok 1 other\n')
expect "nor another program's KTAP" 2 'no lbrlab log'
judge < <(grep -vE '^# [0-9]+[:+] ' "$sample")
expect "a log without its data proves nothing" 3 'no intact data line'
truncate -s 1025M "$scratch/huge"
run "$lbrlab" check "$scratch/huge"
expect "a huge file is refused" 2 'larger than 1024 MiB'
judge --brief < <(yes $'KTAP version 1\n# lbrlab: PASS')
expect "and endless runs" 2 'more than 10000 runs'

run "$lbrlab" check
expect "check needs a log" 2 'needs a log'
run "$lbrlab" check --jsn "$sample"
expect "a wrong option is named" 2 "'--jsn' is not an option"
run "$lbrlab" check --json --junit "$sample"
expect "so are two formats" 2 '--json does not go with --junit'
run "$lbrlab" chekc
expect "and a wrong command" 2 "no command 'chekc'"
run sh -c '"$@" >/dev/full' - "$lbrlab" check "$sample"
expect "lost output is no success" 3 'cannot write the output: No space'

finish
