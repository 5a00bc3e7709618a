// The ISA description as constant C data. lua/isa/generate.lua writes the arrays; a uint32_t that is called a name or
// a text is an offset into `isa_strings`. It also declares the enums, and for some an array `isa_*_names` that spells
// their constants, by value or by the number of the bit.
#ifndef TIDEASM_ISA_TABLES_H
#define TIDEASM_ISA_TABLES_H

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/text.h"
#include "isa/isa.h"

// A selector has a bit for each instruction set that has the thing, and above those a bit for each mode that has it.
#define MODE_WAVE32 (UINT64_C(1) << 60)
#define MODE_WAVE64 (UINT64_C(1) << 61)
#define MODE_TRUE16 (UINT64_C(1) << 62)
#define MODE_FAKE16 (UINT64_C(1) << 63)
#define ALL_MODES (MODE_WAVE32 | MODE_WAVE64 | MODE_TRUE16 | MODE_FAKE16)

static inline bool isa_selects(const Target *target, uint64_t selector) {
    return (selector & target->selector) == target->selector;
}

// Selects the forms and the terms of all targets.
#define ANY_TARGET (&(const Target){.selector = 0})

// What a source field holds. Bit 9 is no part of the field: it tells AGPRs from VGPRs.
enum {
    CODE_ZERO = 128,
    CODE_MINUS_ONE = 193,
    CODE_FIRST_FLOAT = 240,
    CODE_LITERAL64 = 254,
    CODE_LITERAL = 255,
    CODE_VGPR = 256,
    CODE_ACC = 512,
};

typedef struct Isa {
    uint32_t name;
    uint8_t sgprs, ttmps, first_ttmp;
    uint8_t nop_states;                   // the most wait states that one s_nop gives
    uint8_t special_codes[SPECIAL_COUNT]; // 0 where it lacks the register
} Isa;

typedef struct Special {
    uint32_t name;
    uint32_t class;
    uint8_t least, most; // the widths of the operands that it can be
} Special;

typedef enum TypeKind { KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT } TypeKind;
typedef enum Floats { FLOATS_NONE, FLOATS_F16, FLOATS_BF16, FLOATS_F32, FLOATS_F64, FLOATS_COUNT } Floats;

typedef struct Type {
    uint32_t name;
    uint16_t bits;
    uint8_t kind, floats;
} Type;

typedef struct InlineFloat {
    uint32_t text, wide_text;
    double real; // that `text` reads as
    uint64_t bits[FLOATS_COUNT];
} InlineFloat;

typedef struct FieldPiece {
    uint32_t mask; // within its word
    uint8_t word, shift, width;
} FieldPiece;

// The pieces run from the value's low end. Field 0 has no bits.
typedef struct Field {
    uint32_t name;
    uint8_t width, piece_count;
    FieldPiece pieces[4];
} Field;

// A field that a format has on some instruction sets.
typedef struct FormatField {
    uint64_t selector;
    uint16_t field;
    uint8_t format;
} FormatField;

typedef enum Role { ROLE_READ = 1, ROLE_WRITE = 2, ROLE_UPDATE = ROLE_READ | ROLE_WRITE } Role;

// What the address of an image instruction is made of, in the order of its registers.
typedef enum AddressPart {
    PART_OFFSET = 1 << 0,
    PART_BIAS = 1 << 1,
    PART_COMPARE = 1 << 2,
    PART_GRADIENTS = 1 << 3,
    PART_G16 = 1 << 4, // the gradients have 16 bits
    PART_COORDINATES = 1 << 5,
    PART_LOD = 1 << 6, // a level of detail, its clamp, or a mip level
    PART_RAY = 1 << 7, // a node and a ray, in place of all the above
    PART_NODE64 = 1 << 8,
    PART_INSTANCE = 1 << 9, // the ray has an instance mask, and the node is a base with an offset
    PART_TWO_NODES = 1 << 10,
} AddressPart;

// The SGPRs or VGPRs that a slot takes with no more ado: all its rules for them, worked out ahead.
typedef struct Plain {
    uint8_t count; // 0 if there are none such
    uint8_t misaligned;
    uint8_t word, shift; // of the field
    uint16_t end;
    uint16_t code; // what the field holds for the file's first register
} Plain;

