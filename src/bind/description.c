// The module "tideasm.description": the ISA tables as plain Lua tables. src/bind/description.lua has their members.
#include "bind/bind.h"
#include "bind/fields.h"
#include "isa/field.h"

static void set_selector(lua_State *L, uint64_t selector) {
    lua_newtable(L);
    for (unsigned i = 0; i < isa_sets_count; i++)
        set_flag(L, isa_string(isa_sets[i].name), selector >> i & 1);
    lua_setfield(L, -2, "sets");
    lua_newtable(L);
    set_flag(L, "wave32", selector & MODE_WAVE32);
    set_flag(L, "wave64", selector & MODE_WAVE64);
    set_flag(L, "true16", selector & MODE_TRUE16);
    set_flag(L, "fake16", selector & MODE_FAKE16);
    lua_setfield(L, -2, "modes");
}

static void push_field(lua_State *L, unsigned index) {
    const Field *field = &isa_fields[index];
    lua_newtable(L);
    set_string(L, "name", isa_string(field->name));
    for (const FieldPiece *piece = field->pieces; piece < field->pieces + field->piece_count; piece++) {
        for (unsigned i = 0; i < piece->width; i++)
            append_integer(L, 32 * piece->word + piece->shift + i);
    }
}

static void set_field(lua_State *L, const char *key, unsigned index) {
    if (index) {
        push_field(L, index);
        lua_setfield(L, -2, key);
    }
}

static void set_bit(lua_State *L, const char *key, unsigned at) {
    if (at)
        set_integer(L, key, at);
}

static void set_classes(lua_State *L, const char *key, uint32_t classes) {
    lua_newtable(L);
    set_named_bits(L, isa_class_names, classes);
    lua_setfield(L, -2, key);
}

static bool is_special(const Slot *slot) {
    return !slot->field && !(slot->accepts & (CLASS_LITERAL | CLASS_VGPR | CLASS_OFF));
}

static const char *name_of(const Slot *slot) {
    if (slot->field)
        return isa_string(isa_fields[slot->field].name);
    if (is_special(slot))
        return isa_string(isa_specials[slot->special].name);
    return slot->accepts & CLASS_LITERAL ? "literal" : "off";
}

static void push_slot(lua_State *L, const Slot *slot) {
    static const char *const roles[] = {[ROLE_READ] = "read", [ROLE_WRITE] = "write", [ROLE_UPDATE] = "update"};
    lua_newtable(L);
    set_string(L, "type", isa_string(isa_types[slot->type].name));
    set_string(L, "role", roles[slot->role]);
    set_integer(L, "count", slot->count);
    set_field(L, "field", slot->field);
    set_string(L, "name", name_of(slot));
    set_flag(L, "is_special", is_special(slot));
    set_name(L, "syntax", isa_syntax_names, slot->syntax);
    set_name(L, "sizing", isa_sizing_names, slot->sizing);
    set_named_bits(L, isa_slot_flag_names, slot->flags);
    set_flag(L, "is_address", slot->parts);
    set_integer(L, "type_bits", isa_types[slot->type].bits);
    set_flag(L, "is_float", isa_types[slot->type].kind == KIND_FLOAT);
    set_flag(L, "is_signed", isa_types[slot->type].kind == KIND_SIGNED);
    set_classes(L, "accepts", slot->accepts);
    set_integer(L, "classes", slot->accepts);
    lua_newtable(L);
    set_bit(L, "acc", slot->acc);
    set_bit(L, "neg", slot->neg);
    set_bit(L, "abs", slot->abs);
    set_bit(L, "sext", slot->sext);
    set_bit(L, "high", slot->high);
    lua_setfield(L, -2, "bits");
    lua_newtable(L);
    for (const uint16_t *field = &isa_list_fields[slot->list]; slot->parts && *field; field++) {
        push_field(L, *field);
        add_to_list(L);
    }
    lua_setfield(L, -2, "list");
}

