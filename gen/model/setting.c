/* Fills in what a problem and a profile leave open. */
#include "gen/model/setting.h"

#include <math.h>

#define USUAL_BATCH_BYTES (512.0 * 1024 * 1024)
#define USUAL_EXTENT 1024           /* for a `?` */
#define USUAL_UNIT_MEMORY_RATE 12.8 /* bytes a cycle for each multiprocessor, as on an H100 */
#define USUAL_F64_COST 2
#define USUAL_UNIT_SHARED_BYTES (160 << 10)

static void default_to(int32_t *field, int32_t value) {
    *field = *field > 0 ? *field : value;
}

static void complete_profile(fftgen_profile *device) {
    default_to(&device->subgroup, 32);
    default_to(&device->cluster, 1);
    default_to(&device->units, 64);
    default_to(&device->unit_threads, 2048);
    default_to(&device->unit_registers, 65536);
    if (device->memory_rate <= 0)
        device->memory_rate = llround(USUAL_UNIT_MEMORY_RATE * device->units);
    if (device->f64_cost <= 0)
        device->f64_cost = USUAL_F64_COST;
    if (device->unit_shared_bytes <= 0)
        device->unit_shared_bytes = device->shared_bytes > USUAL_UNIT_SHARED_BYTES
                                        ? device->shared_bytes + RESERVED_BYTES
                                        : USUAL_UNIT_SHARED_BYTES;
}

static double planned_extent(const problem *task, int dim) {
    return task->batch[dim] > 0 ? (double)task->batch[dim] : USUAL_EXTENT;
}

/* With no batch to plan for, the kernels should suit a large one. */
static double count_transforms(const setting *where) {
    const problem *task = where->task;
    if (!task->has_batch) {
        double bytes = where->point_bytes;
        for (int axis = 0; axis < task->rank; axis++)
            bytes *= (double)where->axes.axis[axis].length;
        return fmax(1, floor(USUAL_BATCH_BYTES / bytes));
    }
    double transforms = where->axes.segments;
    for (int dim = 0; dim < task->batch_rank; dim++)
        transforms *= planned_extent(task, dim);
    return transforms;
}

static double count_bytes(const setting *where, const problem_side *side) {
    const problem *task = where->task;
    double elements = where->transforms * problem_planes(task, side) / where->axes.segments;
    if (problem_is_signal(task, side))
        elements *= fmin(1, (double)task->frames.hop / (double)problem_frame_length(task));
    else if (problem_lacks_last_batch(task, side))
        elements /= planned_extent(task, task->batch_rank - 1);
    for (int axis = 0; axis < task->rank; axis++)
        elements *= (double)problem_stored(side, axis);
    return elements * problem_element_bytes(task, side);
}

void setting_of(const problem *task, int64_t shifts[2][PROBLEM_DIMS], const fftgen_profile *profile,
                setting *where) {
    *where = (setting){.task = task,
                       .device = *profile,
                       .point_bytes = 2 * scalar_bytes(problem_arithmetic(task)),
                       .model = &calibration_for(profile->architecture)->cost};
    axes_of(task, shifts, &where->axes);
    where->smallest_exchange = profile->unit_registers > 0 ? EXCHANGE_QUARTER : EXCHANGE_SPLIT;
    complete_profile(&where->device);
    where->transforms = count_transforms(where);
    where->side_bytes[SIDE_INPUT] = count_bytes(where, &task->in);
    where->side_bytes[SIDE_OUTPUT] = count_bytes(where, &task->out);
    where->flop_slots = problem_arithmetic(task) == TYPE_F64 ? (double)where->device.f64_cost : 1;
}
