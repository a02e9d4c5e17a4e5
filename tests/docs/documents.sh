#!/bin/sh
# The manual's commands run, the problems that it quotes can be planned, and its links resolve.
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

# The anchors that GitHub gives a page's headings.
anchors_of() {
    awk '/^```/ { fenced = !fenced }
         !fenced && sub(/^#+ /, "") { gsub(/[^[:alnum:] _-]/, ""); gsub(/ /, "-"); print tolower($0) }' "$1"
}

# Prints the links of a page that lead to no file, or to no heading.
broken_links() {
    grep -oE '\]\([^):]+\)' "$1" | tr -d ']()' | while IFS='#' read -r path anchor; do
        target=${1%/*}/${path:-${1##*/}}
        if [ ! -e "$target" ] || { [ -n "$anchor" ] && ! anchors_of "$target" | grep -qx "$anchor"; }; then
            echo "${1##*/}: $path#$anchor"
        fi
    done
}

links_resolve() {
    ! for page in "$source_root"/*.md "$source_root"/docs/*.md; do broken_links "$page"; done | grep .
}

if [ -f "$source_root/configure.ac" ]; then
    tap_check "every link leads to a file and a heading" links_resolve
else
    tap_skip "installed tests lack the sources that pages link to" "the manual's links"
fi

sed -n 's|^    \./interpret ||p' "$source_root/docs/developing.md" >commands
tap_check "developing.md shows the interpreter's tool" test -s commands
while read -r line; do
    tap_check "developing.md: interpret $line" eval '"$build_root/interpret"' "$line"
done <commands

need_device "the manual's commands"

# The files that the commands name. A block of Lua that opens with `-- NAME.lua` is one of them.
printf 'c2c f32 8\n' >problems.txt
printf 'fftgen-wisdom 1\n' >other.txt
mkdir programs && printf '#!/bin/sh\n' >programs/python && chmod +x programs/python
npy '<f4' '2, 400' 3200 >signals.npy
npy '<f4' '9,' 36 >taps.npy
npy '<f4' '400,' 1600 >hann.npy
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
        # Other commands write files that a later one may read.
        case $line in
        'fftgen check '*) tap_costly "${page##*/}: ${line%% #*}" eval "$line" ;;
        *) tap_check "${page##*/}: ${line%% #*}" eval "$line" ;;
        esac
    done <commands
done
tap_finish
