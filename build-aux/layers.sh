#!/bin/sh
# usage: layers.sh FILE...
# Checks that dependencies point one way: each C file includes only what layers.txt allows it.
exec awk -v root="$(cd "$(dirname "$0")/.." && pwd)/" '
function folder_of(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

function allows(user, used,    count, choices, i) {
    if (used == user)
        return 1
    if (!(used in rank) || rank[used] > rank[user])
        return 0
    count = split(allowed[user], choices, " ")
    for (i = 1; i <= count; i++)
        if (index(used "/", choices[i] "/") == 1)
            return 1
    return 0
}

NR == FNR {
    if (split($0, halves, ":") == 2 && !/^#/) {
        rank[halves[1]] = FNR
        allowed[halves[1]] = halves[2]
    }
    next
}

/^#include ".*\// && !/"format\/support\/error.h"/ {
    split($0, quoted, "\"")
    user = folder_of(substr(FILENAME, length(root) + 1))
    if (!(user in rank) || !allows(user, folder_of(quoted[2]))) {
        print FILENAME ":" FNR ": layers.txt does not let " user " include " quoted[2]
        failed = 1
    }
}

END { exit failed }
' "$(dirname "$0")/layers.txt" "$@"
