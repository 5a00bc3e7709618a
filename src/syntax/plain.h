// The operands that make up nearly all of a source, read without a call: v12, s[4:5], 64, 0xff.
//
// Each reader returns the place after what it read, or NULL where the text is anything more, even a space inside a
// range. The general parser then starts again from the same place, and it alone reports errors.
#ifndef TIDEASM_SYNTAX_PLAIN_H
#define TIDEASM_SYNTAX_PLAIN_H

#include "isa/inst.h"
#include "syntax/number.h"

// Up to three digits. A leading zero would make them octal inside a range.
static inline const char *plain_index(const char *at, unsigned *index) {
    unsigned value = (unsigned char)at[0] - (unsigned)'0', digit;
    if (value > 9)
        return NULL;
    at++;
    for (int i = 0; i < 2 && value && (digit = (unsigned char)*at - (unsigned)'0') <= 9; i++, at++)
        value = value * 10 + digit;
    *index = value;
    return at;
}

static inline const char *plain_register(const char *at, Register *reg) {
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
    return scan_is(*at, CHAR_NAME) ? NULL : at;
}

// An integer that is known to be a whole expression: a comma, the line's end or a modifier follows it.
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
    bool is_whole = *at == ',' || *at == '\n' || (*at == ' ' && at[1] >= 'a' && at[1] <= 'z');
    return is_whole && at > from && at - from < 16 ? at : NULL;
}

#endif
