#include "unit/function.h"

#include <string.h>

enum { MAX, OR, ALIGNTO, EXTRASGPRS, TOTALNUMVGPRS, OCCUPANCY };

static const Function functions[] = {
    [MAX] = {"max", 0},
    [OR] = {"or", 0},
    [ALIGNTO] = {"alignto", 2},
    [EXTRASGPRS] = {"extrasgprs", 3},
    [TOTALNUMVGPRS] = {"totalnumvgprs", 2},
    [OCCUPANCY] = {"occupancy", 7},
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t round_up(uint64_t value, uint64_t step) {
    return (value / step + (value % step != 0)) * step;
}

// Before gfx10, vcc, xnack_mask and flat_scratch lie in that order at the top of a wave's own SGPRs.
static int extra_sgprs(const Target *target, bool vcc, bool flat_scratch, bool xnack) {
    bool is_apart = target_has(target, FEATURE_SGPRS_APART);
    if (target_has(target, FEATURE_FIXED_SGPRS))
        return vcc ? 2 : 0;
    if (is_apart && (flat_scratch || target_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH)))
        return 6;
    return (is_apart ? xnack : flat_scratch) ? 4 : vcc ? 2 : 0;
}

// Where both kinds share a register file, the accumulators start at the next multiple of four.
static uint64_t total_vgprs(const Target *target, uint64_t agprs, uint64_t vgprs) {
    return target_has(target, FEATURE_MEMORY_AGPRS) && agprs ? round_up(vgprs, 4) + agprs : most(vgprs, agprs);
}

// `generation` is as LLVM numbers them.
static uint64_t waves_with_sgprs(uint64_t sgprs, uint64_t generation, uint64_t most_waves) {
    enum { GFX8 = 7, GFX10 = 9 };
    if (generation >= GFX10)
        return most_waves;
    if (generation >= GFX8)
        return sgprs <= 80 ? 10 : sgprs <= 88 ? 9 : sgprs <= 100 ? 8 : 7;
    return sgprs <= 48 ? 10 : sgprs > 80 ? 5 : 10 - round_up(sgprs - 48, 8) / 8;
}

static const char *occupancy(const int64_t *arguments, int64_t *result) {
    uint64_t most_waves = (uint32_t)arguments[0], granule = (uint32_t)arguments[1], file = (uint32_t)arguments[2];
    uint64_t waves = (uint32_t)arguments[4], sgprs = (uint32_t)arguments[5], vgprs = (uint32_t)arguments[6];
    if (vgprs && !granule)
        return "cannot share out VGPRs in granules of 0";
    if (sgprs)
        waves = least(waves, waves_with_sgprs(sgprs, (uint64_t)arguments[3], most_waves));
    if (vgprs)
        waves =
            least(waves, vgprs < granule ? most_waves : least(most(file / round_up(vgprs, granule), 1), most_waves));
    *result = (int64_t)waves;
    return NULL;
}

const char *function_compute(const Function *function, const Target *target, const int64_t *arguments,
                             int64_t *result) {
    int64_t a = arguments[0], b = arguments[1];
    switch (function - functions) {
    case MAX: *result = a > b ? a : b; return NULL;
    case OR: *result = a | b; return NULL;
    case EXTRASGPRS: *result = extra_sgprs(target, a, b, arguments[2]); return NULL;
    case TOTALNUMVGPRS: *result = (int64_t)total_vgprs(target, (uint64_t)a, (uint64_t)b); return NULL;
    case ALIGNTO:
        if (!b)
            return "cannot align to 0";
        *result = (int64_t)round_up((uint64_t)a, (uint64_t)b);
        return NULL;
    default: return occupancy(arguments, result);
    }
}

const Function *function_named(const char *name, size_t length) {
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strlen(functions[i].name) == length && !memcmp(functions[i].name, name, length))
            return &functions[i];
    return NULL;
}
