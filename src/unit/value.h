// Values: a number, or the tree of an expression that cannot be worked out yet.
#ifndef TIDEASM_UNIT_VALUE_H
#define TIDEASM_UNIT_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/span.h"

struct Unit;

typedef struct Value {
    int64_t number;
    const struct Expr *expr; // NULL when the value is known
} Value;

typedef enum Operator {
    OP_SYMBOL,
    OP_CALL,
    OP_ARGUMENT,
    OP_SPECIFY,
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT,
    OP_LOGICAL_OR,
    OP_LOGICAL_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_OR,
    OP_OR_NOT,
    OP_XOR,
    OP_AND,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
} Operator;

// What follows the @ after a symbol, as the R_AMDGPU_* relocation that it chooses; R_AMDGPU_NONE if nothing does.
typedef uint32_t Specifier;

// A unary operator and OP_SPECIFY have only `left`. In OP_CALL `left` is the first argument, and `right` leads through
// an OP_ARGUMENT of the same shape for each further one.
typedef struct Expr {
    Operator op;
    unsigned height; // of the tree from here, which bounds the recursion over it
    union {
        struct Symbol *symbol;           // of OP_SYMBOL
        const struct Function *function; // of OP_CALL
        Specifier specifier;             // of OP_SPECIFY
    };
    Value left, right;
} Expr;

// What a value comes to with the symbols defined so far: plus - minus + number, where either symbol may be NULL.
typedef struct Sum {
    struct Symbol *plus, *minus;
    struct Symbol *alias; // the symbol that was written, if `plus` is a label and was reached through it
    int64_t number;
    Specifier specifier; // of `plus`
    bool opaque;         // it has no such form, and `plus` is one of the symbols in the way
} Sum;

// Replaces `left` with `left op right`. A unary operator ignores `right`.
bool value_apply(struct Unit *unit, Span span, Operator op, Value *left, Value right);

// Calls a function, now if its arguments are known, and else when they are.
bool value_call(struct Unit *unit, Span span, const struct Function *function, const Value *arguments, unsigned count,
                Value *result);

// The specifier that is written so, without the first @ and in any case; or R_AMDGPU_NONE.
Specifier specifier_named(const char *name, size_t length);
const char *specifier_name(Specifier specifier);
// Puts the specifier on the symbol that the value refers to.
bool value_specify(struct Unit *unit, Span span, Specifier specifier, Value *value);

// False after an error, such as a division by zero or a symbol that is defined by itself.
bool value_resolve(struct Unit *unit, Span span, Value value, Sum *sum);
// The same, except that a distance across an open gap stays unresolved. See gap.h.
bool value_resolve_final(struct Unit *unit, Span span, Value value, Sum *sum);

// What a formula comes to with the numbers that its names have now. False, with nothing reported, if one has no number
// or an operation has no result.
bool value_recompute(Value formula, int64_t *number);

// The number that a value must be by now; otherwise an error that names the symbol in the way.
bool value_require(struct Unit *unit, Span span, Value value, int64_t *number);

static inline bool sum_is_number(const Sum *sum) {
    return !sum->plus && !sum->minus;
}

// Whether it is a label and a number; and if so, how far into the label's section that is.
bool sum_is_address(const Sum *sum);
uint64_t sum_offset(const Sum *sum);

#endif
