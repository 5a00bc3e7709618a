// Inst: one instruction, whether it came from text, from a Lua call or from bytes.
#ifndef TIDEASM_ISA_INST_H
#define TIDEASM_ISA_INST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/span.h"

enum { INST_MAX_OPERANDS = 12, INST_MAX_MODIFIERS = 14, INST_MAX_LIST = 13, INST_MAX_WORDS = 5 };

typedef enum RegisterFile { FILE_SGPR, FILE_VGPR, FILE_AGPR, FILE_TTMP, FILE_SPECIAL } RegisterFile;

// A range of 32-bit registers. In FILE_SPECIAL, `index` counts the special registers of the ISA description.
typedef struct Register {
    uint16_t file, count;
    uint32_t index;
} Register;

typedef enum OperandKind {
    OPERAND_REGISTER,
    OPERAND_INTEGER,
    OPERAND_FLOAT,
    OPERAND_SYMBOLIC, // an expression whose value is not known yet
    OPERAND_LIST,     // the scattered registers in the Inst's `list`
} OperandKind;

typedef enum OperandFlag {
    OPERAND_LIT = 1 << 0,    // lit(n): a literal even where an inline constant would do
    OPERAND_LIT64 = 1 << 1,  // lit64(n)
    OPERAND_LATE = 1 << 2,   // depends on labels or on a later definition, so it is always a literal
    OPERAND_STRICT = 1 << 3, // a number from a script: an integer is no float, and a float no integer
    OPERAND_NEG = 1 << 4,
    OPERAND_ABS = 1 << 5,
    OPERAND_SEXT = 1 << 6,
    OPERAND_LOW = 1 << 7,  // v1.l
    OPERAND_HIGH = 1 << 8, // v1.h
    OPERAND_BITS = 1 << 9, // an immediate in hexadecimal or binary, which stands for its bits whatever their sign
    OPERAND_SOURCE_MODIFIERS = OPERAND_NEG | OPERAND_ABS | OPERAND_SEXT,
    OPERAND_HALVES = OPERAND_LOW | OPERAND_HIGH,
} OperandFlag;

typedef struct Operand {
    uint8_t kind;
    uint16_t flags;
    Span span;
    union {
        Register reg;
        int64_t integer;
        double real;
        const struct Expr *expr;
    };
} Operand;

// A named modifier as it was written: `gds` has the value 1, `offset:16` the value 16.
typedef struct Modifier {
    const struct Keyword *keyword;
    const struct Expr *expr; // not NULL while the value is unknown
    int64_t value;
    Span span;
    uint8_t syntax; // the one that it was written in, if only some instructions take that
} Modifier;

// Only the first `operand_count` operands and `modifier_count` modifiers mean anything, and they come last, so
// whoever keeps many instructions can store the head (up to `operands`) and those alone.
typedef struct Inst {
    const struct Mnemonic *mnemonic;
    const struct Form *form; // the encoding that isa_encode chose
    // The Y half of a dual instruction, `x :: y`. The other two mean nothing while `y_mnemonic` is NULL.
    const struct Mnemonic *y_mnemonic;
    const struct Form *y_form;
    uint8_t y_first; // where its operands start; the modifiers are all its own
    uint8_t operand_count, modifier_count;
    uint8_t size;  // of `code`, in bytes
    bool symbolic; // some operand or modifier awaits its value, so its bits in `code` are zero
    uint8_t code[4 * INST_MAX_WORDS];
    uint8_t list_count; // means nothing unless an operand is an OPERAND_LIST, which at most one is
    Register list[INST_MAX_LIST];
    uint32_t unused[INST_MAX_WORDS]; // the value of the modifier `unused`, if it has that
    Operand operands[INST_MAX_OPERANDS];
    Modifier modifiers[INST_MAX_MODIFIERS];
} Inst;

static inline void inst_begin(Inst *inst, const struct Mnemonic *mnemonic) {
    inst->mnemonic = mnemonic;
    inst->form = NULL;
    inst->y_mnemonic = NULL;
    inst->operand_count = inst->modifier_count = 0;
}

// Ends the X half of a dual instruction. The operands and modifiers that are added from now on are the Y half's.
static inline void inst_begin_y(Inst *inst, const struct Mnemonic *mnemonic) {
    inst->y_mnemonic = mnemonic;
    inst->y_form = NULL;
    inst->y_first = inst->operand_count;
}

static inline size_t inst_size_before_modifiers(const Inst *inst) {
    return offsetof(Inst, operands) + inst->operand_count * sizeof(Operand);
}

static inline size_t inst_packed_size(const Inst *inst) {
    return inst_size_before_modifiers(inst) + inst->modifier_count * sizeof(Modifier);
}

static inline void inst_pack(const Inst *inst, char *packed) {
    size_t front = inst_size_before_modifiers(inst);
    memcpy(packed, inst, front);
    memcpy(packed + front, inst->modifiers, inst->modifier_count * sizeof(Modifier));
}

static inline void inst_unpack(Inst *inst, const char *packed) {
    memcpy(inst, packed, offsetof(Inst, operands));
    size_t front = inst_size_before_modifiers(inst);
    memcpy(inst, packed, front);
    memcpy(inst->modifiers, packed + front, inst->modifier_count * sizeof(Modifier));
}

#endif
