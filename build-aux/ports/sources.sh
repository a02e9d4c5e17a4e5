#!/bin/sh
# usage: sources.sh FOLDER
# Unpacks Debian's sources of Lua 5.4 and Jansson as FOLDER/lua and FOLDER/jansson, unless they are
# there.
set -eu
apt=$(cd "$(dirname "$0")" && pwd)/apt.sh
mkdir -p "$1"
cd "$1"
[ ! -d lua ] || [ ! -d jansson ] || exit 0

rm -rf fetched lua jansson
mkdir fetched
if ! (cd fetched && "$apt" deb-src source lua5.4 jansson); then
    echo "sources.sh: without apt, unpack the sources of Lua 5.4 and Jansson as $PWD/lua and" \
        "$PWD/jansson" >&2
    exit 1
fi
mv fetched/lua5.4-*/ lua
mv fetched/jansson-*/ jansson
rm -rf fetched
