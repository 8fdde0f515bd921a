#!/bin/sh
# Usage: layers.sh TABLE FILE...
# Fails if one of the files includes from a folder that the table does not allow it.
exec awk '
function complain(text) {
    print text >"/dev/stderr"
    failed = 1
}

function folder_of(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

# The row for a folder is its own, or that of PARENT/*.
function row_of(folder) {
    return folder in rows ? folder : folder_of(folder) "/*" in rows ? folder_of(folder) "/*" : ""
}

NR == FNR {
    if (/^#/ || NF == 0)
        next
    for (i = 2; i <= NF; i++) {
        if (!($i in rows))
            complain(FILENAME ":" FNR ": " $i " must have its row before " $1 ", or folders could include each other")
        allowed[$1, $i] = 1
        for (row in rows)
            if (($i, row) in allowed)
                allowed[$1, row] = 1
    }
    rows[$1] = 1
    next
}

FNR == 1 {
    own = folder_of(FILENAME)
    if (row_of(own) == "")
        complain(FILENAME ": " own " has no row in " ARGV[1])
}

/^[ \t]*[#%][ \t]*include[ \t]+"[^"]*\// && row_of(own) != "" {
    split($0, parts, "\"")
    other = folder_of(parts[2])
    if (other != own && !((row_of(own), row_of(other)) in allowed))
        complain(FILENAME ":" FNR ": " own " may not include from " other "; see " ARGV[1])
}

END { exit failed }' "$@"
