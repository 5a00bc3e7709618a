// The conversions that lua/isa/conversions.lua describes: scaled, stochastic, or to and from the small floats.
#include "sim/float_type.h"
#include "sim/mode.h"
#include "sim/vector.h"

enum { MOST_WORDS = 32, HALF_WAVE = 16 };

// Values side by side in registers, the first at bit `shift`.
typedef struct Packed {
    Arg arg;
    uint8_t shift;
    bool is_absolute, is_negated;
} Packed;

typedef struct Convert {
    FloatType to, from;
    unsigned count, source_count;
    Packed result, sources[2];
    Arg seed, scale;
    bool is_stochastic, splits_seed, is_scaled;
    bool infinity_is_nan; // under FP16_OVFL
    bool has_one_nan;     // which is negative; and an infinity does not saturate
    // Lane i takes its scale from lane `first_scale_lane + (i & scale_lanes)`, at the shift for its half of 32 lanes.
    uint8_t first_scale_lane, scale_lanes, scale_shifts[2];
    const Dpp *dpp;
    uint8_t omod;
    bool clamps;
} Convert;

// ---- Running

static inline uint32_t word_of(const Wave *wave, const Arg *arg, unsigned word, unsigned lane) {
    if (arg->kind == ARG_VECTOR)
        return wave->vgprs[arg->index + word].at[lane];
    return word < 2 ? (uint32_t)(arg_read(wave, arg) >> 32 * word) : 0;
}

// A value of 6 bits may lie in two registers.
static inline double value_of(const Wave *wave, const Packed *source, FloatType type, unsigned index, unsigned lane) {
    unsigned width = float_layouts[type].bits, at = source->shift + index * width;
    uint32_t bits = word_of(wave, &source->arg, at / 32, lane) >> at % 32;
    if (at % 32 + width > 32)
        bits |= word_of(wave, &source->arg, at / 32 + 1, lane) << (32 - at % 32);
    if (type == FLOAT_F32 && !(wave->mode >> MODE_DENORMALS_32 & 1))
        bits = (uint32_t)value_flushed(VALUE_f32, bits);
    return float_value(type, bits);
}

static double factor_of(const Wave *wave, const Convert *convert, unsigned lane) {
    if (!convert->is_scaled)
        return 1;
    uint32_t word = word_of(wave, &convert->scale, 0, convert->first_scale_lane + (lane & convert->scale_lanes));
    double scale = e8m0_value(word >> convert->scale_shifts[lane / HALF_WAVE % 2]);
    return float_layouts[convert->to].bits < float_layouts[convert->from].bits ? 1 / scale : scale;
}

// The random bits for the value at `index`. The seed moves on as by v_prng_b32.
static inline uint32_t next_random(const Convert *convert, unsigned index, uint32_t *seed) {
    uint32_t random = *seed;
    if (convert->splits_seed && index % 2 == 0)
        return random << 16;
    *seed = random << 1 ^ (random >> 31 ? 197 : 0);
    return convert->splits_seed ? random & 0xffff0000 : random;
}

// `first_lane` is where DPP finds the first source, or LANES if that reads as 0.
static void convert_lane(const Wave *wave, const Convert *convert, unsigned lane, unsigned first_lane, Lanes *results) {
    unsigned width = float_layouts[convert->to].bits, filled = convert->result.shift;
    bool limits = wave->mode & MODE_FP16_OVERFLOW && width < 32;
    double factor = factor_of(wave, convert, lane);
    uint32_t seed = word_of(wave, &convert->seed, 0, lane);
    uint64_t pending = 0;
    for (unsigned i = 0; i < convert->count; i++) {
        unsigned is_pair = convert->source_count - 1, which = i & is_pair;
        const Packed *source = &convert->sources[which];
        unsigned from = which ? lane : first_lane;
        double value = from == LANES ? 0 : value_of(wave, source, convert->from, i >> is_pair, from);
        value = source->is_absolute ? fabs(value) : value;
        value = (source->is_negated ? -value : value) * factor;
        if (limits && convert->infinity_is_nan && isinf(value))
            value = copysign(NAN, value);
        value = convert->has_one_nan && isnan(value) ? copysign(NAN, -1) : value;
        // FP16_OVFL leaves a true infinity of 16 bits as it is.
        bool saturates = limits && ((width < 16 && !convert->has_one_nan) || !isinf(value));
        uint64_t bits = convert->is_stochastic
                            ? float_stochastic(convert->to, value, saturates, next_random(convert, i, &seed))
                            : float_nearest(convert->to, value, saturates);
        // That of a bf8 has only the quiet bit.
        bits = convert->has_one_nan && convert->to == FLOAT_BF8 && isnan(value) ? 0xfe : bits;
        pending |= bits << filled;
        filled += width;
        results->at[lane] = (uint32_t)pending;
        if (filled >= 32) {
            results++;
            pending >>= 32;
            filled -= 32;
        }
    }
}