// The place of one operand in a form.
typedef struct Slot {
    uint32_t accepts; // of Class
    uint16_t field;
    uint16_t flags; // of SlotFlag, in lua/isa/tools/shapes.lua
    uint16_t parts; // of AddressPart, if it is an image address
    uint16_t list;  // then its fields, in `isa_list_fields`, up to a 0
    uint8_t type, role;
    uint8_t syntax;                    // how an immediate is written
    uint8_t count;                     // of registers
    uint8_t sizing;                    // what decides that instead, if it depends on the modifiers or the mode
    uint8_t shift;                     // the field holds the register's code without that many low bits
    uint8_t msb;                       // which pair of s_set_vgpr_msb's bits gives its bank, from 1; or 0
    uint8_t special;                   // the register of an operand that has no field
    uint8_t acc, neg, abs, sext, high; // the bits that say so, or 0
    Plain plain[2];                    // by RegisterFile
} Slot;

// The value of an operand such as attr3.x has the channel in its low bits, and the attribute above them.
enum { CHANNEL_BITS = 2, LAST_ATTRIBUTE = 32 };

enum { VGPRS_IN_BANK = 256, MSB_BANKS = 4 };

// The bank of a VGPR in this slot, under an immediate of s_set_vgpr_msb.
static inline unsigned slot_bank(const Slot *slot, unsigned msbs) {
    return slot->msb ? msbs >> 2 * (slot->msb - 1) & 3 : 0;
}

// The place of one modifier in a form.
typedef struct Option {
    uint8_t id;
    uint8_t flags;    // of OptionFlag, in lua/isa/tools/shapes.lua
    uint8_t syntax;   // that it has here, beside its keyword's
    uint8_t unusable; // the bits of its value that must be 0
    uint16_t field;
} Option;

typedef struct BitMask {
    uint32_t words[INST_MAX_WORDS];
} BitMask;

// All that forms with different opcodes can share. The implicit slots follow the written ones.
typedef struct Shape {
    _Alignas(64) uint32_t fixed[4];                    // the format's constants and the options' initial values
    uint8_t option_ids[16];                            // each one more than its option's, for a search without a loop
    uint32_t required;                                 // a bit for each option that must be given
    uint16_t op, first_slot, first_option, first_rule; // its `isa_rules` end in RULE_NONE
    uint16_t unused;   // in `isa_bit_masks`: the bits that the hardware does not look at
    uint16_t constant; // the same for bits that are always as in `fixed`
    uint8_t format;
    uint8_t size; // in bytes, without a literal
    uint8_t least_operands, operand_count, implicit_count, option_count;
    uint8_t bus_reads; // how many implicit and optional operands may take the constant bus
} Shape;

enum { LAYOUT_BITS = 7 };
typedef enum MatrixSide {
    MATRIX_A, // if it is sparse, the half that is stored
    MATRIX_B,
    MATRIX_C,
    MATRIX_D,
    MATRIX_INDEX,   // for each element of a sparse A, its place among four
    MATRIX_A_SCALE, // these two have an element for each block along k
    MATRIX_B_SCALE,
    MATRIX_A_NARROW, // these two are for f8f6f4 in a format of 4 bits, or with a greater stride of 6
    MATRIX_B_NARROW,
    MATRIX_SIDES
} MatrixSide;

// Where a matrix lies. The elements that a lane holds are its items, from the low end of its registers. Each bit of a
// lane's or an item's number adds a step to the element's number, which counts by block, row and column.
typedef struct MatrixLayout {
    uint8_t lanes, items; // further lanes are unused, or with FEATURE_WMMA_REPEATED repeat these
    uint8_t stride;       // from one item to the next, in bits
    uint16_t lane_steps[LAYOUT_BITS], item_steps[LAYOUT_BITS];
} MatrixLayout;

// D = A * B + C, where A is m by k and B is k by n, done for each of `blocks`.
typedef struct Matrix {
    uint32_t a, b, c, d; // the names of their elements' types
    uint8_t m, n, k, blocks;
    bool is_sparse;
    uint8_t pipe, passes;               // of an MFMA; Semantics has the passes that its modifiers leave
    uint8_t sum, step;                  // its MatrixSum, and the terms between one rounding or saturation and the next
    MatrixLayout layouts[MATRIX_SIDES]; // with no lanes where it has no such matrix
} Matrix;

