// The operands that make up nearly all of a source, read without a call: v12, -|v1.h|, s[4:5], 64, 0xff, [0,1].
//
// Each reader returns the position after what it read, or NULL where the text is anything more, even a space inside a
// range. The general parser then starts again from the same position, and it alone reports errors.
#ifndef TIDEASM_SYNTAX_PLAIN_H
#define TIDEASM_SYNTAX_PLAIN_H

#include "isa/inst.h"
#include "syntax/number.h"
#include "syntax/operand.h"

// Whether what was read is known to be whole: a comma, the line's end or a modifier follows it.
static inline bool plain_ends(const char *at) {
    return *at == ',' || *at == '\n' || (*at == ' ' && at[1] >= 'a' && at[1] <= 'z');
}

// Adds the digit at `*at`, if there is one, with no branch: how long a register's number is cannot be predicted.
static inline unsigned plain_digit(const char **at, unsigned value) {
    unsigned digit = (unsigned char)**at - (unsigned)'0', is_digit = digit <= 9;
    *at += is_digit;
    return value + (-is_digit & (9 * value + digit));
}

// Up to three digits. None may follow a leading zero, which makes them octal inside a range.
static inline const char *plain_index(const char *at, unsigned *index) {
    unsigned value = (unsigned char)*at++ - (unsigned)'0';
    *index = 0;
    if (value - 1 > 8)
        return value ? NULL : at;
    // The second digit is nearly always there, so a branch on it costs less than arithmetic would.
    unsigned second = (unsigned char)*at - (unsigned)'0';
    if (second <= 9) {
        at++;
        value = plain_digit(&at, value * 10 + second);
    }
    *index = value;
    return at;
}

__attribute__((always_inline)) static inline const char *plain_register(const char *at, Register *reg) {
    if (*at != 'v' && *at != 's')
        return NULL;
    uint8_t file = *at == 'v' ? FILE_VGPR : FILE_SGPR;
    unsigned first, last;
    if (at[1] != '[') {
        if (!(at = plain_index(at + 1, &first)))
            return NULL;
        last = first;
    } else if (!(at = plain_index(at + 2, &first)) || *at != ':' || !(at = plain_index(at + 1, &last)) ||
               *at++ != ']' || last - first >= 32) {
        return NULL;
    }
    *reg = (Register){file, (uint8_t)(last - first + 1), (uint16_t)first};
    return at;
}

static inline const char *plain_integer(const char *at, int64_t *integer) {
    const char *from = at;
    uint64_t value = 0;
    unsigned digit;
    if (at[0] == '0' && at[1] == 'x') {
        for (from = at += 2; (digit = number_digit(*at)) < 16; at++)
            value = value << 4 | digit;
    } else if (*at == '0') {
        at++;
    } else {
        for (; (digit = (unsigned char)*at - (unsigned)'0') <= 9; at++)
            value = value * 10 + digit;
    }
    *integer = (int64_t)value;
    return at > from && at - from < 16 ? at : NULL;
}

// A register with a half, neg or abs.
static inline const char *plain_source(const char *at, Operand *operand) {
    bool neg = *at == '-', abs = at[neg] == '|';
    if (!(at = plain_register(at + neg + abs, &operand->reg)))
        return NULL;
    unsigned half = parse_half(at);
    at += half ? 2 : 0;
    operand->kind = OPERAND_REGISTER;
    operand->flags = (uint16_t)(half | (neg ? OPERAND_NEG : 0) | (abs ? OPERAND_ABS : 0));
    return !abs || *at++ == '|' ? at : NULL;
}

// Sets all of the operand but its span.
static inline const char *plain_operand(const char *at, Operand *operand, bool takes_numbers) {
    const char *end = plain_register(at, &operand->reg);
    operand->kind = OPERAND_REGISTER;
    operand->flags = 0;
    if (end && plain_ends(end))
        return end;
    if (end || *at == '-' || *at == '|') {
        end = plain_source(at, operand);
    } else if (takes_numbers && scan_is(*at, CHAR_DIGIT)) {
        operand->kind = OPERAND_INTEGER;
        end = plain_integer(at, &operand->integer);
    }
    return end && plain_ends(end) ? end : NULL;
}

// A list of single digits.
static inline const char *plain_list(const char *at, ListShape shape, int64_t *value) {
    uint64_t elements = 0;
    unsigned count = 0;
    for (char before = '['; *at == before && count < shape.most; before = ',', at += 2) {
        uint64_t element = (unsigned char)at[1] - (unsigned)'0';
        if (element >> shape.width)
            return NULL;
        elements |= element << shape.width * count++;
    }
    *value = (int64_t)elements;
    return count && count >= shape.least && *at == ']' ? at + 1 : NULL;
}

#endif
