// The size of an image instruction's data, and the rules of image instructions and exports.
#include "isa/attempt.h"
#include "isa/register.h"

enum { FIRST_MSAA_DIM = 6 };

static bool is_packed(const Target *target, const Shape *shape, const uint32_t *words) {
    return target_has(target, FEATURE_IMAGE_PACKED_D16) && shape_option_value(shape, words, OPT_D16);
}

// tfe adds a register for the status.
static unsigned data_size(const Target *target, const Shape *shape, const uint32_t *words, unsigned values) {
    return (is_packed(target, shape, words) ? (values + 1) / 2 : values) + shape_option_value(shape, words, OPT_TFE);
}

// A value for each bit of dmask. The hardware takes a dmask of 0 as 1.
unsigned sizing_channels(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)slot;
    uint32_t dmask = shape_option_value(shape, words, OPT_DMASK);
    return data_size(target, shape, words, dmask ? (unsigned)__builtin_popcount(dmask) : 1);
}

// One channel of four texels.
unsigned sizing_texels(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)slot;
    return data_size(target, shape, words, 4);
}

static Span span_of(const Attempt *a, OptionId id) {
    const Modifier *modifier = attempt_modifier(a, id);
    return modifier ? modifier->span : (Span){0, 0};
}

// `allowed` has a bit for each value that dmask may have.
static bool dmask_among(Attempt *a, unsigned allowed, const char *choices) {
    uint32_t dmask = shape_option_value(a->shape, a->words, OPT_DMASK);
    return allowed >> dmask & 1 ||
           attempt_refuse(a, BY_RULE, span_of(a, OPT_DMASK), "the dmask of %s must be %s, not 0x%x", attempt_name(a),
                          choices, dmask);
}

bool rule_one_channel(Attempt *a) {
    return dmask_among(a, 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8, "one channel (0x1, 0x2, 0x4 or 0x8)");
}

bool rule_atomic_dmask(Attempt *a) {
    return dmask_among(a, 1 << 0x1 | 1 << 0x3, "0x1 for 32 bits or 0x3 for 64");
}

// llvm-mc counts the status register towards the pair, so with tfe it takes 0x1 too.
bool rule_pair_dmask(Attempt *a) {
    unsigned with_status = shape_option_value(a->shape, a->words, OPT_TFE) << 0x1;
    return dmask_among(a, with_status | 1 << 0x3 | 1 << 0xf, "0x3 for two 32-bit values or 0xf for two of 64");
}

bool rule_whole_dmask(Attempt *a) {
    return dmask_among(a, 1 << 0x1 | 1 << 0x3 | 1 << 0xf, "0x1, 0x3 or 0xf when its data is off");
}

bool rule_gather_tfe(Attempt *a) {
    return !is_packed(a->target, a->shape, a->words) || !shape_option_value(a->shape, a->words, OPT_TFE) ||
           attempt_refuse(a, BY_RULE, span_of(a, OPT_TFE), "%s takes tfe or d16, but not both", attempt_name(a));
}

bool rule_msaa_dim(Attempt *a) {
    return shape_option_value(a->shape, a->words, OPT_DIM) >= FIRST_MSAA_DIM ||
           attempt_refuse(a, BY_RULE, span_of(a, OPT_DIM), "the dim of %s must be 2D_MSAA or 2D_MSAA_ARRAY",
                          attempt_name(a));
}

bool rule_export_target(Attempt *a) {
    uint32_t target = field_get(a->words, shape_slots(a->shape)->field);
    return isa_term_for(a->target, GROUP_EXPORT_TARGET, target) ||
           attempt_refuse(a, BY_RULE, a->operands[0]->span, "%s has no export target %u", attempt_cpu(a), target);
}

// A compressed export has two channels in each register, and the first of the two says which register that is.
bool rule_export_pairs(Attempt *a) {
    const Slot *slots = shape_slots(a->shape);
    for (unsigned i = 1; i < a->shape->operand_count; i += 2) {
        const Operand *first = a->operands[i], *second = a->operands[i + 1];
        if (second->kind == OPERAND_REGISTER &&
            (first->kind != OPERAND_REGISTER || first->reg.index != second->reg.index))
            return attempt_refuse(a, BY_RULE, second->span,
                                  "with compr two channels share a register, so %s must repeat the operand before it",
                                  register_name(second->reg).text);
        field_put(a->words, slots[i + 1].field, field_get(a->words, slots[i].field));
    }
    return true;
}