// The enums of this and of Row are those of semantics.h.
typedef struct MemoryAccess {
    uint8_t space, direction, atomic, element;
    uint8_t size; // in bytes for each lane, or for the wave if it is scalar; 0 if a descriptor or a modifier decides
    uint8_t transposed; // the bits of the elements that the lanes exchange, or 0
    uint8_t gathers;    // the bits in which the numbers of the lanes differ whose elements one lane gets
    uint16_t flags;     // of AccessFlag
} MemoryAccess;

// How the LDS serves one width of access. lua/isa/banks.lua explains it.
typedef struct Phases {
    uint8_t banks, count;
    uint64_t groups[8]; // the lanes of each phase
} Phases;

// Indices of Phases, by the dwords in a lane less one.
typedef struct Banking {
    uint8_t load[4], store[4];
} Banking;

// lua/isa/conversions.lua explains it.
typedef struct Conversion {
    uint8_t to, from; // FloatTypes
    uint8_t count;    // of the values in a lane; 0 if the row is no such conversion
    uint8_t scale;    // a Scale
    bool is_stochastic;
} Conversion;

// One instruction, on all generations and in all its forms.
typedef struct Row {
    uint64_t traits; // a bit for each Trait
    MemoryAccess access;
    uint32_t name;
    uint16_t operation;  // an OperationId
    uint16_t variations; // of Variation
    uint8_t condition;   // of a compare: the bits of the operation's result for which it holds
    uint32_t events;     // a bit for each Event
    uint32_t count_mask; // the bits that the hardware reads of the operands in `counts`; 0 for those of a lane's number
    uint8_t counts;      // a bit for each operand that is a shift, a position or a lane
    uint8_t flow;
    uint8_t waits[2]; // the Counters whose counts its immediate holds
    Conversion conversion;
} Row;

typedef struct Form {
    uint64_t selector;
    uint32_t name; // as it is printed
    uint16_t row, shape, opcode;
    uint16_t matrix;  // in `isa_matrices`, or 0
    uint16_t index;   // in `isa_forms`
    bool is_alias;    // another mnemonic has the same form under its own name
    bool has_pitfall; // a number or an alias may not mean what it says, so isa_suspect has to look
} Form;

// `isa_mnemonics` is sorted by name. `isa_mnemonic_slots` is a hash table of their indexes, from 1.
struct Mnemonic {
    uint32_t name, first_form;
    uint16_t form_count;
    uint8_t least_operands;
    bool has_syntax;    // some operand is more than a register or a number
    bool takes_off;     // elsewhere that word is free for a symbol
    bool is_listed;     // false for a suffix that is accepted and says nothing, as in s_nop_e32
    bool has_own_forms; // it begins a TargetMnemonic
};

// The decoder's index. The top bits of an instruction's first word lead to the tables of the formats that start so:
// `isa_prefixes` says where their list starts in `isa_prefix_tables`, and it ends in -1.
enum { PREFIX_BITS = 9 };

typedef struct OpcodeTable {
    uint64_t selector;
    uint32_t first, count; // its opcodes in `isa_candidate_starts`
    uint16_t op;
} OpcodeTable;

// A form that has the opcode, and the mnemonic that it is printed with.
typedef struct Candidate {
    uint32_t form, mnemonic;
} Candidate;

// The instructions whose words are `value` under `mask`: a format, or an opcode that is longer than its format.
typedef struct LengthRule {
    uint64_t selector;
    uint32_t mask[4], value[4];
    uint16_t sources[3];  // the fields that may announce a literal
    uint8_t size;         // in bytes, without a literal
    uint8_t literal_size; // of one that it has whatever those hold
} LengthRule;

// The values from `least` to `most` put `base` and up in the field.
typedef struct ValueRun {
    int32_t least, most, base;
} ValueRun;

// A keyword without runs puts its value in the field as it is. A flag has SYNTAX_NONE, and the value 1.
// `isa_keyword_starts` has the first of each option.
struct Keyword {
    uint64_t selector;
    uint32_t name;
    uint8_t option, syntax, group, run_count;
    uint16_t first_run;
};

typedef enum WordKind { WORD_SPECIAL, WORD_KEYWORD } WordKind;

// A word that means something among the operands of any instruction. `isa_word_starts` has their buckets.
typedef struct OperandWord {
    uint32_t text;
    uint8_t length, kind;
    uint16_t index;
    bool is_keyword_too; // as scc is; the next OperandWord is the keyword
} OperandWord;

