// Parses one operand: a register or a number, with its source modifiers.
#include "syntax/operand.h"

#include "syntax/expr.h"
#include "unit/unit.h"

// A distance between labels is a literal whether they come before or after, as in llvm-mc.
static bool parse_expression(Unit *unit, Scanner *s, Operand *operand, bool in_bars) {
    Value value;
    unsigned distances = unit->symbols.distances;
    if (!(in_bars ? expr_parse_primary(unit, s, &value) : expr_parse(unit, s, &value)))
        return false;
    if (unit->symbols.distances != distances)
        operand->flags |= OPERAND_LATE;
    operand->kind = value.expr ? OPERAND_SYMBOLIC : OPERAND_INTEGER;
    if (value.expr)
        operand->expr = value.expr;
    else
        operand->integer = value.number;
    return true;
}

// A float stands alone, with at most a minus sign: in an expression it would be its bits.
static bool parse_number(Unit *unit, Scanner *s, Operand *operand, bool in_bars) {
    Scanner ahead = *s;
    bool negative = scan_accept(&ahead, '-');
    if (!scan_float(&ahead, &operand->real))
        return parse_expression(unit, s, operand, in_bars);
    *s = ahead;
    operand->kind = OPERAND_FLOAT;
    operand->real = negative ? -operand->real : operand->real;
    return true;
}

static Parsed parse_register_operand(Unit *unit, Scanner *s, Operand *operand) {
    Parsed parsed = parse_register(unit, s, &operand->reg);
    operand->kind = OPERAND_REGISTER;
    if (parsed == PARSED_OK && parse_half(s->at)) {
        operand->flags |= (uint16_t)parse_half(s->at);
        s->at += 2;
    }
    return parsed;
}

static bool parse_value(Unit *unit, Scanner *s, Operand *operand, bool in_bars) {
    Parsed parsed = parse_register_operand(unit, s, operand);
    if (parsed != PARSED_NOTHING)
        return parsed == PARSED_OK;
    const char *from = s->at;
    if (*from == 'l')
        operand->flags |= scan_call(s, "lit") ? OPERAND_LIT : scan_call(s, "lit64") ? OPERAND_LIT64 : 0;
    if (s->at == from)
        return parse_number(unit, s, operand, in_bars);
    parsed = parse_register(unit, s, &operand->reg);
    if (parsed != PARSED_NOTHING)
        return parsed == PARSED_OK && unit_error(unit, scan_span(s, from), "a literal is a number, not a register");
    return parse_number(unit, s, operand, false) && parse_expect(unit, s, ')');
}

static bool parse_magnitude(Unit *unit, Scanner *s, Operand *operand) {
    bool in_bars = scan_accept(s, '|');
    if (!in_bars && !scan_call(s, "abs"))
        return parse_value(unit, s, operand, false);
    operand->flags |= OPERAND_ABS;
    return parse_value(unit, s, operand, in_bars) && parse_expect(unit, s, in_bars ? '|' : ')');
}

// Before a register or an absolute value a minus sign is the modifier neg; before a number it is part of it.
static Parsed parse_after_minus(Unit *unit, Scanner *s, Operand *operand) {
    Scanner after = {s->at + 1, s->start}, ahead = after;
    if (scan_peek(&after) == '-')
        return parsed_if(unit_error(unit, scan_span(&after, s->at), "two minus signs are unclear here; write neg(-x)"));
    Parsed parsed = *after.at == '|' || scan_call(&ahead, "abs") ? parsed_if(parse_magnitude(unit, &after, operand))
                                                                 : parse_register_operand(unit, &after, operand);
    if (parsed != PARSED_NOTHING) {
        *s = after;
        operand->flags |= OPERAND_NEG;
    }
    return parsed;
}

static bool parse_modified(Unit *unit, Scanner *s, Operand *operand) {
    char first = scan_peek(s);
    Parsed parsed = first == '-' ? parse_after_minus(unit, s, operand) : PARSED_NOTHING;
    if (parsed != PARSED_NOTHING)
        return parsed == PARSED_OK;
    if (first == 'n' && scan_call(s, "neg")) {
        operand->flags |= OPERAND_NEG;
        return parse_magnitude(unit, s, operand) && parse_expect(unit, s, ')');
    }
    if (first == 's' && scan_call(s, "sext")) {
        operand->flags |= OPERAND_SEXT;
        return parse_value(unit, s, operand, false) && parse_expect(unit, s, ')');
    }
    return parse_magnitude(unit, s, operand);
}

bool parse_operand(Unit *unit, Scanner *s, Operand *operand) {
    const char *from = s->at;
    if (!parse_modified(unit, s, operand))
        return false;
    if (operand->kind == OPERAND_SYMBOLIC && operand->flags & OPERAND_SOURCE_MODIFIERS)
        return unit_error(unit, scan_span(s, from),
                          "neg, abs and sext need a register, or a number that is known here");
    return true;
}
