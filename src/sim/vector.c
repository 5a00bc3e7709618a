// Lays out a vector ALU instruction for the pipeline, whatever its encoding.
#include "sim/vector.h"

#include "isa/dual.h"
#include "sim/mode.h"

enum { HIGH = 16 };

static Run *run_of(const Form *form) {
    const Row *row = form_row(form);
    if (row->variations & VARIATION_PACKED && shape_option(form_shape(form), OPT_SRC0_SEL))
        return NULL;
    const Operation *operation = operation_find(row->operation);
    return operation && operation->all ? vector_run : NULL;
}

static unsigned type_bits(const Slot *slot) {
    return isa_types[slot->type].bits;
}

// The sources in the order in which modifiers count them, with where each came from.
typedef struct TrackBuilder {
    const Draft *draft;
    Track *track;
    const Slot *slots[3];
    unsigned count;
} TrackBuilder;

static void add_source(TrackBuilder *builder, unsigned position) {
    const Slot *slot = &shape_slots(builder->draft->shape)[position];
    unsigned flags = builder->draft->inst->operands[position].flags;
    uint32_t sign = type_bits(slot) == 16 ? 0x8000 : 0x80000000;
    uint8_t indexed_by = slot->role == ROLE_UPDATE && !position ? INDEXED_RESULT : INDEXED_SOURCE << builder->count;
    // VOPD3 is for wave32 alone, so its mask is an ordinary scalar.
    bool is_mask =
        slot->sizing == SIZING_WAVE || (builder->count == 2 && builder->draft->row->operation == OPERATION_CNDMASK_B32);
    builder->slots[builder->count] = slot;
    builder->track->sources[builder->count++] = (VectorSource){
        .arg = draft_arg(builder->draft, position),
        .is_mask = is_mask,
        .shift = flags & OPERAND_HIGH ? HIGH : 0,
        .is_signed = flags & OPERAND_SEXT,
        .clear = flags & OPERAND_ABS ? sign : 0,
        .flip = flags & OPERAND_NEG ? sign : 0,
        .indexed_by = indexed_by,
    };
}

// A 16-bit result clears the high half on gfx8, and on gfx9 unless the instruction has op_sel.
static void set_result(TrackBuilder *builder, unsigned position) {
    const Draft *draft = builder->draft;
    VectorResult *result = &builder->track->result;
    *result = (VectorResult){.arg = draft_arg(draft, position)};
    if (type_bits(&shape_slots(draft->shape)[position]) != 16)
        return;
    result->width = 16;
    result->shift = draft->inst->operands[position].flags & OPERAND_HIGH ? HIGH : 0;
    bool keeps = target_has(draft->target, FEATURE_KEEPS_HIGH_HALF);
    result->rest = keeps || shape_option(draft->shape, OPT_OP_SEL) ? REST_KEPT : REST_ZEROED;
}

// The sources are those that are named, then a result that is read too, then an implicit VCC.
static void set_operands(TrackBuilder *builder, Vector *vector) {
    const Draft *draft = builder->draft;
    const Slot *slots = shape_slots(draft->shape);
    unsigned named = draft->shape->operand_count;
    for (unsigned i = 0; i < named; i++) {
        if (slots[i].role == ROLE_READ || (i && slots[i].role == ROLE_UPDATE))
            add_source(builder, i);
        else if (slots[i].sizing == SIZING_WAVE)
            vector->mask = draft_arg(draft, i);
        else
            set_result(builder, i);
    }
    if (slots[0].role == ROLE_UPDATE && builder->count < 3)
        add_source(builder, 0);
    for (const Slot *slot = slots + named; slot < slots + named + draft->shape->implicit_count; slot++) {
        vector->writes_exec |=
            slot->role & ROLE_WRITE && slot->special >= SPECIAL_EXEC && slot->special <= SPECIAL_EXEC_HI;
        if (slot->special <= SPECIAL_VCC_HI && builder->count < 3)
            builder->track->sources[2] = (VectorSource){.arg = {ARG_SCALAR, 2, CODE_VCC, 0}, .is_mask = true};
    }
    if (draft->row->operation == OPERATION_MBCNT_LO_U32_B32 || draft->row->operation == OPERATION_MBCNT_HI_U32_B32)
        builder->track->sources[2].is_lane = true;
}

// ---- What picks parts of registers

