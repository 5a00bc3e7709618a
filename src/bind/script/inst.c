// Instructions as Lua values: those that `capture` gives, and the halves that `dual` joins.
#include "bind/script/value.h"
#include "bind/semantics.h"
#include "isa/field.h"
#include "syntax/expr.h"
#include "syntax/operand.h"
#include "syntax/print.h"
#include "unit/pending.h"

typedef struct Held {
    ScriptObject object;
    Location location;
    int64_t capture;
    Pending *pending; // of a half from a call: that it will be joined
    bool is_refused;  // its call was, so `packed` is empty
    char packed[];    // the Inst's head, operands and modifiers
} Held;

static int inst_index(lua_State *L), inst_text(lua_State *L);

static const luaL_Reg inst_methods[] = {
    {"__index", inst_index}, {"__tostring", inst_text}, {"__concat", script_concat}, {NULL, NULL}};
static const luaL_Reg half_methods[] = {{NULL, NULL}};
static const ScriptClass inst_class = {"instruction", inst_methods};
static const ScriptClass half_class = {"half of a dual instruction", half_methods};

static Held *push_held(lua_State *L, const ScriptClass *class, const Inst *inst) {
    Held *held = script_new_object(L, class, sizeof *held + (inst ? inst_packed_size(inst) : 0));
    held->pending = NULL;
    held->is_refused = !inst;
    if (inst)
        inst_pack(inst, held->packed);
    return held;
}

void script_push_inst(lua_State *L, const Inst *inst, int64_t capture) {
    Held *held = push_held(L, &inst_class, inst);
    held->location = location_keep(script_unit(L));
    held->capture = capture;
}

int64_t script_capture_of(lua_State *L, int index) {
    return ((const Held *)script_check_object(L, index, &inst_class))->capture;
}

const Location *script_to_inst(lua_State *L, int index, Inst *inst) {
    const Held *held = script_to_object(L, index, &inst_class);
    if (!held)
        return NULL;
    inst_unpack(inst, held->packed);
    return &held->location;
}

void script_push_half(lua_State *L, const Inst *inst) {
    Held *held = push_held(L, &half_class, inst);
    if (inst)
        held->pending = pending_half(script_unit(L), inst->mnemonic);
}

static void push_operands(lua_State *L, const Inst *inst) {
    lua_createtable(L, inst->operand_count, 0);
    for (int i = 0; i < inst->operand_count; i++) {
        if (inst->operands[i].kind == OPERAND_LIST) {
            lua_createtable(L, inst->list_count, 0);
            for (int k = 0; k < inst->list_count; k++) {
                script_push_register(L, inst->list[k]);
                lua_rawseti(L, -2, k + 1);
            }
        } else {
            script_push_operand(L, &inst->operands[i]);
        }
        lua_rawseti(L, -2, i + 1);
    }
}

// The value as a call would give it: a number, a list, or the text of a name or an expression.
static void push_modifier_value(lua_State *L, const Inst *inst, const Modifier *modifier) {
    Unit *unit = script_unit(L);
    const Keyword *keyword = modifier->keyword;
    const Option *option = shape_option(form_shape(inst->y_mnemonic ? inst->y_form : inst->form), keyword->option);
    uint8_t elements[8];
    unsigned count = option ? list_elements(keyword, option, modifier->value, elements) : 0;
    if (count) {
        lua_createtable(L, (int)count, 0);
        for (unsigned i = 0; i < count; i++) {
            lua_pushinteger(L, elements[i]);
            lua_rawseti(L, -2, i + 1);
        }
    } else if (modifier->expr || (option && prints_as_name(&unit->target, modifier))) {
        Buffer *text = &unit->scratch;
        text->size = 0;
        if (modifier->expr)
            expr_print(text, modifier->expr);
        else
            print_in_syntax(text, &unit->target, keyword->syntax, &(Spelling){modifier->value, inst, keyword, option});
        lua_pushlstring(L, text->data, text->size);
    } else {
        lua_pushinteger(L, modifier->value);
    }
}

// dfmt and nfmt are stored as one value, which is shown as the `format` that they come to.
static Modifier as_shown(const Target *target, const Inst *inst, Modifier modifier) {
    if (modifier.keyword->syntax == SYNTAX_SPLIT_FORMAT) {
        uint32_t words[INST_MAX_WORDS];
        inst_words(inst, words);
        modifier.value = shape_option_value(form_shape(inst->form), words, OPT_FORMAT);
        isa_read_option(target, shape_option(form_shape(inst->form), OPT_FORMAT), words, &modifier);
    }
    return modifier;
}

