#!/bin/sh
# The command loses nothing to a full disk, a kill or a crowd, and refuses what is over its limits.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC3045 # dash and bash both have ulimit -c and -v.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

# survives FATE BLOCKS FOLDER ARGUMENT...: the command fails, and leaves the folder as it was. A write
# past the limit on a file's size kills it, or if that signal is ignored fails as on a full disk.
# Only a kill may leave its hidden, half-written file behind.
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
        [ "$status" -gt 128 ] && rm "$folder"/.fftgen-*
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
removes_only_its_own() {
    ends 0 --n 4 -o kernels && [ ! -e kernels/c2c_f32_8.cl ] && grep edited kernels/c2c_f32_8.cu &&
        grep mine kernels/c2c_f32_16.cl
}
tap_check "emit removes only what it wrote" removes_only_its_own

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
    ends 0 "$1" --batch 100000 --arch sm_90 --wisdom none -o few &&
        ends 0 "$1" --batch 10000000000 --arch sm_90 --wisdom none -o many &&
        [ $(($(cat many/* | wc -c) - $(cat few/* | wc -c))) -lt 100 ]
}
for problem in 'c2c 1024' 'conv 100 filter=9 in-real' 'r2c 64 signal=1000 hop=16'; do
    tap_check "the bundle of $problem does not grow with the batch" ignores_the_batch "$problem"
done
fftgen=$uncapped

need_device "the commands that need a device"

# A driver may catch the signal for a file that is too large, so here the kill is a real one. Tiny
# rounds keep the command busy until then.
survives_killing() {
    "$fftgen" "$@" --batch-bytes 16 &
    while kill -0 $! && ! ls arrays/.fftgen-* 2>/dev/null; do sleep 0.05; done
    kill -KILL $!
    ! wait $! && rm arrays/.fftgen-* && [ "$(cat arrays/*)" = earlier ]
}
mkdir arrays
echo earlier >arrays/out.npy
npy '<c8' '4194304, 2' 67108864 >large.npy
set -- run large.npy arrays/out.npy --device "$device"
tap_check "a full disk leaves run's output whole" survives 'full disk' 32768 arrays "$@"
tap_check "a kill leaves run's output whole" survives_killing "$@"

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