static void modify(const Wave *wave, const Convert *convert, Lanes *result, uint64_t written) {
    static const Operation to_f32 = {.result = VALUE_f32};
    uint32_t k = mode_target_bits(&wave->machine->target) | mode_bits(wave->mode);
    EACH_LANE (lane, ~written)
        result->at[lane] = 0;
    unsigned omod = mode_heeds_omod(&to_f32, k) ? convert->omod : 0;
    mode_modify(&to_f32, result, wave->lanes, omod, convert->clamps, k, wave->mode);
}

static void run_directly(Wave *wave, const Convert *convert) {
    Lanes results[MOST_WORDS];
    const Dpp *dpp = convert->dpp;
    uint64_t exec = wave_exec(wave), written = dpp ? exec & dpp->enabled : exec;
    EACH_LANE (lane, written) {
        unsigned from = dpp ? (uint8_t)dpp->from[lane] : (unsigned)lane;
        if (!dpp || (from < LANES && (dpp->reads_inactive || exec >> from & 1)))
            convert_lane(wave, convert, (unsigned)lane, from, results);
        else if (dpp->zeroes_invalid)
            convert_lane(wave, convert, (unsigned)lane, LANES, results);
        else
            written &= ~(UINT64_C(1) << lane);
    }
    if (convert->omod || convert->clamps)
        modify(wave, convert, results, written);
    unsigned width = convert->count * float_layouts[convert->to].bits;
    uint32_t kept = width < 32 ? ~(((1U << width) - 1) << convert->result.shift) : 0;
    for (unsigned word = 0; word * 32 < width; word++) {
        Lanes *to = &wave->vgprs[convert->result.arg.index + word];
        EACH_LANE (lane, written)
            to->at[lane] = (to->at[lane] & kept) | results[word].at[lane];
    }
}

static void run(Wave *wave, const void *detail) {
    if (!(wave->mode & MODE_GPR_INDEX) || !wave_has(wave, FEATURE_GPR_INDEXING)) {
        run_directly(wave, detail);
        return;
    }
    Convert moved = *(const Convert *)detail;
    uint32_t m0 = wave_m0(wave), operands = m0 >> 12, source = INDEXED_SOURCE;
    Arg *sources[] = {&moved.sources[0].arg, moved.source_count > 1 ? &moved.sources[1].arg : NULL,
                      moved.is_stochastic ? &moved.seed : NULL, moved.is_scaled ? &moved.scale : NULL};
    for (unsigned i = 0; i < 4; i++) {
        if (sources[i] && operands & source)
            vector_move_by(wave, sources[i], m0 & 0xff);
        source <<= sources[i] != NULL;
    }
    if (operands & INDEXED_RESULT)
        vector_move_by(wave, &moved.result.arg, m0 & 0xff);
    run_directly(wave, &moved);
}

// ---- Preparing

static Run *run_of(const Form *form) {
    return form_row(form)->conversion.count ? run : NULL;
}

static FloatType type_on_target(const Draft *draft, FloatType type) {
    if (target_has(draft->target, FEATURE_FLOAT8_UNSIGNED_ZERO))
        return type == FLOAT_FP8 ? FLOAT_FP8_FNUZ : type == FLOAT_BF8 ? FLOAT_BF8_FNUZ : type;
    bool is_e5m3 = type == FLOAT_FP8 && target_has(draft->target, FEATURE_E5M3) && draft_option(draft, OPT_CLAMP);
    return is_e5m3 ? FLOAT_E5M3 : type;
}

static Packed packed_at(const Draft *draft, unsigned position) {
    unsigned flags = draft->inst->operands[position].flags;
    return (Packed){draft_arg(draft, position), flags & OPERAND_HIGH ? 16 : 0, flags & OPERAND_ABS,
                    flags & OPERAND_NEG};
}

