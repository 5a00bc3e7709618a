#include "unit/value.h"

#include <inttypes.h>
#include <strings.h>

#include "base/elf.h"
#include "base/limits.h"
#include "unit/function.h"
#include "unit/gap.h"
#include "unit/unit.h"

// Arithmetic wraps at 64 bits. As in GNU as, a comparison that holds is -1, while && || and ! give 1.
static inline int64_t compute(Operator op, int64_t a, int64_t b) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (op) {
    case OP_NEGATE: return (int64_t)-x;
    case OP_COMPLEMENT: return ~a;
    case OP_NOT: return !a;
    case OP_LOGICAL_OR: return a || b;
    case OP_LOGICAL_AND: return a && b;
    case OP_EQUAL: return -(a == b);
    case OP_UNEQUAL: return -(a != b);
    case OP_LESS: return -(a < b);
    case OP_LESS_EQUAL: return -(a <= b);
    case OP_GREATER: return -(a > b);
    case OP_GREATER_EQUAL: return -(a >= b);
    case OP_ADD: return (int64_t)(x + y);
    case OP_SUBTRACT: return (int64_t)(x - y);
    case OP_OR: return a | b;
    case OP_OR_NOT: return a | ~b;
    case OP_XOR: return a ^ b;
    case OP_AND: return a & b;
    case OP_MULTIPLY: return (int64_t)(x * y);
    case OP_DIVIDE: return a / b;
    case OP_REMAINDER: return a % b;
    case OP_SHIFT_LEFT: return (int64_t)(x << (y & 63));
    case OP_SHIFT_RIGHT: return (int64_t)(x >> (y & 63));
    default: break;
    }
    return 0;
}

