// The GPU's own operations. The host, and a GPU that lacks one, work out what LLVM's documents say that it gives.
#include "case.h"

#define GPU(name) __builtin_amdgcn_##name

// ---- Lanes

INLINE u32 lane(void) {
    return local_id() % wave_size();
}

// What another lane of the wave passes as `value`.
INLINE u32 from_lane(u32 value, u32 source) {
    IN_LDS u32 values[GROUP_SIZE];
    values[local_id()] = value;
    barrier();
    u32 result = values[local_id() - lane() + source % wave_size()];
    barrier();
    return result;
}

INLINE u64 votes(bool vote) {
    u64 mask = 0;
    for (u32 i = 0; i < wave_size(); i++)
        mask |= (u64)from_lane(vote, i) << i;
    return mask;
}

#define LANE_CASE(name, R, ...)                                                                                        \
    GROUP_CASE(name, R, u32) {                                                                                         \
        return __VA_ARGS__;                                                                                            \
    }

LANE_CASE(lane_number, u32, ON_GPU(GPU(mbcnt_hi)(~0U, GPU(mbcnt_lo)(~0U, 0)), lane()))
LANE_CASE(ballot, u64, ON_GPU(GPU(ballot_w64)(a < b), votes(a < b)))
LANE_CASE(read_lane, u32, ON_GPU(GPU(readlane)(a, GPU(readfirstlane)(b) & 31), from_lane(a, from_lane(b, 0) % 32)))
LANE_CASE(swizzle_bits, u32, ON_GPU(GPU(ds_swizzle)(a, 0x1d | 2 << 5 | 9 << 10), from_lane(a, (lane() | 2) ^ 9)))
LANE_CASE(swizzle_quads, u32, ON_GPU(GPU(ds_swizzle)(a, 0x801b), from_lane(a, lane() ^ 3)))

GROUP_CASE(first_active_lane, u32, u32) {
#ifdef __AMDGCN__
    return b & 1 ? GPU(readfirstlane)(a) : c;
#else
    u32 first = from_lane(a, __builtin_ctzll(votes(b & 1) | 1ULL << 63));
    return b & 1 ? first : c;
#endif
}

#if defined __AMDGCN__ && !defined __GFX7__
#define SINCE_GFX8(gpu, plain) (gpu)
#else
#define SINCE_GFX8(gpu, plain) (plain)
#endif
#if defined __GFX8__ || defined __GFX9__
#define ON_GFX8_9(gpu, plain) (gpu)
#else
#define ON_GFX8_9(gpu, plain) (plain)
#endif
#if HAS(permlane16)
#define SINCE_GFX10(gpu, plain) (gpu)
#else
#define SINCE_GFX10(gpu, plain) (plain)
#endif

// Within 32 lanes, which is as far as some generations reach.
INLINE u32 in_half(u32 index) {
    return (lane() & 32) | index % 32;
}
LANE_CASE(gather, u32, SINCE_GFX8(GPU(ds_bpermute)(4 * in_half(b), a), from_lane(a, in_half(b))))
LANE_CASE(scatter, u32, SINCE_GFX8(GPU(ds_permute)(4 * in_half(lane() + 5), a), from_lane(a, in_half(lane() - 5))))

// A lane that is masked keeps `old`. So does one without a source, unless `zeroes`.
INLINE u32 moved(u32 old, u32 value, i32 source, u32 rows, u32 banks, bool zeroes) {
    u32 taken = from_lane(value, (u32)source);
    if (!(rows >> lane() / 16 & banks >> lane() / 4 % 4 & 1))
        return old;
    return source >= 0 ? taken : zeroes ? 0 : old;
}

// The second form lets the optimizer fold the move into the addition.
#define DPP(name, WHERE, control, source)                                                                              \
    GROUP_CASE(dpp_##name, u32, u32) {                                                                                 \
        i32 l = (i32)lane(), row = l & ~15, at = l & 15;                                                               \
        u32 masked = WHERE(GPU(update_dpp)(b, a, control, 0xd, 0x7, false), moved(b, a, source, 0xd, 0x7, false));     \
        return masked ^ (c + WHERE(GPU(update_dpp)(0, b, control, 15, 15, true), moved(0, b, source, 15, 15, true)));  \
    }
