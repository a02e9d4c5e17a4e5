#!/bin/sh
# The command loses nothing to a full disk, a kill or a crowd, and refuses what is over its limits.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC3045 # dash and bash both have ulimit -c and -v.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

# survives FATE BLOCKS FOLDER ARGUMENT...: the command fails, and leaves the folder as it was. A write
# past the limit on a file's size kills it, or if that signal is ignored fails as on a full disk.
survives() {
    fate=$1 blocks=$2 folder=$3
    shift 3
    rm -rf before && cp -r "$folder" before
    (
        [ "$fate" = kill ] || trap '' XFSZ
        ulimit -c 0 && ulimit -f "$blocks" && exec "$fftgen" "$@"
    ) 2>err
    status=$?
    cat err
    if [ "$fate" = kill ]; then
        [ "$status" -gt 128 ]
    else
        [ "$status" = 1 ] && grep -q "cannot write .*$folder/" err
    fi && diff -r before "$folder"
}

mkdir wise
entries() {
    echo 'fftgen-wisdom 1'
    seq "$1" "$2" | awk '{ printf "A device\tcuda\tc2c f32 %d\t1\t%d\t1.0\t\t0.1.0\n", $1, $1 }'
}
entries 2 9 >wise/wisdom.txt
entries 10 900 >more.txt
"$fftgen" --n 8 --target all -o kernels >/dev/null
for fate in 'full disk' kill; do
    tap_check "a $fate leaves wisdom whole" \
        survives "$fate" 8 wise wisdom merge more.txt --wisdom wise/wisdom.txt
    tap_check "a $fate leaves a bundle whole" survives "$fate" 8 kernels --n 2048 -o kernels
done

spares() {
    rm -rf before && cp -r kernels before
    ends 1 "$@" && grep -q 'will not overwrite' err && diff -r before kernels
}
echo mine >kernels/c2c_f32_16.cl
echo mine >kernels/spectrum.h
echo '// edited' >>kernels/c2c_f32_8.cu
tap_check "emit spares a file of the same name" spares --n 16 -o kernels
tap_check "emit spares a kernel that was edited" spares --n 8 -o kernels
tap_check "emit --embed spares a header" spares --n 8 --embed --name spectrum -o kernels
"$fftgen" --n 8 --device-function -o kernels >/dev/null
tap_check "a device function replaces an earlier one" ends 0 --n 4 --device-function -o kernels
echo '// edited' >>kernels/fft.wgsl
tap_check "it spares one that was edited" spares --n 8 --device-function -o kernels
"$fftgen" --n 8 --embed --name mine -o kernels >/dev/null
echo '/* edited */' >>kernels/mine.c
tap_check "emit --embed spares a source that was edited" spares --n 4 --embed --name mine -o kernels
removes_only_its_own() {
    ends 0 --n 4 -o kernels && [ ! -e kernels/c2c_f32_8.cl ] && grep edited kernels/c2c_f32_8.cu &&
        grep mine kernels/c2c_f32_16.cl
}
tap_check "emit removes only what it wrote" removes_only_its_own
tr -d '\n' <kernels/manifest.json >one-line.json && cp one-line.json kernels/manifest.json
tap_check "a manifest that was only formatted anew is replaced" ends 0 --n 2 -o kernels
sed -i 's/"workspace": "0"/"workspace": "64"/' kernels/manifest.json
tap_check "emit spares a manifest that was edited" spares --n 4 -o kernels
cp -r "$source_root/tests/releases/format-1/bundle" unsummed && chmod -R u+w unsummed
tap_check "it replaces a bundle whose manifest has no checksum" ends 0 --n 4 -o unsummed

# names_what_it_drops ADVICE FLAG...
names_what_it_drops() {
    advice=$1
    shift
    rm -rf pair
    ends 0 8 "$@" -o pair && ends 0 8 "$@" -o pair && [ ! -s err ] && ends 0 8 --norm ortho "$@" -o pair &&
        grep -q "warning: pair no longer holds 'c2c f32 8' (cuda, opencl, wgsl); .*$advice" err
}
tap_check "emit names the plans that it drops" names_what_it_drops '--list FILE'
tap_check "so does emit --embed" names_what_it_drops '--list FILE' --embed
tap_check "so does emit --device-function" names_what_it_drops '--name' --device-function
drops_by_target() {
    ends 0 8 -o targets && ends 0 8 --batch 5 --target cuda -o targets &&
        grep -qF "no longer holds 'c2c f32 8' (opencl, wgsl);" err
}
tap_check "another batch count drops no plan, but another target does" drops_by_target

# keeps_mode FILE ARGUMENT...: the command replaces the file.
keeps_mode() {
    file=$1
    shift
    chmod 600 "$file" && cp "$file" earlier && ends 0 "$@" && ! cmp "$file" earlier &&
        [ "$(stat -c %a "$file")" = 600 ]
}
tap_check "a manifest keeps its mode" keeps_mode targets/manifest.json 4 -o targets
tap_check "a device function keeps its mode" keeps_mode pair/fft.cl 4 --device-function -o pair
tap_check "wisdom keeps its mode" keeps_mode wise/wisdom.txt wisdom merge more.txt --wisdom wise/wisdom.txt
makes_a_private_home() {
    (umask 002 && ends 0 wisdom merge more.txt) && [ "$(stat -c %a "$XDG_DATA_HOME/fftgen")" = 700 ] &&
        rm -r "$XDG_DATA_HOME/fftgen"
}
tap_check "a new folder for wisdom is its owner's alone" makes_a_private_home
mkfifo pipe
refuses 1 "cannot write pipe: it is not a regular file" wisdom merge more.txt --wisdom pipe

