#include "syntax/expr.h"

#include "isa/tables.h"
#include "syntax/number.h"
#include "unit/limits.h"
#include "unit/unit.h"

// GNU's precedence, which is not C's: shifts bind as * does, and & | ^ bind tighter than + and -.
static const struct {
    char text[3];
    uint8_t precedence; // 0 for what is not a binary operator
} operators[] = {
    [OP_NEGATE] = {"-", 0},
    [OP_COMPLEMENT] = {"~", 0},
    [OP_NOT] = {"!", 0},
    [OP_LOGICAL_OR] = {"||", 1},
    [OP_LOGICAL_AND] = {"&&", 2},
    [OP_EQUAL] = {"==", 3},
    [OP_UNEQUAL] = {"!=", 3},
    [OP_LESS] = {"<", 3},
    [OP_LESS_EQUAL] = {"<=", 3},
    [OP_GREATER] = {">", 3},
    [OP_GREATER_EQUAL] = {">=", 3},
    [OP_ADD] = {"+", 4},
    [OP_SUBTRACT] = {"-", 4},
    [OP_OR] = {"|", 5},
    [OP_OR_NOT] = {"!", 5},
    [OP_XOR] = {"^", 5},
    [OP_AND] = {"&", 5},
    [OP_MULTIPLY] = {"*", 6},
    [OP_DIVIDE] = {"/", 6},
    [OP_REMAINDER] = {"%", 6},
    [OP_SHIFT_LEFT] = {"<<", 6},
    [OP_SHIFT_RIGHT] = {">>", 6},
};

static bool parse_binary(Unit *unit, Scanner *s, unsigned depth, unsigned precedence, Value *value);

// The binary operator at `at`, or OP_SYMBOL if there is none.
static Operator operator_at(const char *at) {
    switch (at[0]) {
    case '+': return OP_ADD;
    case '-': return OP_SUBTRACT;
    case '*': return OP_MULTIPLY;
    case '%': return OP_REMAINDER;
    case '^': return OP_XOR;
    case '/': return at[1] == '/' ? OP_SYMBOL : OP_DIVIDE;
    case '|': return at[1] == '|' ? OP_LOGICAL_OR : OP_OR;
    case '&': return at[1] == '&' ? OP_LOGICAL_AND : OP_AND;
    case '=': return at[1] == '=' ? OP_EQUAL : OP_SYMBOL;
    case '!': return at[1] == '=' ? OP_UNEQUAL : OP_OR_NOT;
    case '>': return at[1] == '>' ? OP_SHIFT_RIGHT : at[1] == '=' ? OP_GREATER_EQUAL : OP_GREATER;
    case '<': return at[1] == '<' ? OP_SHIFT_LEFT : at[1] == '=' ? OP_LESS_EQUAL : at[1] == '>' ? OP_UNEQUAL : OP_LESS;
    default: return OP_SYMBOL;
    }
}

// Reads a decimal or hexadecimal integer that is too short to overflow, which is nearly every number in a kernel.
static inline bool read_plain_integer(Scanner *s, Value *value) {
    const char *from = s->at, *at = from;
    uint64_t number = 0;
    if (at[0] != '0') {
        for (; scan_is(*at, CHAR_DIGIT); at++)
            number = number * 10 + (uint64_t)(*at - '0');
    } else if (at[1] == 'x' && number_digit(at[2]) < 16) {
        for (at += 2; number_digit(*at) < 16; at++)
            number = number << 4 | number_digit(*at);
    } else {
        at++;
    }
    if (at == from || at - from > 18 || scan_is(*at, CHAR_NAME))
        return false;
    s->at = at;
    *value = (Value){(int64_t)number, NULL};
    return true;
}

static bool parse_name(Unit *unit, Scanner *s, Value *value) {
    const char *from = s->at;
    size_t length = scan_name_length(from);
    s->at += length;
    if (length == 1 && *from == '.') {
        *value = symbol_here(unit);
        return true;
    }
    Name *name = name_intern(unit, from, length);
    const Term *constant = name->symbol ? NULL : isa_find_term(&unit->target, GROUP_CONSTANT, from, length);
    if (constant) {
        *value = (Value){constant->value, NULL};
        return true;
    }
    if (unit->probing && (!name->symbol || name->symbol->kind == SYMBOL_UNDEFINED))
        return false;
    Symbol *symbol = symbol_named(unit, name);
    if (symbol->kind == SYMBOL_REGISTER)
        return unit_error(unit, scan_span(s, from), "'%s' names a register, and a number is needed here",
                          symbol->name->text);
    *value = symbol_value(unit, symbol);
    return true;
}