static void push_modifiers(lua_State *L, const Inst *inst) {
    lua_createtable(L, 0, inst->modifier_count);
    for (unsigned i = 0; i < inst->modifier_count; i++) {
        Modifier modifier = as_shown(&script_unit(L)->target, inst, inst->modifiers[i]);
        if (isa_keyword_is_flag(modifier.keyword))
            lua_pushboolean(L, true);
        else
            push_modifier_value(L, inst, &modifier);
        lua_setfield(L, -2, isa_keyword_name(modifier.keyword));
    }
}

static void check_inst(lua_State *L, Inst *inst) {
    inst_unpack(inst, ((const Held *)script_check_object(L, 1, &inst_class))->packed);
}

static void push_semantics(lua_State *L, const Inst *inst, const char *field) {
    const Target *target = &script_unit(L)->target;
    Semantics semantics = inst_semantics(target, inst);
    if (!bind_push_semantics(L, target, &semantics, field))
        luaL_error(L,
                   "an instruction has no field '%s'; it has mnemonic, operands, modifiers, size, reads, writes, "
                   "class, flow, is, memory, matrix, events, counters and waits",
                   field);
}

static int inst_index(lua_State *L) {
    Inst inst;
    check_inst(L, &inst);
    const char *field = luaL_tolstring(L, 2, NULL);
    if (strcmp(field, "mnemonic") == 0 && inst.y_mnemonic)
        lua_pushfstring(L, "%s :: %s", isa_mnemonic_name(inst.mnemonic), isa_mnemonic_name(inst.y_mnemonic));
    else if (strcmp(field, "mnemonic") == 0)
        lua_pushstring(L, isa_mnemonic_name(inst.mnemonic));
    else if (strcmp(field, "size") == 0)
        lua_pushinteger(L, inst.size);
    else if (strcmp(field, "operands") == 0)
        push_operands(L, &inst);
    else if (strcmp(field, "modifiers") == 0)
        push_modifiers(L, &inst);
    else if (strcmp(field, "reads") == 0)
        script_push_accessed(L, &inst, ROLE_READ);
    else if (strcmp(field, "writes") == 0)
        script_push_accessed(L, &inst, ROLE_WRITE);
    else if (strcmp(field, "name") == 0)
        lua_pushnil(L);
    else
        push_semantics(L, &inst, field);
    return 1;
}

static int inst_text(lua_State *L) {
    Unit *unit = script_unit(L);
    Inst inst;
    check_inst(L, &inst);
    unit->scratch.size = 0;
    print_inst(&unit->scratch, &unit->target, &inst);
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

static bool join(Unit *unit, Inst *x, const Inst *y) {
    if (x->modifier_count)
        return unit_error(unit, (Span){0, 0}, "only the second half of a dual instruction can have a modifier");
    if (x->operand_count + y->operand_count > INST_MAX_OPERANDS)
        return unit_error(unit, (Span){0, 0}, "too many operands for a dual instruction");
    inst_begin_y(x, y->mnemonic);
    memcpy(x->operands + x->operand_count, y->operands, y->operand_count * sizeof(Operand));
    memcpy(x->modifiers, y->modifiers, y->modifier_count * sizeof(Modifier));
    x->operand_count += y->operand_count;
    x->modifier_count = y->modifier_count;
    return true;
}

// dual(x, y)
static int emit_dual(lua_State *L) {
    Unit *unit = script_unit(L);
    Inst halves[2];
    int count = lua_gettop(L), found = 0, good = 0;
    for (int i = 1; i <= count; i++) {
        const Held *held = script_to_object(L, i, &half_class);
        found += held != NULL;
        if (!held || held->is_refused)
            continue;
        held->pending->is_kept = true;
        if (good < 2)
            inst_unpack(&halves[good++], held->packed);
    }
    if (count != 2 || found != 2)
        unit_error(unit, (Span){0, 0}, "dual takes two halves, each the result of a v_dual_ call");
    else if (good == 2 && !unit->diagnostics.stopped && join(unit, &halves[0], &halves[1]))
        unit_emit_inst(unit, &halves[0]);
    bind_check_running(L, unit);
    return 0;
}

// error_at(instruction, message)
static int error_at(lua_State *L) {
    Unit *unit = script_unit(L);
    const Held *held = script_check_object(L, 1, &inst_class);
    const char *message = luaL_checkstring(L, 2);
    unit->diagnostics.revisited = &held->location;
    unit_error(unit, (Span){0, 0}, "%s", message);
    unit->diagnostics.revisited = NULL;
    bind_check_running(L, unit);
    return 0;
}

const luaL_Reg script_inst_functions[] = {{"dual", emit_dual}, {"error_at", error_at}, {NULL, NULL}};
