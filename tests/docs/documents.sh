#!/bin/sh
# The manual's commands run, and the problems that it quotes can be planned.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC2016 # Backquotes for grep and awk.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

# Each problem gets a schedule, or with the wide sweeps is run and checked.
problems_are_sound() {
    grep -oE '`(c2c|r2c|c2r|d[cs]t[1-4]|conv|corr) (f|bf|[0-9])[^`]*`' "$1" | tr -d '`' >quoted
    [ -s quoted ] && "$fftgen" explain --target cuda --list quoted >/dev/null &&
        { ! tap_full || grep -v '?' quoted | "$fftgen" check --list -; }
}
for page in migrating fusion; do
    tap_check "the problems in $page.md" problems_are_sound "$source_root/docs/$page.md"
done

listed_problems_are_sound() {
    sed -nE 's/^    ((c2c|r2c|c2r|dct2|conv) )/\1/p' "$source_root/docs/problems.md" |
        "$fftgen" explain --target cuda --list - >/dev/null
}
tap_check "the problems that problems.md lists" listed_problems_are_sound

sed -n 's|^    \./interpret ||p' "$source_root/docs/building.md" >commands
tap_check "building.md shows the interpreter's tool" test -s commands
while read -r line; do
    tap_check "building.md: interpret $line" eval '"$build_root/interpret"' "$line"
done <commands

need_device "the manual's commands"

# The files that the commands name. A block of Lua that opens with `-- NAME.lua` is one of them.
printf 'c2c f32 8\n' >problems.txt
printf 'fftgen-wisdom 1\n' >other.txt
mkdir programs && printf '#!/bin/sh\n' >programs/python && chmod +x programs/python
npy '<f4' '2, 400' 3200 >signals.npy
npy '<f4' '16,' 64 >signal.npy
npy '<f4' '9,' 36 >taps.npy
npy '<f4' '400,' 1600 >hann.npy
npy '<c8' '2, 5, 201' 16080 >spectra.npy
npy '<f4' '3, 8, 8' 768 >images.npy
cat "$source_root"/docs/*.md |
    awk '/^```/ { file = "" } /^-- [a-z_]*\.lua/ { file = $2; sub(/:$/, "", file) } file { print >file }'

# Searches and timings are cut short, and everything runs on the tests' device.
fftgen() {
    case " $* " in
    *' --device '* | *' --target '* | *' --arch '*) ;;
    ' run '* | ' check '* | ' bench '* | ' tune '*) set -- "$@" --device "$device" ;;
    esac
    case $1 in tune) set -- "$@" --budget 0.1 ;; esac
    case $1 in tune | bench) set -- "$@" --batch-bytes 64K ;; esac
    PATH=$scratch/programs:$PATH "$fftgen" "$@" </dev/null
}

# A command is a line of code that starts with fftgen and has no placeholder. It may be continued.
commands_in() {
    awk '/^```/ { fenced = !fenced }
         FILENAME ~ /README/ { sub(/^    build\//, "    ") }
         line != "" || /^    fftgen / || (fenced && /^fftgen /) {
             sub(/^ */, ""); line = line $0
             if (sub(/\\$/, "", line)) next
             if (line !~ /PROBLEM|FILE|\[/) print line
             line = ""
         }' "$1"
}

for page in "$source_root/README.md" "$source_root"/docs/*.md; do
    commands_in "$page" >commands
    while read -r line; do
        case $line in
        'fftgen exec '*) "$fftgen" exec true 2>/dev/null || {
            tap_skip "it needs a build with CUDA" "${page##*/}: ${line%% #*}"
            continue
        } ;;
        *'--device cuda'*) [ "${device%:*}" = cuda ] || {
            tap_skip "it needs a CUDA device" "${page##*/}: ${line%% #*}"
            continue
        } ;;
        esac
        tap_check "${page##*/}: ${line%% #*}" eval "$line"
    done <commands
done
tap_finish
