// Branches and loops in which lanes part ways, private arrays, and calls.
#include "case.h"

CASE(euclid, u32, u32) {
    while (b) {
        u32 rest = a % b;
        a = b, b = rest;
    }
    return a;
}

CASE(nested_loops, u32, u32) {
    u32 sum = 0;
    for (u32 i = 0; i < (a & 7); i++) {
        if (b >> i & 1)
            continue;
        for (u32 j = i; j < (c & 7); j++) {
            sum = sum * 31 + j;
            if (sum % 5 == 3)
                break;
            if (sum % 17 == 1)
                return ~sum;
        }
    }
    return sum;
}

CASE(escape_time, u32, f32) {
    f32 x = 0, y = 0;
    u32 steps = 0;
    for (; steps < 12 && x * x + y * y <= 4; steps++) {
        f32 next = x * x - y * y + a;
        y = 2 * x * y + b, x = next;
    }
    return steps;
}

CASE(choices, u64, u64) {
    switch (a % 9) {
    case 0: return b + c;
    case 1: b ^= c; // fall through
    case 2: return b << 3;
    case 5: return c ? b / c : 0;
    case 7: return b > c && a & 16 ? b : c;
    default: return a;
    }
}

// A loop that can be entered in its middle.
CASE(two_entries, u32, u32) {
    u32 left = a & 7;
    if (b & 1)
        goto middle;
    do {
        c = c * 3 + 1;
    middle:
        c ^= c >> 3;
    } while (left--);
    return c;
}

// The optimizer keeps a short array in registers, which it indexes, and a long one in scratch.
#define ARRAY(T, length)                                                                                               \
    CASE(array_##length##_##T, T, T) {                                                                                 \
        T values[length];                                                                                              \
        for (u32 i = 0; i < length; i++)                                                                               \
            values[i] = a + i * 3U * b;                                                                                \
        values[(u64)b % length] = c;                                                                                   \
        return values[(u64)c % length] ^ values[(u64)a % length];                                                      \
    }
ARRAY(u32, 4)
ARRAY(u32, 16)
ARRAY(u32, 32)
ARRAY(u32, 70)
ARRAY(u64, 8)
ARRAY(u64, 35)
ARRAY(u16, 37)
ARRAY(u8, 37)

CASE(private_widths, u32, u32) {
    volatile union {
        i8 bytes[32];
        i16 halves[16];
        u32 words[8];
        u32x4 quads[2];
    } memory;
    memory.quads[a & 1] = (u32x4){a, b, c, a ^ b};
    memory.quads[~a & 1] = (u32x4){c, ~a, ~b, 7};
    memory.bytes[b % 32] = (i8)c;
    memory.halves[c % 16] = (i16)(a >> 16);
    return (u32)memory.bytes[c % 32] + 3 * (u32)memory.halves[a % 16] + 5 * memory.words[b % 8];
}

static const CONSTANT u16 squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
static const CONSTANT i8 steps[] = {-128, -3, 5, 127};
EXPRESSION(tables, i32, u32, squares[a % 16] * steps[b % 4])

typedef struct Record {
    u64 words[12];
    u8 tag;
} Record;

CALLED Record filled(u64 seed) {
    Record record = {.tag = (u8)seed};
    for (u32 i = 0; i < 12; i++)
        record.words[i] = seed *= 0x9e3779b97f4a7c15;
    return record;
}

CALLED u64 picked(Record record, u64 index) {
    return record.words[index % 12] + record.tag;
}

CALLED u64 twice_picked(u64 seed, u64 index) {
    return picked(filled(seed), index) ^ (index & 1 ? picked(filled(index), seed) : 0);
}

GROUP_CASE(calls, u64, u64) {
    return c & 2 ? twice_picked(a, b) : c;
}

CALLED u32 sum_of(u32 a, u32 b) {
    return a + b;
}

CALLED u32 product_of(u32 a, u32 b) {
    return a * b;
}

GROUP_CASE(function_pointers, u32, u32) {
    u32 (*volatile function)(u32, u32) = c & 1 ? sum_of : product_of;
    return function(a, b);
}

CALLED u32 fibonacci(u32 n, u32 first) {
    return n < 2 ? first : fibonacci(n - 1, first) ^ 3 * fibonacci(n - 2, first + 1);
}

GROUP_CASE(recursion, u32, u32) {
    return fibonacci(a % 6, b);
}
