// Comparing and hashing short texts without a call.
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

static inline uint64_t text_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

// The last load of each length overlaps the one before it, so none passes the end and no loop counts bytes.
static inline uint32_t text_hash(const char *text, size_t length) {
    uint64_t hash = length;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            hash = text_mix(hash, text_load(text + i, 8));
        hash = text_mix(hash, text_load(text + length - 8, 8));
    } else if (length >= 4) {
        hash = text_mix(hash, text_load(text, 4) << 32 | text_load(text + length - 4, 4));
    } else if (length) {
        hash = text_mix(hash, text_load(text, 1) << 24 | text_load(text + length / 2, 1) << 16 |
                                  text_load(text + length - 1, 1) << 8);
    }
    return (uint32_t)text_mix(hash, 0);
}

#endif
