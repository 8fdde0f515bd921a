#!/bin/bash
# Usage: totals.sh COMMAND...
# Runs a command that runs tests, and ends with every skip, every failure and the totals. With SKIPS=fail, a skip fails.
set -u

TEST_RESULTS=$(mktemp)
export TEST_RESULTS
trap 'rm -f "$TEST_RESULTS"' EXIT

"$@"
status=$?

echo
sed -n 's/^skip/skipped/p' "$TEST_RESULTS"
sed -n 's/^fail/FAILED /p' "$TEST_RESULTS"
passed=$(grep -c ^pass "$TEST_RESULTS")
failed=$(grep -c ^fail "$TEST_RESULTS")
skipped=$(grep -c ^skip "$TEST_RESULTS")

problem=
if ((failed == 0 && status != 0)); then
    problem="; but some tests could not be built or run"
elif ((passed == 0)); then
    problem="; nothing passed"
elif [[ ${SKIPS:-} == fail ]] && ((skipped > 0)); then
    problem="; SKIPS=fail allows no skip"
fi
echo "Tests: $passed passed, $failed failed, $skipped skipped$problem"
[[ $failed == 0 && -z $problem ]]
