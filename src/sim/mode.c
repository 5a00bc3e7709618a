// The rules for NaNs, tiny results and omod are those that the tests of AMD's emulator, rocjitsu, have captured from
// gfx1100 and gfx1201.
#include "sim/mode.h"

#include <fenv.h>

// The bits of a format's sign, of its infinity and of its least normal number.
typedef struct FormatBits {
    uint64_t sign, infinity, least;
} FormatBits;

static const FormatBits formats[] = {
    [VALUE_bf16] = {0x8000, 0x7f80, 0x80},
    [VALUE_f16] = {0x8000, 0x7c00, 0x400},
    [VALUE_f32] = {0x80000000, 0x7f800000, 0x800000},
    [VALUE_f64] = {UINT64_C(1) << 63, UINT64_C(0x7ff) << 52, UINT64_C(1) << 52},
};

static uint64_t magnitude(ValueType type, uint64_t bits) {
    return bits & (formats[type].sign - 1);
}

static uint64_t quiet_bit(ValueType type) {
    return formats[type].least / 2;
}

static bool is_nan(ValueType type, uint64_t bits) {
    return value_is_real(type) && magnitude(type, bits) > formats[type].infinity;
}

static bool is_infinite(ValueType type, uint64_t bits) {
    return value_is_real(type) && magnitude(type, bits) == formats[type].infinity;
}

static bool is_signalling(ValueType type, uint64_t bits) {
    return is_nan(type, bits) && !(bits & quiet_bit(type));
}

uint32_t mode_target_bits(const Target *target) {
    return (target_has(target, FEATURE_IEEE_MODE) ? 0 : K_NO_IEEE_MODE) |
           (target_has(target, FEATURE_UNIFIED_VGPRS) ? K_FLUSHED_DOTS : 0) |
           (target_has(target, FEATURE_ALIGNED_DOTS) ? K_ALIGNED_DOTS : 0) |
           (target_has(target, FEATURE_COMPLEMENTED_DOTS) ? K_COMPLEMENTED_DOTS : 0);
}

// ---- Rounding

// Where MODE has the two bits for a result's type.
static unsigned rounding_shift(ValueType type) {
    return type == VALUE_f16 || type == VALUE_f64 ? 2 : 0;
}

static Rounding rounding_of(ValueType type, uint32_t mode) {
    return mode >> rounding_shift(type) & 3;
}

static bool rounds_by_mode(const Operation *operation) {
    return value_is_float(operation->result) ? !(operation->rules & (EXACT | NEAREST | CHOICE))
                                             : operation->rules & ROUNDS;
}

uint32_t mode_unusual_bits(const Operation *operation) {
    ValueType type = operation->result;
    uint32_t rounding = rounds_by_mode(operation) ? 3U << rounding_shift(type) : 0;
    return rounding | (type == VALUE_f16 || type == VALUE_bf16 ? MODE_FP16_OVERFLOW : 0);
}

