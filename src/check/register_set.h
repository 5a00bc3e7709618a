// A set of registers that may hold too many. It tells in a few steps that an access touches none of them.
#ifndef TIDEASM_CHECK_REGISTER_SET_H
#define TIDEASM_CHECK_REGISTER_SET_H

#include "check/code.h"

enum { REGISTER_SET_END = CODE_AGPR + 256 };

// It starts zeroed.
typedef struct RegisterSet {
    uint32_t words[REGISTER_SET_END / 32 + 1];
    bool has_all;
} RegisterSet;

// The bits of a range from the start of its word. False if it has none, as with an unknown bank, or too many.
static inline bool register_bits(unsigned first, unsigned count, uint64_t *bits) {
    if (count - 1 >= 32)
        return false;
    *bits = ((UINT64_C(1) << count) - 1) << first % 32;
    return true;
}

// Numbers past the registers' are left out.
static inline void register_set_add(RegisterSet *set, unsigned first, unsigned count) {
    uint64_t bits;
    if (!register_bits(first, count, &bits)) {
        set->has_all = true;
    } else if (first < REGISTER_SET_END) {
        set->words[first / 32] |= (uint32_t)bits;
        set->words[first / 32 + 1] |= (uint32_t)(bits >> 32);
    }
}

static inline void register_set_add_reads(RegisterSet *set, const Code *code, uint32_t index) {
    const CodeNode *node = &code_nodes(code)[index];
    const RegisterAccess *access = &code_accesses(code)[node->first_access];
    for (const RegisterAccess *end = access + node->access_count; access < end; access++) {
        if (access->role & ROLE_READ)
            register_set_add(set, access->first, access->count);
    }
}

// Whether an access may touch one of them.
static inline bool register_set_has(const RegisterSet *set, RegisterAccess access) {
    const uint32_t *words = &set->words[access.first / 32];
    uint64_t bits;
    return !register_bits(access.first, access.count, &bits) || (words[0] | (uint64_t)words[1] << 32) & bits ||
           set->has_all;
}

// Whether a node may read or write one of them.
static inline bool register_set_meets(const RegisterSet *set, const Code *code, const CodeNode *node) {
    const RegisterAccess *access = &code_accesses(code)[node->first_access];
    for (const RegisterAccess *end = access + node->access_count; access < end; access++) {
        if (register_set_has(set, *access))
            return true;
    }
    return false;
}

#endif
