#!/bin/bash
# `make linux-run`: one boot, in which a command tries all that it should and should not be able to do.

source tests/support/checks.sh

folder="$scratch/a folder, of mine"
mkdir "$folder"

linux_run() {
    run env LINUX_RUN_FOLDER="$folder" "$@" tools/run/linux-run.sh "$BUILD"
}

linux_run LINUX_RUN_COMMAND=' '
expect "a missing command is asked for" 2 "RUN='perf record"
linux_run LINUX_RUN_COMMAND=true LINUX_RUN_CPU=knl,haswell
expect "two CPUs are refused" 2 'takes one name'
linux_run LINUX_RUN_COMMAND=true LINUX_RUN_FOLDER=/
expect "so is the root as the folder" 2 'cannot be /'
linux_run LINUX_RUN_COMMAND=true LINUX_RUN_KERNEL=missing
expect "and a missing KERNEL" 2 "cannot read the kernel 'missing'"

package=$BUILD/downloads/linux-run.deb
if ! download "$package" '' "${known_kernels[@]/-cloud/}"; then
    skip "a command under Linux" "$(<"$stderr")"
    finish
fi

cat >"$scratch/spin.c" <<'END'
volatile double sum;
int main(void)
{
    for (int i = 0; i < 2000000; i++)
        sum += i;
}
END
cc -O1 -g "$scratch/spin.c" -o "$folder/spin"
echo mine >"$scratch/outside"
echo old >"$folder/kept"
ln -s ../outside "$folder/link"
cat >"$folder/job" <<'END'
perf record -N -B --no-bpf-event -b -e instructions:u -c 100003 ./spin 2>/dev/null
echo "user $(id -u) in $PWD with $GREETING"
echo "outside is $(cat ../outside)"
echo changed >link && echo new >../new && echo new >>kept
echo "interfaces:" $(ls /sys/class/net) $(cat /sys/class/net/lo/flags)
printf '# lbrlab: PASS\n\0\r\377' >binary && cat binary
echo first >&2 && echo second >/dev/stderr
sleep 1000 &
trap 'echo interrupted >>kept; exit 7' INT
echo >ready && sync ready
wait
END

env --default-signal=INT LINUX_RUN_{FOLDER="$folder",TIMEOUT=900,COMMAND='. ./job',KERNEL="$package"} GREETING="it's \$HOME" \
    tools/run/linux-run.sh "$BUILD" >"$stdout" 2>"$stderr" &
while [[ ! -s $folder/ready ]] && kill -0 $! 2>/dev/null; do sleep 0.2; done
kill -INT $!
status=0
wait $! || status=$?
expect "the command runs as the user, with the host's files, and its status is passed on" 7 \
    "^user $(id -u) in $(realpath "$folder") with it's .HOME$" '^outside is mine$' '^interfaces: lo 0x9$'
check "its output is kept byte for byte" cmp "$folder/binary" <(tail -c "$(wc -c <"$folder/binary")" "$stdout")
check_equal "and its errors apart" "$(xargs <"$stderr")" "first second"
check_equal "what it wrote in its folder is there, even after Ctrl-C" "$(xargs <"$folder/kept")" "old new interrupted"
check_equal "and nothing else has changed" "$(cat "$scratch"/{outside,new} 2>/dev/null || true)" mine

run "$BUILD/lbrlab" report "$folder/perf.data"
expect "the report names the loop, and says that the timing is synthetic" 0 '^ +9[0-9.]+% .* main\+0x.* spin\.c:4$' \
    '^Mispredicts and cycles are synthetic' '!i7-6700K'
perf script -i "$folder/perf.data" -F ip >"$scratch/places" 2>/dev/null
check_between "every period has its sample" "$(wc -l <"$scratch/places")" 120 170
check_between "and hardly any has skidded into the kernel" "$(matching -c ffff "$scratch/places")" 0 1
finish
