#include "expand/cache.h"

#include "expand/statement.h"
#include "syntax/expr.h"

enum {
    BUCKETS = 1 << 13,
    MEMORY = 8 << 20,
    LONGEST = 1024,      // of a statement, and of a block of arguments
    FORMULA_GROWTH = 16, // about how many bytes of tree a byte of text can make
};

static bool afford(Unit *unit, size_t size) {
    if (size > MEMORY - unit->recalled)
        return false;
    unit->recalled += size;
    return true;
}

static uint32_t hash_arguments(const Signature *signature, const Buffer *arguments) {
    uint64_t hash = signature->name->hash;
    for (size_t at = 0; at < arguments->size; at += sizeof hash) {
        uint64_t word = 0;
        if (at + sizeof word <= arguments->size)
            memcpy(&word, arguments->data + at, sizeof word);
        else
            memcpy(&word, arguments->data + at, arguments->size - at);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return (uint32_t)hash;
}

Recall *recall_find(Unit *unit, Signature *signature, const Buffer *arguments, bool *is_new) {
    *is_new = true;
    if (arguments->size > LONGEST || signature->body.pinned)
        return NULL;
    if (!unit->recalls)
        unit->recalls = (Recall **)arena_allocate(&unit->arena, BUCKETS * sizeof(Recall *));
    // A macro that is defined anew has the name, and so the hash, of the old one.
    uint32_t hash = hash_arguments(signature, arguments) + (uint32_t)((uintptr_t)signature / sizeof *signature);
    Recall **bucket = &unit->recalls[hash % BUCKETS];
    for (Recall *recall = *bucket; recall; recall = recall->next) {
        if (recall->hash == hash && recall->signature == signature && recall->dialect == unit->dialect &&
            recall->size == arguments->size && !memcmp(recall->arguments, arguments->data, arguments->size)) {
            *is_new = false;
            return recall;
        }
    }
    if (!afford(unit, sizeof(Recall) + arguments->size))
        return NULL;
    Recall *recall = arena_allocate(&unit->arena, sizeof *recall + arguments->size);
    recall->next = *bucket;
    recall->signature = signature;
    recall->hash = hash;
    recall->size = (uint32_t)arguments->size;
    recall->dialect = unit->dialect;
    memcpy(recall->arguments, arguments->data, arguments->size);
    return *bucket = recall;
}

Step *recall_steps(Unit *unit, Recall *recall) {
    Body *body = &recall->signature->body;
    if (!body->lines) {
        body->lines = 1;
        for (size_t i = 0; i < body->size; i++)
            body->lines += body->text[i] == '\n' || body->text[i] == '\r';
    }
    size_t size = body->lines * sizeof(Step);
    if (!recall->steps && afford(unit, size))
        recall->steps = arena_allocate(&unit->arena, size);
    return recall->steps;
}

static bool has_counter(const char *at, const char *end) {
    for (; (at = memchr(at, '\\', (size_t)(end - at))); at++)
        if (at[1] == '@' || at[1] == '+')
            return true;
    return false;
}

static bool read_formula(Unit *unit, Scanner *s, Step *step) {
    return afford(unit, strlen(s->at) * FORMULA_GROWTH) && expr_parse_formula(unit, s, &step->formula) && scan_done(s);
}

static StepKind parse(Unit *unit, Step *step) {
    Scanner s = {step->text, step->text};
    scan_peek(&s);
    const char *first = s.at;
    size_t length = scan_name_length(first);
    s.at += length;
    if (!length || scan_peek(&s) == ':')
        return STEP_TEXT;
    Name *word = name_intern(unit, first, length);
    if (s.at[0] == '=' && s.at[1] != '=') {
        s.at++;
        step->assigned = word;
    } else if (word->assigns) {
        step->word = word;
        step->assigned = expr_read_name(unit, &s);
        if (!step->assigned || !scan_accept(&s, ','))
            return STEP_TEXT;
    } else {
        step->word = word;
        return word->signature                                    ? STEP_CALL
               : word->structural && read_formula(unit, &s, step) ? STEP_CONDITION
                                                                  : STEP_TEXT;
    }
    return statement_is_assignable(step->assigned) && read_formula(unit, &s, step) ? STEP_ASSIGNMENT : STEP_TEXT;
}

void recall_learn(Unit *unit, Step *step, const char *written, uint32_t line, size_t cost) {
    const Frame *frame = unit->frame;
    const char *text = frame->place.text;
    size_t length = (size_t)(scan_statement_end(text) - text);
    step->kind = STEP_VARIES;
    if (length > LONGEST || cost > UINT8_MAX || frame->next_line - line > UINT16_MAX || unit->stopped ||
        has_counter(written, frame->next) || scan_interpolation(text) || !afford(unit, length + 1))
        return;
    step->text = arena_copy(&unit->arena, text, length);
    step->next = (uint32_t)(frame->next - frame->text);
    step->lines = (uint16_t)(frame->next_line - line);
    step->cost = (uint8_t)cost;
    step->kind = (uint8_t)parse(unit, step);
}