static void set_slots(lua_State *L, const char *key, const Slot *slots, unsigned count) {
    lua_newtable(L);
    for (const Slot *slot = slots; slot < slots + count; slot++) {
        push_slot(L, slot);
        add_to_list(L);
    }
    lua_setfield(L, -2, key);
}

static void push_terms(lua_State *L, Group group) {
    lua_newtable(L);
    for (unsigned i = isa_group_starts[group]; i < isa_group_starts[group + 1]; i++) {
        lua_newtable(L);
        set_string(L, "name", isa_string(isa_terms[i].text));
        set_selector(L, isa_terms[i].selector);
        if (group == GROUP_WAITCNT || group == GROUP_DEPCTR) {
            uint32_t words[INST_MAX_WORDS] = {0};
            field_put(words, isa_terms[i].value, UINT64_MAX);
            set_integer(L, "most", field_max(isa_terms[i].value));
            set_integer(L, "mask", words[0]);
        } else {
            set_integer(L, "value", isa_terms[i].value);
        }
        add_to_list(L);
    }
}

static void push_keyword(lua_State *L, const Keyword *keyword) {
    lua_newtable(L);
    set_string(L, "name", isa_string(keyword->name));
    set_name(L, "syntax", isa_syntax_names, keyword->syntax);
    set_selector(L, keyword->selector);
    lua_newtable(L);
    for (unsigned i = 0; i < keyword->run_count; i++) {
        const ValueRun *run = &isa_value_runs[keyword->first_run + i];
        lua_newtable(L);
        set_integer(L, "least", run->least);
        set_integer(L, "most", run->most);
        set_integer(L, "base", run->base);
        add_to_list(L);
    }
    lua_setfield(L, -2, "values");
    push_terms(L, keyword->group);
    lua_setfield(L, -2, "terms");
}

// These are most of a shape, and the same for all that have the option, so they are made once.
static void push_keywords(lua_State *L, unsigned option) {
    const uint16_t *start = &isa_keyword_starts[option];
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, start) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    for (unsigned i = start[0]; i < start[1]; i++) {
        push_keyword(L, &isa_keywords[i]);
        add_to_list(L);
    }
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, start);
}

static void push_option(lua_State *L, const Option *option) {
    lua_newtable(L);
    set_field(L, "field", option->field);
    set_name(L, "syntax", isa_syntax_names, option->syntax);
    set_named_bits(L, isa_option_flag_names, option->flags);
    set_integer(L, "unusable", option->unusable);
    set_integer(L, "id", option->id);
    push_keywords(L, option->id);
    lua_setfield(L, -2, "keywords");
}

static void set_shape(lua_State *L, const Shape *shape) {
    set_string(L, "format", isa_string(isa_format_names[shape->format]));
    set_integer(L, "size", shape->size);
    set_field(L, "op", shape->op);
    set_slots(L, "operands", shape_slots(shape), shape->operand_count);
    set_slots(L, "implicit", shape_slots(shape) + shape->operand_count, shape->implicit_count);
    lua_newtable(L);
    for (unsigned i = 0; i < shape->option_count; i++) {
        push_option(L, &shape_options(shape)[i]);
        add_to_list(L);
    }
    lua_setfield(L, -2, "options");
    lua_newtable(L);
    for (const uint8_t *rule = &isa_rules[shape->first_rule]; *rule != RULE_NONE; rule++)
        set_flag(L, isa_string(isa_rule_names[*rule]), true);
    lua_setfield(L, -2, "rules");
    lua_newtable(L);
    for (unsigned i = 0; i < shape->size / 4u; i++)
        append_integer(L, i < sizeof shape->fixed / sizeof *shape->fixed ? shape->fixed[i] : 0);
    lua_setfield(L, -2, "fixed");
}

