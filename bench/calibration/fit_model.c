/* Fits the cost model. What counts is that it ranks the fast schedules of one problem rightly. */
#include "bench/calibration/fit.h"

#include <math.h>
#include <string.h>

#define ABSOLUTE_WEIGHT 0.25
/* Towards the guesses. It only holds those constants that the data says little about. */
#define PULL 5e-5
#define CONSTANTS (sizeof(cost_model) / sizeof(double))

/* The sum of one problem's errors, as logarithms. A slow schedule's counts little, unless it is
 * thought to be fast. So does an error that the fast schedules share, since that changes no choice.
 * With `spill_bytes` not 0, the estimates also know what the compiler spilt. */
static double problem_loss(const measurement *data, double spill_bytes) {
    double errors[MOST_SCHEDULES];
    double shared = 0;
    double weights = 0;
    for (int i = 0; i < data->count; i++) {
        const timing *each = data->timings[i];
        double slowing = spill_bytes > 0 ? 1 + each->spill_bytes / spill_bytes : 1;
        double weight = pow(data->fastest / each->trips, 4);
        errors[i] = log(workload_trips(&each->work) * slowing / each->trips);
        shared += weight * errors[i];
        weights += weight;
    }
    double sum = 0;
    for (int i = 0; i < data->count; i++) {
        double speed = data->fastest / data->timings[i]->trips;
        double own = errors[i] - shared / weights;
        sum += (own < 0 ? speed : speed * speed) * hypot(own, 0.02) +
               ABSOLUTE_WEIGHT * speed * speed * hypot(errors[i], 0.01);
    }
    return sum;
}

typedef struct {
    const measurement *data;
    cost_model *model;
    double values[CONSTANTS];
    double spill_bytes;
} model_fit;

static double loss(const void *context) {
    const model_fit *self = context;
    if (self->model)
        memcpy(self->model, self->values, sizeof *self->model);
    double sum = 0;
    int count = 0;
    for (const measurement *each = self->data; each; each = each->next) {
        sum += problem_loss(each, self->spill_bytes);
        count += each->count;
    }
    return sum / count;
}

void fit_model(const measurement *data, cost_model *model) {
#define GUESS(name, guess) guess,
    model_fit self = {data, model, {MODEL_CONSTANTS(GUESS)}, 0};
    descend(self.values, CONSTANTS, PULL, loss, &self);
    memcpy(model, self.values, sizeof *model);
}

double fit_spill_bytes(const measurement *data) {
    model_fit self = {.data = data, .spill_bytes = 500};
    descend(&self.spill_bytes, 1, PULL, loss, &self);
    return self.spill_bytes;
}

double model_regret(const measurement *data) {
    double logarithms = 0;
    int problems = 0;
    for (; data; data = data->next, problems++) {
        const timing *favourite = data->timings[0];
        for (int i = 1; i < data->count; i++) {
            if (workload_trips(&data->timings[i]->work) < workload_trips(&favourite->work))
                favourite = data->timings[i];
        }
        logarithms += log(favourite->trips / data->fastest);
    }
    return exp(logarithms / problems);
}
