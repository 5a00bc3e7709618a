#include "unit/echo.h"

#include "unit/unit.h"

enum {
    LEAST_SOURCE = 128 * 1024, // a shorter one does not repay the table's pages
    BYTES_PER_ENTRY = 64,      // of source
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

// It changes whenever a statement looks beyond its own text, or has something to say.
static uint64_t outside(const Unit *unit) {
    return unit->names.searches + unit->distances + unit->suspicions;
}

static void make_table(Unit *unit, size_t source_size) {
    uint32_t size = 1;
    while (size < MOST_ENTRIES && size < source_size / BYTES_PER_ENTRY)
        size *= 2;
    unit->echoes.entries = heap_zeroed(&unit->heap, size, sizeof(Echo));
    unit->echoes.mask = size - 1;
}

static bool is_worth_a_search(Echoes *echoes) {
    if (echoes->rest) {
        echoes->rest--;
        return false;
    }
    if (++echoes->tries == TRIAL) {
        echoes->rest = echoes->hits < TRIAL / WORTHWHILE ? REST : 0;
        echoes->tries = echoes->hits = 0;
    }
    return true;
}

const Echo *echo_find(Unit *unit, const char *text, EchoKey *key) {
    Echoes *echoes = &unit->echoes;
    const Source *source = unit->frame->place.source;
    key->entry = NULL;
    if (!source || source->size < LEAST_SOURCE || unit->listing_kind || !is_worth_a_search(echoes))
        return NULL;
    // Only a source's own text stays where it is.
    size_t offset = (uintptr_t)text - (uintptr_t)source->text;
    const char *end = offset < source->size ? memchr(text, '\n', source->size - offset) : NULL;
    if (!end || end - text < 8 || end - text > UINT8_MAX)
        return NULL;
    if (!echoes->entries)
        make_table(unit, source->size);

    uint64_t hash = hash_line(text, (size_t)(end - text));
    *key = (EchoKey){NULL, text, (uint16_t)(hash >> 32), (uint8_t)(end - text), outside(unit)};
    for (uint32_t i = (uint32_t)(hash >> 48);; i++) {
        Echo *entry = &echoes->entries[i & echoes->mask];
        if (!entry->text) {
            key->entry = entry;
            return NULL;
        }
        if (entry->check == key->check && entry->length == key->length && !memcmp(entry->text, text, key->length)) {
            echoes->hits++;
            return entry;
        }
    }
}

void echo_keep(Unit *unit, const EchoKey *key, const Inst *inst) {
    Echoes *echoes = &unit->echoes;
    if (inst->symbolic || key->outside != outside(unit))
        return;
    *key->entry = (Echo){key->text, key->check, key->length, inst->size, {0}};
    memcpy(key->entry->code, inst->code, sizeof inst->code);
    if (++echoes->count > echoes->mask / 4 * 3) {
        memset(echoes->entries, 0, (echoes->mask + 1) * sizeof(Echo));
        echoes->count = 0;
    }
}