static int forms(lua_State *L) {
    size_t length;
    const char *name = luaL_checklstring(L, 1, &length);
    const Mnemonic *mnemonic = isa_mnemonic(name, length);
    if (!mnemonic)
        return 0;
    lua_newtable(L);
    for (unsigned i = 0; i < mnemonic->form_count; i++) {
        const Form *form = &isa_forms[mnemonic->first_form + i];
        lua_newtable(L);
        set_string(L, "name", isa_string(form->name));
        set_integer(L, "id", mnemonic->first_form + i);
        set_string(L, "row", isa_string(isa_rows[form->row].name));
        set_integer(L, "opcode", form->opcode);
        set_selector(L, form->selector);
        set_shape(L, form_shape(form));
        add_to_list(L);
    }
    return 1;
}

// A unit's target, or the one that a processor's name and an optional table of attributes describe.
static bool to_target(lua_State *L, int index, Target *target) {
    if (lua_isuserdata(L, index)) {
        *target = bind_check_unit(L, index)->target;
        return true;
    }
    if (!target_init(target, luaL_checkstring(L, index)))
        return false;
    const char *attribute;
    for (unsigned i = 0; lua_istable(L, index + 1) && (attribute = target_attribute(i)); i++) {
        if (lua_getfield(L, index + 1, attribute) != LUA_TNIL)
            target_set(target, attribute, lua_toboolean(L, -1));
        lua_pop(L, 1);
    }
    return true;
}

static int describe_target(lua_State *L) {
    Target target;
    if (!to_target(L, 1, &target))
        return 0;
    const Processor *processor = target.processor;
    lua_newtable(L);
    set_string(L, "name", processor->canonical);
    set_string(L, "set", isa_string(target.isa->name));
    set_integer(L, "major", processor->major);
    set_integer(L, "minor", processor->minor);
    set_integer(L, "stepping", processor->stepping);
    set_integer(L, "sgprs", target.isa->sgprs);
    set_integer(L, "ttmps", target.isa->ttmps);
    set_integer(L, "wave_size", target.wave_size);
    set_selector(L, target.selector);
    lua_newtable(L);
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        set_flag(L, isa_string(isa_feature_names[feature]), target_has(&target, feature));
    lua_setfield(L, -2, "features");
    bind_set_counting(L, &target);
    bind_set_timing_model(L, &target);
    return 1;
}

static int mnemonics(lua_State *L) {
    Target target;
    bool all = lua_isnoneornil(L, 1);
    luaL_argcheck(L, all || to_target(L, 1, &target), 1, "unknown processor");
    lua_newtable(L);
    for (const Mnemonic *mnemonic = isa_mnemonics; mnemonic < isa_mnemonics + isa_mnemonics_count; mnemonic++) {
        if (mnemonic->is_listed && (all || isa_target_has(&target, mnemonic)))
            append_string(L, isa_string(mnemonic->name));
    }
    return 1;
}

static int fields(lua_State *L) {
    const char *format = luaL_checkstring(L, 1);
    Target target;
    luaL_argcheck(L, to_target(L, 2, &target), 2, "unknown processor");
    lua_newtable(L);
    for (const FormatField *each = isa_format_fields; each < isa_format_fields + isa_format_fields_count; each++) {
        if (isa_selects(&target, each->selector) && strcmp(isa_string(isa_format_names[each->format]), format) == 0) {
            push_field(L, each->field);
            add_to_list(L);
        }
    }
    return 1;
}

static int shape(lua_State *L) {
    lua_Integer id = luaL_checkinteger(L, 1);
    luaL_argcheck(L, id >= 0 && id < isa_forms_count, 1, "no such form");
    lua_newtable(L);
    set_shape(L, form_shape(&isa_forms[id]));
    return 1;
}

static int semantics(lua_State *L) {
    lua_Integer id = luaL_checkinteger(L, 1);
    Target target;
    luaL_argcheck(L, id >= 0 && id < isa_forms_count, 1, "no such form");
    luaL_argcheck(L, to_target(L, 2, &target), 2, "unknown processor");
    const Form *form = &isa_forms[id];
    Semantics found = semantics_of(&target, form, form_shape(form)->fixed);
    lua_newtable(L);
    bind_set_semantics(L, &target, &found);
    bind_push_timing(L, &target, form, form_shape(form)->fixed);
    lua_setfield(L, -2, "timing");
    return 1;
}

