#include "unit/function.h"

#include "unit/unit.h"

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t round_up(uint64_t value, uint64_t step) {
    return (value / step + (value % step != 0)) * step;
}

static const char *compute_max(const Unit *unit, const int64_t *arguments, int64_t *result) {
    (void)unit;
    *result = arguments[0] > arguments[1] ? arguments[0] : arguments[1];
    return NULL;
}

static const char *compute_or(const Unit *unit, const int64_t *arguments, int64_t *result) {
    (void)unit;
    *result = arguments[0] | arguments[1];
    return NULL;
}

static const char *compute_alignto(const Unit *unit, const int64_t *arguments, int64_t *result) {
    (void)unit;
    if (!arguments[1])
        return "cannot align to 0";
    *result = (int64_t)round_up((uint64_t)arguments[0], (uint64_t)arguments[1]);
    return NULL;
}

// Before gfx10, vcc, xnack_mask and flat_scratch lie in that order at the top of a wave's own SGPRs.
static const char *compute_extrasgprs(const Unit *unit, const int64_t *arguments, int64_t *result) {
    bool vcc = arguments[0], flat_scratch = arguments[1], xnack = arguments[2];
    bool is_apart = target_has(&unit->target, FEATURE_SGPRS_APART);
    *result = vcc ? 2 : 0;
    if (target_has(&unit->target, FEATURE_FIXED_SGPRS))
        return NULL;
    if (is_apart ? xnack : flat_scratch)
        *result = 4;
    if (is_apart && (flat_scratch || target_has(&unit->target, FEATURE_ARCHITECTED_FLAT_SCRATCH)))
        *result = 6;
    return NULL;
}

// Where both kinds share a register file, the accumulators start at the next multiple of four.
static const char *compute_totalnumvgprs(const Unit *unit, const int64_t *arguments, int64_t *result) {
    uint64_t agprs = (uint64_t)arguments[0], vgprs = (uint64_t)arguments[1];
    bool shared = target_has(&unit->target, FEATURE_MEMORY_AGPRS);
    *result = (int64_t)(shared && agprs ? round_up(vgprs, 4) + agprs : most(vgprs, agprs));
    return NULL;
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

static const char *compute_occupancy(const Unit *unit, const int64_t *arguments, int64_t *result) {
    (void)unit;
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

const Function *function_named(const char *name, size_t length) {
    static const Function functions[] = {
        {"max", 0, compute_max},
        {"or", 0, compute_or},
        {"alignto", 2, compute_alignto},
        {"extrasgprs", 3, compute_extrasgprs},
        {"totalnumvgprs", 2, compute_totalnumvgprs},
        {"occupancy", 7, compute_occupancy},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strlen(functions[i].name) == length && !memcmp(functions[i].name, name, length))
            return &functions[i];
    return NULL;
}
