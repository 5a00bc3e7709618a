// Symbols owns the names and the symbols. Each word is interned once, with all that it can mean.
#ifndef TIDEASM_UNIT_SYMBOL_H
#define TIDEASM_UNIT_SYMBOL_H

#include "base/text.h"
#include "isa/isa.h"
#include "unit/value.h"

typedef enum SymbolKind { SYMBOL_UNDEFINED, SYMBOL_LABEL, SYMBOL_VALUE, SYMBOL_REGISTER } SymbolKind;

// With none set, a symbol is local if it is defined, and else global.
typedef enum Binding { BINDING_UNSET, BINDING_LOCAL, BINDING_GLOBAL, BINDING_WEAK, BINDING_UNIQUE } Binding;

// What directives say of a symbol, apart from its value.
typedef struct Traits {
    uint8_t binding;          // a Binding
    uint8_t type, visibility; // STT_* and STV_*
    bool declared;            // a directive named it, so the object has it even if nothing defines or uses it
    bool sized;
    uint16_t common; // SHN_COMMON or SHN_AMDGPU_LDS, if a linker gives it room; `value.number` is then its alignment
    Value size;
} Traits;

// An allocation of registers by a script. Their Lua values and their names share it, and become invalid when it ends.
typedef struct Lease {
    const char *ended; // NULL while it lasts; then the error for using them
    uint32_t serial;
} Lease;

typedef struct Symbol {
    const struct Name *name;
    struct Symbol *next; // in order of creation
    SymbolKind kind;
    bool resolving;          // its value is being worked out, so to meet it again is a cycle
    bool external;           // a relocation refers to it
    bool is_weak_alias;      // see weak.h
    Register reg;            // of SYMBOL_REGISTER
    const Lease *lease;      // of SYMBOL_REGISTER, or NULL
    uint32_t group;          // the index of the section group that it is the signature of
    uint32_t index;          // in the object's symbol table
    Value value;             // of SYMBOL_VALUE; a label's offset is `value.number`
    struct Section *section; // of SYMBOL_LABEL
    uint32_t gaps;           // of SYMBOL_LABEL: the open gaps of its section that lie before it
    const Expr *reference;   // the leaf by which trees refer to it, once one does
    struct Pending *pending; // of a label that a script made or captured
    uint64_t epoch;          // when `sum` was worked out
    Sum sum;
    Traits traits;
} Symbol;

// What every statement reads comes first, to share a cache line.
typedef struct Name {
    TextEnds ends;
    uint32_t length;
    int handler;    // the driver's number for the directive or macro of this name, or 0
    Symbol *symbol; // what it stands for now; trees keep the symbol that it stood for when they were made
    const Mnemonic *mnemonic;
    struct Section *sections;    // the newest of this name
    struct Signature *signature; // of the text macro of this name
    uint8_t structural;          // its BlockRole; see expand/block.h
    bool is_macro;               // of text or of Lua
    bool assigns;                // it is a directive that means `name = value`
    uint8_t data_size;           // it is a directive that means a list of values of this size
    uint8_t directive;           // the Directive that it is, if syntax/directive.h reads it
    bool predefined;             // the unit gave it a value, and no source has, so objects leave it out
    bool fixed;                  // its symbol cannot be given another value
    const char *formula;         // from .eqv: the text that is evaluated wherever the name is used
    int script_arguments;        // of a number: how often Lua has passed it to the macro calls in progress
    uint32_t hash;
    char text[];
} Name;

typedef struct Names {
    Name **slots;
    uint32_t mask, count;
} Names;

typedef struct Symbols {
    Names names;
    Symbol *first, **last;
    unsigned temporaries;    // how many have been made
    uint64_t epoch;          // counts definitions; a symbol's `sum` is valid for one epoch
    unsigned distances;      // counts the expressions whose number depended on a label
    bool has_register_names; // some symbol stands for registers
    bool has_weak_aliases;
    bool quoting;             // a formula is being parsed, in which a symbol stays a reference even if it has a number
    struct Forward *forwards; // references to numeric labels that are still to come
    struct Pending *pending, *last_pending; // see pending.h
} Symbols;

// The slot of the name, or the empty one where it would go.
__attribute__((always_inline)) static inline Name **names_slot(const Names *names, const char *text, size_t length) {
    TextEnds ends = text_ends(text, length);
    for (uint32_t i = text_hash(text, length);; i++) {
        Name **slot = &names->slots[i & names->mask];
        const Name *name = *slot;
        if (!name || (name->ends.head == ends.head && name->ends.tail == ends.tail && name->length == length &&
                      (length <= TEXT_ENDS || text_equal(name->text, text, length))))
            return slot;
    }
}

void symbols_init(struct Unit *unit);

Name *name_intern(struct Unit *unit, const char *text, size_t length);
// NULL if the unit has never met the word.
Name *name_find(struct Unit *unit, const char *text, size_t length);

// The symbol that the name stands for, which is undefined if it is new.
Symbol *symbol_named(struct Unit *unit, Name *name);
// A new undefined symbol with a name of its own, which objects leave out.
Symbol *symbol_temporary(struct Unit *unit);
// Whether objects leave it out: its name starts with .L, or it is the alias of a .weakref.
bool symbol_is_temporary(const Symbol *symbol);

// Whether other objects see it.
static inline bool symbol_is_exported(const Symbol *symbol) {
    return symbol->traits.binding != BINDING_UNSET && symbol->traits.binding != BINDING_LOCAL;
}

// Whether the name stands for a number now, which is then `symbol->value.number`.
static inline bool name_has_number(const Name *name) {
    return name->symbol && name->symbol->kind == SYMBOL_VALUE && !name->symbol->value.expr && !name->formula;
}

// Its number if it has one by now, and else a reference to it.
Value symbol_value(struct Unit *unit, Symbol *symbol);
// A reference to it, even if it has a number.
Value symbol_reference(struct Unit *unit, Symbol *symbol);

// Makes it a label for the current position in the current section. It is an error if it is defined already.
bool symbol_place(struct Unit *unit, Span span, Symbol *symbol);
// A new label for the current position: the value of `.`.
Value symbol_here(struct Unit *unit);

// `name = value`. It is an error if the name is a label's.
bool symbol_assign(struct Unit *unit, Span span, Name *name, Value value);
bool symbol_assign_register(struct Unit *unit, Span span, Name *name, Register reg, const Lease *lease);

// The size must come to a number by the end.
void symbol_set_size(struct Unit *unit, Span span, Symbol *symbol, Value size);
// Makes it an object to which a linker gives room. It is an error if it is defined, or was declared otherwise.
bool symbol_set_common(struct Unit *unit, Symbol *symbol, int64_t size, int64_t alignment, uint16_t index);

#endif
