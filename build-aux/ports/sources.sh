#!/bin/sh
# usage: sources.sh FOLDER
# Unpacks Debian's sources of Lua 5.4 and Jansson as FOLDER/lua and FOLDER/jansson, unless they are
# there. It asks the machine's own mirrors, needs no root, and leaves apt's settings alone.
set -eu
mkdir -p "$1"
cd "$1"
[ ! -d lua ] || [ ! -d jansson ] || exit 0

rm -rf apt lua jansson
mkdir -p apt/lists/partial apt/none
# shellcheck disable=SC2016 # These are apt's own variables.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
    sort -u >apt/sources.list
if [ ! -s apt/sources.list ]; then
    echo "sources.sh: apt knows no mirror of Debian; run apt-get update, or unpack the sources" \
        "of Lua 5.4 and Jansson as $PWD/lua and $PWD/jansson" >&2
    exit 1
fi
set -- -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts="$PWD/apt/none" \
    -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)"
apt-get "$@" update
(cd apt && apt-get "$@" source lua5.4 jansson >/dev/null)
mv apt/lua5.4-*/ lua
mv apt/jansson-*/ jansson
rm -rf apt