# From here to `uncapped` the command has 1 GiB, unless a sanitizer's reservations rule that out.
uncapped=$fftgen
if (ulimit -v 1048576 && "$fftgen" --version) >/dev/null 2>&1; then
    printf '#!/bin/sh\nulimit -v 1048576\nexec "%s" "$@"\n' "$fftgen" >capped
    chmod +x capped
    fftgen=$scratch/capped
else
    tap_skip "this build cannot start in 1 GiB" "a cap on memory"
fi
yes 8 | head -n 100001 >many.txt
head -c 9000 /dev/zero | tr '\0' 8 >wide.txt
npy '<c8' '1073741824, 1073741824' 8 >vast.npy
refuses 1 "/dev/zero is over 16 MiB" --list /dev/zero
refuses 1 "many.txt has over 100000 lines" --list many.txt
refuses 1 "many.txt has over 100000 lines" wisdom merge many.txt
refuses 2 "wide.txt:1: the line is over 8191 bytes" --list wide.txt
refuses 1 "vast.npy" run vast.npy result
refuses 2 "1073741825" --n 1073741825
refuses 2 "8 dimensions" --n 2x2x2x2x2x2x2x2x2

entries 1 99999 >full.txt
tap_check "wisdom may fill its limit" prints 'took 99999' wisdom merge full.txt --wisdom brim.txt
entries 100000 100000 >last.txt
refuses 1 "brim.txt is full" wisdom merge last.txt --wisdom brim.txt

ignores_the_batch() {
    ends 0 "$1" --batch 10000000 --arch sm_90 --wisdom none --ignore-spills -o few &&
        ends 0 "$1" --batch 10000000000 --arch sm_90 --wisdom none --ignore-spills -o many &&
        [ $(($(cat many/* | wc -c) - $(cat few/* | wc -c))) -lt 100 ]
}
for problem in 'c2c 1024' 'conv 100 filter=9 in-real' 'r2c 64 signal=1000 hop=16'; do
    tap_check "the bundle of $problem does not grow with the batch" ignores_the_batch "$problem"
done
fftgen=$uncapped

need_device "the commands that need a device"

# signal_midway SIGNAL COMMAND...: sends it once the command has its output open. A driver may catch
# the signal for a file that is too large, so `survives` cannot kill it. Tiny rounds keep it busy.
signal_midway() {
    signal=$1
    shift
    env --default-signal=HUP "$@" &
    while kill -0 $! && ! grep -q "$scratch/arrays/" /proc/$!/maps; do sleep 0.05; done
    kill -"$signal" $!
    wait $!
}

survives_signal() {
    signal=$1
    shift
    ! signal_midway "$signal" "$fftgen" "$@" --batch-bytes 16 && [ "$(cat arrays/out.npy)" = earlier ] ||
        return
    # Where a file cannot be made without a name, the next run removes what a kill left.
    [ "$signal" != KILL ] || ends 0 run small.npy arrays/next.npy --device "$device"
    rm -f arrays/next.npy
    [ "$(ls -A arrays)" = out.npy ]
}

outlives_a_hangup() {
    signal_midway HUP nohup "$fftgen" "$@" --batch-bytes 64K && [ "$(wc -c <arrays/out.npy)" -gt 1000 ]
}
npy_of '2,' 1 2 >small.npy
mkdir arrays
echo earlier >arrays/out.npy
npy '<c8' '4194304, 2' 67108864 >large.npy
set -- run large.npy arrays/out.npy --device "$device"
tap_check "a full disk leaves run's output whole" survives 'full disk' 32768 arrays "$@"
for signal in KILL HUP TERM; do
    tap_check "SIG$signal leaves run's output whole, and nothing else" survives_signal "$signal" "$@"
done
tap_check "under nohup, run outlives a hang-up" outlives_a_hangup "$@"
tap_check "run's output keeps its mode" \
    keeps_mode arrays/out.npy run small.npy arrays/out.npy --precision f32 --device "$device"

# spares_input CAUSE FILE ARGUMENT...
spares_input() {
    cause=$1 file=$2
    shift 2
    cp "$file" earlier && fails_in_one_line 2 "$cause" run --device "$device" "$@" && cmp "$file" earlier
}
cp small.npy taps.npy
ln -s small.npy link.npy
echo 'return function(x) return x end' >same.lua
tap_check "run spares its input" spares_input 'also the input' small.npy --store power small.npy ./small.npy
tap_check "under any name" spares_input 'also the input' small.npy small.npy link.npy
tap_check "run spares its filter" spares_input 'also the filter' taps.npy --filter taps.npy small.npy taps.npy
tap_check "run spares an extra" spares_input "also an extra" taps.npy \
    --load multiply --extra in_factor=taps.npy small.npy taps.npy
tap_check "run spares what is no array" spares_input 'not a .npy file' same.lua --load same.lua small.npy same.lua

# Eight texts of one function make eight entries, of kernels that need compiling only once.
tune_together() {
    for each in 1 2 3 4 5 6 7 8 9; do
        mkdir "$each" && echo "return function(x) return x end -- $each" >"$each/same.lua"
        "$fftgen" tune "1 batch=1 load=$each/same.lua" --device "$device" --budget 0.01 \
            --wisdom all.txt &
        [ "$each" != 1 ] || wait
    done
    wait
    ends 0 wisdom list --wisdom all.txt --json && [ "$(grep -c '"built_in": false' out)" = 9 ]
}
tap_check "eight processes tune into one wisdom file" tune_together
tap_finish
