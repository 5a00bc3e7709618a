// DPP: which lane each lane reads its first source from.
#include "sim/vector.h"

enum { ROW = 16 };

// -1 if it has none.
static int source_lane(unsigned control, int lane) {
    int row = lane & -ROW, position = lane % ROW, count = (int)control % ROW;
    if (control < 0x100)
        return (lane & -4) | (int)(control >> 2 * (lane % 4) & 3);
    switch (control & 0x1f0) {
    case 0x100: return position + count < ROW ? lane + count : -1; // row_shl
    case 0x110: return position >= count ? lane - count : -1;      // row_shr
    case 0x120: return row | (position + ROW - count) % ROW;       // row_ror
    case 0x150: return row | count;                                // row_share, row_newbcast
    case 0x160: return lane ^ count;                               // row_xmask
    default: break;
    }
    switch (control) {
    case 0x130: return lane + 1 < LANES ? lane + 1 : -1; // wave_shl
    case 0x134: return (lane + 1) % LANES;               // wave_rol
    case 0x138: return lane - 1;                         // wave_shr
    case 0x13c: return (lane + LANES - 1) % LANES;       // wave_ror
    case 0x140: return lane ^ 15;                        // row_mirror
    case 0x141: return lane ^ 7;                         // row_half_mirror
    case 0x142: return row - 1;                          // row_bcast:15
    default: return lane >= 32 ? 31 : -1;                // row_bcast:31
    }
}

const Dpp *dpp_prepare(const Draft *draft) {
    bool is_eight = shape_option(draft->shape, OPT_DPP8);
    if (!is_eight && !shape_option(draft->shape, OPT_DPP_CTRL))
        return NULL;
    Dpp *dpp = arena_allocate(&draft->wave->machine->arena, sizeof *dpp);
    uint32_t control = draft_option(draft, is_eight ? OPT_DPP8 : OPT_DPP_CTRL);
    uint32_t rows = draft_option(draft, OPT_ROW_MASK), banks = draft_option(draft, OPT_BANK_MASK);
    for (int lane = 0; lane < LANES; lane++) {
        dpp->from[lane] =
            (int8_t)(is_eight ? (lane & -8) | (int)(control >> 3 * (lane % 8) & 7) : source_lane(control, lane));
        dpp->enabled |= (uint64_t)(is_eight || (rows >> lane / ROW & banks >> lane / 4 % 4 & 1)) << lane;
    }
    // The field of DPP8 holds one more than the modifier.
    dpp->reads_inactive = draft_option(draft, OPT_FI) == (is_eight ? 2 : 1);
    dpp->zeroes_invalid = is_eight || draft_option(draft, OPT_BOUND_CTRL);
    return dpp;
}
