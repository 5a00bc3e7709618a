// Fits the named modifiers to a form's options. Their order carries no meaning.
#include <inttypes.h>

#include "isa/attempt.h"

static bool fit_value(Attempt *a, const Option *option, const Modifier *modifier) {
    const Keyword *keyword = modifier->keyword;
    if (modifier->expr)
        return a->symbolic = true;
    if (modifier->is_swizzle && !(option->flags & OPTION_SWIZZLE))
        return attempt_refuse(a, BY_VALUE, modifier->span, "%s takes no swizzle(...)", attempt_name(a));
    int64_t value = keyword->syntax == VALUE_FLAG ? keyword->sets : modifier->value;
    if (value < 0 || value > field_max(option->field))
        return attempt_refuse(a, BY_VALUE, modifier->span, "%s %" PRId64 " does not fit in %u bits (0 to %u on %s)",
                              isa_string(keyword->name), value, isa_fields[option->field].width,
                              field_max(option->field), attempt_cpu(a));
    if (keyword->syntax == VALUE_FLAG && !value && option->flags & OPTION_REQUIRED)
        return attempt_refuse(a, BY_VALUE, modifier->span, "%s cannot have %s", attempt_name(a),
                              isa_string(keyword->name));
    field_put(a->words, option->field, (uint64_t)value);
    return true;
}

static bool refuse_missing(Attempt *a, uint32_t missing) {
    const Option *option = shape_options(a->shape);
    for (; !(missing & 1); missing >>= 1)
        option++;
    const Keyword *keyword = isa_keywords;
    while (keyword->option != option->id)
        keyword++;
    return attempt_refuse(a, BY_MODIFIER, (Span){0, 0}, "%s needs the modifier '%s'", attempt_name(a),
                          isa_string(keyword->name));
}

static bool fit_modifier(Attempt *a, const Modifier *modifier, uint32_t *given) {
    const Option *options = shape_options(a->shape);
    const char *name = isa_string(modifier->keyword->name);
    for (unsigned i = 0; i < a->shape->option_count; i++) {
        if (options[i].id != modifier->keyword->option)
            continue;
        if (*given >> i & 1)
            return attempt_refuse(a, BY_VALUE, modifier->span, "'%s' repeats or contradicts an earlier modifier", name);
        *given |= UINT32_C(1) << i;
        return fit_value(a, &options[i], modifier);
    }
    return attempt_refuse(a, BY_MODIFIER, modifier->span, "%s takes no '%s' on %s", attempt_name(a), name,
                          attempt_cpu(a));
}

bool fit_modifiers(Attempt *a) {
    uint32_t given = 0;
    bool fits = true;
    for (unsigned i = 0; i < a->inst->modifier_count && (fits || a->explain); i++)
        fits &= fit_modifier(a, &a->inst->modifiers[i], &given);
    return a->shape->required & ~given ? refuse_missing(a, a->shape->required & ~given) : fits;
}