static void apply_sdwa(const TrackBuilder *builder) {
    const Draft *draft = builder->draft;
    const OptionId options[] = {OPT_SRC0_SEL, OPT_SRC1_SEL, OPT_DST_SEL};
    VectorResult *result = &builder->track->result;
    for (int i = 0; i < 3; i++) {
        uint32_t part = draft_option(draft, options[i]);
        uint8_t width = part < SDWA_WORD_0 ? 8 : 16, shift = (uint8_t)(part % SDWA_WORD_0 * width);
        if (i == 2)
            result->rest = REST_ZEROED;
        if (!shape_option(draft->shape, options[i]) || part == SDWA_DWORD)
            continue;
        if (i == 2) {
            *result = (VectorResult){result->arg, shift, width, (uint8_t)draft_option(draft, OPT_DST_UNUSED)};
        } else {
            builder->track->sources[i].width = width;
            builder->track->sources[i].shift = shift;
        }
    }
}

// VOP3 has a bit for each source, and the last for the result.
static void apply_op_sel(const TrackBuilder *builder) {
    const Draft *draft = builder->draft;
    unsigned bits = draft->words[0] >> 11 & 15;
    for (unsigned i = 0; i < builder->count; i++) {
        if (bits >> (builder->slots[i]->role == ROLE_UPDATE ? 3 : i) & 1) {
            if (type_bits(builder->slots[i]) != 16)
                wave_fail(draft->wave, NO_LANE, "op_sel is not simulated for a source of 32 bits");
            builder->track->sources[i].shift = HIGH;
        }
    }
    if (bits & 8 && builder->track->result.width)
        builder->track->result.shift = HIGH;
}

// op_sel_hi says which sources have 16 bits. A bf16 is widened as the high half of a pair whose low half is cleared.
static void apply_mixing(const TrackBuilder *builder) {
    const Draft *draft = builder->draft;
    for (unsigned i = 0; i < builder->count; i++) {
        VectorSource *source = &builder->track->sources[i];
        unsigned constant = slot_code(draft->words, builder->slots[i]) - CODE_FIRST_FLOAT;
        source->widens = draft_option(draft, OPT_OP_SEL_HI) >> i & 1;
        source->shift = source->widens && draft_option(draft, OPT_OP_SEL) >> i & 1 ? HIGH : 0;
        source->clear <<= 16;
        source->flip <<= 16;
        if (!source->widens && constant < isa_floats_count)
            source->arg.bits = isa_floats[constant].bits[FLOATS_F32];
        if (source->widens && builder->slots[i]->type == TYPE_BF16) {
            source->widens = false;
            source->is_pair = true;
            source->high_shift = source->shift;
            source->clear |= UINT16_MAX;
        }
    }
    VectorResult *result = &builder->track->result;
    if (builder->track->operation->result != VALUE_f32)
        *result = (VectorResult){result->arg, form_is(draft->inst->form, TRAIT_HIGH_RESULT) ? HIGH : 0, 16, REST_KEPT};
}

// Bit i says whether half `half` of the work takes the high half of source i.
static uint32_t picks(const Draft *draft, unsigned half) {
    if (!shape_option(draft->shape, OPT_OP_SEL_HI))
        return half ? 7 : 0;
    return draft_option(draft, half ? OPT_OP_SEL_HI : OPT_OP_SEL);
}

static void apply_dot(const TrackBuilder *builder, Vector *vector) {
    const Draft *draft = builder->draft;
    uint32_t low = draft_option(draft, OPT_NEG_LO), high = draft_option(draft, OPT_NEG_HI);
    bool is_float = value_is_float(builder->track->operation->result);
    bool has_pairs = draft->row->variations & VARIATION_PAIRS;
    vector->k |= low;
    for (unsigned i = 0; i < 2 && (is_float || has_pairs); i++) {
        VectorSource *source = &builder->track->sources[i];
        source->is_pair = true;
        source->shift = picks(draft, 0) >> i & 1 ? HIGH : 0;
        source->high_shift = picks(draft, 1) >> i & 1 ? HIGH : 0;
        source->flip = (low >> i & 1) << 15 | (high >> i & 1) << 31;
    }
    // neg_hi is the sum's abs.
    if (is_float) {
        builder->track->sources[2].flip = (low >> 2 & 1) << 31;
        builder->track->sources[2].clear = (high >> 2 & 1) << 31;
    }
}

