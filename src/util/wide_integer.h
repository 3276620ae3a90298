/* Integers of 128 bits, in which a product of two int64_t values cannot overflow. */
#pragma once

__extension__ typedef __int128 HgWideInteger;

/* Rounds down. `divisor` is not 0. */
static inline HgWideInteger hg_divide_floor(HgWideInteger dividend, HgWideInteger divisor)
{
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}
