// The lane patterns of ds_swizzle_b32, to and from text.
//
// With its top bit clear, the offset holds three 5-bit masks, and a lane reads from ((lane & and) | or) ^ xor.
// SWAP, REVERSE and BROADCAST are cases of that.
#include <inttypes.h>

#include "syntax/operand.h"
#include "unit/unit.h"

enum { QUAD_PERM = 0x8000, ROTATE = 0xc000, FFT = 0xe000, ROTATE_RIGHT = 1 << 10, LANES = 0x1f, LANE_BITS = 5 };

static int64_t masks(int64_t and_mask, int64_t or_mask, int64_t xor_mask) {
    return and_mask | or_mask << LANE_BITS | xor_mask << 2 * LANE_BITS;
}

static bool is_power_of_two(int64_t n) {
    return n > 0 && (n & (n - 1)) == 0;
}

static bool argument(Unit *unit, Scanner *s, const char *what, int64_t least, int64_t most, int64_t *value) {
    return parse_expect(unit, s, ',') && parse_within(unit, s, what, least, most, value);
}

static bool group_size(Unit *unit, Scanner *s, int64_t least, int64_t most, int64_t *size) {
    const char *from = s->at + 1;
    return argument(unit, s, "group size", least, most, size) &&
           (is_power_of_two(*size) ||
            unit_error(unit, scan_span(s, from), "group size %" PRId64 " is not a power of two", *size));
}

// Each pattern's parser gives its value, or -1 after an error.
static int64_t parse_quad_perm(Unit *unit, Scanner *s) {
    int64_t value = QUAD_PERM;
    for (int64_t i = 0, lane; i < 4; i++) {
        if (!argument(unit, s, "lane", 0, 3, &lane))
            return -1;
        value |= lane << 2 * i;
    }
    return value;
}

// A letter for each bit of the lane number, from the top: 0 and 1 force it, p preserves it and i inverts it.
static int64_t parse_bitmask_perm(Unit *unit, Scanner *s) {
    if (!parse_expect(unit, s, ',') || !parse_expect(unit, s, '"'))
        return -1;
    const char *from = s->at;
    s->at += strspn(from, "01pi");
    if (s->at != from + LANE_BITS || *s->at != '"') {
        unit_error(unit, scan_span(s, from - 1), "expected five of the letters 0, 1, p and i, in quotes");
        return -1;
    }
    s->at++;
    int64_t value = 0;
    for (int i = 0; i < LANE_BITS; i++)
        value = value << 1 | masks(from[i] == 'p' || from[i] == 'i', from[i] == '1', from[i] == 'i');
    return value;
}

typedef enum Pattern { BY_QUADS, BY_BITMASK, BY_BROADCAST, BY_SWAP, BY_REVERSE, BY_FFT, BY_ROTATE, PATTERNS } Pattern;
static const char *const names[PATTERNS] = {
    [BY_QUADS] = "QUAD_PERM", [BY_BITMASK] = "BITMASK_PERM", [BY_BROADCAST] = "BROADCAST",
    [BY_SWAP] = "SWAP",       [BY_REVERSE] = "REVERSE",      [BY_FFT] = "FFT",
    [BY_ROTATE] = "ROTATE",
};

static int64_t parse_arguments(Unit *unit, Scanner *s, Pattern pattern) {
    int64_t size, lane, right;
    switch (pattern) {
    case BY_QUADS: return parse_quad_perm(unit, s);
    case BY_BITMASK: return parse_bitmask_perm(unit, s);
    case BY_BROADCAST:
        if (!group_size(unit, s, 2, 32, &size) || !argument(unit, s, "lane", 0, size - 1, &lane))
            return -1;
        return masks(LANES + 1 - size, lane, 0);
    case BY_SWAP: return group_size(unit, s, 1, 16, &size) ? masks(LANES, 0, size) : -1;
    case BY_REVERSE: return group_size(unit, s, 2, 32, &size) ? masks(LANES, 0, size - 1) : -1;
    case BY_FFT: return argument(unit, s, "FFT mask", 0, LANES, &lane) ? FFT | lane : -1;
    default:
        if (!argument(unit, s, "direction", 0, 1, &right) || !argument(unit, s, "lane count", 0, LANES, &size))
            return -1;
        return ROTATE | (right ? ROTATE_RIGHT : 0) | size << LANE_BITS;
    }
}

