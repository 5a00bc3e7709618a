// Instructions as Lua values: those that `capture` gives, copies of them, and the halves that `dual` joins.
// A copy and a half have no `form` yet. A copy is encoded when something first needs its bytes or its form.
#include "bind/fields.h"
#include "bind/script/value.h"
#include "isa/field.h"
#include "isa/register.h"
#include "isa/suspect.h"
#include "isa/unused.h"
#include "syntax/expr.h"
#include "syntax/operand.h"
#include "syntax/print.h"
#include "unit/pending.h"
#include "unit/virtual.h"

typedef struct ScriptInst {
    ScriptObject object;
    ScriptOrigin origin;
    Pending *pending;             // of a half from a call: that it will be joined
    bool is_refused;              // its call was, so `packed` is empty
    _Alignas(Inst) char packed[]; // the Inst's head, operands and modifiers
} ScriptInst;

static int inst_index(lua_State *L), inst_text(lua_State *L);

static const luaL_Reg inst_methods[] = {
    {"__index", inst_index}, {"__tostring", inst_text}, {"__concat", script_concat}, {NULL, NULL}};
static const luaL_Reg half_methods[] = {{NULL, NULL}};
static const ScriptClass inst_class = {"instruction", inst_methods};
static const ScriptClass half_class = {"half of a dual instruction", half_methods};

static ScriptInst *push_item(lua_State *L, const ScriptClass *class, const Inst *inst) {
    // Encoding fills in the optional operands.
    size_t room = inst && !inst->form ? (INST_MAX_OPERANDS - inst->operand_count) * sizeof(Operand) : 0;
    ScriptInst *item = script_new_object(L, class, sizeof *item + (inst ? inst_packed_size(inst) + room : 0));
    item->pending = NULL;
    item->is_refused = !inst;
    if (inst)
        inst_pack(inst, item->packed);
    return item;
}

void script_push_inst(lua_State *L, const Inst *inst, ScriptOrigin origin) {
    push_item(L, &inst_class, inst)->origin = origin;
    if (inst->form)
        script_unit(L)->captured_traits |= form_traits(inst->form);
}

static bool names_symbol(const Inst *inst) {
    bool does = false;
    for (unsigned i = 0; i < inst->operand_count; i++)
        does |= inst->operands[i].kind == OPERAND_SYMBOLIC;
    for (unsigned i = 0; i < inst->modifier_count; i++)
        does |= inst->modifiers[i].expr != NULL;
    return does;
}

// Reports at the item's location. One that is refused becomes a no-op, so that the script can go on.
static void encode(Unit *unit, ScriptInst *item) {
    Inst inst;
    inst_unpack(&inst, item->packed);
    // One that waits for a value gets its warnings when it is encoded again.
    if (!(names_symbol(&inst) && isa_encode_quietly(&unit->target, &inst) && inst.symbolic)) {
        inst_unpack(&inst, item->packed);
        unit->diagnostics.revisited = &item->origin.made.location;
        bool is_encoded = unit_encode(unit, &inst);
        unit->diagnostics.revisited = NULL;
        if (!is_encoded) {
            inst_begin(&inst, isa_mnemonic("s_nop", strlen("s_nop")));
            inst.operands[inst.operand_count++] = (Operand){.kind = OPERAND_INTEGER};
            isa_encode_quietly(&unit->target, &inst);
        }
    }
    inst_pack(&inst, item->packed);
}

static Inst *head_of(ScriptInst *item) {
    return (Inst *)(void *)item->packed;
}

static Inst *encoded_head_of(lua_State *L, ScriptInst *item) {
    if (!head_of(item)->form) {
        encode(script_unit(L), item);
        bind_check_running(L, script_unit(L));
    }
    return head_of(item);
}

Inst *script_peek_inst(lua_State *L, int index) {
    ScriptInst *item = script_to_object(L, index, &inst_class);
    return item ? encoded_head_of(L, item) : NULL;
}

const ScriptOrigin *script_to_inst(lua_State *L, int index, Inst *inst) {
    ScriptInst *item = script_to_object(L, index, &inst_class);
    if (!item)
        return NULL;
    inst_unpack(inst, (const char *)encoded_head_of(L, item));
    return &item->origin;
}

