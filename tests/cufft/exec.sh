#!/bin/sh
# `fftgen exec`, and how the loader binds a program to the library. No test here needs a GPU.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC2016 # Variables for the shells that exec starts.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

unset FFTGEN_CUFFT_NVIDIA FFTGEN_CUFFT_LOG FFTGEN_CUFFT_RECORD FFTGEN_CUFFT_KERNELS
folder=$("$fftgen" exec -- sh -c 'echo "${LD_LIBRARY_PATH%%:*}"' 2>/dev/null)
cc=${FFTGEN_TEST_CC:-cc}

# says EXPECTED COMMAND...
says() {
    expected=$1
    shift
    "$@" >out 2>err
    cat out err
    [ "$(cat out)" = "$expected" ]
}

# The program

tap_check "arguments are passed on as they are" says '[a b][][--LOG][$x]' \
    "$fftgen" exec -- printf '[%s]' 'a b' '' --LOG '$x'
tap_check "and those after the program are never exec's" says '[--help][--log][--]' \
    "$fftgen" exec --general printf '[%s]' --help --log --
tap_check "so is the input" says typed sh -c 'echo typed | "$0" exec cat' "$fftgen"
tap_check "and the exit status" ends 42 exec sh -c 'exit 42'
tap_check "a program that never plans is pointed out" grep -q 'never reached' err
tap_check "and so is the lack of a GPU" sh -c \
    'CUDA_VISIBLE_DEVICES= "$0" exec true 2>&1 | grep "needs an NVIDIA GPU.*: .*CUDA"' "$fftgen"
refuses 127 "cannot run no-such-program" exec no-such-program
refuses 126 "cannot run ./out" exec ./out
refuses 2 "exec needs a program" exec --general
refuses 2 "exec does not take --json" exec --json true
refuses 2 "--record needs a file" exec --record - true
refuses 1 "cannot write missing/list.txt" exec --record missing/list.txt true

keeps_environment() {
    env -u XDG_RUNTIME_DIR env | sort >before
    env -u XDG_RUNTIME_DIR "$fftgen" exec env | sort >after
    diff before after | sed -n 's/^> \([^=]*\)=.*/\1/p' | tr '\n' ' ' >added
    cat added
    [ "$(cat added)" = "FFTGEN_CUFFT_MARKS LD_LIBRARY_PATH LD_PRELOAD " ]
}
tap_check "three variables change, and no others" keeps_environment
tap_check "the user's own preloads stay first" \
    says "libutil.so.1:$folder/libcufft.so.12:$folder/libcufft.so.11" \
    env LD_PRELOAD=libutil.so.1 "$fftgen" exec printenv LD_PRELOAD
tap_check "a record is found from any folder, and keeps what it had" sh -c 'echo kept >list.txt &&
    "$0" exec --record list.txt sh -c "cd / && grep kept \"\$FFTGEN_CUFFT_RECORD\""' "$fftgen"
mkdir temporary
tap_check "no file is left behind" sh -c 'TMPDIR=$PWD/temporary "$0" exec true && rmdir temporary' \
    "$fftgen"

# Signals

# start SCRIPT: runs it under exec in the background, and waits until it has written its pid.
start() {
    rm -f pid
    env --default-signal=HUP "$fftgen" exec sh -c "$1"'; echo $$ >pid; while :; do sleep 0.05; done' &
    command=$!
    for _ in $(seq 200); do [ -s pid ] || sleep 0.05; done
}

passes_on() {
    start "trap 'exit 7' $1"
    kill -s "$1" "$command"
    wait "$command"
    [ $? = 7 ]
}
for signal in TERM HUP USR1; do
    tap_check "SIG$signal reaches the program" passes_on "$signal"
done

dies_with_the_command() {
    start :
    kill -s KILL "$command"
    for _ in $(seq 200); do
        grep -qs '^State:.[^Z]' "/proc/$(cat pid)/status" || return 0
        sleep 0.05
    done
    kill "$(cat pid)"
    return 1
}
tap_check "SIGKILL ends both" dies_with_the_command
# xargs tells a signal from an exit status.
tap_check "a signal that ends the program ends the command" sh -c \
    'echo | xargs "$0" exec sh -c "kill -TERM \$\$"; [ $? = 125 ]' "$fftgen"
tap_check "a signal that is ignored stays so" says survived \
    nohup "$fftgen" exec sh -c 'kill -HUP $$; echo survived'

# The library

# functions FILE: those that it exports, with their versions.
functions() {
    nm -D --defined-only "$1" | awk '$2 == "T" { print $3 }' | sort
}

