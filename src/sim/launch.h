// A launch: the workgroups of a grid, each set up as the hardware would and run in turn.
#ifndef TIDEASM_SIM_LAUNCH_H
#define TIDEASM_SIM_LAUNCH_H

#include "sim/machine.h"

enum { MOST_USER_SGPRS = 32, MOST_GROUP_SIZE = 1024 };

// What a dispatch and the kernel's descriptor ask for.
typedef struct Launch {
    uint32_t groups[3], group_size[3];
    uint64_t start; // where waves begin, which is past the entry if arguments are preloaded
    uint32_t mode;
    uint32_t vgprs; // that a wave is given, AGPRs included
    uint32_t user_sgprs[MOST_USER_SGPRS];
    uint32_t user_sgpr_count;
    uint32_t group_ids; // a bit for each axis whose workgroup id it gets
    bool wants_group_info, wants_scratch;
    uint32_t item_ids; // how many of a work-item's three ids it gets
} Launch;

static inline unsigned launch_items(const Launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

// Gives the machine its waves, its LDS and the bytes of its scratch region, and runs the grid. The rest of the
// machine must be filled in.
void launch_run(const Launch *launch, Machine *machine);

#endif