static int products(lua_State *L) {
    const char *type = luaL_checkstring(L, 1);
    Target target;
    luaL_argcheck(L, to_target(L, 2, &target), 2, "unknown processor");
    lua_newtable(L);
    for (const Form *form = isa_forms; form < isa_forms + isa_forms_count; form++) {
        if (!form->matrix || form->is_alias || !isa_selects(&target, form->selector) ||
            strcmp(isa_string(form_matrix(form)->a), type) != 0)
            continue;
        bind_push_matrix(L, form_matrix(form), form_matrix(form)->passes);
        set_string(L, "mnemonic", isa_string(form->name));
        add_to_list(L);
    }
    return 1;
}

static void set_phases(lua_State *L, const char *key, const uint8_t by_dwords[static 4]) {
    lua_newtable(L);
    for (const uint8_t *index = by_dwords; index < by_dwords + 4; index++) {
        const Phases *phases = &isa_phases[*index];
        lua_newtable(L);
        set_integer(L, "banks", phases->banks);
        for (unsigned i = 0; i < phases->count; i++)
            append_integer(L, (lua_Integer)phases->groups[i]);
        add_to_list(L);
    }
    lua_setfield(L, -2, key);
}

static int phases(lua_State *L) {
    Target target;
    luaL_argcheck(L, to_target(L, 1, &target), 1, "unknown processor");
    lua_newtable(L);
    set_phases(L, "load", isa_bankings[target.processor->isa].load);
    set_phases(L, "store", isa_bankings[target.processor->isa].store);
    return 1;
}

static int outlines(lua_State *L) {
    const Target *target = &bind_check_unit(L, 1)->target;
    lua_newtable(L);
    for (const Mnemonic *mnemonic = isa_mnemonics; mnemonic < isa_mnemonics + isa_mnemonics_count; mnemonic++) {
        for (unsigned id = mnemonic->first_form; id < mnemonic->first_form + mnemonic->form_count; id++) {
            const Form *form = &isa_forms[id];
            if (!mnemonic->is_listed || !isa_selects(target, form->selector))
                continue;
            lua_createtable(L, 0, 7);
            set_integer(L, "id", id);
            set_string(L, "row", isa_string(isa_rows[form->row].name));
            set_string(L, "mnemonic", isa_string(mnemonic->name));
            set_string(L, "name", isa_string(form->name));
            set_string(L, "format", isa_string(isa_format_names[form_shape(form)->format]));
            set_integer(L, "opcode", form->opcode);
            set_integer(L, "shape", form->shape);
            add_to_list(L);
        }
    }
    return 1;
}

static int specials(lua_State *L) {
    const Target *target = &bind_check_unit(L, 1)->target;
    lua_newtable(L);
    for (unsigned id = 0; id < SPECIAL_COUNT; id++) {
        lua_newtable(L);
        set_string(L, "name", isa_string(isa_specials[id].name));
        set_classes(L, "is", isa_specials[id].class);
        set_integer(L, "classes", isa_specials[id].class);
        set_integer(L, "least", isa_specials[id].least);
        set_integer(L, "most", isa_specials[id].most);
        set_flag(L, "exists", target->isa->special_codes[id]);
        add_to_list(L);
    }
    return 1;
}

static int terms(lua_State *L) {
    Group group = 0;
    while (group < GROUP_COUNT && strcmp(isa_string(isa_group_names[group]), luaL_checkstring(L, 1)) != 0)
        group++;
    luaL_argcheck(L, group < GROUP_COUNT, 1, "no such group");
    push_terms(L, group);
    return 1;
}

int bind_open_description(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"target", describe_target}, {"mnemonics", mnemonics}, {"forms", forms},
        {"fields", fields},          {"shape", shape},         {"outlines", outlines},
        {"specials", specials},      {"terms", terms},         {"semantics", semantics},
        {"products", products},      {"phases", phases},       {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