// An inline constant fills both halves of a pair, except that one of f16 leaves the high half 0 where op_sel picks.
static void repeat_constants(const TrackBuilder *builder) {
    const Draft *draft = builder->draft;
    for (unsigned i = 0; i < 2 && builder->slots[i]; i++) {
        const Slot *slot = builder->slots[i];
        Arg *arg = &builder->track->sources[i].arg;
        bool is_picked = isa_types[slot->type].floats != FLOATS_BF16 && shape_option(draft->shape, OPT_OP_SEL_HI);
        if (arg->kind == ARG_CONSTANT && slot_code(draft->words, slot) != CODE_LITERAL && !is_picked)
            arg->bits = (arg->bits & 0xffff) * 0x10001;
    }
}

static void take_word(Arg *arg, bool high) {
    arg->count = 1;
    arg->index += high && arg->kind != ARG_IS_ZERO;
    arg->bits = (uint32_t)(arg->bits >> (high ? 32 : 0));
}

static void split_packed(const TrackBuilder *builder, Vector *vector) {
    const Draft *draft = builder->draft;
    bool is_wide = builder->track->result.arg.count == 2;
    bool repeats_scalars = target_has(draft->target, FEATURE_LOW_SCALAR);
    vector->tracks[1] = vector->tracks[0];
    vector->track_count = 2;
    for (unsigned half = 0; half < 2; half++) {
        Track *track = &vector->tracks[half];
        // v_pk_mov_b32 fills each half from one source, and op_sel picks for both.
        bool is_move = !track->operation->sources[1];
        for (unsigned i = 0; i < builder->count; i++) {
            VectorSource *source = &track->sources[i];
            bool high = picks(draft, is_move ? 0 : half) >> i & 1;
            if (is_wide)
                take_word(&source->arg, high && (source->arg.kind == ARG_VECTOR || !repeats_scalars));
            source->shift = high && !is_wide ? HIGH : 0;
            source->flip ^= (draft_option(draft, half ? OPT_NEG_HI : OPT_NEG_LO) >> i & 1) << (is_wide ? 31 : 15);
        }
        track->sources[0] = track->sources[is_move ? half : 0];
        if (is_wide)
            take_word(&track->result.arg, half);
        else
            track->result = (VectorResult){track->result.arg, (uint8_t)(half * HIGH), 16, REST_KEPT};
    }
}

// Four sums are two tracks of 64 bits.
static void split_wide(Vector *vector) {
    Track *low = vector->tracks, *high = &vector->tracks[vector->track_count++];
    low->result.arg.count = low->sources[2].arg.count = 2;
    *high = *low;
    high->operation = operation_find(low->operation->id | UPPER);
    high->result.arg.index += 2;
    high->sources[2].arg.index += 2;
}

// ---- The instruction

static bool is_unmodified(const VectorSource *source) {
    return !(source->is_mask | source->is_lane | source->is_permuted | source->shift | source->width | source->is_pair |
             source->widens | source->clear | source->flip);
}

static void lay_out(const Draft *draft, Vector *vector) {
    TrackBuilder builder = {.draft = draft, .track = &vector->tracks[vector->track_count++]};
    Track *track = builder.track;
    unsigned id = draft->row->operation, variations = draft->row->variations;
    bool is_reversed = variations & VARIATION_REVERSED;
    const Operation *clamped = vector->clamps ? operation_find(id | CLAMPED) : NULL;
    track->operation = clamped ? clamped : operation_find(id);
    vector->clamps &= !clamped;
    vector->k |= draft_option(draft, OPT_BITOP3);
    set_operands(&builder, vector);
    vector->flag = vector->mask.count ? operation_find(id | FLAG) : NULL;
    vector->if_vcc = operation_find(id | IF_VCC);
    track->sources[0].is_permuted = vector->dpp;

    if (shape_option(draft->shape, OPT_SRC0_SEL))
        apply_sdwa(&builder);
    else if (variations & VARIATION_PACKED)
        split_packed(&builder, vector);
    else if (variations & VARIATION_MIXED)
        apply_mixing(&builder);
    else if (shape_option(draft->shape, OPT_NEG_LO))
        apply_dot(&builder, vector);
    else if (shape_option(draft->shape, OPT_BYTE_SEL))
        track->sources[0].shift = (uint8_t)(8 * draft_option(draft, OPT_BYTE_SEL));
    else if (shape_option(draft->shape, OPT_OP_SEL))
        apply_op_sel(&builder);

    if (variations & VARIATION_PAIRS && target_has(draft->target, FEATURE_DOT2_REPEATS_CONSTANT))
        repeat_constants(&builder);
    if (track->result.arg.count == 4)
        split_wide(vector);
    if (variations & VARIATION_SWAP) {
        VectorResult other = {track->sources[0].arg, track->sources[0].shift, track->result.width, REST_KEPT};
        vector->tracks[vector->track_count++] = (Track){track->operation, {track->sources[1]}, other};
    }
    for (; track < vector->tracks + vector->track_count; track++) {
        VectorSource first = track->sources[0];
        track->sources[0] = track->sources[is_reversed];
        track->sources[is_reversed] = first;
        for (int i = 0; i < 3; i++)
            track->sources[i].is_plain = track->sources[i].arg.kind == ARG_VECTOR && is_unmodified(&track->sources[i]);
        vector->unusual_modes |= mode_unusual_bits(track->operation);
    }
}

