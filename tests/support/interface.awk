# Turns a released header into C that compiles only if today's header of that name still offers all
# of it: each macro, enumerator, member and call, with its value, place and type.

function holds(condition) {
    printf "_Static_assert(%s, \"as released\");\n", condition
}

function check_macro(name, value) {
    printf "#ifndef %s\n#error %s is gone\n#endif\n", name, name
    if (value ~ /^\(?-?[0-9]+\)?$/)
        holds(name " == " value)
}

function check_enumerators(body,    count, items, i) {
    count = split(body, items, ",")
    for (i = 1; i <= count; i++) {
        sub(/=/, "==", items[i])
        holds(items[i])
    }
}

function member_name(declaration) {
    if (match(declaration, /\(\*[a-z_]+\)/))
        return substr(declaration, RSTART + 2, RLENGTH - 3)
    sub(/\[.*/, "", declaration)
    sub(/.*[ *]/, "", declaration)
    return declaration
}

function check_members(name, body,    count, items, i, member, then) {
    then = "struct then_" name
    print then " {" body "};"
    count = split(body, items, ";")
    for (i = 1; i < count; i++) {
        member = member_name(items[i])
        holds("offsetof(" name ", " member ") == offsetof(" then ", " member ")")
        holds("__builtin_types_compatible_p(__typeof__(&((" name " *)0)->" member "), " \
              "__typeof__(&((" then " *)0)->" member "))")
    }
    if (member_name(items[1]) != "size" && name !~ /^fftgen_(candidate|peer|wisdom_entry)$/)
        holds("sizeof(" name ") == sizeof(" then ")")
}

# A second declaration must agree with the first.
function check_call(declaration) {
    match(declaration, /fftgen_[a-z_]+\(/)
    holds("sizeof &" substr(declaration, RSTART, RLENGTH - 1))
    print declaration
}

function without_comments(text,    start) {
    while ((start = index(text, "/*")))
        text = substr(text, 1, start - 1) substr(text, start + index(substr(text, start), "*/") + 1)
    return text
}

FNR == 1 {
    count = split(FILENAME, folders, "/")
    printf "#include <%s>\n", folders[count]
}
$1 == "#define" && $2 ~ /^FFTGEN_/ {
    sub(/\(.*/, "", $2)
    check_macro($2, $3)
}
!/^#/ { whole = whole " " $0 }

END {
    whole = without_comments(whole)
    while (match(whole, /typedef (enum|struct) [a-z_]+ [{][^}]*|FFTGEN_API [^;]*;/)) {
        found = substr(whole, RSTART, RLENGTH)
        whole = substr(whole, RSTART + RLENGTH)
        split(found, words, " ")
        body = substr(found, index(found, "{") + 1)
        if (words[1] == "FFTGEN_API")
            check_call(found)
        else if (words[2] == "enum")
            check_enumerators(body)
        else
            check_members(words[3], body)
    }
}
