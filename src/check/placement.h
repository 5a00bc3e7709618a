// The inner loop of an allocator: which real registers of one file are free wherever a value is live.
#ifndef TIDEASM_CHECK_PLACEMENT_H
#define TIDEASM_CHECK_PLACEMENT_H

#include "check/liveness.h"

// Starts with the real registers of a file. If the stream is opaque, all below `reserved` are taken throughout. Returns
// one more than the highest that is taken.
unsigned placement_begin(Liveness *live, RegisterFile file, unsigned reserved);

// The lowest first register from `from` on with which the value ends within `limit`, or NOWHERE. With `is_wary`,
// registers in flight count as taken.
uint32_t placement_find(const Liveness *live, const LiveValue *value, unsigned from, unsigned limit, bool is_wary);

void placement_take(Liveness *live, const LiveValue *value, unsigned first);

#endif
