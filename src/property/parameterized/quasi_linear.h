/* Quasi-linear functions of the parameter, such as N / 2 + 1. They are exact: at the value number
 * r + q * HG_QUASI_PERIOD of a family, counted from its first, the function is values[r] + q * step. */
#pragma once

#include "util/wide_integer.h"

#include <stdbool.h>
#include <stdint.h>

/* So that a divisor can be any of 1..6. */
enum { HG_QUASI_PERIOD = 60 };

typedef struct {
    int64_t values[HG_QUASI_PERIOD];
    int64_t step;
} HgQuasiLinear;

/* Is `start` at the first value, and grows by `slope` with each. */
static inline HgQuasiLinear hg_quasi_create_line(int64_t start, int64_t slope)
{
    HgQuasiLinear result = {.step = slope * HG_QUASI_PERIOD};
    for (int64_t i = 0; i < HG_QUASI_PERIOD; i++)
        result.values[i] = start + slope * i;
    return result;
}

/* At the value number `offset` of the family. */
static inline int64_t hg_quasi_evaluate(const HgQuasiLinear *function, uint32_t offset)
{
    return function->values[offset % HG_QUASI_PERIOD] + offset / HG_QUASI_PERIOD * function->step;
}

/* left + factor * right */
static inline HgQuasiLinear hg_quasi_add_scaled(HgQuasiLinear left, int64_t factor, HgQuasiLinear right)
{
    for (int i = 0; i < HG_QUASI_PERIOD; i++)
        left.values[i] += factor * right.values[i];
    left.step += factor * right.step;
    return left;
}

/* factor * function + offset */
static inline HgQuasiLinear hg_quasi_transform(HgQuasiLinear function, int64_t factor, int64_t offset)
{
    return hg_quasi_add_scaled(hg_quasi_create_line(offset, 0), factor, function);
}

/* Rounds down. False, and no change, if the quotient has a longer period. `divisor` is not 0. */
static inline bool hg_quasi_divide(HgQuasiLinear *function, int64_t divisor)
{
    if (function->step % divisor != 0)
        return false;
    for (int i = 0; i < HG_QUASI_PERIOD; i++)
        function->values[i] = (int64_t)hg_divide_floor(function->values[i], divisor);
    function->step /= divisor;
    return true;
}

/* INT64_MIN if there is no lower bound. */
static inline int64_t hg_quasi_get_min(HgQuasiLinear function)
{
    int64_t min = function.step < 0 ? INT64_MIN : INT64_MAX;
    for (int i = 0; i < HG_QUASI_PERIOD; i++)
        min = function.values[i] < min ? function.values[i] : min;
    return min;
}

/* Whether left >= right + margin for every value. */
static inline bool hg_quasi_dominates(HgQuasiLinear left, HgQuasiLinear right, int64_t margin)
{
    return hg_quasi_get_min(hg_quasi_add_scaled(left, -1, right)) >= margin;
}

static inline bool hg_quasi_is_constant(HgQuasiLinear function)
{
    for (int i = 1; i < HG_QUASI_PERIOD; i++)
        if (function.values[i] != function.values[0])
            return false;
    return function.step == 0;
}
