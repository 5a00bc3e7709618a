// Encodes a dual instruction: each half in its own form, and then the rules for the pair.
#include "isa/dual.h"

#include <inttypes.h>

#include "isa/attempt.h"
#include "isa/register.h"

enum { VGPR_BANKS = 4, SOURCE_PORTS = 3, MOST_SCALARS = 2 };

static void take_operands(Inst *half, const Inst *inst, unsigned first, unsigned end) {
    memcpy(half, inst, offsetof(Inst, operands));
    half->operand_count = (uint8_t)(end - first);
    memcpy(half->operands, &inst->operands[first], half->operand_count * sizeof(Operand));
}

void dual_split(const Inst *inst, Inst *x, Inst *y) {
    take_operands(x, inst, 0, inst->y_first);
    take_operands(y, inst, inst->y_first, inst->operand_count);
    x->modifier_count = 0;
    y->mnemonic = inst->y_mnemonic;
    y->form = inst->y_form;
    memcpy(y->modifiers, inst->modifiers, inst->modifier_count * sizeof(Modifier));
}

bool rule_half(Attempt *a) {
    return a->inst->y_mnemonic ||
           attempt_refuse(a, BY_RULE, (Span){0, 0}, "%s is half of an instruction; join two halves with '::'",
                          attempt_name(a));
}

static bool check_destinations(Attempt *x, const Attempt *y) {
    Register first = x->operands[0]->reg, second = y->operands[0]->reg;
    Span span = y->operands[0]->span;
    if (second.index >= first.index && second.index < first.index + first.count)
        return attempt_refuse(x, BY_RULE, span, "both halves write %s; give them different destinations",
                              register_name(second).text);
    if (x->shape->format == FORMAT_VOPD_X && !((first.index ^ second.index) & 1))
        return attempt_refuse(x, BY_RULE, span, "the destinations %s and %s are both %s; one must be even and one odd",
                              register_name(first).text, register_name(second).text, first.index & 1 ? "odd" : "even");
    return true;
}

// The VGPR that the half reads through a port, or NULL. A destination that accumulates is read through the last.
static const Operand *port_vgpr(const Attempt *half, unsigned port) {
    if (port + 1 == SOURCE_PORTS && shape_slots(half->shape)->role == ROLE_UPDATE)
        return half->operands[0];
    const Operand *operand = port + 1 < half->shape->operand_count ? half->operands[port + 1] : NULL;
    return operand && operand->kind == OPERAND_REGISTER && operand->reg.file == FILE_VGPR ? operand : NULL;
}

static bool reads_bf16(const Shape *shape) {
    return shape->operand_count > 1 && shape_slots(shape)[1].type == TYPE_V2BF16;
}

// The two halves cannot read one bank through the same port. VOPD's last port knows only even from odd.
static bool check_banks(Attempt *x, const Attempt *y) {
    bool are_moves = x->shape->operand_count == 2 && y->shape->operand_count == 2;
    if (are_moves && target_has(x->target, FEATURE_DUAL_MOVES))
        return true;
    for (unsigned port = 0; port < SOURCE_PORTS; port++) {
        const Operand *first = port_vgpr(x, port), *second = port_vgpr(y, port);
        if (!first || !second ||
            (register_equals(first->reg, second->reg) && target_has(x->target, FEATURE_DUAL_SHARED_VGPRS)))
            continue;
        unsigned banks = port + 1 == SOURCE_PORTS && x->shape->format == FORMAT_VOPD_X ? 2 : VGPR_BANKS;
        if ((unsigned)(second->reg.index - first->reg.index) % banks < first->reg.count)
            return attempt_refuse(
                x, BY_RULE, second->span,
                "the halves read %s and %s as src%u, and these share a VGPR bank; their numbers must differ modulo %u",
                register_name(first->reg).text, register_name(second->reg).text, port, banks);
    }
    return true;
}

