#include "library/convert.h"

#include "bind/fields.h"
#include "bind/sim/sim.h"

// Memory that lasts as long as the table on top of the stack.
static void *attach(lua_State *L, size_t size) {
    void *block = lua_newuserdatauv(L, size, 0);
    lua_rawsetp(L, -2, block);
    return block;
}

// Each of these fills in a structure from the table on top of the stack.
typedef void StructureReader(lua_State *L, void *structure);

// The list in a field of the table on top of the stack, as an array.
static const void *read_list(lua_State *L, const char *key, StructureReader *read, size_t size, size_t *count) {
    *count = lua_getfield(L, -1, key) == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
    char *array = *count ? attach(L, *count * size) : NULL;
    for (size_t i = 0; i < *count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        read(L, array + i * size);
    }
    lua_pop(L, 1);
    return array;
}

static const char *text_of(lua_State *L, const char *key) {
    return string_field(L, -1, key, NULL);
}

static unsigned count_of(lua_State *L, const char *key) {
    return (unsigned)integer_field(L, -1, key, 0);
}

static void read_diagnostic(lua_State *L, void *structure) {
    static const char *const severities[] = {
        [TIDEASM_ERROR] = "error", [TIDEASM_WARNING] = "warning", [TIDEASM_NOTE] = "note", NULL};
    lua_getfield(L, -1, "severity");
    TideasmSeverity severity = (TideasmSeverity)luaL_checkoption(L, -1, NULL, severities);
    lua_pop(L, 1);
    *(TideasmDiagnostic *)structure = (TideasmDiagnostic){
        .severity = severity,
        .message = text_of(L, "message"),
        .name = text_of(L, "name"),
        .path = text_of(L, "path"),
        .line = count_of(L, "line"),
        .column = count_of(L, "column"),
    };
}

static void read_argument(lua_State *L, void *structure) {
    *(TideasmArgument *)structure = (TideasmArgument){
        .name = text_of(L, "name"),
        .type = text_of(L, "type"),
        .kind = text_of(L, "kind"),
        .offset = count_of(L, "offset"),
        .size = count_of(L, "size"),
    };
}

static void read_kernel(lua_State *L, void *structure) {
    TideasmKernel *kernel = structure;
    *kernel = (TideasmKernel){
        .name = text_of(L, "name"),
        .target = text_of(L, "target"),
        .code_object_version = count_of(L, "code_object_version"),
        .wave_size = count_of(L, "wave_size"),
        .vgprs = count_of(L, "vgprs"),
        .agprs = count_of(L, "agprs"),
        .sgprs = count_of(L, "sgprs"),
        .lds = count_of(L, "lds"),
        .scratch = count_of(L, "scratch"),
        .occupancy = count_of(L, "occupancy"),
        .bound_by = text_of(L, "bound_by"),
    };
    kernel->arguments = read_list(L, "arguments", read_argument, sizeof(TideasmArgument), &kernel->argument_count);
    bool has_size = lua_getfield(L, -1, "group_size") == LUA_TTABLE;
    for (int axis = 0; has_size && axis < 3; axis++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, axis + 1);
        kernel->group_size[axis] = (unsigned)lua_tointeger(L, -1);
    }
    lua_pop(L, 1);
}

static const TideasmCounts *read_counts(lua_State *L) {
    TideasmCounts *counts = lua_getfield(L, -1, "counts") == LUA_TTABLE ? attach(L, sizeof *counts) : NULL;
    if (counts) {
        *counts = (TideasmCounts){
            .steps = integer_field(L, -1, "steps", 0),
            .cycles = integer_field(L, -1, "cycles", 0),
            .lds_conflicts = integer_field(L, -1, "lds_conflicts", 0),
            .bound = text_of(L, "bound"),
            .report = text_of(L, "report"),
            .timeline = text_of(L, "timeline"),
        };
        lua_getfield(L, -1, "matrix_busy");
        counts->matrix_busy = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return counts;
}

Results convert_results(lua_State *L) {
    Results results = {.status = (TideasmStatus)count_of(L, "status"),
                       .report = text_of(L, "report"),
                       .printed = text_of(L, "printed")};
    results.output = string_field(L, -1, "output", &results.size);
    results.diagnostics =
        read_list(L, "diagnostics", read_diagnostic, sizeof(TideasmDiagnostic), &results.diagnostic_count);
    results.kernels = read_list(L, "kernels", read_kernel, sizeof(TideasmKernel), &results.kernel_count);
    results.counts = read_counts(L);
    return results;
}

static void set_axes(lua_State *L, const char *key, const unsigned axes[3]) {
    lua_createtable(L, 3, 0);
    for (int axis = 0; axis < 3; axis++)
        append_integer(L, axes[axis]);
    lua_setfield(L, -2, key);
}

static void push_value(lua_State *L, const TideasmValue *value) {
    lua_createtable(L, 0, 4);
    set_string(L, "type", value->type);
    switch (value->kind) {
    case TIDEASM_INTEGER: lua_pushinteger(L, value->integer); break;
    case TIDEASM_FLOAT: lua_pushnumber(L, value->number); break;
    case TIDEASM_BYTES: lua_pushlstring(L, value->data, value->size); break;
    case TIDEASM_MEMORY:
    case TIDEASM_READ_ONLY_MEMORY:
        set_integer(L, "address", (uintptr_t)value->data);
        set_flag(L, "is_read_only", value->kind == TIDEASM_READ_ONLY_MEMORY);
        sim_push_borrowed(L, value->data, value->size, value->kind == TIDEASM_READ_ONLY_MEMORY);
        break;
    default: lua_pushnil(L);
    }
    lua_setfield(L, -2, "value");
}

void convert_launch(lua_State *L, const TideasmLaunch *launch) {
    lua_createtable(L, 0, 5);
    set_string(L, "kernel", launch->kernel);
    set_integer(L, "dynamic_lds", launch->dynamic_lds);
    set_axes(L, "groups", launch->groups);
    if (launch->group_size[0] || launch->group_size[1] || launch->group_size[2])
        set_axes(L, "group_size", launch->group_size);
    lua_newtable(L);
    for (size_t i = 0; launch->values && i < launch->value_count; i++) {
        const TideasmValue *value = &launch->values[i];
        bool is_null = value->kind <= TIDEASM_BYTES && !value->data && value->size;
        is_null ? lua_newtable(L) : push_value(L, value);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "values");
}
