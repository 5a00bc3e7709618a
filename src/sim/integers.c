// The operations on integers and bits: what the rows of integers.def call.
#include "isa/field.h"
#include "sim/operation.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))
#define RELATE(a, b) ((a) < (b) ? RELATION_LESS : (a) == (b) ? RELATION_EQUAL : RELATION_GREATER)

static inline int64_t i24(uint32_t value) {
    return (int32_t)(value << 8) >> 8;
}

static inline int64_t u24(uint32_t value) {
    return value & 0xffffff;
}

static inline uint32_t halves(uint32_t low, uint32_t high) {
    return (low & 0xffff) | high << 16;
}

static inline int64_t clamped(int64_t value, int64_t least, int64_t most) {
    return MIN(MAX(value, least), most);
}

static inline uint64_t field(uint64_t shifted, unsigned width) {
    return shifted & low_bits(width);
}

static inline int64_t signed_field(int64_t shifted, unsigned width) {
    return !width ? 0 : width < 64 ? sign_extend((uint64_t)shifted, width) : shifted;
}

// Each is -1 if there is no such bit.
static inline int lowest_one(uint64_t value) {
    return value ? __builtin_ctzll(value) : -1;
}

static inline int leading_zeros(uint64_t value) {
    return value ? __builtin_clzll(value) : -1;
}

static uint64_t reversed(uint64_t value) {
    value = (value >> 1 & 0x5555555555555555) | (value & 0x5555555555555555) << 1;
    value = (value >> 2 & 0x3333333333333333) | (value & 0x3333333333333333) << 2;
    return __builtin_bswap64((value >> 4 & 0x0f0f0f0f0f0f0f0f) | (value & 0x0f0f0f0f0f0f0f0f) << 4);
}

// For each group of `from` bits, `to` bits that are all set if any of the group is.
static uint64_t regroup(uint64_t value, unsigned from, unsigned to) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / MAX(from, to); i++)
        result |= value >> i * from & low_bits(from) ? low_bits(to) << i * to : 0;
    return result;
}

static uint32_t permuted(uint64_t bytes, uint32_t selectors) {
    uint32_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        unsigned pick = selectors >> at & 0xff;
        bool is_full = pick > 12 || (pick >= 8 && pick < 12 && bytes >> (16 * (pick - 8) + 15) & 1);
        result |= (uint32_t)(pick < 8 ? bytes >> 8 * pick & 0xff : is_full ? 0xff : 0) << at;
    }
    return result;
}

static inline uint32_t by_truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
    return result;
}

// The sum of the differences of elements. If `masks`, those that are 0 in b do not count.
static inline int64_t differences(uint32_t a, uint32_t b, unsigned width, bool masks) {
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width) {
        int64_t x = (int64_t)field(a >> at, width), y = (int64_t)field(b >> at, width);
        sum += masks && !y ? 0 : MAX(x - y, y - x);
    }
    return sum;
}

static uint64_t sliding_differences(uint64_t a, uint32_t b, uint64_t c, bool masks) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (((uint64_t)differences((uint32_t)(a >> 8 * i), b, 8, masks) + (c >> 16 * i)) & 0xffff) << 16 * i;
    return result;
}

static uint64_t two_differences(uint64_t a, uint32_t b, uint64_t c) {
    uint64_t low = (uint64_t)differences((uint32_t)a, b, 8, true) + c;
    return (uint32_t)low | ((uint64_t)differences((uint32_t)(a >> 8), b, 8, true) + (c >> 32)) << 32;
}

static uint32_t averages(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned at = 0; at < 32; at += 8)
        result |= ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) >> 1 << at;
    return result;
}

// Each byte, saturated to 4 bits.
static uint32_t nibbles(uint32_t bytes, bool is_signed) {
    uint32_t result = 0;
    for (unsigned at = 0; at < 16; at += 4, bytes >>= 8)
        result |= (uint32_t)(is_signed ? clamped(sign_extend(bytes, 8), -8, 7) & 15 : MIN(bytes & 0xff, 15)) << at;
    return result;
}

// Bit 0 of `signs` says that the elements of a are signed, and bit 1 those of b.
static inline int64_t dot(uint32_t a, uint32_t b, unsigned width, unsigned signs) {
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum += (signs & 1 ? sign_extend(a >> at, width) : (int64_t)field(a >> at, width)) *
               (signs & 2 ? sign_extend(b >> at, width) : (int64_t)field(b >> at, width));
    return sum;
}

// Bit 64 of a signed sum is its sign before it wraps.
static inline bool is_sum_negative(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? a < 0 : sum < 0;
}

#define LIST integer_operations
#define TABLE "sim/integers.def"
#include "sim/define.h"