// A word that means something in one place, which is its Group.
typedef struct Term {
    uint64_t selector;
    uint32_t text;
    uint32_t value; // or a field's index, for the name of a part
} Term;

// Each array of the structs above, such as `isa_slots`, with its length, such as `isa_slots_count`.
#include "gen/isa_arrays.h"

static inline const char *isa_string(uint32_t offset) {
    return isa_strings + offset;
}

static inline const Shape *form_shape(const Form *form) {
    return &isa_shapes[form->shape];
}

static inline const Slot *shape_slots(const Shape *shape) {
    return &isa_slots[shape->first_slot];
}

static inline const Option *shape_options(const Shape *shape) {
    return &isa_options[shape->first_option];
}

// A mnemonic with copies of the forms that one target has. Those of the tables lie far apart, among other targets'.
typedef struct TargetMnemonic {
    Mnemonic mnemonic;
    uint16_t count, first_slot;
    Form forms[];
} TargetMnemonic;

// The encoder reaches each of these through the one before. Asked for together, they arrive while operands are parsed.
static inline void mnemonic_prefetch(const Mnemonic *mnemonic) {
    if (!mnemonic->has_own_forms)
        return;
    const TargetMnemonic *own = (const TargetMnemonic *)mnemonic;
    __builtin_prefetch(form_shape(own->forms));
    __builtin_prefetch(&isa_slots[own->first_slot]);
    __builtin_prefetch(&isa_slots[own->first_slot + 1].plain);
    __builtin_prefetch(&isa_slots[own->first_slot + 2].plain);
}

__attribute__((always_inline)) static inline const OperandWord *isa_word(const char *text, size_t length) {
    enum { BUCKETS = 1024 };
    if (!length)
        return NULL;
    const uint16_t *bucket = &isa_word_starts[(size_t)(text[0] + 31 * text[length - 1] + 127 * length) % BUCKETS];
    for (const OperandWord *word = &isa_words[bucket[0]]; word < &isa_words[bucket[1]]; word++) {
        if (word->length == length && text_equal(isa_string(word->text), text, length))
            return word;
    }
    return NULL;
}

// The first of the mnemonic's forms that the target has, or NULL.
const Form *isa_first_form(const Target *target, const Mnemonic *mnemonic);

// Whether one of those forms has both options, which may be the same.
bool isa_takes_options(const Target *target, const Mnemonic *mnemonic, OptionId first, OptionId second);

// Walks the names that the target has in a group: pass NULL for the first. NULL after the last.
const Term *isa_next_term(const Target *target, Group group, const Term *previous);
const Term *isa_find_term(const Target *target, Group group, const char *text, size_t length);
const Term *isa_term_for(const Target *target, Group group, uint32_t value);

// The modifier that gives an option the value that it has in these words. False if no keyword can.
bool isa_read_option(const Target *target, const Option *option, const uint32_t *words, Modifier *modifier);

// The shape's option of that id, or NULL.
static inline const Option *shape_option(const Shape *shape, OptionId id) {
#ifdef __SSE2__
    __m128i ids = _mm_loadu_si128((const __m128i *)(const void *)shape->option_ids);
    unsigned found = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(ids, _mm_set1_epi8((char)(id + 1))));
    return found ? shape_options(shape) + __builtin_ctz(found) : NULL;
#else
    const uint8_t *found = memchr(shape->option_ids, (int)id + 1, sizeof shape->option_ids);
    return found ? shape_options(shape) + (found - shape->option_ids) : NULL;
#endif
}
// What that option's field holds; 0 if the shape has none.
uint32_t shape_option_value(const Shape *shape, const uint32_t *words, OptionId id);

// How many registers an operand has, given the options in the words. Zero stands for `off`.
#define DECLARE_SIZING(id, name)                                                                                       \
    unsigned sizing_##name(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words);
EACH_SIZING(DECLARE_SIZING)
unsigned slot_sized(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words);

// Where a constant stands for every element of a matrix, so does a value that the hardware supplies.
static inline bool slot_fits_special(const Slot *slot, const Special *special, unsigned count) {
    return (count >= special->least && count <= special->most) ||
           (special->class & CLASS_SUPPLIED && slot->accepts & (CLASS_VGPR | CLASS_AGPR));
}

static inline unsigned slot_count(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    return slot->sizing ? slot_sized(target, shape, slot, words) : slot->count;
}

#endif