// The low two bits of op_sel pick the byte or the half of the source, and the high two that of the result.
static void pick_parts(const Draft *draft, Convert *convert) {
    bool has_byte_sel = shape_option(draft->shape, OPT_BYTE_SEL);
    unsigned op_sel = has_byte_sel || shape_option(draft->shape, OPT_OP_SEL) ? draft->words[0] >> 11 & 15 : 0;
    unsigned read = convert->count * float_layouts[convert->from].bits;
    unsigned written = convert->count * float_layouts[convert->to].bits;
    if (shape_option(draft->shape, OPT_SRC0_SEL)) {
        unsigned part = draft_option(draft, OPT_SRC0_SEL);
        convert->sources[0].shift = part == SDWA_DWORD ? 0 : part < SDWA_WORD_0 ? 8 * part : 16 * (part - SDWA_WORD_0);
        if (read > 8 && part < SDWA_WORD_0)
            wave_fail(draft->wave, NO_LANE, "src0_sel of one byte is not simulated for a pair; write WORD_0 or WORD_1");
    } else if (read == 8) {
        convert->sources[0].shift = 8 * (has_byte_sel ? draft_option(draft, OPT_BYTE_SEL) : op_sel & 3);
    } else if (read == 16) {
        convert->sources[0].shift |= 16 * (op_sel & 1);
    }
    if (written == 8)
        convert->result.shift = 8 * (op_sel >> 2);
    else if (written == 16)
        convert->result.shift |= 16 * (op_sel >> 3);
}

// scale_sel picks 16 lanes, which serve both halves of the wave, and a byte of them for each half. Its top bit, the
// third or for 8-bit floats the fourth, is for blocks of 16 values in place of 32.
static void pick_scales(const Draft *draft, Convert *convert) {
    unsigned sel = draft_option(draft, OPT_SCALE_SEL), first = sel & 1, byte = sel & 2, step = 1;
    if (float_layouts[convert->from].bits < 8) {
        step = sel & 4 ? 2 : 1;
        byte /= step;
    } else if (sel < 8) {
        step = 0;
        byte += sel >> 2;
    } else if (sel < 12) {
        first = byte / 2;
    } else {
        wave_fail(draft->wave, NO_LANE, "scale_sel:%u is reserved; for 8-bit floats it is 0 to 11", sel);
    }
    convert->first_scale_lane = first * HALF_WAVE;
    convert->scale_lanes = HALF_WAVE - 1;
    convert->scale_shifts[0] = 8 * byte;
    convert->scale_shifts[1] = 8 * (byte + step);
}

static void prepare(const Draft *draft) {
    const Conversion *conversion = &draft->row->conversion;
    Convert *convert = draft_detail(draft, sizeof *convert);
    unsigned end = draft->shape->operand_count;
    *convert = (Convert){
        .to = type_on_target(draft, conversion->to),
        .from = type_on_target(draft, conversion->from),
        .count = conversion->count,
        .result = packed_at(draft, 0),
        .is_stochastic = conversion->is_stochastic,
        .splits_seed = conversion->count > 1 && target_has(draft->target, FEATURE_SPLIT_SEED),
        .is_scaled = conversion->scale != SCALE_NONE,
        .scale_lanes = LANES - 1,
        .scale_shifts = {23, 23},
        .dpp = dpp_prepare(draft),
    };
    convert->has_one_nan = target_has(draft->target, FEATURE_NEGATIVE_FLOAT8_NAN);
    convert->infinity_is_nan = convert->is_scaled && float_layouts[convert->to].bits == 8 &&
                               target_has(draft->target, FEATURE_SCALED_INFINITY_IS_NAN);
    if (convert->is_scaled)
        convert->scale = draft_arg(draft, --end);
    if (convert->is_stochastic)
        convert->seed = draft_arg(draft, --end);
    convert->source_count = end - 1;
    for (unsigned i = 0; i < convert->source_count; i++)
        convert->sources[i] = packed_at(draft, i + 1);
    pick_parts(draft, convert);
    if (conversion->scale == SCALE_BYTE)
        pick_scales(draft, convert);

    // The manuals have SDWA ignore all its fields but src0_sel here.
    if (shape_option(draft->shape, OPT_SRC0_SEL))
        return;
    convert->omod = (uint8_t)draft_option(draft, OPT_OMOD);
    convert->clamps = draft_option(draft, OPT_CLAMP) && convert->to != FLOAT_E5M3 && convert->from != FLOAT_E5M3;
    if ((convert->clamps || convert->omod) && (convert->to != FLOAT_F32 || convert->count > 1))
        wave_fail(draft->wave, NO_LANE, "%s is not simulated for %s", convert->omod ? "omod" : "clamp",
                  isa_string(draft->row->name));
}

const Family convert_family = {run_of, prepare, TALLY_valu};
