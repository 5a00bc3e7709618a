// Listing owns the expanded source as text. The unit reports what it adds to a Lister, which src/syntax implements.
#ifndef TIDEASM_UNIT_LISTING_H
#define TIDEASM_UNIT_LISTING_H

#include "unit/section.h"

typedef struct Lister {
    void (*label)(struct Unit *unit, const Symbol *symbol);
    void (*assignment)(struct Unit *unit, const Name *name, Value value);
    void (*data)(struct Unit *unit, Value value, unsigned size);
    void (*section)(struct Unit *unit, const Section *section);
    void (*bytes)(struct Unit *unit, const char *bytes, size_t size);
    void (*fill)(struct Unit *unit, uint64_t count, uint64_t pattern, unsigned size);
    void (*align)(struct Unit *unit, uint64_t alignment, Padding padding);
    // Returns the offset in the text at which the instruction's bytes are shown, or 0 if they are not.
    size_t (*inst)(struct Unit *unit, const Inst *inst);
    // Shows the bytes again at that offset, after a fixup has changed them.
    void (*revise)(struct Unit *unit, size_t offset, const Inst *inst);
} Lister;

typedef struct Listing {
    const Lister *lister; // NULL while nothing is listed
    bool shows_encodings, shows_addresses;
    bool annotates;      // each instruction has a comment with its source line
    const char *comment; // more for that of the next one, or NULL
    Buffer text;
    struct ListedLine *first, *last; // those that await their addresses
} Listing;

#endif
