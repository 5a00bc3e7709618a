// Finds the operation of an instruction.
#include "sim/operation.h"

#include <stdio.h>

#include "sim/op.h"

const Operation *operation_named(const char *name) {
    const Operation *const lists[] = {integer_operations, float_operations};
    for (int i = 0; i < 2; i++) {
        for (const Operation *operation = lists[i]; operation->names; operation++) {
            if (words_have(operation->names, name))
                return operation;
        }
    }
    return NULL;
}

const Operation *operation_variant(const char *stem, const char *variant) {
    char name[64];
    snprintf(name, sizeof name, "%s:%s", stem, variant);
    return operation_named(name);
}

// What follows the first of the prefixes that a row has, or NULL.
static const char *after_prefix(const char *row, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        if (!strncmp(row, *prefixes, strlen(*prefixes)))
            return row + strlen(*prefixes);
    }
    return NULL;
}

const Operation *operation_of_row(const char *row, bool *is_reversed) {
    const char *stem = after_prefix(row, (const char *const[]){"v_dual_", "v_pk_", "v_s_", "v_", "s_", NULL});
    const Operation *operation = row[0] == 's' ? operation_named(row) : NULL;
    *is_reversed = false;
    if (operation || !stem || (operation = operation_named(stem)))
        return operation;
    char reversed[64];
    snprintf(reversed, sizeof reversed, "~%s", stem);
    *is_reversed = true;
    return operation_named(reversed);
}

const Operation *operation_of_compare(const char *row, uint32_t *condition) {
    // By the relations for which each holds.
    static const char *const conditions[] = {"f", "lt",  "eq",  "le",  "gt",  "lg ne", "ge",  "o t",
                                             "u", "nge", "nlg", "ngt", "nle", "neq",   "nlt", "tru"};
    static const char *const prefixes[] = {"v_cmp_", "v_cmpx_", "v_cmps_", "v_cmpsx_", "s_cmp_", "s_cmpk_", NULL};
    const char *stem = after_prefix(row, prefixes), *type = strrchr(row, '_');
    if (!stem)
        return NULL;
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)(type - stem), stem);
    for (*condition = 0; *condition < 16; ++*condition) {
        if (words_have(conditions[*condition], name)) {
            snprintf(name, sizeof name, "relate%s", type);
            return operation_named(name);
        }
    }
    *condition = 1;
    return operation_named(stem);
}

uint32_t operation_unknown_modes(const Operation *operation) {
    enum { ROUNDING_32 = 3, ROUNDING_16_64 = 12 };
    switch (operation->result) {
    case ELEMENT_f32: return ROUNDING_32;
    case ELEMENT_f64: return ROUNDING_16_64;
    case ELEMENT_f16: return ROUNDING_16_64 | MODE_FP16_OVERFLOW;
    case ELEMENT_bf16: return MODE_FP16_OVERFLOW;
    default: return words_have("cvt_pk_f16_f32 cvt_pk_bf16_f32", operation->names) ? MODE_FP16_OVERFLOW : 0;
    }
}

void operation_check_mode(const Operation *operation, const Wave *wave) {
    uint32_t unknown = wave->mode & operation_unknown_modes(operation);
    if (unknown)
        wave_fail(wave, NO_LANE, "%s is not simulated",
                  unknown & MODE_ROUNDING ? "a rounding mode other than to the nearest even" : "the mode FP16_OVFL");
}
