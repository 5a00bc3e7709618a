// Fits the named modifiers to a form's options. Their order carries no meaning.
#include <inttypes.h>
#include <stdio.h>

#include "isa/attempt.h"

RARE static bool refuse_value(Attempt *a, const Modifier *modifier) {
    const Keyword *keyword = modifier->keyword;
    char choices[100] = "";
    for (size_t i = 0, size = 0; a->explain && i < keyword->run_count && size < sizeof choices; i++) {
        const ValueRun *run = &isa_value_runs[keyword->first_run + i];
        const char *joint = i == 0 ? "" : i + 1 == keyword->run_count ? " or " : ", ";
        size += (size_t)snprintf(choices + size, sizeof choices - size, run->least == run->most ? "%s%d" : "%s%d to %d",
                                 joint, run->least, run->most);
    }
    return attempt_refuse(a, BY_VALUE, modifier->span, "%s must be %s, not %" PRId64, isa_string(keyword->name),
                          choices, modifier->value);
}

static bool fit_choice(Attempt *a, const Option *option, const Modifier *modifier) {
    const Keyword *keyword = modifier->keyword;
    const ValueRun *run = &isa_value_runs[keyword->first_run];
    for (const ValueRun *end = run + keyword->run_count; run < end; run++) {
        if (modifier->value < run->least || modifier->value > run->most)
            continue;
        if (option->flags & OPTION_REQUIRED && keyword->syntax == SYNTAX_NONE && !run->base)
            return attempt_refuse(a, BY_VALUE, modifier->span, "%s cannot have %s", attempt_name(a),
                                  isa_string(keyword->name));
        field_put(a->words, option->field, (uint64_t)(modifier->value - run->least + run->base));
        return true;
    }
    return refuse_value(a, modifier);
}

// The bits of the elements that are unusable belong to other options.
__attribute__((noinline)) static bool fit_bit_list(Attempt *a, const Option *option, const Modifier *modifier) {
    const char *name = isa_string(modifier->keyword->name);
    uint64_t value = (uint64_t)modifier->value, most = field_max(option->field);
    if (option->flags & OPTION_SPARE_ONE && value >> isa_fields[option->field].width == 1)
        value &= most;
    uint64_t meaningless = value & (option->unusable | ~most);
    if (meaningless)
        return attempt_refuse(a, BY_VALUE, modifier->span,
                              "element %d of %s, counted from 0, means nothing to %s and must be 0",
                              __builtin_ctzll(meaningless), name, attempt_name(a));
    value |= field_get(a->words, option->field) & option->unusable;
    field_put(a->words, option->field, value);
    return field_get(a->words, option->field) == value ||
           attempt_refuse(a, BY_VALUE, modifier->span, "two elements of %s stand for the destination, and must agree",
                          name);
}

__attribute__((noinline)) static bool fit_range(Attempt *a, const Option *option, const Modifier *modifier) {
    const char *name = isa_string(modifier->keyword->name);
    int64_t most = field_max(option->field), least = 0;
    if (option->flags & OPTION_SIGNED) {
        most /= 2;
        least = -most - 1;
    }
    bool plus_one = option->flags & OPTION_PLUS_ONE;
    most >>= plus_one;
    if (modifier->value < least || modifier->value > most)
        return attempt_refuse(a, BY_VALUE, modifier->span,
                              "%s %" PRId64 " does not fit in %u bits (%" PRId64 " to %" PRId64 " on %s)", name,
                              modifier->value, isa_fields[option->field].width - plus_one, least, most, attempt_cpu(a));
    field_put(a->words, option->field, option->flags & OPTION_ZERO_SETS ? 1 : (uint64_t)modifier->value + plus_one);
    return true;
}

static inline bool fit_value(Attempt *a, const Option *option, const Modifier *modifier) {
    if (modifier->expr)
        return a->symbolic = true;
    if (modifier->syntax && modifier->syntax != option->syntax)
        return attempt_refuse(a, BY_VALUE, modifier->span, "the %s of %s is a plain number",
                              isa_string(modifier->keyword->name), attempt_name(a));
    if (modifier->keyword->run_count)
        return fit_choice(a, option, modifier);
    if (modifier->keyword->syntax == SYNTAX_BIT_LIST)
        return fit_bit_list(a, option, modifier);
    return fit_range(a, option, modifier);
}

// Another form of the mnemonic that takes another number of operands, and has the option or lacks it as asked.
static const Shape *other_arity(const Attempt *a, OptionId id, bool has_option) {
    const Form *form = &isa_forms[a->inst->mnemonic->first_form];
    for (const Form *end = form + a->inst->mnemonic->form_count; a->explain && form < end; form++) {
        const Shape *shape = form_shape(form);
        unsigned given = a->inst->operand_count;
        if (isa_selects(a->target, form->selector) && shape->operand_count != given && shape->least_operands != given &&
            (shape_option(shape, id) != NULL) == has_option)
            return shape;
    }
    return NULL;
}

