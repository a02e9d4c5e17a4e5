#!/bin/sh
# What runtime/hip/api.h declares agrees with AMD's own header.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

name="HIP's declarations agree with AMD's"
headers=${ROCM_PATH:-/opt/rocm}/include
if [ ! -f "$headers/hip/hip_runtime_api.h" ]; then
    tap_missing rocm "$headers has no HIP headers" "$name"
    tap_finish
fi

# C refuses a second declaration of another type.
cat >agree.c <<'END'
#include <hip/hip_runtime_api.h>
#include "runtime/hip/api.h"

#define SAME_FUNCTION(name, ...) __typeof__(name) name; hipError_t name(__VA_ARGS__);
#define SAME_VALUE(name, value) _Static_assert(name == value, #name);
#define SAME_PLACE(ours, theirs, member)                                                           \
    _Static_assert(sizeof(ours) == sizeof(theirs) &&                                               \
                   offsetof(ours, member) == offsetof(theirs, member) &&                           \
                   sizeof(((ours *)0)->member) == sizeof(((theirs *)0)->member), #member);
HIP_FUNCTIONS(SAME_FUNCTION)
HIP_CONSTANTS(SAME_VALUE)
SAME_PLACE(hip_properties, hipDeviceProp_tR0600, name)
SAME_PLACE(hip_properties, hipDeviceProp_tR0600, totalGlobalMem)
SAME_PLACE(hip_properties, hipDeviceProp_tR0600, gcnArchName)
SAME_PLACE(hip_pointer_facts, hipPointerAttribute_t, type)
SAME_PLACE(hip_pointer_facts, hipPointerAttribute_t, device)
SAME_PLACE(hip_pointer_facts, hipPointerAttribute_t, devicePointer)
SAME_PLACE(hip_pointer_facts, hipPointerAttribute_t, isManaged)

int main(void) {
    return HIP_STREAM_LEGACY != hipStreamLegacy || HIP_STREAM_PER_THREAD != hipStreamPerThread;
}
END
tap_check "$name" cc -D__HIP_PLATFORM_AMD__ -isystem "$headers" -I"$source_root" -o agree agree.c
tap_check "and so do the special streams" ./agree
tap_finish