// The halves share the instruction's one literal, which X's attempt holds from here on.
static bool join_literals(Attempt *x, const Attempt *y) {
    if (!y->literal_owner)
        return true;
    if (x->literal_owner && (x->literal_owner->kind == OPERAND_SYMBOLIC || y->literal_owner->kind == OPERAND_SYMBOLIC))
        return attempt_refuse(x, BY_RULE, y->literal_owner->span,
                              "the pair has room for one literal, and a symbol that is not defined yet takes it");
    if (x->literal_owner && x->literal != y->literal)
        return attempt_refuse(x, BY_RULE, y->literal_owner->span,
                              "the pair has room for one literal, and this has two, 0x%" PRIx64 " and 0x%" PRIx64
                              "; put one in a register",
                              x->literal, y->literal);
    x->literal = y->literal;
    x->literal_size = y->literal_size;
    return true;
}

static bool is_scalar(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && operand->reg.file != FILE_VGPR &&
           !operand_is_special(operand, SPECIAL_NULL);
}

// The mask comes first among the implicit operands, and EXEC is always one.
static bool reads_mask(const Shape *shape) {
    return shape_slots(shape)[shape->operand_count].special == SPECIAL_VCC_LO;
}

// The literal and an implicit lane mask each count as one scalar. The mask does so even beside a written vcc_lo.
static bool check_constant_bus(Attempt *x, const Attempt *y) {
    bool has_mask = reads_mask(x->shape) || reads_mask(y->shape);
    unsigned others = (unsigned)has_mask + (x->literal_size != 0), count = 0;
    Register seen[MOST_SCALARS];
    for (const Attempt *half = x; half; half = half == x ? y : NULL) {
        for (unsigned i = 1; i < half->shape->operand_count; i++) {
            const Operand *operand = half->operands[i];
            bool is_new = is_scalar(operand);
            for (unsigned k = 0; k < count && is_new; k++)
                is_new = !register_equals(seen[k], operand->reg);
            if (!is_new)
                continue;
            if (count + others >= MOST_SCALARS)
                return attempt_refuse(x, BY_RULE, operand->span,
                                      "the constant bus carries two scalars for both halves, and %s is a third%s%s; "
                                      "put one in a VGPR",
                                      register_name(operand->reg).text, x->literal_size ? ", with the literal" : "",
                                      has_mask ? ", with the lane mask in vcc_lo" : "");
            seen[count++] = operand->reg;
        }
    }
    return true;
}

static const Form *form_in(const Attempt *half, unsigned format) {
    const Mnemonic *mnemonic = half->inst->mnemonic;
    const Form *form = half->inst->form ? half->inst->form : &isa_forms[mnemonic->first_form];
    for (const Form *end = form + (half->inst->form ? 1 : mnemonic->form_count); form < end; form++) {
        if (form_shape(form)->format == format && isa_selects(half->target, form->selector))
            return form;
    }
    return NULL;
}

typedef enum Pairing { PAIRING_ABSENT, PAIRING_MISFIT, PAIRING_FITS } Pairing;

// X is tried last, so that of two misfits the earlier one is reported. Its attempt gets the distance of both.
static Pairing try_pair(Attempt *x, Attempt *y, unsigned x_format) {
    const Form *first = form_in(x, x_format), *second = form_in(y, dual_y_format(x_format));
    if (!first || !second)
        return PAIRING_ABSENT;
    bool fits = attempt_form(y, second);
    fits &= attempt_form(x, first);
    x->distance += y->distance;
    fits = fits && join_literals(x, y) && check_destinations(x, y) && check_banks(x, y) && check_constant_bus(x, y);
    return fits ? PAIRING_FITS : PAIRING_MISFIT;
}

