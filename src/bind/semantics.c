// The one Lua view of what instructions do. src/bind/description.lua has its members.
#include "bind/bind.h"
#include "bind/fields.h"
#include "isa/field.h"

static void set_steps(lua_State *L, const char *key, const uint16_t *steps, unsigned count) {
    lua_newtable(L);
    for (unsigned bit = 0; 1U << bit < count; bit++)
        append_integer(L, steps[bit]);
    lua_setfield(L, -2, key);
}

void bind_push_matrix(lua_State *L, const Matrix *matrix, unsigned passes) {
    static const char *const sides[] = {
        [MATRIX_A] = "a",
        [MATRIX_B] = "b",
        [MATRIX_C] = "c",
        [MATRIX_D] = "d",
        [MATRIX_INDEX] = "index",
        [MATRIX_A_SCALE] = "a_scale",
        [MATRIX_B_SCALE] = "b_scale",
        [MATRIX_A_NARROW] = "a_narrow",
        [MATRIX_B_NARROW] = "b_narrow",
    };
    const uint32_t types[] = {matrix->a, matrix->b, matrix->c, matrix->d};
    lua_createtable(L, 0, 12);
    set_integer(L, "m", matrix->m);
    set_integer(L, "n", matrix->n);
    set_integer(L, "k", matrix->k);
    set_integer(L, "blocks", matrix->blocks);
    set_boolean(L, "sparse", matrix->is_sparse);
    set_name(L, "pipe", isa_pipe_names, matrix->pipe);
    if (passes)
        set_integer(L, "passes", passes);
    for (unsigned side = 0; side <= MATRIX_D; side++)
        set_string(L, sides[side], isa_string(types[side]));
    lua_createtable(L, 0, MATRIX_SIDES);
    for (unsigned side = 0; side < MATRIX_SIDES; side++) {
        const MatrixLayout *layout = &matrix->layouts[side];
        if (!layout->lanes)
            continue;
        lua_createtable(L, 0, 5);
        set_integer(L, "lanes", layout->lanes);
        set_integer(L, "items", layout->items);
        set_integer(L, "stride", layout->stride);
        set_steps(L, "lane_steps", layout->lane_steps, layout->lanes);
        set_steps(L, "item_steps", layout->item_steps, layout->items);
        lua_setfield(L, -2, sides[side]);
    }
    lua_setfield(L, -2, "layouts");
}

static void push_access(lua_State *L, const MemoryAccess *access, DataHalf half) {
    lua_createtable(L, 0, 8);
    set_name(L, "space", isa_space_names, access->space);
    set_name(L, "direction", isa_direction_names, access->direction);
    set_name(L, "atomic", isa_atomic_names, access->atomic);
    set_string(L, "half", half == HALF_LOW ? "l" : half == HALF_HIGH ? "h" : NULL);
    if (access->size)
        set_integer(L, "size", access->size);
    if (access->size || access->atomic)
        set_string(L, "element", isa_string(isa_element_names[access->element]));
    if (access->transposed) {
        set_integer(L, "transposed", access->transposed);
        set_integer(L, "gathers", access->gathers);
    }
    set_named_bits(L, isa_access_flag_names, access->flags);
}

// Those from MEMBER_IS on are always tables.
enum {
    MEMBER_CLASS,
    MEMBER_FLOW,
    MEMBER_MEMORY,
    MEMBER_MATRIX,
    MEMBER_IS,
    MEMBER_EVENTS,
    MEMBER_COUNTERS,
    MEMBER_WAITS
};
static const char *const members[] = {
    [MEMBER_CLASS] = "class", [MEMBER_FLOW] = "flow",     [MEMBER_MEMORY] = "memory",     [MEMBER_MATRIX] = "matrix",
    [MEMBER_IS] = "is",       [MEMBER_EVENTS] = "events", [MEMBER_COUNTERS] = "counters", [MEMBER_WAITS] = "waits",
};

static void fill_member(lua_State *L, const Target *target, const Semantics *s, unsigned member) {
    if (member == MEMBER_IS) {
        set_flag(L, isa_string(isa_inst_class_names[form_class(s->form)]), true);
        set_named_bits(L, isa_trait_names, form_traits(s->form));
    } else if (member == MEMBER_WAITS) {
        for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
            if (s->waits[counter] != NOT_AWAITED)
                set_integer(L, isa_string(isa_counter_names[counter]), (uint64_t)s->waits[counter]);
        }
    } else {
        for (unsigned event = 0; s->events >> event; event++) {
            unsigned counter = target_counting(target)->events[event].counter;
            if (s->events >> event & 1)
                append_string(
                    L, isa_string(member == MEMBER_EVENTS ? isa_event_names[event] : isa_counter_names[counter]));
        }
    }
}

