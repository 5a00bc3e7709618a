#include "syntax/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "syntax/expr.h"
#include "unit/unit.h"

// No halfway point between two doubles has more significant digits than this.
enum { FLOAT_DIGITS = 780, EXPONENT_CAP = 100000 };

static char lower(char c) {
    return (char)(c | 0x20);
}

static const char *past_digits(const char *at, unsigned base) {
    while (number_digit(*at) < base)
        at++;
    return at;
}

static const char *read_exponent(const char *at, long *exponent) {
    bool negative = *at == '-';
    at += *at == '-' || *at == '+';
    for (; scan_is(*at, CHAR_DIGIT); at++)
        if (*exponent < EXPONENT_CAP)
            *exponent = *exponent * 10 + (*at - '0');
    if (negative)
        *exponent = -*exponent;
    return at;
}

// strtod takes its radix point from the locale, so it is given the digits without one.
static double convert(const char *digits, const char *end, bool hex, long exponent) {
    char text[FLOAT_DIGITS + 32] = "0x0";
    size_t first = hex ? 3 : 1, length = first;
    long step = hex ? 4 : 1;
    bool fraction = false, inexact = false;
    for (const char *at = digits; at < end; at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        exponent -= fraction ? step : 0;
        if (length >= FLOAT_DIGITS) {
            exponent += step;
            inexact |= *at != '0';
        } else if (length > first || *at != '0') {
            text[length++] = *at;
        }
    }
    // Up to 15 digits and their power of ten are both exact as doubles, so one division rounds correctly.
    if (!hex && length <= 15 && exponent <= 0 && exponent >= -22 && FLT_EVAL_METHOD == 0) {
        double whole = 0, divisor = 1;
        for (size_t i = first; i < length; i++)
            whole = whole * 10 + (text[i] - '0');
        for (; exponent < 0; exponent++)
            divisor *= 10;
        return whole / divisor;
    }
    (void)snprintf(text + length, sizeof text - length, "%d%c%ld", inexact, hex ? 'p' : 'e', exponent - step);
    return strtod(text, NULL);
}

bool scan_float(Scanner *s, double *real) {
    char first = scan_peek(s);
    const char *at = s->at;
    if (!scan_is(at[first == '.'], CHAR_DIGIT))
        return false;
    bool hex = first == '0' && lower(at[1]) == 'x';
    if (first == '0' && !hex && at[1] != '.')
        return false;
    unsigned base = hex ? 16 : 10;
    const char *digits = hex ? at + 2 : at, *end = past_digits(digits, base);
    bool has_point = *end == '.';
    if (has_point)
        end = past_digits(end + 1, base);
    bool has_exponent = lower(*end) == (hex ? 'p' : 'e');
    if (!has_exponent && (hex || !has_point))
        return false;
    long exponent = 0;
    const char *after = has_exponent ? read_exponent(end + 1, &exponent) : end;
    if (hex && (end - digits == has_point || !scan_is(after[-1], CHAR_DIGIT)))
        return false;
    if (first == '.' && !has_exponent && scan_is(*after, CHAR_NAME))
        return false;
    *real = convert(digits, end, hex, exponent);
    s->at = after;
    return true;
}

static bool parse_character(Unit *unit, Scanner *s, int64_t *number) {
    static const char letters[] = "bfnrt", codes[] = "\b\f\n\r\t";
    const char *from = s->at;
    s->at = scan_past_quote(from);
    if (s->at == from + 1)
        return unit_error(unit, scan_span(s, from), "a character constant is one character in quotes, such as 'a'");
    char c = s->at[-2];
    const char *letter = from[1] == '\\' ? strchr(letters, c) : NULL;
    *number = (unsigned char)(letter ? codes[letter - letters] : c);
    return true;
}

static const char *past_suffix(const char *at) {
    at += lower(*at) == 'u';
    at += lower(*at) == 'l';
    return at + (lower(*at) == 'l');
}

static bool parse_integer(Unit *unit, Scanner *s, int64_t *number) {
    const char *from = s->at, *digits = from;
    unsigned base = 10;
    if (*from == '0') {
        base = lower(from[1]) == 'x' ? 16 : lower(from[1]) == 'b' ? 2 : 8;
        digits += base == 8 ? 0 : 2;
    }
    uint64_t value = 0;
    bool overflow = false;
    const char *at = digits;
    for (; number_digit(*at) < base; at++) {
        overflow |= __builtin_mul_overflow(value, base, &value);
        overflow |= __builtin_add_overflow(value, number_digit(*at), &value);
    }
    s->at = past_suffix(at);
    if (at == digits || scan_is(*s->at, CHAR_NAME)) {
        while (scan_is(*s->at, CHAR_NAME))
            s->at++;
        return unit_error(unit, scan_span(s, from), "'%.*s' is not a number%s", (int)(s->at - from), from,
                          base == 8 && scan_is(*at, CHAR_DIGIT) ? ": a leading 0 makes it octal" : "");
    }
    if (overflow)
        return unit_error(unit, scan_span(s, from), "%.*s does not fit in 64 bits", (int)(s->at - from), from);
    *number = (int64_t)value;
    return true;
}

bool number_parse(Unit *unit, Scanner *s, int64_t *number) {
    if (*s->at == '\'')
        return parse_character(unit, s, number);
    double real;
    if (!scan_float(s, &real))
        return parse_integer(unit, s, number);
    memcpy(number, &real, sizeof real);
    return true;
}
