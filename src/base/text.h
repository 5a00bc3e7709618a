// Comparing short texts without a call.
#ifndef TIDEASM_BASE_TEXT_H
#define TIDEASM_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Of ASCII alone, whatever the locale.
static inline int text_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

static inline uint64_t text_load(const char *at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

// Two loads, which may overlap, cover a name of the usual lengths.
static inline bool text_equal(const char *a, const char *b, size_t length) {
    if (length - 8 <= 8)
        return !((text_load(a, 8) ^ text_load(b, 8)) | (text_load(a + length - 8, 8) ^ text_load(b + length - 8, 8)));
    if (length - 4 < 4)
        return !((text_load(a, 4) ^ text_load(b, 4)) | (text_load(a + length - 4, 4) ^ text_load(b + length - 4, 4)));
    return memcmp(a, b, length) == 0;
}

#endif
