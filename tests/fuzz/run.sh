#!/bin/sh
# usage: run.sh FFTGEN SECONDS [TARGET...]
# What `make fuzz` runs. It builds the fuzzer with Clang in fuzz/, and runs each target for so long.
# Corpora last from run to run, and the input of a find is left in fuzz/TARGET-*.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
fftgen=$(realpath "$1")
seconds=$2
shift 2

mkdir -p fuzz
cd fuzz
flags='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
[ -f Makefile ] || "$source/configure" --quiet --disable-shared --enable-static \
    --without-cuda-architectures --without-opencl --without-webgpu --without-fftw --without-mpi \
    --without-python CC=clang CFLAGS="-O1 -g1 $flags"
make -s fuzzer

if [ $# = 0 ]; then
    set -- problem schedule npy manifest wisdom specialised
    ! grep -q 'CUDA back end *yes' config.summary || set -- "$@" general cufft
fi

# Makes a seed of each line.
split_lines() {
    awk -v folder="$1" '{ file = folder "/line" NR; printf "%s", $0 >file; close(file) }'
}

# Prints the files with each quoted string on a line of its own.
quoted() {
    cat "$@" | tr '"`' '\n'
}

seed_problem() {
    quoted "$source/tests/format/problem.c" "$source/tests/templates/sums.c" \
        "$source/docs/problems.md" | grep '[0-9].*=' | split_lines "$1"
}

seed_specialised() {
    {
        quoted "$source/tests/templates/sums.c" | grep '^[a-z0-9]* f32 '
        printf '%s\n' 'dct2,dst1 6x5' 'c2c 8 in-type=i4' 'c2r 4x6 overwrite' \
            'r2c 8 batch=6 load=multiply:3' 'corr 9 filter=3 in-real' '4x8 out-blocks=0,2:8'
    } | split_lines "$1"
}

seed_general() {
    printf '%s\n' 'c2c 8' 'r2c f64 17x4 batch=3 in-place' 'c2r 4x6 overwrite norm=ortho' \
        '16 batch=2x3 in-strides=48,1,3 out-strides=-48,16,1' '6x5 in-shape=3x9 out-shape=2:4x3' \
        'conv 20 batch=4 filter=5 channels=2 in-real' 'corr 4x9 filter=2x3 mode=valid' \
        'r2c 1000003' '4096x4096 batch=1000' | split_lines "$1"
}

# Plans of each form, dense and with embeddings, and a run of each.
seed_cufft() {
    printf '\0\0\0\0\7\0\0\1\0\0\0\1\0\0\0\0' >"$1/typed"
    printf '\0\1\1\0\20\3\0\1\2\10\0\1\0\1\1' >"$1/dense"
    printf '\0\2\1\1\1\3\0\1\3\0\0\7\1\3\0\1\17\2\1\1\0\0\0\0' >"$1/embedded"
}

seed_schedule() {
    cut -s -f 3,5 "$source"/wisdom/*.txt | split_lines "$1"
}

seed_npy() {
    for type in '<c8' '>f8' '|u1' '<f2'; do
        printf "\223NUMPY\001\000\166\000%-117s\n%48s" \
            "{'descr': '$type', 'fortran_order': False, 'shape': (2, 3), }" '' >"$1/$type"
    done
}

seed_manifest() {
    count=0
    for problem in 'c2c 512 batch=3 planar arena' 'c2c 263 in-place' 'c2r 6x8 in-strides=-9,1' \
        'conv 16 filter=3' 'r2c 8 signal=? hop=4 load=multiply store=power' \
        '12 batch=2 out-blocks=4:40'; do
        for language in cuda opencl wgsl; do
            count=$((count + 1))
            "$fftgen" emit "$problem" --target $language --arch tiny --wisdom none \
                -o bundle >/dev/null
            tr -d '\n' <bundle/manifest.json | tr -s ' ' >"$1/seed$count"
        done
    done
}

seed_wisdom() {
    head -n 4 "$source/wisdom/h100.txt" >"$1/start"
}

for target; do
    mkdir -p "corpus/$target"
    "seed_$target" "corpus/$target"
    status=0
    FFTGEN_FUZZ=$target ./fuzzer "corpus/$target" -max_total_time="$seconds" -len_control=100 \
        -timeout=30 -artifact_prefix="$target-" >"$target.log" 2>&1 || status=$?
    [ $status = 0 ] || tail -n 60 "$target.log"
    echo "$target: $(grep -E '^Done|Test unit written' "$target.log")"
    [ $status = 0 ] || exit 1
done
