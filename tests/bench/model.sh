#!/bin/bash
# Times a guest of a billion instructions with the LBR recording, and with sampling too, against plain QEMU.
source tests/support/bench.sh

rounds=${ROUNDS:-3}
kinds=(integer SSE x87 32-bit)
turns=$(printf %x 40000000)
period=$(printf %x 100003)
instructions_with_pmi=5300c0
most_times=5

# measure NAME CPU ARGUMENT...: adds its microseconds to the file NAME.
measure() {
    local start=${EPOCHREALTIME//[!0-9]/}

    "$BUILD/lbrlab-qemu" --cpu "$2" "$BUILD/tests/qemu/workout.elf" "${@:3}" >/dev/null </dev/null
    echo $((${EPOCHREALTIME//[!0-9]/} - start)) >>"$scratch/$1"
}

median() {
    sort -n "$scratch/$1" | sed -n "$(((rounds + 1) / 2))p"
}

echo "A billion instructions, of which one in six is a branch. Seconds: the median of $rounds, and one run of sampling."
echo "The goal for recording is $most_times times plain QEMU."
printf '%-8s %6s %10s %6s %22s %6s\n' code plain recording times 'sampling every 100003' times
status=0
for loop in "${!kinds[@]}"; do
    for ((round = 0; round < rounds; round++)); do
        measure "plain$loop" none "$loop" "$turns" 0 0
        measure "recording$loop" skylake "$loop" "$turns" 0 0
    done
    measure "sampling$loop" skylake "$loop" "$turns" $instructions_with_pmi "$period"
    awk -v name="${kinds[loop]}" -v plain="$(median "plain$loop")" -v recording="$(median "recording$loop")" \
        -v sampling="$(<"$scratch/sampling$loop")" -v most=$most_times 'BEGIN {
            met = recording <= most * plain
            printf "%-8s %6.2f %10.2f %6.1f %22.2f %6.1f  %s\n", name, plain / 1e6, recording / 1e6, recording / plain,
                   sampling / 1e6, sampling / plain, met ? "met" : "MISSED"
            exit !met
        }' || status=1
done
((status == 0))
