// v_perm_pk16: sixteen look-ups in a table of sixteen entries, which is too wide for an operation.
#include "sim/op.h"

enum { ENTRIES = 16, MOST_WORDS = 4 };

// The table has as many registers as the result.
typedef struct Lookup {
    Arg result, high, low, indices;
} Lookup;

static void look_up(Wave *wave, const void *detail) {
    const Lookup *lookup = detail;
    unsigned width = lookup->result.count * 32U / ENTRIES, split = lookup->low.count * 32U;
    EACH_LANE (lane, wave_exec(wave)) {
        uint64_t indices = lane_read(wave, &lookup->indices, lane);
        uint64_t table[] = {lane_read(wave, &lookup->low, lane), lane_read(wave, &lookup->high, lane)};
        uint32_t result[MOST_WORDS] = {0};
        for (unsigned to = 0; to < ENTRIES * width; to++) {
            unsigned from = (indices >> 4 * (to / width) & 15) * width + to % width;
            result[to / 32] |= (uint32_t)(table[from / split] >> from % split & 1) << to % 32;
        }
        for (unsigned word = 0; word < lookup->result.count; word++)
            wave->vgprs[lookup->result.index + word].at[lane] = result[word];
    }
}

static Run *run_of(const Form *form) {
    switch (form_row(form)->operation) {
    case OPERATION_PERM_PK16_B4_U4:
    case OPERATION_PERM_PK16_B6_U4:
    case OPERATION_PERM_PK16_B8_U4: return look_up;
    default: return NULL;
    }
}

static void prepare(const Draft *draft) {
    Lookup *lookup = draft_detail(draft, sizeof *lookup);
    *lookup = (Lookup){draft_arg(draft, 0), draft_arg(draft, 1), draft_arg(draft, 2), draft_arg(draft, 3)};
}

const Family lookup_family = {run_of, prepare, TALLY_valu};