// Gives the thread the operation's rounding mode, and k too, since the host does not round to f16. Returns what
// end_rounding takes. Directed rounding to a double and then to a narrower format is the same as rounding once.
static int begin_rounding(const Operation *operation, uint32_t mode, uint32_t *k) {
    static const int of_host[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    Rounding rounding = rounding_of(operation->result, mode);
    if (rounding == ROUND_NEAREST || !rounds_by_mode(operation))
        return -1;
    int before = fegetround();
    fesetround(of_host[rounding]);
    *k |= (uint32_t)rounding << K_ROUNDING_SHIFT;
    return before;
}

static void end_rounding(int before) {
    if (before >= 0)
        fesetround(before);
}

// ---- Tiny numbers

static bool flushes(const Operation *operation, ValueType type, bool is_result, uint32_t k) {
    if (!value_is_float(type) || operation->denormals == DENORMALS_KEPT || (is_result && operation->rules & CHOICE))
        return false;
    return operation->denormals == DENORMALS_FLUSHED || !value_is_kept(type, is_result, k);
}

static uint64_t doubled(ValueType type, uint64_t bits) {
    uint64_t size = magnitude(type, bits), least = formats[type].least;
    return size < formats[type].infinity ? bits + (size < least ? size : least) : bits;
}

// A result is tiny if it is below the least normal number when rounded to all of its format's digits. A denormal has
// fewer, so the host may have rounded it up to that number. Twice the result has them all.
static bool was_tiny(const Operation *operation, const uint64_t in[3], uint32_t k) {
    const uint8_t *types = operation->sources;
    bool has_exponent = types[1] == VALUE_i16 || types[1] == VALUE_i32;
    uint64_t c = types[2] ? doubled(types[2], in[2]) : 0;
    uint64_t twice =
        has_exponent ? operation->one(in[0], in[1] + 1, 0, k) : operation->one(doubled(types[0], in[0]), in[1], c, k);
    return magnitude(operation->result, twice) < 2 * formats[operation->result].least;
}

// ---- NaNs

// A NaN keeps its sign and the leading bits of its payload. Narrowing quiets it, or none of them might be left.
static uint64_t converted_nan(ValueType to, ValueType from, uint64_t bits) {
    const FormatBits *old = &formats[from], *new = &formats[to];
    uint64_t payload = bits & (old->least - 1);
    payload = new->least < old->least ? payload / (old->least / new->least) | quiet_bit(to)
                                      : payload *(new->least / old->least);
    return (bits & old->sign ? new->sign : 0) | new->infinity | payload;
}

// The first source that is a NaN, or else the negative quiet one. A product is settled before its addend is looked at.
static uint64_t passed_nan(const Operation *operation, const uint64_t in[3], uint32_t k) {
    ValueType type = operation->result;
    int first = 0, end = 3;
    if (operation->rules & PRODUCT && is_nan(operation->sources[2], in[2])) {
        bool is_from_product = is_nan(type, operation->one(in[0], in[1], 0, k));
        *(is_from_product ? &end : &first) = 2;
    }
    for (int i = first; i < end; i++) {
        if (is_nan(operation->sources[i], in[i]))
            return converted_nan(type, operation->sources[i], in[i]);
    }
    return formats[type].sign | formats[type].infinity | quiet_bit(type);
}

// In IEEE mode a choice of two is a signalling NaN among them, quieted. A third source is compared with that.
static void spread_signalling_nan(const Operation *operation, uint64_t in[3]) {
    ValueType type = operation->result;
    if (is_signalling(operation->sources[2], in[2]))
        in[0] = in[1] = in[2];
    else if (is_signalling(type, in[0]) || is_signalling(type, in[1]))
        in[0] = in[1] = in[!is_signalling(type, in[0])];
}

// ---- An operation

static uint64_t apply(const Operation *operation, const uint64_t sources[3], uint32_t k) {
    ValueType type = operation->result;
    uint64_t in[3];
    bool has_floats = false, has_infinity = false;
    for (int i = 0; i < 3; i++) {
        ValueType source = operation->sources[i];
        in[i] = flushes(operation, source, false, k) ? value_flushed(source, sources[i]) : sources[i];
        has_floats |= value_is_real(source);
        has_infinity |= is_infinite(source, in[i]);
    }
    if ((operation->rules & STRICT_CHOICE) == CHOICE && (k & K_QUIETS) == K_IEEE)
        spread_signalling_nan(operation, in);
    uint64_t result = operation->one(in[0], in[1], in[2], k);
    if (is_nan(type, result)) {
        result = has_floats && !(operation->rules & OWN_NAN) ? passed_nan(operation, in, k) : result;
        return k & K_QUIETS || operation->rules & QUIET ? result | quiet_bit(type) : result;
    }
    if (k & K_SATURATES && type <= VALUE_f16 && is_infinite(type, result) && !has_infinity)
        return result - 1;
    if (!flushes(operation, type, true, k))
        return result;
    if (operation->rules & PRODUCT && magnitude(type, result) == formats[type].least && was_tiny(operation, in, k))
        return result & formats[type].sign;
    return value_flushed(type, result);
}

uint64_t mode_apply(const Operation *operation, const uint64_t sources[3], uint32_t k, uint32_t mode) {
    int before = begin_rounding(operation, mode, &k);
    uint64_t result = apply(operation, sources, k);
    end_rounding(before);
    return result;
}

static bool flushes_any(const Operation *operation, uint32_t k) {
    bool does = flushes(operation, operation->result, true, k);
    for (int i = 0; i < 3; i++)
        does |= flushes(operation, operation->sources[i], false, k);
    return does;
}

void mode_correct(const Operation *operation, Lanes *result, const Lanes *const sources[3], uint32_t k, uint32_t mode,
                  uint64_t exec, unsigned edges) {
    if (!(edges & EDGE_NAN || (edges && flushes_any(operation, k)) || mode & mode_unusual_bits(operation)))
        return;
    int before = begin_rounding(operation, mode, &k);
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (!(exec >> lane & 1))
            continue;
        uint64_t in[3] = {0};
        for (int i = 0; i < 3 && operation->sources[i]; i++)
            in[i] = value_at(sources[i], operation->sources[i], lane);
        value_put(result, operation->result, lane, apply(operation, in, k));
    }
    end_rounding(before);
}

// ---- Output modifiers

bool mode_heeds_omod(const Operation *operation, uint32_t k) {
    bool is_flushed = operation->denormals == DENORMALS_FLUSHED || !value_is_kept(operation->result, true, k);
    return k & K_NO_IEEE_MODE || (!(k & K_IEEE) && is_flushed);
}

// omod moves the exponent. A zero or a denormal becomes +0, but a number that halving makes tiny keeps its sign.
static uint64_t scaled(const Operation *operation, uint64_t bits, unsigned omod, uint32_t mode) {
    enum { HALVES = 3 };
    ValueType type = operation->result;
    const FormatBits *format = &formats[type];
    uint64_t size = magnitude(type, bits), sign = bits & format->sign;
    if (size < format->least || size >= format->infinity)
        return size < format->least ? 0 : bits;
    if (omod == HALVES)
        return size < 2 * format->least ? sign : bits - format->least;
    if (size + omod * format->least < format->infinity)
        return bits + omod * format->least;
    Rounding rounding = operation->rules & NEAREST ? ROUND_NEAREST : rounding_of(type, mode);
    bool is_finite = (type <= VALUE_f16 && mode & MODE_FP16_OVERFLOW) ||
                     (rounding != ROUND_NEAREST && rounding != (sign ? ROUND_DOWN : ROUND_UP));
    return sign | (format->infinity - is_finite);
}

void mode_modify(const Operation *operation, Lanes *result, unsigned lanes, unsigned omod, bool clamps, uint32_t k,
                 uint32_t mode) {
    ValueType type = operation->result;
    uint64_t one = value_bits(type, 1);
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t bits = value_at(result, type, lane);
        bits = omod ? scaled(operation, bits, omod, mode) : bits;
        if (clamps && is_nan(type, bits))
            bits = k & (K_DX10_CLAMP | K_NO_IEEE_MODE) ? 0 : bits;
        else if (clamps && bits > one)
            bits = bits & formats[type].sign ? 0 : one;
        value_put(result, type, lane, bits);
    }
}
