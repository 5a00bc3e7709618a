#include "syntax/addresses.h"

#include <stdlib.h>

#include "base/elf.h"
#include "syntax/listing.h"

enum { LONGEST_NAME = 80 }; // a longer one is not repeated on every line

typedef struct ListedLine {
    struct ListedLine *next;
    size_t start, end;   // in the text, without the line's end
    const Symbol *label; // moves with the instruction
} ListedLine;

typedef struct Landmark {
    const Section *section;
    int64_t offset;
    const Symbol *symbol;
} Landmark;

void addresses_note(Unit *unit, size_t start) {
    Listing *listing = &unit->listing;
    Symbol *label = symbol_temporary(unit);
    const Lister *lister = listing->lister;
    listing->lister = NULL;
    symbol_place(unit, (Span){0}, label);
    listing->lister = lister;
    ListedLine made = {NULL, start, listing->text.size - 1, label};
    ListedLine *line = arena_copy(&unit->arena, &made, sizeof made);
    *(listing->first ? &listing->last->next : &listing->first) = line;
    listing->last = line;
}

static int compare_places(const Landmark *a, const Landmark *b) {
    if (a->section != b->section)
        return (uintptr_t)a->section < (uintptr_t)b->section ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Of the symbols at one place, the one that names it best comes last, as in lua/tideasm/check/kernels.lua.
static int compare_landmarks(const void *first, const void *second) {
    const Landmark *a = first, *b = second;
    int order = compare_places(a, b);
    int rank = (a->symbol->traits.type != STT_NOTYPE) - (b->symbol->traits.type != STT_NOTYPE);
    return order ? order : rank ? rank : strcmp(b->symbol->name->text, a->symbol->name->text);
}

// False unless the object would have the symbol in a section.
static bool find_landmark(Unit *unit, Symbol *symbol, Landmark *mark) {
    if (symbol->name->symbol != symbol || (symbol_is_temporary(symbol) && !symbol_is_exported(symbol)))
        return false;
    *mark = (Landmark){symbol->section, symbol->value.number, symbol};
    if (symbol->kind != SYMBOL_VALUE)
        return symbol->kind == SYMBOL_LABEL;
    Sum sum;
    if (!value_resolve_final(unit, (Span){0}, symbol->value, &sum) || !sum_is_address(&sum))
        return false;
    *mark = (Landmark){sum.plus->section, (int64_t)sum_offset(&sum), symbol};
    return true;
}

static const Landmark *sorted_landmarks(Unit *unit, size_t *count) {
    bool was_probing = unit->diagnostics.probing;
    unit->diagnostics.probing = true; // a value that cannot be resolved is reported elsewhere
    unit->scratch.size = 0;
    buffer_reserve(&unit->scratch, 0);
    Landmark mark;
    for (Symbol *symbol = unit->symbols.first; symbol; symbol = symbol->next)
        if (find_landmark(unit, symbol, &mark))
            buffer_add(&unit->scratch, &mark, sizeof mark);
    unit->diagnostics.probing = was_probing;
    *count = unit->scratch.size / sizeof mark;
    qsort(unit->scratch.data, *count, sizeof mark, compare_landmarks);
    return arena_copy(&unit->arena, unit->scratch.data, unit->scratch.size);
}

static void add_address(Buffer *out, const Landmark *marks, size_t count, const Symbol *label) {
    Landmark place = {label->section, label->value.number, label};
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_places(&marks[middle], &place) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Landmark *mark = low && marks[low - 1].section == place.section ? &marks[low - 1] : NULL;
    const char *name = mark ? mark->symbol->name->text : place.section->name;
    buffer_add_hex(out, (uint64_t)place.offset);
    buffer_add_char(out, ' ');
    for (const char *at = strnlen(name, LONGEST_NAME + 1) <= LONGEST_NAME ? name : ""; *at; at++)
        buffer_add_char(out, (char)((unsigned char)*at < ' ' ? '?' : *at));
    buffer_add_char(out, '+');
    buffer_add_hex(out, (uint64_t)(place.offset - (mark ? mark->offset : 0)));
}

void addresses_write(Unit *unit) {
    Listing *listing = &unit->listing;
    if (!listing->first)
        return;
    size_t count, copied = 0;
    const Landmark *marks = sorted_landmarks(unit, &count);
    Buffer *out = &unit->scratch, plain = listing->text;
    out->size = 0;
    for (const ListedLine *line = listing->first; line; line = line->next) {
        buffer_add(out, plain.data + copied, line->end - copied);
        listing_open_comment(out, out->size - (line->end - line->start) + 1);
        add_address(out, marks, count, line->label);
        copied = line->end;
    }
    buffer_add(out, plain.data + copied, plain.size - copied);
    listing->text = *out;
    *out = plain;
    listing->first = NULL;
}

void addresses_add_plain(Unit *unit, size_t start, uint64_t offset) {
    Buffer *out = &unit->listing.text;
    out->size--;
    listing_open_comment(out, start + 1);
    buffer_add_hex(out, offset);
    buffer_add_char(out, '\n');
}
