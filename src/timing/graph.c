#include "timing/graph.h"

#include "isa/register.h"

typedef struct CellReader {
    Task *task;
    struct CellReader *next;
} CellReader;

typedef struct CellUsers {
    Task *writer;
    CellReader *readers; // since then
} CellUsers;

// The edges into one task are added together, so one that is there already is the last out of `from`.
static void add_edge(TaskGraph *graph, Task *from, Task *to, bool needs_result, uint16_t slack) {
    if (!from || from == to)
        return;
    TaskEdge *edge = from->outs;
    if (!edge || edge->to != to) {
        edge = arena_allocate(graph->arena, sizeof *edge);
        *edge = (TaskEdge){from, to, from->outs, to->ins, .slack = UINT16_MAX};
        from->outs = to->ins = edge;
    }
    edge->needs_result |= needs_result;
    edge->slack = needs_result && slack < edge->slack ? slack : edge->slack;
}

static void add_reader(TaskGraph *graph, CellUsers *users, Task *task) {
    CellReader *reader = arena_allocate(graph->arena, sizeof *reader);
    *reader = (CellReader){task, users->readers};
    users->readers = reader;
}

// A load writes its registers when it lands, so another write must wait for that.
static void add_writer(TaskGraph *graph, CellUsers *users, Task *task) {
    add_edge(graph, users->writer, task, users->writer && users->writer->step.op->counters, 0);
    for (const CellReader *reader = users->readers; reader; reader = reader->next)
        add_edge(graph, reader->task, task, false, 0);
    *users = (CellUsers){task, NULL};
}

static uint32_t cell_of(SpecialId id) {
    return timing_cells(register_special(id)).first;
}

// VCCZ and EXECZ test their masks.
static CellRange cells_read(const CellRange *range) {
    if (range->first != cell_of(SPECIAL_SRC_VCCZ) && range->first != cell_of(SPECIAL_SRC_EXECZ))
        return *range;
    return timing_cells(register_special(range->first == cell_of(SPECIAL_SRC_VCCZ) ? SPECIAL_VCC : SPECIAL_EXEC));
}

static bool has_cell(CellRange range, uint32_t cell) {
    return cell - range.first < range.count;
}

static bool owns(const Task *task, uint32_t flag_cell) {
    return flag_cell == cell_of(SPECIAL_SRC_SCC) ? task->owns_scc : task->owns_vcc;
}

// By task, whether it writes a flag that is overwritten before anything reads it.
static bool *find_dead_writes(const TaskGraph *graph, SpecialId flag) {
    bool *is_dead = arena_allocate(graph->arena, graph->count), is_needed = true, is_own_needed = true;
    uint32_t cell = cell_of(flag);
    for (size_t i = graph->count; i-- > 0;) {
        const Task *task = &graph->tasks[i];
        const TimedOp *op = task->step.op;
        bool reads = task->is_fence || !op, writes = false, is_own = owns(task, cell);
        for (unsigned k = 0; op && k < op->read_count + op->write_count; k++)
            *(k < op->read_count ? &reads : &writes) |= has_cell(cells_read(&op->ranges[k]), cell);
        is_dead[i] = writes && !reads && !op->counters && !(is_own ? is_own_needed : is_needed);
        is_own_needed = reads || (is_own_needed && !writes);
        is_needed = reads || (is_needed && !(writes && !is_own));
    }
    return is_dead;
}

// Most scalar instructions write SCC to no purpose. In a run of such writes only the first and the next that counts
// need an order with the others, which is what readers have.
void tasks_link_registers(TaskGraph *graph) {
    static const SpecialId flags[] = {SPECIAL_SRC_SCC, SPECIAL_VCC_LO, SPECIAL_VCC_HI};
    const bool *dead_writes[REAL_CELLS] = {0};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        dead_writes[cell_of(flags[i])] = find_dead_writes(graph, flags[i]);
    CellUsers *cells = arena_allocate(graph->arena, graph->cells * sizeof *cells);
    for (Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        const TimedOp *op = task->step.op;
        for (unsigned k = 0; op && k < op->read_count + op->write_count; k++) {
            CellRange range = cells_read(&op->ranges[k]);
            for (uint32_t cell = range.first; cell < range.first + range.count; cell++) {
                CellUsers *users = &cells[cell];
                const bool *is_dead = cell < REAL_CELLS && users->writer ? dead_writes[cell] : NULL;
                if (k < op->read_count ||
                    (is_dead && is_dead[task - graph->tasks] && is_dead[users->writer - graph->tasks])) {
                    add_edge(graph, users->writer, task, k < op->read_count, range.slack);
                    add_reader(graph, users, task);
                } else {
                    add_writer(graph, users, task);
                }
                // The user's value of a flag comes back for its reader, and so ends the library's.
                if (is_dead && owns(users->writer, cell) && !owns(task, cell) && k < op->read_count)
                    add_writer(graph, users, task);
            }
        }
    }
    for (Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        for (const TaskEdge *edge = task->outs; edge && !task->is_awaited; edge = edge->next_out)
            task->is_awaited = edge->needs_result;
    }
}

bool tasks_keep_counts(TaskGraph *graph, Task *const *order) {
    Task *in_flight[COUNTER_COUNT] = {0}; // the last, which stands for all
    bool is_kept = true;
    for (uint32_t rank = 0; rank < graph->count; rank++)
        order[rank]->rank = rank;
    for (Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        for (unsigned left = task->step.op ? task->step.op->counters : 0; left; left &= left - 1) {
            Task **last = &in_flight[__builtin_ctz(left)];
            add_edge(graph, *last, task, false, 0);
            is_kept = is_kept && (!*last || (*last)->rank < task->rank);
            *last = task->is_awaited ? *last : task;
        }
    }
    return is_kept;
}

// A wait ends with what it counts, and one engine does not see another's access until that has landed.
void tasks_order(TaskGraph *graph, Task *from, Task *to) {
    const TimedOp *first = from->step.op, *second = to->step.op;
    bool needs_result = false;
    if (first && second) {
        needs_result = first->counters && second->counters && first->timing.engine != second->timing.engine;
        for (unsigned left = first->counters; left; left &= left - 1)
            needs_result |= second->waits[__builtin_ctz(left)] != NOT_AWAITED;
    }
    add_edge(graph, from, to, needs_result, 0);
}

// Products that hand an accumulator on have slack, and need no wait states.
void tasks_keep_apart(TaskGraph *graph, const Form *first, const Form *second, unsigned states) {
    for (const Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        for (TaskEdge *edge = task->form == first ? task->outs : NULL; edge; edge = edge->next_out) {
            if (edge->to->form == second && !(edge->needs_result && edge->slack) && states > edge->states)
                edge->states = (uint16_t)states;
        }
    }
}