// Another of the modifiers that no form takes together with this one, though each has a form.
static const Modifier *rival_of(const Attempt *a, const Modifier *modifier) {
    OptionId own = modifier->keyword->option;
    if (!a->explain || !isa_takes_options(a->target, a->inst->mnemonic, own, own))
        return NULL;
    for (const Modifier *rival = a->inst->modifiers; rival < a->inst->modifiers + a->inst->modifier_count; rival++) {
        OptionId other = rival->keyword->option;
        if (shape_option(a->shape, other) && !isa_takes_options(a->target, a->inst->mnemonic, own, other))
            return rival;
    }
    return NULL;
}

RARE static bool refuse_foreign(Attempt *a, const Modifier *modifier) {
    const Keyword *keyword = modifier->keyword;
    const Shape *other = isa_selects(a->target, keyword->selector) ? other_arity(a, keyword->option, true) : NULL;
    if (other)
        return attempt_refuse(a, BY_MODIFIER, modifier->span, "with '%s', %s takes %u operands, not %u",
                              isa_string(keyword->name), attempt_name(a), other->operand_count, a->inst->operand_count);
    const Modifier *rival = isa_selects(a->target, keyword->selector) ? rival_of(a, modifier) : NULL;
    if (rival)
        return attempt_refuse(a, BY_MODIFIER, modifier->span, "no form of %s on %s takes both '%s' and '%s'",
                              attempt_name(a), attempt_cpu(a), isa_string(keyword->name),
                              isa_string(rival->keyword->name));
    return attempt_refuse(a, BY_MODIFIER, modifier->span, "%s takes no '%s' on %s", attempt_name(a),
                          isa_string(keyword->name), attempt_cpu(a));
}

RARE static bool refuse_missing(Attempt *a, uint32_t missing) {
    const Option *option = shape_options(a->shape);
    for (; !(missing & 1); missing >>= 1)
        option++;
    unsigned first = isa_keyword_starts[option->id], count = isa_keyword_starts[option->id + 1] - first;
    const Shape *other = other_arity(a, option->id, false);
    if (other)
        return attempt_refuse(a, BY_MODIFIER, (Span){0, 0}, "%s takes %u operands, or %u with '%s'", attempt_name(a),
                              other->operand_count, a->inst->operand_count, isa_string(isa_keywords[first].name));
    return attempt_refuse(a, BY_MODIFIER, (Span){0, 0}, "%s needs %s '%s'", attempt_name(a),
                          count > 2 ? "a modifier such as" : "the modifier", isa_string(isa_keywords[first].name));
}

static bool fit_modifier(Attempt *a, const Modifier *modifier, uint32_t *given) {
    const Keyword *keyword = modifier->keyword;
    const Option *option = shape_option(a->shape, keyword->option);
    if (!option || !isa_selects(a->target, keyword->selector))
        return a->explain && refuse_foreign(a, modifier);
    uint32_t bit = UINT32_C(1) << (option - shape_options(a->shape));
    if (*given & bit)
        return attempt_refuse(a, BY_VALUE, modifier->span, "'%s' repeats or contradicts an earlier modifier",
                              isa_string(keyword->name));
    *given |= bit;
    // The usual case: a number that its field holds as it is.
    if ((modifier->syntax | keyword->run_count | option->unusable | (option->flags & ~OPTION_ALWAYS)) ||
        modifier->expr || keyword->syntax == SYNTAX_BIT_LIST ||
        (uint64_t)modifier->value >> isa_fields[option->field].width)
        return fit_value(a, option, modifier);
    field_put(a->words, option->field, (uint64_t)modifier->value);
    return true;
}

bool fit_modifiers(Attempt *a) {
    uint32_t given = 0;
    bool fits = true;
    for (unsigned i = 0; i < a->inst->modifier_count && (fits || a->explain); i++)
        fits &= fit_modifier(a, &a->inst->modifiers[i], &given);
    return a->shape->required & ~given ? a->explain && refuse_missing(a, a->shape->required & ~given) : fits;
}

const Modifier *attempt_modifier(const Attempt *a, OptionId id) {
    for (unsigned i = 0; i < a->inst->modifier_count; i++) {
        if (a->inst->modifiers[i].keyword->option == id)
            return &a->inst->modifiers[i];
    }
    return NULL;
}

static bool fit_source_modifier(Attempt *a, const Slot *slot, const Operand *operand, unsigned bit, const char *name) {
    if (!bit)
        return attempt_refuse(a, BY_KIND, operand->span, "%s of %s takes no %s", slot_name(slot), attempt_name(a),
                              name);
    bit_set(a->words, bit);
    return true;
}

bool fit_source_modifiers(Attempt *a, const Slot *slot, const Operand *operand) {
    return (!(operand->flags & OPERAND_NEG) || fit_source_modifier(a, slot, operand, slot->neg, "neg")) &&
           (!(operand->flags & OPERAND_ABS) || fit_source_modifier(a, slot, operand, slot->abs, "abs")) &&
           (!(operand->flags & OPERAND_SEXT) || fit_source_modifier(a, slot, operand, slot->sext, "sext"));
}
