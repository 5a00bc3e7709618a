// Sections owns the output: the bytes and relocations of each section, and the fixups and gaps that are still open.
#ifndef TIDEASM_UNIT_SECTION_H
#define TIDEASM_UNIT_SECTION_H

#include "diag/location.h"
#include "unit/symbol.h"

// Sections of one name are the same unless they differ in `group`, `linked`, `unique` or `subsection`.
typedef struct SectionKey {
    Name *name;
    Symbol *group;   // the signature of its group, or NULL
    Symbol *linked;  // for SHF_LINK_ORDER, a symbol of the section that it goes with
    uint64_t unique; // 0, or one more than the number after `unique,`
    uint64_t subsection;
} SectionKey;

typedef struct Section {
    const char *name;
    SectionKey key;
    uint32_t type, index; // as in ELF; the writer sets the index
    uint64_t flags, alignment, entry_size;
    bool comdat; // of its group, a linker keeps one copy
    bool has_instructions;
    Buffer bytes;
    Buffer relocations; // of Relocation
    Buffer sites;       // of Site, if the unit keeps them
    Buffer site_anchors;
    Buffer gaps;               // see gap.h
    uint32_t sized_gaps;       // how many there were when a distance across one was last needed
    Buffer stretches;          // of Stretch
    struct Sequence *sequence; // its rows of the line table, or NULL
    Symbol symbol;             // its start, for relocations against its local labels
    Location location;         // where it was first named
    size_t unaligned_end;      // of the last instruction that began at no multiple of 4
    struct Section *next;

    // Of a subsection; see subsection.h.
    struct Section *whole;
    uint32_t start, first_gap; // how many bytes and gaps of `whole` lie before it, once it is joined
} Section;

// The section that a subsection belongs to; any other is its own.
static inline Section *section_whole(Section *section) {
    return section->whole ? section->whole : section;
}

typedef struct Relocation {
    uint64_t offset;
    uint32_t type;
    Symbol *symbol; // or NULL
    int64_t addend;
    const Location *location; // of the statement, for the errors of the linker
} Relocation;

// The position of the next instruction or data, which the last .loc describes. It is unset if `section` is NULL.
typedef struct Mark {
    Section *section;
    uint64_t offset;
} Mark;

// See line_table.h.
typedef struct LineTable {
    struct Sequence *first, *last;
    struct DwarfRow *marked; // that of the last .loc, or NULL
} LineTable;

typedef struct Sections {
    Section *first, **last; // .text is the first
    Section *subsections;   // of all of them
    Section *current;
    Mark mark;
    LineTable line_table;
    bool keeps_sites; // offsets of instructions map back to source lines; the checker needs that
    bool keeps_lines; // for -g
    Buffer lines;     // of LineRow, in the order of assembly
    Buffer labels;    // of LineLabel, likewise

    struct Fixup *fixups, **last_fixup;
    const Location *loose_branch; // the first branch to an undefined label, which is an error except in a listing

    bool has_open_gaps;             // see gap.h
    bool spares_gaps;               // while it is set, a distance across a gap resolves to no number
    struct Commitment *commitments; // the distances across open gaps that were used, and so must not change
} Sections;

void sections_free(Sections *sections);

// NULL if there is no such section yet.
Section *section_find(struct Unit *unit, SectionKey key);
// An empty section, which is aligned to one byte and is in no list.
Section *section_new(struct Unit *unit, SectionKey key, uint32_t type, uint64_t flags);
// Adds such a one to the unit.
Section *section_add(struct Unit *unit, SectionKey key, uint32_t type, uint64_t flags);
// Makes it the current one.
void section_switch(struct Unit *unit, Section *section);
// Forgets the last .loc if nothing has followed it in the current section.
void section_drop_mark(struct Unit *unit);

// The address of an offset that is final.
Value section_address(struct Unit *unit, Section *section, int64_t offset);

// Whether the current section can take `size` more bytes. If not, the unit stops; or in a capture, it is an error.
bool section_has_room(struct Unit *unit, uint64_t size);
// Reports that the section is too large, and returns false.
bool section_stop_at_limit(struct Unit *unit, const Section *section);
// Whether the current section can hold anything but zeros; an error if not.
bool section_holds_bytes(struct Unit *unit);
// Adds bytes to the current section.
bool section_emit(struct Unit *unit, const void *bytes, size_t size);
// Adds `count` times the low `size` bytes of the pattern, where `size` is at most 8.
bool section_fill(struct Unit *unit, uint64_t count, uint64_t pattern, unsigned size);

typedef struct Padding {
    uint64_t pattern;
    unsigned size; // of the pattern; 0 asks for s_nop in code, and for zeros elsewhere
    uint64_t most; // if it takes more bytes than this, none are added; 0 for no bound
} Padding;

// The bytes that lead from an offset to a multiple of `alignment`.
uint64_t padding_size(uint64_t offset, uint64_t alignment, Padding padding);
void padding_add(Buffer *bytes, uint64_t size, Padding padding, bool is_code);
bool section_is_code(const Section *section);

// Pads the current section to a multiple of `alignment`, a power of two, and aligns the section itself as much.
bool section_align(struct Unit *unit, uint64_t alignment, Padding padding);

#endif
