# shellcheck shell=sh disable=SC2154 # It follows tap.sh, which sets the rest.
# For tests that start MPI ranks. They share this machine's cores, and talk through its memory.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none \
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl='^tcp,openib,ofi,uct' \
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_vader_single_copy_mechanism=none \
    OMPI_MCA_orte_tmpdir_base="$scratch" OMPI_MCA_orte_execute_quiet=1
# MPI keeps memory past MPI_Finalize, from modules that it has unloaded.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"

# ranks COUNT COMMAND...: a hang is a failure.
ranks() {
    timeout 900 mpirun -n "$@" </dev/null
}

# mpi_needs NAME: ends the test unless ranks can start. Sets $devices to those to test.
mpi_needs() {
    if [ ! -x "$build_root/fftgen-mpi" ] || ! command -v mpirun >/dev/null; then
        tap_missing mpi "there is no mpirun, or the build has no MPI" "$1"
        tap_finish
    fi
    devices=
    for mpi_api in cuda opencl; do
        case ,${FFTGEN_TEST_DEVICES:-$mpi_api}, in
        *,"$mpi_api",* | *,"$mpi_api:0",*)
            if "$fftgen" devices | grep -q "^$mpi_api:0"; then
                devices="$devices $mpi_api:0"
            else
                tap_missing "$mpi_api" "there is no such device" "$1 on $mpi_api"
            fi
            ;;
        *) tap_skip "FFTGEN_TEST_DEVICES leaves it out" "$1 on $mpi_api" ;;
        esac
    done
}

# The slow MPI tests run in full runs, and wherever MPI is required.
case ,${FFTGEN_TEST_REQUIRE:-}, in
*,mpi,*) export FFTGEN_TEST_FULL=1 ;;
esac

# relay NAME COMMAND...: makes the command's tests this script's own.
relay() {
    relay_name=$1
    shift
    "$@" >relayed 2>&1
    relay_status=$?
    while IFS= read -r line; do
        case $line in
        'ok '*) echo "ok $((tap_count += 1)) - ${line#* - }" ;;
        'not ok '*) tap_check "${line#* - }" false ;;
        1..*) ;;
        *) echo "# ${line#\# }" ;;
        esac
    done <relayed
    tap_check "$relay_name ends well" sh -c "[ $relay_status = 0 ] && grep '^1\.\.' relayed"
}
