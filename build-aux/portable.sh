#!/bin/sh
# usage: portable.sh FILE FLAGS...
# Finds, in one C file of the generator, what could make its output differ between platforms.
set -eu
file=$1
shift

# The checker and the tuner use these files, and no kernel depends on the lines concerned.
case $file in
*/gen/trace/host.c | */gen/ir/calls.c | */gen/model/traits.c) exit 0 ;;
*/gen/support/elementary.c) rounded='qsort' ;;
*) rounded='qsort|(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?)[fl]?' ;;
esac

# Nodes are numbered as they are built, and C leaves the order of a call's arguments open.
builds='callExpr(hasType(asString("ir_node *")))'
building="expr(anyOf($builds, hasDescendant($builds)))"
pairs=
for one in 0 1 2 3; do
    for other in $(seq $((one + 1)) 4); do
        pairs="$pairs${pairs:+, }allOf(hasArgument($one, $building), hasArgument($other, $building))"
    done
done
twice="callExpr(anyOf($pairs))"
library="declRefExpr(to(functionDecl(matchesName(\"^::($rounded)\$\"))))"
wide='expr(hasType(asString("long double")))'

found=$(clang-query -c 'set bind-root false' \
    -c "match expr(isExpansionInMainFile(), anyOf(
        $twice.bind(\"two arguments build nodes: give one a statement of its own\"),
        $library.bind(\"this varies with the C library: see gen/support/elementary.h\"),
        $wide.bind(\"long double varies with the platform: see format/support/precise.h\")))" \
    "$file" -- "$@")
[ "$(echo "$found" | tail -n 1)" != "0 matches." ] || exit 0
echo "$found" | grep -E 'binds here|rror' | sort -u
exit 1
