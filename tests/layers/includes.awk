# Reads the table of folders in the first file, and holds the includes of the others against it.

function complain(place, text) {
    print place ": " text
    failed = 1
}

# The longest entry of the table that is the path, or a folder above it.
function row_of(path) {
    while (!(path in rank) && sub(/\/[^\/]*$/, "", path)) {
    }
    return path in rank ? path : ""
}

# The project's file that a compiler would find, or "" for another's.
function resolve(name,    own) {
    own = FILENAME
    sub(/[^\/]*$/, "", own)
    if ((own name) in exists) return own name
    if (FILENAME ~ /^cl\// && ("cl/" name) in exists) return "cl/" name
    if (name in exists) return name
    return (PUBLIC "/" name) in exists ? PUBLIC "/" name : ""
}

BEGIN {
    PUBLIC = "src/include"
    for (i = 2; i < ARGC; i++) exists[ARGV[i]] = 1
}

NR == FNR {
    in_table = /^\| Folder \|.*\| May include \|$/ || (in_table && /^\|/)
    if (in_table && split($0, cells, "|") && split(cells[2], words, "`") > 1) {
        row = words[2]
        rank[row] = FNR
        count = split(cells[4], words, "`")
        for (i = 2; i < count; i += 2) uses[row, words[i]] = 0
    }
    next
}

FNR == 1 {
    row = row_of(FILENAME)
    has_files[row] = 1
    if (row == "") complain(FILENAME, "its folder is not in the table")
}

row != "" && /^[ \t]*#[ \t]*include/ && match($0, /["<][^">]*/) {
    name = substr($0, RSTART + 1, RLENGTH - 1)
    other = row_of(resolve(name))
    if (name ~ /(^|\/)\.\.?\//) {
        complain(FILENAME ":" FNR, "name " name " from the root of the tree")
    } else if ((row, other) in uses) {
        uses[row, other]++
    } else if (other != "" && other != row && other != PUBLIC) {
        complain(FILENAME ":" FNR, row " may not include " other)
    }
}

END {
    for (row in rank) {
        if (!(row in has_files)) complain(ARGV[1] ":" rank[row], row " has no sources")
    }
    for (pair in uses) {
        split(pair, words, SUBSEP)
        place = ARGV[1] ":" rank[words[1]]
        if (!(words[2] in rank) || rank[words[2]] <= rank[words[1]]) {
            complain(place, words[2] " is not below " words[1] " in the table")
        } else if (!uses[pair]) {
            complain(place, words[1] " includes nothing of " words[2])
        }
    }
    exit failed
}