static bool parse_term(Unit *unit, Scanner *s, unsigned depth, Value *value) {
    char c = scan_peek(s);
    const char *from = s->at;
    if (scan_is(from[c == '.'], CHAR_DIGIT) || c == '\'') {
        value->expr = NULL;
        return read_plain_integer(s, value) || number_parse(unit, s, &value->number);
    }
    if (scan_is(c, CHAR_NAME_START))
        return parse_name(unit, s, value);
    if (depth > LIMIT_PARENTHESES)
        return unit_error(unit, scan_span(s, from), "the expression is nested more than %d deep", LIMIT_PARENTHESES);
    if (c == '(' || c == '[') {
        char closer = c == '(' ? ')' : ']';
        s->at++;
        if (!parse_binary(unit, s, depth + 1, 1, value))
            return false;
        return scan_accept(s, closer) ||
               unit_error(unit, scan_span(s, s->at), "expected '%c' to close the '%c'", closer, c);
    }
    if (c == '-' || c == '+' || c == '~' || c == '!') {
        s->at++;
        if (!parse_term(unit, s, depth + 1, value))
            return false;
        Operator op = c == '-' ? OP_NEGATE : c == '~' ? OP_COMPLEMENT : OP_NOT;
        return c == '+' || value_apply(unit, scan_span(s, from), op, value, (Value){0});
    }
    size_t length = c == '\\' ? scan_name_length(from + 1) : 0;
    s->at += length ? length + 1 : 0;
    if (length)
        return unit_error(unit, scan_span(s, from), "no macro parameter is named '%.*s'", (int)length, from + 1);
    return unit_error(unit, scan_span(s, from), "expected a number, a symbol or '('");
}

// Adds to `value`, which began at `from`, all operators that bind at least as tightly as `precedence`.
static bool parse_operators(Unit *unit, Scanner *s, unsigned depth, unsigned precedence, const char *from,
                            Value *value) {
    for (;;) {
        const char *end = s->at;
        Operator op = scan_is(scan_peek(s), CHAR_OPERATOR) ? operator_at(s->at) : OP_SYMBOL;
        if (operators[op].precedence < precedence) {
            s->at = end;
            return true;
        }
        s->at += operators[op].text[1] ? 2 : 1;
        Value right = {0};
        if (!parse_binary(unit, s, depth, operators[op].precedence + 1u, &right) ||
            !value_apply(unit, scan_span(s, from), op, value, right))
            return false;
    }
}

static bool parse_binary(Unit *unit, Scanner *s, unsigned depth, unsigned precedence, Value *value) {
    scan_peek(s);
    const char *from = s->at;
    return parse_term(unit, s, depth, value) && parse_operators(unit, s, depth, precedence, from, value);
}

static bool has_label(const Expr *expr) {
    return expr && (expr->op == OP_SYMBOL ? expr->symbol->kind == SYMBOL_LABEL
                                          : has_label(expr->left.expr) || has_label(expr->right.expr));
}

// A tree may come to a number already, as the difference of two labels that are placed does.
static bool settle(Unit *unit, Span span, Value *value) {
    Sum sum;
    if (!value->expr)
        return true;
    if (!value_resolve(unit, span, *value, &sum))
        return false;
    if (sum_is_number(&sum)) {
        unit->distances += has_label(value->expr);
        *value = (Value){sum.number, NULL};
    }
    return true;
}

bool expr_parse(Unit *unit, Scanner *s, Value *value) {
    scan_peek(s);
    const char *from = s->at;
    if (read_plain_integer(s, value)) {
        if (!scan_is(*s->at, CHAR_OPERATOR | CHAR_BLANK))
            return true;
    } else if (!parse_term(unit, s, 0, value)) {
        return false;
    }
    return parse_operators(unit, s, 0, 1, from, value) && settle(unit, scan_span(s, from), value);
}

bool expr_parse_primary(Unit *unit, Scanner *s, Value *value) {
    scan_peek(s);
    const char *from = s->at;
    return parse_term(unit, s, 0, value) && settle(unit, scan_span(s, from), value);
}

bool expr_parse_known(Unit *unit, Scanner *s, int64_t *number) {
    scan_peek(s);
    const char *from = s->at;
    Value value = {0};
    if (!expr_parse(unit, s, &value))
        return false;
    *number = value.number;
    return !value.expr || value_require(unit, scan_span(s, from), value, number);
}

static void print_operand(Buffer *out, Value value) {
    if (!value.expr) {
        buffer_add_int(out, value.number);
        return;
    }
    bool bare = value.expr->op == OP_SYMBOL;
    buffer_add_string(out, bare ? "" : "(");
    expr_print(out, value.expr);
    buffer_add_string(out, bare ? "" : ")");
}

void expr_print(Buffer *out, const Expr *expr) {
    if (expr->op == OP_SYMBOL) {
        buffer_add(out, expr->symbol->name->text, expr->symbol->name->length);
    } else if (!operators[expr->op].precedence) {
        buffer_add_string(out, operators[expr->op].text);
        print_operand(out, expr->left);
    } else {
        print_operand(out, expr->left);
        if (expr->op != OP_ADD || expr->right.expr || expr->right.number >= 0)
            buffer_add_string(out, operators[expr->op].text);
        print_operand(out, expr->right);
    }
}
