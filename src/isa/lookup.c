// Finds mnemonics and the words of the operand syntax by name.
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "isa/tables.h"

static bool equals_folded(const char *text, size_t length, const char *name) {
    for (size_t i = 0; i < length; i++) {
        if (!name[i] || (text[i] != name[i] && text_lower(text[i]) != name[i]))
            return false;
    }
    return !name[length];
}

// lua/isa/tools/forms.lua fills the table by the same hash, which ignores the bit that tells the cases apart.
const Mnemonic *isa_mnemonic(const char *name, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + ((unsigned char)name[i] | 0x20u)) * 0x9e3779b1u;
    for (uint32_t i = hash >> 16, entry; (entry = isa_mnemonic_slots[i & (isa_mnemonic_slots_count - 1)]); i++) {
        __builtin_prefetch(&isa_forms[isa_mnemonics[entry - 1].first_form]);
        if (equals_folded(name, length, isa_string(isa_mnemonics[entry - 1].name)))
            return &isa_mnemonics[entry - 1];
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
    const Form *first = isa_first_form(target, mnemonic),
               *end = &isa_forms[mnemonic->first_form + mnemonic->form_count];
    if (!first)
        return mnemonic;
    size_t count = 0;
    for (const Form *form = first; form < end; form++)
        count += isa_selects(target, form->selector);
    TargetMnemonic *own = arena_allocate(arena, sizeof *own + count * sizeof(Form));
    own->mnemonic = *mnemonic;
    own->mnemonic.has_own_forms = true;
    own->mnemonic.first_form = first->index;
    own->mnemonic.form_count = (uint16_t)(end - first);
    own->first_slot = form_shape(first)->first_slot;
    for (const Form *form = first; form < end; form++)
        if (isa_selects(target, form->selector))
            own->forms[own->count++] = *form;
    return &own->mnemonic;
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
        if (length && known[0] == text[0] && strncmp(known, text, length) == 0 && !known[length])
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
