#include "isa/semantics.h"

#include "isa/field.h"

unsigned layout_element(const MatrixLayout *layout, unsigned lane, unsigned item) {
    unsigned element = 0;
    for (unsigned bit = 0; bit < LAYOUT_BITS; bit++)
        element += (lane >> bit & 1) * layout->lane_steps[bit] + (item >> bit & 1) * layout->item_steps[bit];
    return element;
}

static bool is_set(const Shape *shape, const uint32_t *words, OptionId id) {
    const Option *option = shape_option(shape, id);
    return option && (option->flags & OPTION_REQUIRED || field_get(words, option->field) & 1);
}

// In the LDS an atomic that returns has a row of its own. Elsewhere the first bit of the cache policy asks for that.
static void resolve_access(Semantics *s, const Target *target, const Shape *shape, const uint32_t *words) {
    MemoryAccess *access = &s->access;
    if (is_set(shape, words, OPT_LDS))
        access->flags |= ACCESS_LDS;
    if (access->direction == DIRECTION_ATOMIC &&
        (is_set(shape, words, OPT_GLC) || is_set(shape, words, OPT_SC0) || is_set(shape, words, OPT_TH)))
        access->flags |= ACCESS_RETURNS;
    // A wave of 64 lanes transposes the same matrix from memory as one of 32.
    if (access->transposed && access->space == MEMORY_GLOBAL && target->wave_size == 64)
        access->size /= 2;
    bool is_narrow_store = access->direction == DIRECTION_STORE && access->size && access->size < 4;
    if (!(access->flags & ACCESS_LDS) && (is_narrow_store || (access->flags & ACCESS_D16 && access->size <= 4)))
        s->half = access->flags & ACCESS_HIGH ? HALF_HIGH : HALF_LOW;
}

static void resolve_events(Semantics *s, const Target *target, const Shape *shape, const uint32_t *words) {
    if (is_set(shape, words, OPT_GDS)) {
        s->access.space = s->access.space ? MEMORY_GDS : MEMORY_NONE;
        s->events = 1U << EVENT_GDS | 1U << EVENT_GDS_DATA;
    }
    if (s->access.flags & ACCESS_RETURNS && s->events & 1U << EVENT_STORE)
        s->events ^= 1U << EVENT_STORE | 1U << EVENT_LOAD;
    for (unsigned event = 0; s->events >> event; event++) {
        if (!target_counting(target)->events[event].counter)
            s->events &= ~(1U << event);
    }
}

// A wait for two counters has the count of the first in its high byte.
static void resolve_waits(Semantics *s, const Target *target, const Shape *shape, const uint32_t *words) {
    const uint8_t *limits = target_counting(target)->limits, *named = isa_rows[s->form->row].waits;
    bool is_packed = form_is(s->form, TRAIT_WAITCNT);
    bool is_idle = form_is(s->form, TRAIT_WAIT_IDLE) || (is_packed && target_has(target, FEATURE_SPLIT_COUNTERS));
    const Option *export_wait = shape_option(shape, OPT_WAIT_EXP);
    memset(s->waits, NOT_AWAITED, sizeof s->waits);
    if (!is_packed && !is_idle && !named[0] && !export_wait)
        return;
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *name = isa_string(isa_counter_names[counter]);
        const Term *term =
            is_packed && limits[counter] ? isa_find_term(target, GROUP_WAITCNT, name, strlen(name)) : NULL;
        int count = NOT_AWAITED;
        if (is_idle)
            count = 0;
        else if (term)
            count = (int)field_get(words, term->value);
        else if (counter == named[0] || counter == named[1])
            count = (int)(words[0] >> (named[1] && counter == named[0] ? 8 : 0) & limits[counter]);
        else if (counter == COUNTER_EXPCNT && export_wait)
            count = (int)field_get(words, export_wait->field);
        s->waits[counter] = (int8_t)(limits[counter] ? count : NOT_AWAITED);
    }
}

// Where cbsz and blgp give the formats of A and B, 0 and 1 are those of eight bits, which take twice as long.
static uint8_t passes_of(const Matrix *matrix, const Shape *shape, const uint32_t *words) {
    bool is_slow = !strcmp(isa_string(matrix->a), "f8f6f4") &&
                   (shape_option_value(shape, words, OPT_CBSZ) < 2 || shape_option_value(shape, words, OPT_BLGP) < 2);
    return (uint8_t)(matrix->passes << is_slow);
}

Semantics semantics_of(const Target *target, const Form *form, const uint32_t *words) {
    const Shape *shape = form_shape(form);
    Semantics s = {.form = form, .access = *form_access(form), .events = isa_rows[form->row].events};
    if (s.access.direction)
        resolve_access(&s, target, shape, words);
    if (s.events)
        resolve_events(&s, target, shape, words);
    resolve_waits(&s, target, shape, words);
    if (form->matrix)
        s.passes = passes_of(form_matrix(form), shape, words);
    return s;
}

Semantics inst_semantics(const Target *target, const Inst *inst) {
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    return semantics_of(target, inst->form, words);
}