static bool make_simple(const Draft *draft, Vector *vector) {
    const Track *track = vector->tracks;
    ValueType result = track->operation->result;
    if (vector->track_count > 1 || vector->clamps || vector->omod || vector->relative || vector->if_vcc ||
        vector->flag || track->result.arg.kind != ARG_VECTOR || track->result.width || result == VALUE_f16 ||
        result >= VALUE_f64)
        return false;
    for (int i = 0; i < 3; i++) {
        const VectorSource *source = &track->sources[i];
        ValueType type = track->operation->sources[i];
        if (!is_unmodified(source) || type >= VALUE_f64 || source->arg.kind > ARG_CONSTANT)
            return false;
        vector->rereads_result |= track->operation->has_floats && type && source->arg.kind == ARG_VECTOR &&
                                  source->arg.index == track->result.arg.index;
        if (type && (source->arg.kind == ARG_CONSTANT || source->arg.kind == ARG_NONE)) {
            Lanes *constant = machine_allocate_lanes(draft->wave->machine, sizeof *constant);
            FOR_LANES (lane, LANES)
                constant->at[lane] = (uint32_t)source->arg.bits;
            vector->constants[i] = constant;
        }
    }
    return true;
}

static void prepare(const Draft *draft) {
    Vector *vector = draft_detail(draft, sizeof *vector);
    unsigned variations = vector->variations = draft->row->variations;
    vector->dpp = dpp_prepare(draft);
    vector->k = mode_target_bits(draft->target);
    vector->omod = (uint8_t)draft_option(draft, OPT_OMOD);
    vector->clamps = draft_option(draft, OPT_CLAMP);
    vector->unusual_modes = target_has(draft->target, FEATURE_GPR_INDEXING) ? MODE_GPR_INDEX : 0;
    vector->condition = draft->row->condition;
    vector->relative = (variations & VARIATION_RELATIVE_SOURCE ? INDEXED_SOURCE : 0) |
                       (variations & VARIATION_RELATIVE_RESULT ? INDEXED_RESULT : 0);
    Inst halves[2];
    bool is_dual = draft->inst->y_mnemonic;
    if (is_dual)
        dual_split(draft->inst, &halves[0], &halves[1]);
    for (int i = 0; i < (is_dual ? 2 : 1); i++) {
        Draft half = *draft;
        half.inst = is_dual ? &halves[i] : draft->inst;
        half.shape = form_shape(half.inst->form);
        half.row = form_row(half.inst->form);
        lay_out(&half, vector);
    }
    ValueType result = vector->tracks[0].operation->result;
    if (target_has(draft->target, FEATURE_DOT2_IGNORES_CLAMP) && variations & VARIATION_PAIRS)
        vector->clamps = false;
    bool has_range = result != VALUE_pair && result != VALUE_u64;
    if (vector->tracks[0].result.arg.kind == ARG_SCALAR && vector->tracks[0].sources[0].arg.kind == ARG_VECTOR)
        wave_fail(draft->wave, NO_LANE, "%s is not simulated for a VGPR", isa_string(draft->row->name));
    if ((vector->clamps || vector->omod) && !has_range)
        wave_fail(draft->wave, NO_LANE, "%s is not simulated for %s", vector->omod ? "omod" : "clamp",
                  isa_string(draft->row->name));
    draft->op->run = make_simple(draft, vector) ? vector_run_simple : vector_run;
}

const Family vector_family = {run_of, prepare, TALLY_valu};