const ScriptOrigin *script_origin_of(lua_State *L, int index) {
    const ScriptInst *item = script_to_object(L, index, &inst_class);
    return item ? &item->origin : NULL;
}

void script_push_half(lua_State *L, const Inst *inst) {
    ScriptInst *item = push_item(L, &half_class, inst);
    if (inst)
        item->pending = pending_new(script_unit(L), inst->mnemonic);
}

static void push_operands(lua_State *L, const Inst *inst) {
    lua_createtable(L, inst->operand_count, 0);
    for (int i = 0; i < inst->operand_count; i++) {
        if (inst->operands[i].kind == OPERAND_LIST) {
            lua_createtable(L, inst->list_count, 0);
            for (int k = 0; k < inst->list_count; k++) {
                script_push_range(L, inst->list[k], 0, NULL);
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
    if (keyword->option == OPT_UNUSED)
        count = unused_word_count(inst);
    if (count) {
        lua_createtable(L, (int)count, 0);
        for (unsigned i = 0; i < count; i++)
            append_integer(L, option ? elements[i] : inst->unused[i]);
    } else if (modifier->expr || (option && prints_as_name(&unit->target, modifier))) {
        Buffer *text = &unit->scratch;
        text->size = 0;
        if (modifier->expr)
            expr_print(text, modifier->expr);
        else
            print_in_syntax(text, &unit->target, &(Spelling){keyword->syntax, modifier->value, inst, keyword, option});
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
        if (modifier.keyword->syntax == SYNTAX_NONE)
            lua_pushboolean(L, true);
        else
            push_modifier_value(L, inst, &modifier);
        lua_setfield(L, -2, isa_keyword_name(modifier.keyword));
    }
}

static void push_lds_block(lua_State *L, const ScriptInst *item) {
    LdsMark mark = diagnostics_lds_mark(&script_unit(L)->diagnostics, &item->origin.made.location);
    if (mark.number && !mark.name)
        lua_pushinteger(L, mark.number - 1);
    else
        lua_pushstring(L, mark.name);
}

static uint64_t mixed(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

// Virtual registers are encoded as stand-ins, so their numbers are part of it too.
static void push_key(lua_State *L, const ScriptInst *item, Inst *inst) {
    LdsMark mark = diagnostics_lds_mark(&script_unit(L)->diagnostics, &item->origin.made.location);
    uint64_t key = mixed(mixed(0, (uint64_t)item->origin.made.serial), (uint64_t)mark.number << 1 | !mark.name);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    for (unsigned i = 0; i < inst->size / sizeof *words; i++)
        key = mixed(key, words[i]);
    Register *virtuals[MOST_INST_REGISTERS];
    for (unsigned i = inst_virtuals(inst, virtuals); i-- > 0;)
        key = mixed(key, virtuals[i]->index);
    lua_pushinteger(L, (lua_Integer)key);
}

static const ScriptInst *check_inst(lua_State *L, Inst *inst) {
    const ScriptInst *item = script_check_object(L, 1, &inst_class);
    inst_unpack(inst, item->packed);
    return item;
}

// Reads the third argument as a call reads the operand at that position, and puts it there.
static bool replace_operand(lua_State *L, Unit *unit, Inst *inst, unsigned position) {
    Inst front = *inst;
    front.operand_count = (uint8_t)position;
    front.modifier_count = 0;
    // In a capture, an operand is no use of its registers or its label until it is emitted.
    script_open_capture(L);
    lua_toclose(L, -1);
    int stream = lua_gettop(L) - 1;
    bool good = script_add_argument(L, unit, &front, 3);
    if (good && lua_rawlen(L, stream))
        good = unit_error(unit, whole, "a copy has no address yet, so it cannot refer to '.'; use a label");
    if (good && (front.operand_count != position + 1 || front.modifier_count || front.y_mnemonic != inst->y_mnemonic))
        good = unit_error(unit, whole, "with takes just one operand");
    lua_settop(L, stream - 1);
    if (!good)
        return false;
    front.operands[position].span = inst->operands[position].span;
    inst->operands[position] = front.operands[position];
    inst->list_count = front.list_count;
    memcpy(inst->list, front.list, sizeof inst->list);
    return true;
}

// item:with(position, operand): the copy; or the item itself after an error.
static int inst_with(lua_State *L) {
    Unit *unit = script_unit(L);
    Inst inst;
    const ScriptInst *item = check_inst(L, &inst);
    int is_whole;
    lua_Integer position = lua_tointegerx(L, 2, &is_whole);
    if (!is_whole || position < 1 || position > inst.operand_count)
        return luaL_error(L, "%s has %d operands, counted from 1, so with cannot replace operand %s",
                          isa_mnemonic_name(inst.mnemonic), inst.operand_count, luaL_tolstring(L, 2, NULL));
    lua_settop(L, 3);
    if (replace_operand(L, unit, &inst, (unsigned)position - 1)) {
        inst.form = inst.y_form = NULL;
        unit->captured_traits = UINT64_MAX; // as it may get another form
        script_push_inst(L, &inst, item->origin);
    } else {
        lua_pushvalue(L, 1);
    }
    bind_check_running(L, unit);
    return 1;
}

// Puts in the registers that the table at index 2 has for whole virtual ranges, as the number of the first. Returns
// whether there was one.
static bool place_virtuals(lua_State *L, Inst *inst) {
    luaL_checktype(L, 2, LUA_TTABLE);
    Register *found[MOST_INST_REGISTERS];
    bool has_changed = false;
    for (unsigned i = inst_virtuals(inst, found); i-- > 0; lua_pop(L, 1)) {
        Register virtual = virtual_whole(script_unit(L), *found[i]);
        script_push_range(L, virtual, 0, NULL);
        if (lua_rawget(L, 2) == LUA_TNIL)
            continue;
        lua_Unsigned first = (lua_Unsigned)lua_tointeger(L, -1);
        luaL_argcheck(L, lua_isinteger(L, -1) && first <= FIRST_VIRTUAL - MOST_VIRTUAL_COUNT, 2,
                      "no register has such a number");
        found[i]->index += (uint32_t)first - virtual.index;
        has_changed = true;
    }
    if (has_changed)
        inst->form = inst->y_form = NULL;
    return has_changed;
}

// item:placed(firsts): a copy with those registers, and true if it is sure to fit; or the item itself
// if it has none of them.
static int inst_placed(lua_State *L) {
    Inst inst;
    const ScriptInst *item = check_inst(L, &inst);
    if (!place_virtuals(L, &inst)) {
        lua_settop(L, 1);
        return 1;
    }
    // Most copies can be encoded at once with nothing to report, and then need no room to grow.
    const Target *target = &script_unit(L)->target;
    Register *found[MOST_INST_REGISTERS];
    Inst encoded = inst;
    Fault fault = {0};
    bool fits = !inst_virtuals(&inst, found) && isa_encode(target, &encoded, &fault);
    bool is_final = fits && !names_symbol(&inst) && !fault.warning && !isa_may_be_suspect(target, &fault);
    script_push_inst(L, is_final ? &encoded : &inst, item->origin);
    lua_pushboolean(L, fits);
    return 2;
}

// item:fits(firsts): whether that copy can be encoded, for some places of its other virtual registers.
static int inst_fits(lua_State *L) {
    Inst inst;
    check_inst(L, &inst);
    place_virtuals(L, &inst);
    lua_pushboolean(L, virtual_encode(script_unit(L), &inst, NULL));
    return 1;
}

// The fields that need all of an encoded instruction.
static void push_encoded_field(lua_State *L, const Inst *inst, Key field) {
    if (key_is(field, "modifiers"))
        push_modifiers(L, inst);
    else if (key_is(field, "reads"))
        script_push_accessed(L, inst, ROLE_READ);
    else if (key_is(field, "writes"))
        script_push_accessed(L, inst, ROLE_WRITE);
    else if (key_is(field, "uses"))
        script_push_uses(L, inst);
    else if (!bind_push_semantics(L, &script_unit(L)->target, inst, field.text))
        luaL_error(L,
                   "an instruction has no field '%s'; it has mnemonic, operands, modifiers, size, reads, writes, uses, "
                   "with, placed, fits, origin, mark, key, lds_block, "
                   "class, flow, is, memory, matrix, events, counters, waits and timing",
                   field.text);
}

// Instructions of one form share the set.
static void push_traits(lua_State *L, const Inst *inst) {
    if (lua_rawgetp(L, SCRIPT_STATE, inst->form) != LUA_TNIL)
        return;
    bind_push_semantics(L, &script_unit(L)->target, inst, "is");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, SCRIPT_STATE, inst->form);
}

static int inst_index(lua_State *L) {
    ScriptInst *item = script_check_object(L, 1, &inst_class);
    const Inst *head = head_of(item);
    Key field = script_key(L);
    Inst inst;
    if (key_is(field, "with"))
        script_push_closure(L, inst_with, 0);
    else if (key_is(field, "mnemonic") && head->y_mnemonic)
        lua_pushfstring(L, "%s :: %s", isa_mnemonic_name(head->mnemonic), isa_mnemonic_name(head->y_mnemonic));
    else if (key_is(field, "mnemonic"))
        lua_pushstring(L, isa_mnemonic_name(head->mnemonic));
    else if (key_is(field, "operands"))
        push_operands(L, head);
    else if (key_is(field, "name"))
        lua_pushnil(L);
    else if (key_is(field, "mark"))
        lua_pushstring(L, item->origin.made.mark);
    else if (key_is(field, "origin"))
        script_push_origin(L, &item->origin.made);
    else if (key_is(field, "placed"))
        script_push_closure(L, inst_placed, 0);
    else if (key_is(field, "fits"))
        script_push_closure(L, inst_fits, 0);
    else if (key_is(field, "lds_block"))
        push_lds_block(L, item);
    else if (key_is(field, "key"))
        push_key(L, item, encoded_head_of(L, item));
    else if (key_is(field, "size"))
        lua_pushinteger(L, encoded_head_of(L, item)->size);
    else if (key_is(field, "is"))
        push_traits(L, encoded_head_of(L, item));
    else if (key_is(field, "class") || key_is(field, "flow"))
        bind_push_semantics(L, &script_unit(L)->target, encoded_head_of(L, item), field.text);
    else if (script_to_inst(L, 1, &inst))
        push_encoded_field(L, &inst, field);
    return 1;
}

static int inst_text(lua_State *L) {
    Unit *unit = script_unit(L);
    Inst inst;
    luaL_argexpected(L, script_to_inst(L, 1, &inst), 1, inst_class.name);
    unit->scratch.size = 0;
    print_inst(&unit->scratch, &unit->target, &inst);
    const char *text = lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    unit->scratch.size = 0;
    virtual_respell(unit, &unit->scratch, text, &inst);
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

static bool join(Unit *unit, Inst *x, const Inst *y) {
    if (x->modifier_count)
        return unit_error(unit, whole, "only the second half of a dual instruction can have a modifier");
    if (x->operand_count + y->operand_count > INST_MAX_OPERANDS)
        return unit_error(unit, whole, "too many operands for a dual instruction");
    inst_begin_y(x, y->mnemonic);
    memcpy(x->operands + x->operand_count, y->operands, y->operand_count * sizeof(Operand));
    memcpy(x->modifiers, y->modifiers, y->modifier_count * sizeof(Modifier));
    memcpy(x->unused, y->unused, sizeof x->unused);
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
        const ScriptInst *item = script_to_object(L, i, &half_class);
        found += item != NULL;
        if (!item || item->is_refused)
            continue;
        item->pending->is_kept = true;
        if (good < 2)
            inst_unpack(&halves[good++], item->packed);
    }
    if (count != 2 || found != 2)
        unit_error(unit, whole, "dual takes two halves, each the result of a v_dual_ call");
    else if (good == 2 && !unit->diagnostics.stopped && join(unit, &halves[0], &halves[1]))
        unit_emit_inst(unit, &halves[0]);
    bind_check_running(L, unit);
    return 0;
}

const luaL_Reg script_inst_functions[] = {{"dual", emit_dual}, {NULL, NULL}};
