// Trying single instructions on a unit's target, with nothing emitted. src/bind/unit/trial.lua describes the methods.
#include "bind/bind.h"
#include "bind/fields.h"
#include "isa/address.h"
#include "syntax/instruction.h"

static bool parse(Unit *unit, const char *text, Inst *inst) {
    size_t length = scan_name_length(text);
    inst_begin(inst, isa_mnemonic(text, length));
    if (!inst->mnemonic)
        return unit_error(unit, (Span){0}, "unknown instruction '%.*s'", (int)length, text);
    return parse_operands(unit, &(Scanner){text + length, text}, inst);
}

static int push_form(lua_State *L, const Form *form) {
    lua_pushinteger(L, form - isa_forms);
    return 1;
}

static int try_line(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const char *text = luaL_checkstring(L, 2);
    Inst inst;
    unit->diagnostics.probing = true;
    bool is_parsed = parse(unit, text, &inst);
    unit->diagnostics.probing = false;
    if (!is_parsed || !isa_encode_quietly(&unit->target, &inst) || inst.symbolic)
        return 0;
    lua_pushlstring(L, (const char *)inst.code, inst.size);
    return 1 + push_form(L, inst.form) + (inst.y_mnemonic ? push_form(L, inst.y_form) : 0);
}

static int refusal(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Inst inst;
    Fault fault;
    unit->diagnostics.list.size = 0;
    if (parse(unit, luaL_checkstring(L, 2), &inst))
        lua_pushstring(L, isa_encode(&unit->target, &inst, &fault) ? NULL : fault.text);
    else
        lua_pushstring(L, unit->diagnostics.list.size ? ((Diagnostic *)(void *)unit->diagnostics.list.data)->message
                                                      : NULL);
    return 1;
}

static void push_address_sizes(lua_State *L, const Attempt *a, const Slot *slot) {
    Inst read;
    bool has_room = address_read(a->target, a->shape, slot, a->words, &read, &(Operand){0});
    lua_newtable(L);
    for (unsigned i = 0; has_room && i < read.list_count; i++)
        append_integer(L, read.list[i].count);
}

static int operand_sizes(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer id = luaL_checkinteger(L, 2);
    luaL_argcheck(L, id >= 0 && id < isa_forms_count, 2, "no such form");
    const char *modifiers = luaL_checkstring(L, 3), *name = isa_string(isa_forms[id].name);
    Inst inst = {0};
    Fault fault;
    Attempt a = {.target = &unit->target, .inst = &inst, .form = &isa_forms[id], .fault = &fault};
    a.shape = form_shape(a.form);
    memcpy(a.words, a.shape->fixed, sizeof a.shape->fixed);
    inst_begin(&inst, isa_mnemonic(name, strlen(name)));
    inst.operand_count = a.shape->operand_count; // so that the parser takes every word for a modifier
    unit->diagnostics.probing = true;
    if (parse_operands(unit, &(Scanner){modifiers, modifiers}, &inst))
        fit_modifiers(&a);
    unit->diagnostics.probing = false;
    lua_newtable(L);
    for (unsigned i = 0; i < a.shape->operand_count; i++) {
        const Slot *slot = &shape_slots(a.shape)[i];
        if (slot->parts)
            push_address_sizes(L, &a, slot);
        else
            lua_pushinteger(L, slot_count(a.target, a.shape, slot, a.words));
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

const luaL_Reg bind_trial_methods[] = {
    {"try_line", try_line},
    {"refusal", refusal},
    {"operand_sizes", operand_sizes},
    {NULL, NULL},
};
