// Finds the length of an instruction from its format alone.
#include "isa/field.h"

// How many bits of the words the rule accounts for; 0 if they are not of it.
static unsigned matching_bits(const LengthRule *rule, const uint32_t *words) {
    unsigned bits = 0;
    for (unsigned i = 0; i < sizeof rule->mask / sizeof *rule->mask; i++) {
        if ((words[i] ^ rule->value[i]) & rule->mask[i])
            return 0;
        bits += (unsigned)__builtin_popcount(rule->mask[i]);
    }
    return bits;
}

static unsigned length_by(const Target *target, const LengthRule *rule, const uint32_t *words) {
    unsigned literal_size = rule->literal_size;
    for (unsigned i = 0; i < sizeof rule->sources / sizeof *rule->sources; i++) {
        uint32_t code = field_get(words, rule->sources[i]);
        if (code == CODE_LITERAL64 && target_has(target, FEATURE_LITERAL64))
            return rule->size + 8;
        if (code == CODE_LITERAL && !literal_size)
            literal_size = 4;
    }
    return rule->size + literal_size;
}

// One format lies within the opcodes of another, as VOP1 does in VOP2, so the closest match counts. The two halves of
// a dual instruction match equally, and either may have the literal.
size_t isa_length(const Target *target, const uint8_t *bytes, size_t size) {
    uint32_t words[INST_MAX_WORDS];
    bytes_words(bytes, size, words);
    unsigned closest = 1, length = 4;
    for (const LengthRule *rule = isa_length_rules; rule < isa_length_rules + isa_length_rules_count; rule++) {
        unsigned bits = isa_selects(target, rule->selector) ? matching_bits(rule, words) : 0;
        if (bits < closest)
            continue;
        unsigned own = length_by(target, rule, words);
        length = bits > closest || own > length ? own : length;
        closest = bits;
    }
    return length < size ? length : size;
}
