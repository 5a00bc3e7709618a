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

typedef struct Expr {
    Operator op;
    unsigned height;       // of the tree from here, which bounds the recursion over it
    struct Symbol *symbol; // of OP_SYMBOL
    Value left, right;     // a unary operator has only `left`
} Expr;

// What a value comes to with the symbols defined so far: plus - minus + number, where either symbol may be NULL.
typedef struct Sum {
    struct Symbol *plus, *minus;
    int64_t number;
    bool opaque; // it has no such form, and `plus` is one of the symbols in the way
} Sum;

// Replaces `left` with `left op right`. A unary operator ignores `right`.
bool value_apply(struct Unit *unit, Span span, Operator op, Value *left, Value right);

// False after an error, such as a division by zero or a symbol that is defined by itself.
bool value_resolve(struct Unit *unit, Span span, Value value, Sum *sum);

// The number that a value must be by now; otherwise an error that names the symbol in the way.
bool value_require(struct Unit *unit, Span span, Value value, int64_t *number);

static inline bool sum_is_number(const Sum *sum) {
    return !sum->plus && !sum->minus;
}

#endif
