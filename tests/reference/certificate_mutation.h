/* Random edits of a certificate that know only its JSON types and its tables. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Returns a new copy of `entry`, a result of a certificate, with its "run" and "proof" edited at least once.
 */
json_t *ref_mutate_certificate(const json_t *entry, uint32_t seed);
