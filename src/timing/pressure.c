#include "timing/pressure.h"

typedef struct ValueLife {
    uint32_t first, end; // the ranks for which it counts
    uint32_t uses;       // that have not been taken
    uint16_t count;
    bool is_input, lasts;
} ValueLife;

typedef struct PressureNode {
    int64_t added, most; // to all ranks below it; and the greatest sum from here down
} PressureNode;

typedef struct Ranks {
    uint32_t first, end;
} Ranks;

static int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// Node 1 spans all ranks, and the children of node n are 2n and 2n + 1.
static void add_below(PressureNode *tree, size_t node, Ranks span, Ranks ranks, int64_t amount) {
    if (ranks.end <= span.first || span.end <= ranks.first)
        return;
    if (ranks.first <= span.first && span.end <= ranks.end) {
        tree[node].added += amount;
        tree[node].most += amount;
        return;
    }
    uint32_t middle = (span.first + span.end) / 2;
    add_below(tree, 2 * node, (Ranks){span.first, middle}, ranks, amount);
    add_below(tree, 2 * node + 1, (Ranks){middle, span.end}, ranks, amount);
    tree[node].most = tree[node].added + greater(tree[2 * node].most, tree[2 * node + 1].most);
}

static int64_t most_below(const PressureNode *tree, size_t node, Ranks span, Ranks ranks) {
    if (ranks.end <= span.first || span.end <= ranks.first)
        return INT32_MIN;
    if (ranks.first <= span.first && span.end <= ranks.end)
        return tree[node].most;
    uint32_t middle = (span.first + span.end) / 2;
    return tree[node].added + greater(most_below(tree, 2 * node, (Ranks){span.first, middle}, ranks),
                                      most_below(tree, 2 * node + 1, (Ranks){middle, span.end}, ranks));
}

static void add(Pressure *pressure, Ranks ranks, int64_t amount) {
    if (ranks.first < ranks.end)
        add_below(pressure->tree, 1, (Ranks){0, pressure->leaves}, ranks, amount);
}

static unsigned count_ranges(const Task *task) {
    return task->step.op ? task->step.op->read_count + task->step.op->write_count : 0;
}

static ValueLife *life_of(const Pressure *pressure, const Task *task, unsigned range) {
    uint32_t cell = task->step.op->ranges[range].first;
    return cell >= REAL_CELLS ? pressure->lives[cell - REAL_CELLS] : NULL;
}

Pressure pressure_new(const TaskGraph *graph, Task *const *order, RegisterFile file) {
    Pressure pressure = {arena_allocate(graph->arena, (graph->cells - REAL_CELLS) * sizeof(ValueLife *)), .leaves = 1};
    while (pressure.leaves < graph->count)
        pressure.leaves *= 2;
    pressure.tree = arena_allocate(graph->arena, 2 * sizeof(PressureNode) * pressure.leaves);
    ValueLife *lives = arena_allocate(graph->arena, graph->value_count * sizeof *lives);
    for (size_t i = 0; i < graph->value_count; i++) {
        const TaskValue *value = &graph->values[i];
        lives[i].count = value->count;
        for (unsigned k = 0; value->file == file && k < value->count; k++)
            pressure.lives[value->first_cell + k - REAL_CELLS] = &lives[i];
    }
    for (uint32_t rank = 0; rank < graph->count; rank++) {
        for (unsigned i = 0; i < count_ranges(order[rank]); i++) {
            ValueLife *life = life_of(&pressure, order[rank], i);
            if (!life)
                continue;
            bool reads = i < order[rank]->step.op->read_count;
            if (!life->uses++) {
                life->is_input = reads;
                life->first = reads ? 0 : rank;
            }
            life->lasts = life->is_input || !reads;
            life->end = life->lasts ? pressure.leaves : rank + 1;
        }
    }
    for (const ValueLife *life = lives; life < lives + graph->value_count; life++)
        add(&pressure, (Ranks){life->first, life->end}, life->count);
    pressure.peak = pressure.tree[1].most;
    return pressure;
}

bool pressure_rises(const Pressure *pressure, const Task *task) {
    for (unsigned i = 0; i < count_ranges(task); i++) {
        const ValueLife *life = life_of(pressure, task, i);
        if (life && !life->is_input && i >= task->step.op->read_count)
            return true;
    }
    return false;
}

bool pressure_consumes(const Pressure *pressure, const Task *task) {
    for (unsigned i = 0; task->step.op && i < task->step.op->read_count; i++) {
        const ValueLife *life = life_of(pressure, task, i);
        if (life && !life->lasts)
            return true;
    }
    return false;
}

bool pressure_allows(const Pressure *pressure, const Task *task, uint32_t front) {
    Ranks earlier = {front, front};
    int64_t more = 0;
    for (unsigned i = 0; i < count_ranges(task); i++) {
        const ValueLife *life = life_of(pressure, task, i);
        if (life && life->first > front) {
            more += life->count;
            earlier.end = life->first > earlier.end ? life->first : earlier.end;
        }
    }
    return !more || pressure->tree[1].most + more <= pressure->limit ||
           most_below(pressure->tree, 1, (Ranks){0, pressure->leaves}, earlier) + more <= pressure->limit;
}

void pressure_take(Pressure *pressure, const Task *task, uint32_t front) {
    for (unsigned i = 0; i < count_ranges(task); i++) {
        ValueLife *life = life_of(pressure, task, i);
        if (!life)
            continue;
        add(pressure, (Ranks){front, life->first}, life->count);
        life->first = 0;
        if (!--life->uses && !life->lasts)
            add(pressure, (Ranks){front, life->end}, -life->count);
    }
}