static bool parse_pattern(Unit *unit, Scanner *s, int64_t *value) {
    const char *from = scan_skip(s);
    size_t length = scan_name(s);
    for (Pattern i = 0; i < PATTERNS; i++) {
        if (strlen(names[i]) != length || memcmp(names[i], from, length) != 0)
            continue;
        if ((i == BY_FFT || i == BY_ROTATE) && !target_has(&unit->target, FEATURE_SWIZZLE_ROTATE))
            return unit_error(unit, scan_span(s, from), "%s has no %s swizzle", unit->target.processor->name, names[i]);
        *value = parse_arguments(unit, s, i);
        return *value >= 0 && parse_expect(unit, s, ')');
    }
    return unit_error(unit, scan_span(s, from),
                      "expected QUAD_PERM, BITMASK_PERM, BROADCAST, SWAP, REVERSE, FFT or ROTATE");
}

Parsed parse_swizzle(Unit *unit, Scanner *s, Spelling *spelling) {
    return scan_call(s, "swizzle") ? parsed_if(parse_pattern(unit, s, &spelling->value)) : PARSED_NOTHING;
}

static bool print_masks(Buffer *out, uint32_t value) {
    uint32_t and_mask = value & LANES, or_mask = value >> LANE_BITS & LANES, xor_mask = value >> 2 * LANE_BITS & LANES;
    uint32_t size = LANES + 1 - and_mask;
    if (and_mask == LANES && !or_mask && is_power_of_two(xor_mask)) {
        buffer_add_format(out, "swizzle(SWAP,%u)", xor_mask);
    } else if (and_mask == LANES && !or_mask && xor_mask && is_power_of_two(xor_mask + 1)) {
        buffer_add_format(out, "swizzle(REVERSE,%u)", xor_mask + 1);
    } else if (size > 1 && is_power_of_two(size) && or_mask < size && !xor_mask) {
        buffer_add_format(out, "swizzle(BROADCAST,%u,%u)", size, or_mask);
    } else if (!(and_mask & or_mask) && !(xor_mask & ~and_mask)) {
        buffer_add_string(out, "swizzle(BITMASK_PERM,\"");
        for (uint32_t bit = 1 << (LANE_BITS - 1); bit; bit >>= 1)
            buffer_add_string(out, xor_mask & bit ? "i" : and_mask & bit ? "p" : or_mask & bit ? "1" : "0");
        buffer_add_string(out, "\")");
    } else {
        return false;
    }
    return true;
}

// A pattern is printed only where it reads back as the same bits.
void print_swizzle(Buffer *out, const Target *target, const Spelling *spelling) {
    uint32_t value = (uint32_t)spelling->value;
    bool has_later = target_has(target, FEATURE_SWIZZLE_ROTATE);
    if (has_later && (value & ~(uint32_t)LANES) == FFT)
        buffer_add_format(out, "swizzle(FFT,%u)", value & LANES);
    else if (has_later && (value & ~(uint32_t)(ROTATE_RIGHT | LANES << LANE_BITS)) == ROTATE)
        buffer_add_format(out, "swizzle(ROTATE,%d,%u)", (value & ROTATE_RIGHT) != 0, value >> LANE_BITS & LANES);
    else if ((value & 0xff00) == QUAD_PERM)
        buffer_add_format(out, "swizzle(QUAD_PERM,%u,%u,%u,%u)", value & 3, value >> 2 & 3, value >> 4 & 3,
                          value >> 6 & 3);
    else if (value & QUAD_PERM || !print_masks(out, value))
        buffer_add_int(out, value);
}