DPP(quad_perm, SINCE_GFX8, 0x39, (l & ~3) + (l + 1) % 4)
DPP(row_shl, SINCE_GFX8, 0x103, at < 13 ? l + 3 : -1)
DPP(row_shr, SINCE_GFX8, 0x115, at >= 5 ? l - 5 : -1)
DPP(row_ror, SINCE_GFX8, 0x127, row + (at + 9) % 16)
DPP(row_mirror, SINCE_GFX8, 0x140, l ^ 15)
DPP(row_half_mirror, SINCE_GFX8, 0x141, l ^ 7)
DPP(wave_shl, ON_GFX8_9, 0x130, l < 63 ? l + 1 : -1)
DPP(wave_rol, ON_GFX8_9, 0x134, (l + 1) % 64)
DPP(wave_shr, ON_GFX8_9, 0x138, l - 1)
DPP(wave_ror, ON_GFX8_9, 0x13c, (l + 63) % 64)
DPP(row_share, SINCE_GFX10, 0x156, row + 6)
DPP(row_xmask, SINCE_GFX10, 0x16b, l ^ 11)
LANE_CASE(dpp_row_bcast15, u32,
          ON_GFX8_9(GPU(update_dpp)(b, a, 0x142, 0xa, 15, false), moved(b, a, (lane() & 32) + 15, 0xa, 15, false)))
LANE_CASE(dpp_row_bcast31, u32,
          ON_GFX8_9(GPU(update_dpp)(b, a, 0x143, 0xc, 15, false), moved(b, a, 31, 0xc, 15, false)))
LANE_CASE(dpp8, u32,
          SINCE_GFX10(GPU(mov_dpp8)(a, 035172604), from_lane(a, (lane() & ~7) + (035172604 >> lane() % 8 * 3 & 7))))

#define PICKED (0x0f1e2d3c4b5a6978 >> lane() % 16 * 4 & 15)
LANE_CASE(permlane16, u32,
          SINCE_GFX10(GPU(permlane16)(b, a, 0x4b5a6978, 0x0f1e2d3c, false, false),
                      from_lane(a, (lane() & ~15) + PICKED)))
LANE_CASE(permlanex16, u32,
          SINCE_GFX10(GPU(permlanex16)(b, a, 0x4b5a6978, 0x0f1e2d3c, false, false),
                      from_lane(a, ((lane() & ~15) ^ 16) + PICKED)))

// As HIP's __shfl and its kin, in groups of 8 lanes.
#if HAS(permlane_bcast)
#define ON_GFX1250(gpu, plain) (gpu)
#else
#define ON_GFX1250(gpu, plain) (plain)
#endif
#define SHUFFLE(name, amount, source)                                                                                  \
    LANE_CASE(permlane_##name, u32, ON_GFX1250(GPU(permlane_##name)(a, amount, 8), from_lane(a, source)))
SHUFFLE(bcast, 11, (lane() & ~7) + 3)
SHUFFLE(up, 3, lane() % 8 >= 3 ? lane() - 3 : lane())
SHUFFLE(down, 3, lane() % 8 < 5 ? lane() + 3 : lane())
SHUFFLE(xor, 9, lane() & 8 ? lane() ^ 9 : lane())
LANE_CASE(permlane_idx_gen, u32,
          ON_GFX1250(GPU(ds_bpermute)(GPU(permlane_idx_gen)(b, 8), a), from_lane(a, (lane() & ~7) + b % 8)))

// ---- Dot products

INLINE i64 element(u32 word, u32 index, u32 width, bool is_signed) {
    u32 top = word << (32 - width - index * width);
    return is_signed ? (i32)top >> (32 - width) : (i64)(top >> (32 - width));
}

INLINE u32 dot(u32 a, u32 b, u32 c, u32 width, bool is_a_signed, bool is_b_signed, bool clamps) {
    bool is_signed = is_a_signed || is_b_signed;
    i64 sum = element(c, 0, 32, is_signed);
    for (u32 i = 0; i < 32 / width; i++)
        sum += element(a, i, width, is_a_signed) * element(b, i, width, is_b_signed);
    return (u32)(!clamps ? sum : is_signed ? CLAMP(sum, INT32_MIN, INT32_MAX) : MIN(sum, UINT32_MAX));
}

#define DOT(name, width, is_a_signed, is_b_signed, ...)                                                                \
    EXPRESSION(name, u32, u32,                                                                                         \
               WITH_##name(GPU(name)(__VA_ARGS__, c, false) + 3U * GPU(name)(__VA_ARGS__, ~c, true),                   \
                           dot(a, b, c, width, is_a_signed, is_b_signed, false) +                                      \
                               3 * dot(a, b, ~c, width, is_a_signed, is_b_signed, true)))
#define FIRST(gpu, plain) (gpu)
#define SECOND(gpu, plain) (plain)

