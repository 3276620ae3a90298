/* xxHash, inlined. It is 5,000 lines to parse, so only source files include it. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