static inline bool is_wide_shift(Operator op, int64_t count) {
    return (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && (uint64_t)count > 63;
}

static inline bool compute_checked(Unit *unit, Span span, Operator op, int64_t *a, int64_t b) {
    if (op == OP_DIVIDE || op == OP_REMAINDER) {
        if (b == 0)
            return unit_error(unit, span, "division by zero");
        if (*a == INT64_MIN && b == -1)
            return unit_error(unit, span, "the quotient of -2^63 and -1 does not fit in 64 bits");
    }
    if (is_wide_shift(op, b)) {
        // A cached formula would not warn again, so this line is not cached.
        if (unit->symbols.quoting)
            return false;
        unit_warning(unit, "wide-shift", span, "a value has 64 bits, so a shift by %" PRId64 " is one by %" PRId64, b,
                     b & 63);
    }
    *a = compute(op, *a, b);
    return true;
}

static bool recompute(const Expr *expr, int64_t *number);

static inline bool recompute_operand(Value value, int64_t *number) {
    if (value.expr && value.expr->op != OP_SYMBOL)
        return recompute(value.expr, number);
    const Symbol *symbol = value.expr ? value.expr->symbol->name->symbol : NULL;
    *number = symbol ? symbol->value.number : value.number;
    return !symbol || (symbol->kind == SYMBOL_VALUE && !symbol->value.expr);
}

static bool recompute(const Expr *expr, int64_t *number) {
    int64_t a, b;
    if (expr->op < OP_NEGATE || !recompute_operand(expr->left, &a) || !recompute_operand(expr->right, &b) ||
        ((expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && b <= 0) || is_wide_shift(expr->op, b))
        return false;
    *number = compute(expr->op, a, b);
    return true;
}

bool value_recompute(Value formula, int64_t *number) {
    return recompute_operand(formula, number);
}

static unsigned height(Value value) {
    return value.expr ? value.expr->height : 0;
}

static bool too_deep(Unit *unit, Span span) {
    return unit_error(unit, span, "more than %d operations in a row wait for a symbol; define it first",
                      LIMIT_TREE_HEIGHT);
}

// Replaces `left` with a tree, and returns its root; NULL after an error.
static Expr *grow(Unit *unit, Span span, Operator op, Value *left, Value right) {
    unsigned below = height(*left) > height(right) ? height(*left) : height(right);
    if (below >= LIMIT_TREE_HEIGHT) {
        too_deep(unit, span);
        return NULL;
    }
    Expr *expr = arena_allocate(&unit->arena, sizeof *expr);
    *expr = (Expr){.op = op, .height = below + 1, .left = *left, .right = right};
    *left = (Value){0, expr};
    return expr;
}

bool value_apply(Unit *unit, Span span, Operator op, Value *left, Value right) {
    if (!left->expr && !right.expr)
        return compute_checked(unit, span, op, &left->number, right.number);
    return grow(unit, span, op, left, right) != NULL;
}

bool value_call(Unit *unit, Span span, const Function *function, const Value *arguments, unsigned count,
                Value *result) {
    if (function->arity && count != function->arity)
        return unit_error(unit, span, "%s takes %u arguments, not %u", function->name, function->arity, count);
    Expr *root = NULL;
    bool known = true;
    *result = (Value){0};
    for (unsigned i = count; i--;) {
        Value rest = *result;
        *result = arguments[i];
        known = known && !result->expr;
        root = grow(unit, span, i ? OP_ARGUMENT : OP_CALL, result, rest);
        if (!root)
            return false;
        root->function = function;
    }
    if (!known)
        return true;
    *result = (Value){0};
    return value_require(unit, span, (Value){0, root}, &result->number);
}

static const char *const SPECIFIERS[] = {
    [R_AMDGPU_ABS32_LO] = "abs32@lo",
    [R_AMDGPU_ABS32_HI] = "abs32@hi",
    [R_AMDGPU_ABS64] = "abs64",
    [R_AMDGPU_REL64] = "rel64",
    [R_AMDGPU_GOTPCREL] = "gotpcrel",
    [R_AMDGPU_GOTPCREL32_LO] = "gotpcrel32@lo",
    [R_AMDGPU_GOTPCREL32_HI] = "gotpcrel32@hi",
    [R_AMDGPU_REL32_LO] = "rel32@lo",
    [R_AMDGPU_REL32_HI] = "rel32@hi",
};

Specifier specifier_named(const char *name, size_t length) {
    for (size_t i = 0; i < sizeof SPECIFIERS / sizeof *SPECIFIERS; i++)
        if (SPECIFIERS[i] && strlen(SPECIFIERS[i]) == length && !strncasecmp(SPECIFIERS[i], name, length))
            return (Specifier)i;
    return R_AMDGPU_NONE;
}

const char *specifier_name(Specifier specifier) {
    return SPECIFIERS[specifier];
}

bool value_specify(Unit *unit, Span span, Specifier specifier, Value *value) {
    if (!value->expr)
        return unit_error(unit, span, "@%s asks for a relocation, so it needs a symbol, and this is a number",
                          SPECIFIERS[specifier]);
    Expr *expr = grow(unit, span, OP_SPECIFY, value, (Value){0});
    if (expr)
        expr->specifier = specifier;
    return expr != NULL;
}

// Takes out a pair of symbols whose distance is known.
static void cancel(Unit *unit, Symbol **plus, Symbol **minus, int64_t *number) {
    const Symbol *p = *plus, *m = *minus;
    if (!p || !m || (p != m && (!p->section || p->section != m->section)))
        return;
    if (p->gaps != m->gaps && unit->sections.spares_gaps)
        return;
    int64_t shift = p->gaps != m->gaps ? gaps_commit(unit, p, m) : 0;
    *number = compute(OP_ADD, *number, p->value.number - m->value.number + shift);
    *plus = *minus = NULL;
}

// Of two symbols in the way, an undefined one is the one to tell the user about.
static Symbol *culprit(Symbol *a, Symbol *b) {
    return !a || (b && a->kind != SYMBOL_UNDEFINED) ? b : a;
}

static Sum opaque(Sum a, Sum b) {
    return (Sum){.plus = culprit(culprit(a.plus, a.minus), culprit(b.plus, b.minus)), .opaque = true};
}

static Sum negated(Sum a) {
    return a.opaque || a.specifier ? opaque(a, a)
                                   : (Sum){.plus = a.minus, .minus = a.plus, .number = compute(OP_NEGATE, a.number, 0)};
}

static Sum added(Unit *unit, Sum a, Sum b) {
    if (a.opaque || b.opaque)
        return opaque(a, b);
    int64_t number = compute(OP_ADD, a.number, b.number);
    if (!a.specifier)
        cancel(unit, &a.plus, &b.minus, &number);
    if (!b.specifier)
        cancel(unit, &b.plus, &a.minus, &number);
    if ((a.plus && b.plus) || (a.minus && b.minus))
        return opaque(a, b);
    return (Sum){.plus = a.plus ? a.plus : b.plus,
                 .minus = a.minus ? a.minus : b.minus,
                 .alias = a.plus ? a.alias : b.alias,
                 .number = number,
                 .specifier = a.plus ? a.specifier : b.specifier};
}

static bool resolve(Unit *unit, Span span, unsigned depth, Value value, Sum *sum);

// The result is remembered until the next definition, or symbols that share symbols would take exponential time.
static bool resolve_symbol(Unit *unit, Span span, unsigned depth, Symbol *symbol, Sum *sum) {
    if (symbol->kind != SYMBOL_VALUE) {
        *sum = (Sum){.plus = symbol};
        return true;
    }
    if (symbol->epoch != unit->symbols.epoch) {
        if (symbol->resolving)
            return unit_error(unit, span, "'%s' is defined in terms of itself", symbol->name->text);
        symbol->resolving = true;
        bool resolved = resolve(unit, span, depth + 1, symbol->value, &symbol->sum);
        symbol->resolving = false;
        if (!resolved)
            return false;
        symbol->epoch = unit->symbols.epoch;
        if (sum_is_number(&symbol->sum))
            symbol->value = (Value){symbol->sum.number, NULL};
    }
    *sum = symbol->sum;
    if (sum_is_address(sum))
        sum->alias = symbol;
    return true;
}

static bool resolve_call(Unit *unit, Span span, unsigned depth, const Expr *call, Sum *sum) {
    const Function *function = call->function;
    int64_t numbers[FUNCTION_MOST_ARGUMENTS] = {0};
    unsigned count = 0;
    for (const Expr *link = call; link; link = link->right.expr) {
        if (!resolve(unit, span, depth + 1, link->left, sum))
            return false;
        if (!sum_is_number(sum)) {
            *sum = opaque(*sum, *sum);
            return true;
        }
        numbers[count++] = sum->number;
        if (count < (function->arity ? function->arity : 2))
            continue;
        const char *problem = function_compute(function, &unit->target, numbers, &sum->number);
        if (problem)
            return unit_error(unit, span, "%s %s", function->name, problem);
        numbers[0] = sum->number;
        count = 1;
    }
    return true;
}

// The linker is asked about the symbol that was written, even if that is only another name for a number or a label.
static bool resolve_specified(Unit *unit, Span span, unsigned depth, const Expr *expr, Sum *sum) {
    if (!resolve(unit, span, depth + 1, expr->left, sum))
        return false;
    const Expr *operand = expr->left.expr;
    if (operand->op == OP_SYMBOL && !sum->opaque && !sum->minus && !(sum->plus && sum->plus->kind == SYMBOL_UNDEFINED))
        *sum = (Sum){.plus = operand->symbol};
    if (sum->specifier || sum->minus)
        *sum = opaque(*sum, *sum);
    else if (sum->plus)
        sum->specifier = expr->specifier;
    return true;
}

static bool resolve(Unit *unit, Span span, unsigned depth, Value value, Sum *sum) {
    const Expr *expr = value.expr;
    *sum = (Sum){.number = value.number};
    if (!expr)
        return true;
    if (depth > LIMIT_TREE_HEIGHT)
        return too_deep(unit, span);
    if (expr->op == OP_SYMBOL)
        return resolve_symbol(unit, span, depth, expr->symbol, sum);
    if (expr->op == OP_CALL)
        return resolve_call(unit, span, depth, expr, sum);
    if (expr->op == OP_SPECIFY)
        return resolve_specified(unit, span, depth, expr, sum);
    Sum right;
    if (!resolve(unit, span, depth + 1, expr->left, sum) || !resolve(unit, span, depth + 1, expr->right, &right))
        return false;
    if (sum_is_number(sum) && sum_is_number(&right))
        return compute_checked(unit, span, expr->op, &sum->number, right.number);
    switch (expr->op) {
    case OP_ADD: *sum = added(unit, *sum, right); break;
    case OP_SUBTRACT: *sum = added(unit, *sum, negated(right)); break;
    case OP_NEGATE: *sum = negated(*sum); break;
    default: *sum = opaque(*sum, right);
    }
    return true;
}

bool value_resolve(Unit *unit, Span span, Value value, Sum *sum) {
    unit->symbols.epoch += unit->sections.has_open_gaps; // what symbols remember may have spared the gaps
    unit->sections.spares_gaps = false;
    return resolve(unit, span, 0, value, sum);
}

bool value_resolve_final(Unit *unit, Span span, Value value, Sum *sum) {
    bool before = unit->sections.spares_gaps;
    unit->sections.spares_gaps = true;
    bool resolved = resolve(unit, span, 0, value, sum);
    unit->sections.spares_gaps = before;
    return resolved;
}

bool value_require(Unit *unit, Span span, Value value, int64_t *number) {
    Sum sum;
    if (!value_resolve(unit, span, value, &sum))
        return false;
    *number = sum.number;
    if (sum_is_number(&sum))
        return true;
    const Symbol *symbol = culprit(sum.plus, sum.minus);
    const char *name = symbol->name->text;
    if (symbol->kind == SYMBOL_REGISTER)
        return unit_error(unit, span, "'%s' names a register, and a number is needed here", name);
    if (symbol->kind == SYMBOL_LABEL)
        return unit_error(unit, span, "'%s' is an address, and a number is needed here; subtract another label", name);
    if (unit->diagnostics.revisited)
        return unit_error(unit, span, "'%s' is never defined", name);
    return unit_error(unit, span, "'%s' is not defined, and its value is needed here; define it first", name);
}

bool sum_is_address(const Sum *sum) {
    return !sum->opaque && !sum->specifier && !sum->minus && sum->plus && sum->plus->kind == SYMBOL_LABEL;
}

uint64_t sum_offset(const Sum *sum) {
    return (uint64_t)sum->plus->value.number + (uint64_t)sum->number;
}
