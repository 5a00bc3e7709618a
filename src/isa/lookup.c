// Finds mnemonics and the words of the operand syntax by name.
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "isa/tables.h"

enum { WORD_LENGTHS = 32 };

static int compare_folded(const char *text, size_t length, const char *name) {
    for (size_t i = 0; i < length; i++) {
        if (text_lower(text[i]) != name[i] || !name[i])
            return text_lower(text[i]) < name[i] ? -1 : 1;
    }
    return name[length] ? -1 : 0;
}

// A binary search is enough: a unit looks each distinct name up once.
const Mnemonic *isa_mnemonic(const char *name, size_t length) {
    unsigned low = 0, high = isa_mnemonics_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        int order = compare_folded(name, length, isa_string(isa_mnemonics[middle].name));
        if (order == 0)
            return &isa_mnemonics[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const char *isa_mnemonic_name(const Mnemonic *mnemonic) {
    return isa_string(mnemonic->name);
}

const Form *isa_first_form(const Target *target, const Mnemonic *mnemonic) {
    const Form *form = &isa_forms[mnemonic->first_form];
    for (const Form *end = form + mnemonic->form_count; form < end; form++) {
        if (isa_selects(target, form->selector))
            return form;
    }
    return NULL;
}

const Mnemonic *isa_mnemonic_for(const Target *target, const Mnemonic *mnemonic, Arena *arena) {
    Mnemonic *copy = arena_allocate(arena, sizeof *copy);
    const Form *first = isa_first_form(target, mnemonic);
    *copy = *mnemonic;
    if (first) {
        copy->first_form = (uint32_t)(first - isa_forms);
        copy->form_count -= (uint16_t)(copy->first_form - mnemonic->first_form);
    }
    return copy;
}

bool isa_target_has(const Target *target, const Mnemonic *mnemonic) {
    return isa_first_form(target, mnemonic) != NULL;
}

const char *isa_suggest_mnemonic(const Target *target, const char *name, size_t length) {
    Nearest nearest = nearest_begin(name, length);
    for (const Mnemonic *m = isa_mnemonics; m < isa_mnemonics + isa_mnemonics_count; m++) {
        if (m->is_listed && isa_target_has(target, m))
            nearest_offer(&nearest, isa_string(m->name));
    }
    return nearest.best;
}

const OperandWord *isa_word(const char *text, size_t length) {
    unsigned letter = length ? (unsigned char)text[0] - (unsigned)'a' : 26;
    if (letter >= 26 || length >= WORD_LENGTHS)
        return NULL;
    const uint16_t *bucket = &isa_word_starts[letter * WORD_LENGTHS + length];
    for (const OperandWord *word = &isa_words[bucket[0]]; word < &isa_words[bucket[1]]; word++) {
        if (text_equal(isa_string(word->text), text, length))
            return word;
    }
    return NULL;
}

const Keyword *isa_keyword(const char *name, size_t length) {
    const OperandWord *word = isa_word(name, length);
    if (word && word->is_keyword_too)
        word++;
    return word && word->kind == WORD_KEYWORD ? &isa_keywords[word->index] : NULL;
}

const char *isa_keyword_name(const Keyword *keyword) {
    return isa_string(keyword->name);
}

bool isa_takes_options(const Target *target, const Mnemonic *mnemonic, OptionId first, OptionId second) {
    const Form *form = &isa_forms[mnemonic->first_form];
    for (const Form *end = form + mnemonic->form_count; form < end; form++) {
        const Shape *shape = form_shape(form);
        if (isa_selects(target, form->selector) && shape_option(shape, first) && shape_option(shape, second))
            return true;
    }
    return false;
}

const char *isa_suggest_keyword(const Target *target, const Mnemonic *mnemonic, const char *name, size_t length) {
    Nearest nearest = nearest_begin(name, length);
    for (const Keyword *keyword = isa_keywords; keyword < isa_keywords + isa_keywords_count; keyword++) {
        if (isa_selects(target, keyword->selector) &&
            isa_takes_options(target, mnemonic, keyword->option, keyword->option))
            nearest_offer(&nearest, isa_string(keyword->name));
    }
    return nearest.best;
}

const Term *isa_next_term(const Target *target, Group group, const Term *previous) {
    const Term *name = previous ? previous + 1 : &isa_terms[isa_group_starts[group]];
    for (; name < &isa_terms[isa_group_starts[group + 1]]; name++) {
        if (isa_selects(target, name->selector))
            return name;
    }
    return NULL;
}

const Term *isa_find_term(const Target *target, Group group, const char *text, size_t length) {
    for (const Term *name = NULL; (name = isa_next_term(target, group, name));) {
        const char *known = isa_string(name->text);
        if (strncmp(known, text, length) == 0 && strlen(known) == length)
            return name;
    }
    return NULL;
}

const Term *isa_term_for(const Target *target, Group group, uint32_t value) {
    const Term *term = NULL;
    while ((term = isa_next_term(target, group, term)) && term->value != value)
        continue;
    return term;
}
