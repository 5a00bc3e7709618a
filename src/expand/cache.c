#include "expand/cache.h"

#include "base/text.h"
#include "expand/statement.h"
#include "syntax/expr.h"

enum {
    BUCKETS = 1 << 13,
    MEMORY = 8 << 20,
    LONGEST = 1024,      // of a statement, and of a block of arguments
    FORMULA_GROWTH = 16, // about how many bytes of tree a byte of text can make
};

static bool afford(Unit *unit, size_t size) {
    if (size > MEMORY - unit->expansion->cache_size)
        return false;
    unit->expansion->cache_size += size;
    return true;
}

CachedCall *cache_find(Unit *unit, Signature *signature, const Buffer *arguments, bool *is_new) {
    *is_new = true;
    if (arguments->size > LONGEST || signature->body.pinned)
        return NULL;
    if (!unit->expansion->cache)
        unit->expansion->cache = (CachedCall **)arena_allocate(&unit->arena, BUCKETS * sizeof(CachedCall *));
    uint32_t hash = text_hash(arguments->data, arguments->size) + (uint32_t)text_mix(0, (uintptr_t)signature);
    CachedCall **bucket = &unit->expansion->cache[hash % BUCKETS];
    for (CachedCall *call = *bucket; call; call = call->next) {
        if (call->hash == hash && call->signature == signature && call->dialect == unit->expansion->dialect &&
            call->size == arguments->size && !memcmp(call->arguments, arguments->data, arguments->size)) {
            *is_new = false;
            return call;
        }
    }
    if (!afford(unit, sizeof(CachedCall) + arguments->size))
        return NULL;
    CachedCall *call = arena_allocate(&unit->arena, sizeof *call + arguments->size);
    call->next = *bucket;
    call->signature = signature;
    call->hash = hash;
    call->size = (uint32_t)arguments->size;
    call->dialect = unit->expansion->dialect;
    memcpy(call->arguments, arguments->data, arguments->size);
    return *bucket = call;
}

CachedLine *cache_lines(Unit *unit, CachedCall *call) {
    Body *body = &call->signature->body;
    if (!body->lines) {
        body->lines = 1;
        for (size_t i = 0; i < body->size; i++)
            body->lines += body->text[i] == '\n' || body->text[i] == '\r';
    }
    size_t size = body->lines * sizeof(CachedLine);
    if (!call->cached_lines && afford(unit, size))
        call->cached_lines = arena_allocate(&unit->arena, size);
    return call->cached_lines;
}

static bool read_formula(Unit *unit, Scanner *s, CachedLine *cached) {
    return afford(unit, strlen(s->at) * FORMULA_GROWTH) && expr_parse_formula(unit, s, &cached->formula) &&
           scan_done(s);
}

static LineKind parse(Unit *unit, CachedLine *cached) {
    Scanner s = {cached->text, cached->text};
    const char *first = scan_skip(&s);
    size_t length = scan_name(&s);
    if (!length || scan_peek(&s) == ':')
        return LINE_TEXT;
    Name *word = name_intern(unit, first, length);
    if (s.at[0] == '=' && s.at[1] != '=') {
        s.at++;
        cached->assigned = word;
    } else if (word->assigns) {
        cached->word = word;
        cached->assigned = expr_read_name(unit, &s);
        if (!cached->assigned || !scan_accept(&s, ','))
            return LINE_TEXT;
    } else {
        cached->word = word;
        return word->signature                                      ? LINE_CALL
               : word->structural && read_formula(unit, &s, cached) ? LINE_CONDITION
                                                                    : LINE_TEXT;
    }
    return statement_is_assignable(cached->assigned) && read_formula(unit, &s, cached) ? LINE_ASSIGNMENT : LINE_TEXT;
}

void cache_learn(Unit *unit, CachedLine *cached, const char *written, uint32_t line, size_t cost) {
    const Frame *frame = unit->expansion->frame;
    const char *text = frame->location.text;
    size_t length = (size_t)(scan_statement_end(text) - text);
    bool has_counter = scan_has_pair(written, frame->next, "\\@") || scan_has_pair(written, frame->next, "\\+");
    cached->kind = LINE_VARIES;
    if (length > LONGEST || cost > UINT8_MAX || frame->next_line - line > UINT16_MAX || unit->diagnostics.stopped ||
        has_counter || scan_interpolation(text) || !afford(unit, length + SCAN_PADDING))
        return;
    cached->text = arena_copy_padded(&unit->arena, text, length, SCAN_PADDING);
    cached->next = (uint32_t)(frame->next - frame->text);
    cached->lines = (uint16_t)(frame->next_line - line);
    cached->cost = (uint8_t)cost;
    cached->kind = (uint8_t)parse(unit, cached);
}