#if HAS(sdot2)
#define WITH_sdot2 FIRST
#else
#define WITH_sdot2 SECOND
#endif
#if HAS(sdot4)
#define WITH_sdot4 FIRST
#else
#define WITH_sdot4 SECOND
#endif
#if HAS(udot4)
#define WITH_udot4 FIRST
#else
#define WITH_udot4 SECOND
#endif
#if HAS(sudot4)
#define WITH_sudot4 FIRST
#else
#define WITH_sudot4 SECOND
#endif
#define WITH_udot2 WITH_sdot2
#define WITH_sdot8 WITH_sdot4
#define WITH_udot8 WITH_udot4
#define WITH_sudot8 WITH_sudot4

DOT(sdot2, 16, true, true, BITS(i16x2, a), BITS(i16x2, b))
DOT(udot2, 16, false, false, BITS(u16x2, a), BITS(u16x2, b))
DOT(sdot4, 8, true, true, a, b)
DOT(udot4, 8, false, false, a, b)
DOT(sdot8, 4, true, true, a, b)
DOT(udot8, 4, false, false, a, b)
DOT(sudot4, 8, true, false, true, a, false, b)
DOT(sudot8, 4, false, true, false, a, true, b)

// Whole numbers, for which it does not matter where the sum is rounded.
CASE(fdot2, f32, i8x4) {
#if HAS(fdot2) && defined(__GFX11__)
    // This hardware is up to two units off, of 2^-10 at most here, even where the sum is a whole number.
    f32 sum = GPU(fdot2)((f16x2){a[0], a[1]}, (f16x2){b[0], b[1]}, c[0], false), whole = __builtin_rintf(sum) + 0.0F;
    return __builtin_fabsf(sum - whole) <= 0x1p-9F ? whole : sum;
#elif HAS(fdot2)
    return GPU(fdot2)((f16x2){a[0], a[1]}, (f16x2){b[0], b[1]}, c[0], false);
#else
    return a[0] * b[0] + a[1] * b[1] + c[0];
#endif
}

// ---- Bytes and fields

INLINE u32 distances(u32 a, u32 b, u32 width, bool skips_zeros) {
    u32 sum = 0;
    for (u32 i = 0; i < 32 / width; i++) {
        i64 x = element(a, i, width, false), y = element(b, i, width, false);
        sum += skips_zeros && !y ? 0 : MAX(x, y) - MIN(x, y);
    }
    return sum;
}
EXPRESSION(sad_u8, u32, u32, ON_GPU(GPU(sad_u8)(a, b, c), distances(a, b, 8, false) + c))
EXPRESSION(sad_hi_u8, u32, u32, ON_GPU(GPU(sad_hi_u8)(a, b, c), (distances(a, b, 8, false) << 16) + c))
EXPRESSION(sad_u16, u32, u32, ON_GPU(GPU(sad_u16)(a, b, c), distances(a, b, 16, false) + c))
EXPRESSION(msad_u8, u32, u32, ON_GPU(GPU(msad_u8)(a, b, c), distances(a, b, 8, true) + c))
EXPRESSION(align_byte, u32, u32, ON_GPU(GPU(alignbyte)(a, b, c & 3), (u32)(((u64)a << 32 | b) >> 8 * (c & 3))))

INLINE u32 permuted(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (u32 i = 0; i < 32; i += 8) {
        u32 s = selectors >> i & 0xff;
        u32 byte = s < 8 ? bytes >> 8 * s : s < 12 ? -(bytes >> (16 * (s - 8) + 15) & 1) : s == 12 ? 0 : 0xff;
        result |= (byte & 0xff) << i;
    }
    return result;
}
EXPRESSION(perm, u32, u32, SINCE_GFX8(GPU(perm)(a, b, c & 0x0f0f0f0f), permuted((u64)a << 32 | b, c & 0x0f0f0f0f)))

#define PACKED(least, most) ((CLAMP(a, least, most) & 0xffff) | (u32)CLAMP(b, least, most) << 16)
EXPRESSION(pack_i16, u32, i32, ON_GPU(BITS(u32, GPU(cvt_pk_i16)(a, b)), PACKED(INT16_MIN, INT16_MAX)))
EXPRESSION(pack_u16, u32, u32, ON_GPU(BITS(u32, GPU(cvt_pk_u16)(a, b)), PACKED(0, UINT16_MAX)))

INLINE f16 toward_zero(f32 x) {
    f16 nearest = (f16)x;
    return __builtin_fabsf(nearest) > __builtin_fabsf(x) ? BITS(f16, (u16)(BITS(u16, nearest) - 1)) : nearest;
}
EXPRESSION(pack_toward_zero, f16x2, f32,
           ON_GPU(BITS(f16x2, GPU(cvt_pkrtz)(a, b)), ((f16x2){toward_zero(a), toward_zero(b)})))
EXPRESSION(fract, f32, f32,
           __builtin_isfinite(a) ? ON_GPU(GPU(fractf)(a), MIN(a - __builtin_floorf(a), 0x1.fffffep-1F)) : 0)