static void finish(Inst *inst, Attempt *x, const Attempt *y) {
    for (unsigned i = 0; i < INST_MAX_WORDS; i++)
        x->words[i] |= y->words[i];
    field_put(x->words, x->shape->op, x->form->opcode);
    field_put(x->words, y->shape->op, y->form->opcode);
    if (x->literal_size)
        x->words[x->shape->size / 4] = (uint32_t)x->literal;
    inst_set_words(inst, x->words);
    inst->form = x->form;
    inst->y_form = y->form;
    inst->size = (uint8_t)(x->shape->size + x->literal_size);
    inst->symbolic = x->symbolic || y->symbolic;
}

// Says why no format takes these two mnemonics.
RARE static bool refuse_pairing(Attempt *x, Attempt *y) {
    Target narrow = *x->target;
    narrow.selector = (narrow.selector & ~MODE_WAVE64) | MODE_WAVE32;
    x->distance = y->distance = 0;
    if (!isa_target_has(&narrow, x->inst->mnemonic))
        return refuse_target(x);
    if (!isa_target_has(&narrow, y->inst->mnemonic))
        return refuse_target(y);
    if (x->target->wave_size == 64)
        return attempt_refuse(x, BY_RULE, (Span){0, 0}, "dual instructions need wave32, and this is wave64");
    if (!form_in(x, FORMAT_VOPD_X) && !form_in(x, FORMAT_VOPD3_X))
        return attempt_refuse(x, BY_RULE, (Span){0, 0}, "%s cannot stand before '::' on %s", attempt_name(x),
                              attempt_cpu(x));
    if (!form_in(y, FORMAT_VOPD_Y) && !form_in(y, FORMAT_VOPD3_Y))
        return attempt_refuse(x, BY_RULE, (Span){0, 0}, "%s cannot stand after '::' on %s", attempt_name(y),
                              attempt_cpu(x));
    bool x_is_short = form_in(x, FORMAT_VOPD_X);
    return attempt_refuse(x, BY_RULE, (Span){0, 0}, "this pair has no encoding: %s needs VOPD here, and %s needs VOPD3",
                          attempt_name(x_is_short ? x : y), attempt_name(x_is_short ? y : x));
}

// Where the two formats are equally near, VOPD3 is the more general, so its complaint is the one that holds.
RARE static bool explain(Attempt *x, Attempt *y) {
    x->explain = y->explain = true;
    bool has_long = try_pair(x, y, FORMAT_VOPD3_X) != PAIRING_ABSENT;
    unsigned long_distance = x->distance;
    bool has_short = try_pair(x, y, FORMAT_VOPD_X) != PAIRING_ABSENT;
    if (has_long && has_short && long_distance <= x->distance)
        try_pair(x, y, FORMAT_VOPD3_X);
    x->fault->warning = NULL;
    return !has_long && !has_short && refuse_pairing(x, y);
}

// As in llvm-mc, VOPD comes second for an X half that reads pairs of bf16, and where it would negate a constant,
// unless X is a move.
static bool prefers_vopd3(const Target *target, const Inst *inst) {
    const Form *first = isa_first_form(target, inst->mnemonic);
    bool prefers = first && reads_bf16(form_shape(first));
    bool is_move = first && form_shape(first)->operand_count == 2;
    for (unsigned i = 0; !is_move && i < inst->operand_count; i++)
        prefers |= (inst->operands[i].flags & OPERAND_NEG) != 0;
    return prefers;
}

bool attempt_dual(const Attempt *whole, bool quietly) {
    Inst halves[2];
    Attempt x = *whole, y = *whole;
    x.inst = &halves[0];
    y.inst = &halves[1];
    dual_split(whole->inst, x.inst, y.inst);
    bool long_first = prefers_vopd3(whole->target, whole->inst);
    if (try_pair(&x, &y, long_first ? FORMAT_VOPD3_X : FORMAT_VOPD_X) != PAIRING_FITS &&
        try_pair(&x, &y, long_first ? FORMAT_VOPD_X : FORMAT_VOPD3_X) != PAIRING_FITS)
        return !quietly && explain(&x, &y);
    finish(whole->inst, &x, &y);
    return true;
}