static void push_member(lua_State *L, const Target *target, const Semantics *s, unsigned member) {
    if (member >= MEMBER_IS) {
        lua_createtable(L, 0, member == MEMBER_IS ? 4 : 0);
        if (s)
            fill_member(L, target, s, member);
    } else if (s && member == MEMBER_CLASS) {
        lua_pushstring(L, isa_string(isa_inst_class_names[form_class(s->form)]));
    } else if (s && member == MEMBER_FLOW) {
        lua_pushstring(L, isa_string(isa_flow_names[form_flow(s->form)]));
    } else if (s && member == MEMBER_MEMORY && s->access.direction) {
        push_access(L, &s->access, s->half);
    } else if (s && member == MEMBER_MATRIX && s->form->matrix) {
        bind_push_matrix(L, form_matrix(s->form), s->passes);
    } else {
        lua_pushnil(L);
    }
}

void bind_set_semantics(lua_State *L, const Target *target, const Semantics *semantics) {
    for (unsigned member = 0; member < sizeof members / sizeof *members; member++) {
        push_member(L, target, semantics, member);
        lua_setfield(L, -2, members[member]);
    }
}

static int refuse_change(lua_State *L) {
    return luaL_error(L, "an instruction's 'is' cannot be changed; copy it with pairs");
}

// It walks a copy, since `pairs` hands out the table that it walks.
static int walk_traits(lua_State *L) {
    lua_getglobal(L, "next");
    lua_newtable(L);
    int copy = lua_gettop(L);
    for (lua_pushnil(L); lua_next(L, lua_upvalueindex(1));)
        lua_setfield(L, copy, lua_tostring(L, -2));
    return 2;
}

// Like instructions share their traits, and the passes rely on them. This puts a read-only view in place of the set.
static void seal_traits(lua_State *L) {
    static const luaL_Reg methods[] = {{"__newindex", refuse_change}, {"__pairs", walk_traits}, {NULL, NULL}};
    int set = lua_gettop(L);
    lua_newuserdatauv(L, 0, 0);
    lua_createtable(L, 0, 5);
    lua_pushvalue(L, set);
    luaL_setfuncs(L, methods, 1);
    lua_pushvalue(L, set);
    lua_setfield(L, -2, "__index");
    set_string(L, "__name", "set of traits");
    set_flag(L, "__metatable", true);
    lua_setmetatable(L, -2);
    lua_replace(L, set);
}

bool bind_push_semantics(lua_State *L, const Target *target, const Inst *inst, const char *member) {
    for (unsigned i = 0; i < sizeof members / sizeof *members; i++) {
        if (*members[i] == *member && !strcmp(members[i], member)) {
            // Passes read these three of every instruction, and the form alone gives them.
            bool is_of_form = i == MEMBER_CLASS || i == MEMBER_FLOW || i == MEMBER_IS;
            Semantics semantics =
                inst && !is_of_form ? inst_semantics(target, inst) : (Semantics){.form = inst ? inst->form : NULL};
            push_member(L, target, inst ? &semantics : NULL, i);
            if (inst && i == MEMBER_IS)
                seal_traits(L);
            return true;
        }
    }
    if (strcmp(member, "timing") != 0)
        return false;
    if (inst) {
        uint32_t words[INST_MAX_WORDS];
        inst_words(inst, words);
        bind_push_timing(L, target, inst->form, words);
    } else {
        lua_pushnil(L);
    }
    return true;
}

void bind_set_counting(lua_State *L, const Target *target) {
    const Counting *counting = target_counting(target);
    set_integer(L, "nop_states", target->isa->nop_states);
    lua_newtable(L);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        if (counting->limits[counter]) {
            append_string(L, isa_string(isa_counter_names[counter]));
            set_integer(L, isa_string(isa_counter_names[counter]), counting->limits[counter]);
        }
    }
    lua_setfield(L, -2, "counters");
    lua_newtable(L);
    for (unsigned event = 0; event < EVENT_COUNT; event++) {
        const EventRule *rule = &counting->events[event];
        if (!rule->counter)
            continue;
        append_string(L, isa_string(isa_event_names[event]));
        lua_createtable(L, 0, 5);
        set_name(L, "counter", isa_counter_names, rule->counter);
        set_name(L, "queue", isa_event_names, rule->queue);
        set_name(L, "path", isa_event_names, rule->path);
        set_boolean(L, "is_ordered", rule->is_ordered);
        set_boolean(L, "locks", rule->locks);
        lua_setfield(L, -2, isa_string(isa_event_names[event]));
    }
    lua_setfield(L, -2, "events");
}
