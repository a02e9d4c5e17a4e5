/* The names that the functions of runtime/cuda/shared.h and ledger.h have in HIP's back end. One
 * that is missing here is defined twice, which the linker reports. */
#ifndef FFTGEN_RUNTIME_HIP_SYMBOLS_H
#define FFTGEN_RUNTIME_HIP_SYMBOLS_H

#define cuda_allocate hip_allocate
#define cuda_api hip_api
#define cuda_backend hip_backend
#define cuda_captured_workspace hip_captured_workspace
#define cuda_copy hip_copy
#define cuda_destroy_streams hip_destroy_streams
#define cuda_discard hip_discard
#define cuda_dispatch hip_dispatch
#define cuda_end_launch hip_end_launch
#define cuda_enter hip_enter
#define cuda_execute hip_execute
#define cuda_failure hip_failure
#define cuda_find_allocation hip_find_allocation
#define cuda_identify hip_identify
#define cuda_inspect hip_inspect
#define cuda_inspect_on hip_inspect_on
#define cuda_launch hip_launch
#define cuda_leave hip_leave
#define cuda_load_kernel hip_load_kernel
#define cuda_load_module hip_load_module
#define cuda_opt_in hip_opt_in
#define cuda_queue_for hip_queue_for
#define cuda_read hip_read
#define cuda_release hip_release
#define cuda_run hip_run
#define cuda_set_zero hip_set_zero
#define cuda_start_driver hip_start_driver
#define cuda_time hip_time
#define cuda_wait hip_wait
#define cuda_wait_for_setup hip_wait_for_setup
#define cuda_write hip_write
#define cuda_write_table hip_write_table
#define graph_find hip_graph_find
#define graph_hold hip_graph_hold
#define graphs_collect hip_graphs_collect
#define ledger_collect hip_ledger_collect
#define ledger_drop_module hip_ledger_drop_module
#define ledger_find_memory hip_ledger_find_memory
#define ledger_forget hip_ledger_forget
#define ledger_forget_if_idle hip_ledger_forget_if_idle
#define ledger_join hip_ledger_join
#define ledger_leave hip_ledger_leave
#define ledger_let_go hip_ledger_let_go
#define ledger_load_module hip_ledger_load_module
#define ledger_note_work hip_ledger_note_work
#define fftgen_cuda_capture fftgen_hip_capture
#define fftgen_cuda_execute fftgen_hip_execute
#define fftgen_cuda_graph_exists fftgen_hip_graph_exists
#define fftgen_cuda_untrack fftgen_hip_untrack

#endif
