// The rules of the cache policy.
#include "isa/cache.h"

#include "isa/attempt.h"

enum { HINT_RETURN = 1, HINT_BY_SCOPE = 3, SCOPE_SYSTEM = 3 };

static uint32_t access_of(const Shape *shape) {
    for (const uint8_t *rule = &isa_rules[shape->first_rule]; *rule != RULE_NONE; rule++) {
        if (*rule == RULE_STORE_HINT || *rule == RULE_ATOMIC_HINT)
            return *rule == RULE_STORE_HINT ? HINT_STORE : HINT_ATOMIC;
    }
    return HINT_LOAD;
}

const Term *cache_hint(const Target *target, const Shape *shape, const uint32_t *words) {
    uint32_t hint = shape_option_value(shape, words, OPT_TH);
    if (hint == HINT_BY_SCOPE && shape_option_value(shape, words, OPT_SCOPE) == SCOPE_SYSTEM)
        hint |= HINT_BYPASS;
    return isa_term_for(target, GROUP_HINT, access_of(shape) | hint);
}

// A hint that is a bare number, as the decoder gives, need only mean something.
static bool check_hint(Attempt *a, uint32_t access, const char *prefix) {
    const Modifier *modifier = attempt_modifier(a, OPT_TH);
    if (!modifier || !(modifier->value & HINT_BITS))
        return true;
    uint32_t written = (uint32_t)modifier->value;
    if (written & HINT_ACCESS && (written & HINT_ACCESS) != access)
        return attempt_refuse(a, BY_RULE, modifier->span, "the hint of %s must be one of %s_*", attempt_name(a),
                              prefix);
    if ((written & HINT_BITS) > field_max(shape_option(a->shape, OPT_TH)->field))
        return attempt_refuse(a, BY_RULE, modifier->span, "%s has one cache, so it takes no hint for two",
                              attempt_name(a));
    const Term *meant = cache_hint(a->target, a->shape, a->words);
    if (meant && (meant->value == written || written <= HINT_BITS))
        return true;
    if ((written & HINT_BITS) != HINT_BY_SCOPE)
        return attempt_refuse(a, BY_RULE, modifier->span, "%u is no hint of %s", written, attempt_name(a));
    return attempt_refuse(a, BY_RULE, modifier->span, "this hint %s scope:SCOPE_SYS",
                          written & HINT_BYPASS ? "needs" : "does not go with");
}

bool rule_load_hint(Attempt *a) {
    return check_hint(a, HINT_LOAD, "TH_LOAD");
}

bool rule_store_hint(Attempt *a) {
    return check_hint(a, HINT_STORE, "TH_STORE");
}

bool rule_atomic_hint(Attempt *a) {
    return check_hint(a, HINT_ATOMIC, "TH_ATOMIC");
}

bool rule_hint_returns(Attempt *a) {
    return shape_option_value(a->shape, a->words, OPT_TH) & HINT_RETURN ||
           attempt_refuse(a, BY_RULE, a->operands[0]->span, "%s needs th:TH_ATOMIC_RETURN to return the old value",
                          attempt_name(a));
}

bool rule_returns_nothing(Attempt *a) {
    OptionId id = shape_option(a->shape, OPT_SC0) ? OPT_SC0 : OPT_GLC;
    if (!shape_option_value(a->shape, a->words, id))
        return true;
    const Modifier *modifier = attempt_modifier(a, id);
    return attempt_refuse(a, BY_RULE, modifier->span, "with %s, %s returns the old value and needs a destination",
                          isa_keyword_name(modifier->keyword), attempt_name(a));
}
