#!/bin/sh
# usage: embed.sh OUTPUT SYMBOL FOLDER SUFFIX [SUBFOLDER...]
# Writes the files that end in SUFFIX, in the folder and in those subfolders, as a C array of
# fftgen_file that ends with a NULL name. Each is named by its path from the folder.
# Each file is followed by a zero byte that its size does not count, so text reads as a string.
set -eu
export LC_ALL=C
output=$1 symbol=$2 folder=$3 suffix=$4
shift 4

print_source() {
    printf '/* Made by embed.sh. */\n#include "fftgen.h"\n\n'
    index=0
    entries=
    for subfolder in '' "$@"; do
        for file in "$folder${subfolder:+/$subfolder}"/*"$suffix"; do
            [ -f "$file" ] || continue
            # A compiler reads a string many times faster than a list of numbers.
            echo "static const unsigned char file${index}[] ="
            od -An -v -to1 "$file" | tr -s ' ' '\134' | sed 's/\\$//; s/.*/"&"/'
            echo '"";'
            entries="$entries    {\"${file#"$folder"/}\", file$index, sizeof file$index - 1},
"
            index=$((index + 1))
        done
    done
    printf 'const fftgen_file %s[] = {\n%s    {NULL, NULL, 0}};\n' "$symbol" "$entries"
}

print_source "$@" >"$output.new"
if cmp -s "$output.new" "$output"; then
    rm "$output.new"
else
    mv "$output.new" "$output"
fi
