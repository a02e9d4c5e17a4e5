#!/bin/sh
# usage: apt.sh deb|deb-src APT_ARGUMENT...
# Runs apt-get on Debian's packages or sources, with lists of its own, to fetch into the current
# folder. It asks the machine's own mirrors, needs no root, and leaves apt's settings alone.
set -eu
kind=$1
shift
own=$PWD/apt
trap 'rm -rf "$own"' EXIT
mkdir -p "$own/lists/partial" "$own/none"
apt-get indextargets --format "$kind \$(REPO_URI) \$(RELEASE) main" 'Origin: Debian' |
    sort -u >"$own/sources.list"
if [ ! -s "$own/sources.list" ]; then
    echo "apt.sh: apt knows no mirror of Debian; run apt-get update" >&2
    exit 1
fi

own_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$own/sources.list" -o Dir::Etc::SourceParts="$own/none" \
        -o Dir::State::Lists="$own/lists" -o Dir::Cache="$own" -o APT::Sandbox::User="$(id -un)" \
        -o APT::Architectures="${ARCHITECTURE:-$(dpkg --print-architecture)}" "$@"
}
own_apt update
own_apt "$@" >/dev/null
