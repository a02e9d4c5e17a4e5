/* Coordinate descent. It needs no derivatives, which the model's roundings and thresholds lack. */
#include "bench/calibration/fit.h"

#include <math.h>
#include <string.h>

#define MOST_VALUES 96
#define ROUNDS 20
#define STEP_SIZES 5 /* from 60% down to 4%, and then round again */

static double penalty(const double *values, const double *start, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += pow(log(values[i] / start[i]), 2);
    return sum;
}

void descend(double *values, int count, double pull, loss_function *loss, const void *context) {
    double start[MOST_VALUES];
    memcpy(start, values, (size_t)count * sizeof *values);
    double least = loss(context);
    for (int round = 0; round < ROUNDS; round++) {
        double step = 1 + 0.6 / (1 << round % STEP_SIZES);
        for (int i = 0; i < 2 * count; i++) {
            double *value = &values[i / 2];
            double before = *value;
            *value *= i % 2 ? step : 1 / step;
            double now = loss(context) + pull * penalty(values, start, count);
            if (now < least)
                least = now;
            else
                *value = before;
        }
    }
}
