#!/bin/sh
# usage: lint.sh SOURCE_FOLDER COMPILER FLAGS...
# What `make lint` runs, from the build folder. Every linter runs, and any finding fails the whole.
# LINT_ONLY, a pattern for grep -E, restricts the files.
set -u
source=$(cd "$1" && pwd)
compiler=$2
shift 2
jobs=$(getconf _NPROCESSORS_ONLN)
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
failed=

# The project's own files that match a pattern, one a line.
files() {
    git -C "$source" ls-files --cached --others --exclude-standard |
        grep -vE '^(generated|tests/releases)/' |
        grep -E "$1" | grep -E "${LINT_ONLY:-.}" | while read -r file; do
        [ ! -f "$source/$file" ] || printf '%s\n' "$source/$file"
    done
}

# lint LIST COMMAND...: runs the command on the list's files, and shows its output if it fails.
lint() {
    list=$1
    shift
    [ -n "$list" ] || return 0
    echo "  LINT     $1"
    printf '%s\n' "$list" | tr '\n' '\0' | xargs -0 "$@" >"$work/output" 2>&1 && return
    cat "$work/output"
    failed="$failed $1"
}

# lint_each LIST COMMAND...: runs the command once for each file, in the place of {}.
lint_each() {
    list=$1
    shift
    [ -n "$list" ] || return 0
    echo "  LINT     $1"
    printf '%s\n' "$list" | xargs -P "$jobs" -I {} "$@" 2>"$work/errors" || failed="$failed $1"
    grep -v 'warnings* generated\.$' "$work/errors" >&2
}

# The C files that this configuration compiles: the others may need headers that are missing.
compiled() {
    printf '%s\n' "$LINT_SOURCES" | tr -s ' \t' '\n' | sed "s|^|$source/|" >"$work/sources"
    files '\.c$' | grep -Fx -f "$work/sources"
}

git -C "$source" rev-parse >/dev/null || exit 1

lint "$(files '\.(c|h|cu|cpp)$')" clang-format --dry-run --Werror
lint "$(files '\.[ch]$' | grep -vE "^$source/(.*/)?(tests|examples)/")" "$source/build-aux/layers.sh"
# shellcheck disable=SC2086 # The compiler may come with words of its own.
lint_each "$(compiled)" $compiler "$@" -O2 -Werror -c -o /dev/null {}
lint_each "$(compiled)" clang-tidy --quiet {} -- "$@"
lint_each "$(compiled | grep "^$source/gen/")" "$source/build-aux/portable.sh" {} "$@"

lint "$(files '\.sh$|^quickstart$|^\.ci/|^cli/completion/')" shellcheck -x --source-path="$source"

python=$(files '\.pyi?$')
lint "$python" ruff check --quiet --no-cache --line-length 100
lint "$python" ruff format --quiet --no-cache --line-length 100 --diff
lint "$(echo "$python" | grep -vE '/bindings/python/tests/|/tests/cufft/')" mypy --strict --cache-dir "$work/mypy" \
    --config-file "$source/pyproject.toml" --python-executable "$(command -v "${LINT_PYTHON:-python3}")"

web=$(files '^bindings/web/.*\.[jt]s$')
config=$source/bindings/web/deno.json
export DENO_NO_UPDATE_CHECK=1 DENO_DIR="$work/deno"
lint "$(files '\.[jt]s$')" deno lint --config "$config"
lint "$web" deno check --config "$config"
lint "$(files '\.[jt]s$|^(bindings/web|wasm)/.*\.(json|html|css)$')" deno fmt --check --config "$config"

cd "$source" || exit 1
lua=$(files '\.lua$')
lint "$lua" luacheck --quiet --no-color
lint "$lua" build-aux/stylua.sh check
lint "${lua:+$source/templates}" lua-language-server --configpath "$source/.luarc.json" \
    --logpath "$work/log" --metapath "$work/meta" --checklevel Warning --check

if [ -n "$failed" ]; then
    echo "lint failed:$failed" >&2
    exit 1
fi