has_all_of() {
    functions "$1" >theirs
    functions "$folder/$2" >ours
    [ -s theirs ] && ! comm -23 theirs ours | grep .
}

if ! command -v "${cc%% *}" >/dev/null || ! command -v nm >/dev/null; then
    tap_skip "there is no compiler" "programs that use the library"
    tap_finish
fi
for name in libcufft.so.11 libcufft.so.12; do
    tap_check "$name exports cuFFT's names alone, under its own version" \
        test "$(functions "$folder/$name" | grep -cvE "^(__)?cufft[A-Za-z0-9_]*@@$name\$")" = 0
    real=${CUDA_HOME:-/usr/local/cuda}/lib64/$name
    if [ -f "$real" ]; then
        tap_check "and all that NVIDIA's has" has_all_of "$real" "$name"
    fi
done

# compile OUTPUT FLAGS...
compile() {
    # shellcheck disable=SC2086 # The compiler comes with its flags.
    $cc -I"$source_root" -I"$source_root/include" -o "$@"
}

# build FOLDER SONAME: the stand-in for NVIDIA's library there, and a client with that as its RPATH.
build() {
    mkdir -p "$1" && echo "$2 { global: *; };" >versions &&
        compile "$1/$2" -shared -fPIC "$source_root/tests/cufft/stand_in.c" \
            -Wl,-soname,"$2",--version-script,versions &&
        compile "$1/client" -DLINKED "$source_root/tests/cufft/client.c" "$1/$2" -ldl \
            -Wl,--disable-new-dtags,-rpath,"$PWD/$1"
}

direct='handle 100, result 0, 1000 bytes'
handed_over='handle 1, result 0, 1000 bytes'
alone='handle 1, result 8, 0 bytes'
for major in 11 12; do
    tap_check "a client of libcufft.so.$major is built" build "v$major" "libcufft.so.$major"
    tap_check "by itself it gets its own library" says "$direct" "v$major/client"
    tap_check "under exec it gets ours, which finds its own" says "$handed_over" \
        "$fftgen" exec --log log "v$major/client"
done
tap_check "exec says that fftgen ran nothing" grep -q "took all of the program's plans" err
tap_check "the log has a line from each run, with the reason" \
    test "$(grep -c '^fftgen\[[0-9]*\] plan 1 NVIDIA: the batch count is -1$' log)" = 2
tap_check "a client is reached through a script" says "$handed_over" \
    "$fftgen" exec sh -c 'cd / && "$0"; true' "$PWD/v12/client"
tap_check "NVIDIA's library can be turned off" says "$alone" \
    env FFTGEN_CUFFT_NVIDIA=none "$fftgen" exec v12/client
tap_check "or named" says "$handed_over" \
    env FFTGEN_CUFFT_NVIDIA="$PWD/v11/libcufft.so.11" "$fftgen" exec v12/client
tap_check "ours is never taken for it" says "$alone" \
    env FFTGEN_CUFFT_NVIDIA="$folder/libcufft.so.11" "$fftgen" exec v12/client

compile opener "$source_root/tests/cufft/client.c" -ldl
for name in libcufft.so.12 libcufft.so; do
    tap_check "a program that opens $name gets ours" says "$handed_over" \
        env LD_LIBRARY_PATH="$PWD/v12:${LD_LIBRARY_PATH:-/}" "$fftgen" exec ./opener "$name"
done
tap_check "one that opens a full path does not" says "$direct" \
    "$fftgen" exec ./opener "$PWD/v12/libcufft.so.12"
tap_check "and is told so" grep -q 'never reached' err

mkdir -p site/nvjitlink/lib site/cufft/lib
cp v12/libcufft.so.12 site/cufft/lib
echo 'int unused;' | compile site/nvjitlink/lib/libnvJitLink.so.12 -shared -fPIC -x c -
tap_check "NVIDIA's library is found beside another of its Python packages" says "$handed_over" \
    env LD_PRELOAD="$PWD/site/nvjitlink/lib/libnvJitLink.so.12" "$fftgen" exec ./opener libcufft.so.12

compile linked -DLINKED "$source_root/tests/cufft/client.c" -L"$folder" -lcufft -ldl \
    -Wl,--disable-new-dtags,-rpath,"$folder"
tap_check "a program can link ours, with no exec, though NVIDIA's is on the library path" says "$alone" \
    env FFTGEN_CUFFT_NVIDIA=none LD_LIBRARY_PATH="$PWD/v12:${LD_LIBRARY_PATH:-/}" ./linked

tap_finish
