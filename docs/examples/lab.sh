#!/bin/bash
# Usage: lab.sh HOST...
# Boots each machine from the network, and holds its run against good/HOST.log. Leaves HOST.log and HOST.xml (JUnit).
# The status is 1 if any machine regressed or gave no verdict. IPMI_PASSWORD has the password of each HOST-bmc.
set -u
lbrlab=${LBRLAB:-build/lbrlab}

ipmi() {
    timeout 600 ipmitool -I lanplus -H "$host-bmc" -U admin -E "$@"
}

for host; do
    # The console is opened before its machine starts. ipmitool leaves it as soon as its own input ends.
    "$lbrlab" check --timeout 600 --brief - < <(sleep 600 | ipmi sol activate | tee "$host.log") &
    ipmi chassis bootdev pxe options=efiboot
    ipmi chassis power on
done
wait # for each console's verdict or time-out

failed=0
for host; do
    ipmi sol deactivate
    "$lbrlab" check --junit --baseline "good/$host.log" "$host.log" >"$host.xml" || failed=1
done
exit "$failed"
