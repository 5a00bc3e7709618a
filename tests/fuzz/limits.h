// Read before each file of the fuzzers' build. The real limits allow seconds of honest work, which would hide a hang.
#include "base/limits.h"

#define LIMIT_EXPANDED_LINES 20000
#define LIMIT_EXPANDED_DIAGNOSTICS 100
#define LIMIT_SECTION_SIZE (1 << 18)
