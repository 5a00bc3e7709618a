#include "unit/echo.h"

#include "unit/unit.h"

enum {
    LEAST_SOURCE = 128 * 1024, // a shorter one does not repay the table's pages
    BYTES_PER_ENTRY = 256,     // of source
    MOST_ENTRIES = 1 << 16,
    TRIAL = 1 << 15, // lines, of which one in WORTHWHILE must be found for the search to go on
    WORTHWHILE = 4,
    REST = 1 << 19,
};

static uint64_t hash_line(const char *text, size_t length) {
    uint64_t hash = length, word;
    for (size_t at = 0; at + 8 < length; at += 8) {
        memcpy(&word, text + at, 8);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15u;
    }
    memcpy(&word, text + length - 8, 8);
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15u;
}

static void make_table(Unit *unit, size_t source_size) {
    uint32_t size = 1;
    while (size < MOST_ENTRIES && 3 * size / 2 < source_size / BYTES_PER_ENTRY)
        size *= 2;
    unit->echoes.entries = heap_zeroed(&unit->heap, size, sizeof(Echo));
    unit->echoes.mask = size - 1;
    // A page that is first read and then written faults twice.
    for (volatile Echo *entry = unit->echoes.entries; entry < unit->echoes.entries + size; entry += 4096 / sizeof(Echo))
        entry->size = 0;
}

static void weigh(Echoes *echoes) {
    if (++echoes->tries == TRIAL) {
        echoes->rest = echoes->hits < TRIAL / WORTHWHILE ? REST : 0;
        echoes->tries = echoes->hits = 0;
    }
}

static EchoLine line_at(const char *text, const char *limit) {
    const char *end = memchr(text, '\n', (size_t)(limit - text));
    if (!end || end - text < 8 || end - text > UINT8_MAX)
        return (EchoLine){text, 0, 0};
    return (EchoLine){text, hash_line(text, (size_t)(end - text)), (size_t)(end - text)};
}

static Echo *entry_at(const Echoes *echoes, EchoLine line, uint32_t step) {
    return &echoes->entries[((line.hash >> 48) + step) & echoes->mask];
}

static uint16_t check_of(EchoLine line) {
    return (uint16_t)(line.hash >> 32);
}

__attribute__((noinline)) static const Echo *search(Unit *unit, const char *text, EchoKey *key) {
    Echoes *echoes = &unit->echoes;
    const Source *source = unit->frame->place.source;
    // Only a source's own text stays where it is.
    if (!source || source->size < LEAST_SOURCE || (uintptr_t)text - (uintptr_t)source->text >= source->size ||
        unit->listing_kind || unit->collect)
        return NULL;
    weigh(echoes);
    // No directive, comment or local label is ever kept.
    char first = text[*text == '\t'];
    if (first == '.' || first == ';')
        return NULL;
    const char *limit = source->text + source->size;
    EchoLine line = echoes->next.text == text ? echoes->next : line_at(text, limit);
    if (!line.length)
        return NULL;
    if (!echoes->entries)
        make_table(unit, source->size);
    echoes->next = line_at(text + line.length + 1, limit);
    __builtin_prefetch(entry_at(echoes, echoes->next, 0));

    for (uint32_t step = 0;; step++) {
        Echo *entry = entry_at(echoes, line, step);
        if (!entry->text) {
            *key = (EchoKey){entry, line, unit_looks_outside(unit) + 1};
            return NULL;
        }
        if (entry->check == check_of(line) && entry->length == line.length && !memcmp(entry->text, text, line.length)) {
            __builtin_prefetch(entry_at(echoes, echoes->next, 0)->text);
            echoes->hits++;
            return entry;
        }
    }
}

const Echo *echo_find(Unit *unit, const char *text, EchoKey *key) {
    key->entry = NULL;
    if (!unit->echoes.rest)
        return search(unit, text, key);
    unit->echoes.rest--;
    return NULL;
}

// A comment after the operands may hide where the statement ends, so such a line is not kept.
void echo_keep(Unit *unit, const EchoKey *key, const char *end, const Inst *inst) {
    EchoLine line = key->line;
    if (inst->symbolic || inst->size > sizeof key->entry->code || key->outside != unit_looks_outside(unit) ||
        end != line.text + line.length)
        return;
    *key->entry = (Echo){line.text, check_of(line), (uint8_t)line.length, inst->size, extent_of(inst), {0}};
    memcpy(key->entry->code, inst->code, sizeof key->entry->code);
    if (++unit->echoes.count > unit->echoes.mask / 4 * 3)
        echo_forget(unit);
}

void echo_forget(Unit *unit) {
    Echoes *echoes = &unit->echoes;
    if (echoes->count)
        memset(echoes->entries, 0, (echoes->mask + 1) * sizeof(Echo));
    echoes->count = 0;
}
