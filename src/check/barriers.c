// Waves may take different branches, and so meet at different barriers. So code that is connected without a barrier is
// one phase, and so is all that follows the barriers of one phase. The sets are joined by union and find.
#include "check/barriers.h"

static const LdsUse ANY_USE = {UINT64_MAX, UINT64_MAX};

static LdsUse either(LdsUse a, LdsUse b) {
    return (LdsUse){a.reads | b.reads, a.writes | b.writes};
}

static uint32_t root_of(Phase *phases, uint32_t node) {
    while (phases[node].parent != node)
        node = phases[node].parent = phases[phases[node].parent].parent;
    return node;
}

// Makes two phases one, and likewise those that follow them.
static void unite(Phase *phases, uint32_t one, uint32_t other) {
    while (one != NO_NODE && other != NO_NODE && root_of(phases, one) != root_of(phases, other)) {
        Phase *root = &phases[root_of(phases, one)], *rest = &phases[root_of(phases, other)];
        rest->parent = root->parent;
        root->first_exit = rest->first_exit < root->first_exit ? rest->first_exit : root->first_exit;
        root->last_exit = rest->last_exit > root->last_exit ? rest->last_exit : root->last_exit;
        one = root->next;
        other = rest->next;
        if (one == NO_NODE)
            root->next = other;
    }
}

static bool leads_out(const CodeNode *node) {
    return node->flow == FLOW_CALL || node->flow == FLOW_LEAVE || (flow_goes_on(node->flow) && node->next == NO_NODE) ||
           ((node->flow == FLOW_BRANCH || node->flow == FLOW_JUMP) && node->target == NO_NODE);
}

// Makes the code after a barrier part of the next phase.
static void pass_barrier(Phase *phases, uint32_t departure, uint32_t after) {
    Phase *root = &phases[root_of(phases, departure)];
    if (root->next == NO_NODE)
        root->next = after;
    else
        unite(phases, root->next, after);
}

// Finds the barriers that a wave is sure to come to next when it leaves a loop with barriers.
static void find_loop_ends(const Code *code, const WaitEffects *effects, Phase *phases) {
    uint32_t loop = NO_NODE, departure = NO_NODE, arrival = NO_NODE, farthest = 0;
    for (uint32_t i = 0; i < code_nodes_count(code); i++) {
        const CodeNode *node = &code_nodes(code)[i];
        arrival = effects[node->class_id].arrives ? i : arrival;
        if (effects[node->class_id].departs) {
            if (loop != NO_NODE && arrival != NO_NODE && arrival > loop && farthest <= arrival)
                phases[i].loop = loop;
            departure = i;
            loop = NO_NODE;
        } else if (departure != NO_NODE && node->target <= departure) {
            loop = i;
            farthest = 0;
        } else if (node->flow == FLOW_END || leads_out(node)) {
            loop = NO_NODE;
        } else if (node->target != NO_NODE && node->target > farthest) {
            farthest = node->target;
        }
    }
}

// All waves are taken to go round a loop with barriers equally often, so the barrier after it meets none of those. The
// loop then need not wait for what only the code after it uses.
static bool meets_no_other(const Code *code, Phase *phases, uint32_t departure) {
    const Phase *root = &phases[root_of(phases, departure)];
    return root->first_exit >= code_nodes(code)[phases[departure].loop].target && root->last_exit == departure;
}

static void find_phases(const Code *code, const WaitEffects *effects, Phase *phases) {
    const CodeNode *nodes = code_nodes(code);
    uint32_t count = code_nodes_count(code);
    for (uint32_t i = 0; i < count; i++) {
        if (!effects[nodes[i].class_id].departs) {
            unite(phases, i, nodes[i].next);
            unite(phases, i, nodes[i].target);
        }
    }
    find_loop_ends(code, effects, phases);
    for (uint32_t i = 0; i < count; i++) {
        if (effects[nodes[i].class_id].departs && phases[i].loop == NO_NODE)
            pass_barrier(phases, i, nodes[i].next);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (phases[i].loop != NO_NODE && !meets_no_other(code, phases, i)) {
            phases[i].loop = NO_NODE;
            pass_barrier(phases, i, nodes[i].next);
        }
    }
}

static LdsUse ahead_of(const Phase *phases, uint32_t node) {
    return node == NO_NODE ? (LdsUse){0} : phases[node].ahead;
}

// Each round carries the uses over one more backward branch. False if that takes too many.
static bool find_uses(const Code *code, const WaitEffects *effects, Phase *phases) {
    enum { MOST_ROUNDS = 16 };
    bool is_changed = true;
    for (int round = 0; is_changed && round < MOST_ROUNDS; round++) {
        is_changed = false;
        for (uint32_t i = code_nodes_count(code); i-- > 0;) {
            const CodeNode *node = &code_nodes(code)[i];
            if (effects[node->class_id].departs)
                continue;
            LdsUse use = leads_out(node) ? ANY_USE : lds_use_of(node->lds_block, effects[node->class_id].lds_role);
            use = either(use, either(ahead_of(phases, node->next), ahead_of(phases, node->target)));
            is_changed |= use.reads != phases[i].ahead.reads || use.writes != phases[i].ahead.writes;
            phases[i].ahead = use;
        }
    }
    return !is_changed;
}

// What follows the barrier from which a node departs.
static LdsUse use_after(const Code *code, const Phase *phases, uint32_t departure) {
    uint32_t next = code_nodes(code)[departure].next;
    return next == NO_NODE ? ANY_USE : phases[next].ahead;
}

const Phase *phases_find(const Code *code, const WaitEffects *effects, Buffer *buffer) {
    bool has_barriers = false;
    for (uint32_t i = 0; i < code_classes_count(code); i++)
        has_barriers |= effects[i].arrives;
    if (!has_barriers)
        return NULL;

    const CodeNode *nodes = code_nodes(code);
    uint32_t count = code_nodes_count(code);
    buffer_add_repeated(buffer, 0, count * sizeof(Phase));
    Phase *phases = (Phase *)(void *)buffer->data;
    for (uint32_t i = 0; i < count; i++) {
        bool departs = effects[nodes[i].class_id].departs;
        phases[i] = (Phase){i, NO_NODE, departs ? i : NO_NODE, departs ? i : 0, .loop = NO_NODE};
    }
    find_phases(code, effects, phases);
    bool is_known = find_uses(code, effects, phases);
    for (uint32_t i = 0; i < count; i++) {
        Phase *root = &phases[root_of(phases, i)];
        if (!is_known || leads_out(&nodes[i])) // Unknown code may have barriers of its own.
            root->after = ANY_USE;
        else if (effects[nodes[i].class_id].departs && phases[i].loop == NO_NODE)
            root->after = either(root->after, use_after(code, phases, i));
    }
    for (uint32_t i = 0; i < count; i++)
        phases[i].after = phases[root_of(phases, i)].after;
    for (uint32_t i = 0, arrival = 0; i < count; i++) {
        arrival = effects[nodes[i].class_id].arrives ? i : arrival;
        if (phases[i].loop != NO_NODE)
            phases[arrival].after = use_after(code, phases, i);
    }
    return phases;
}
