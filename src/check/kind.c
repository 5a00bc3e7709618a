// Sorts instructions into kinds: those that no rule can tell apart.
#include "check/code.h"
#include "isa/field.h"

typedef struct Key {
    const Form *form, *y_form;
    uint64_t modifiers;
    uint32_t immediate;
    uint32_t use_count;
    uint32_t uses[MOST_USES];
} Key;

static size_t key_size(const Key *key) {
    return offsetof(Key, uses) + key->use_count * sizeof *key->uses;
}

bool kind_has_modifier(const Option *option) {
    return isa_fields[option->field].width <= 4;
}

// An immediate that gives an order, such as a wait. One that is only computed with would make too many kinds.
static bool read_immediate(const Inst *inst, uint32_t *value) {
    const Shape *shape = form_shape(inst->form);
    if (shape->format != FORMAT_SOPP && shape->format != FORMAT_SOPK && shape->format != FORMAT_SOPK_IMM32)
        return false;
    bool writes = false, is_plain = shape->format == FORMAT_SOPK;
    for (const Slot *slot = shape_slots(shape), *end = slot + shape->operand_count + shape->implicit_count; slot < end;
         slot++) {
        if (slot->accepts & CLASS_BRANCH)
            return false;
        writes |= slot->role & ROLE_WRITE;
        is_plain &= slot->syntax != SYNTAX_HWREG;
    }
    if (writes && is_plain)
        return false;
    *value = inst->code[0] | (uint32_t)inst->code[1] << 8;
    return true;
}

static void make_key(Key *key, const Inst *inst, const Use *uses, unsigned use_count) {
    *key = (Key){.form = inst->form, .y_form = inst->y_mnemonic ? inst->y_form : NULL, .use_count = use_count};
    const Shape *shape = form_shape(inst->form);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    for (const Option *option = shape_options(shape); option < shape_options(shape) + shape->option_count; option++)
        key->modifiers = key->modifiers << 4 | (kind_has_modifier(option) ? field_get(words, option->field) : 0);
    read_immediate(inst, &key->immediate);
    for (unsigned i = 0; i < use_count; i++) {
        Register reg = uses[i].reg;
        uint32_t slot = uses[i].slot ? (uint32_t)(uses[i].slot - isa_slots) & 31 : 31;
        uint32_t what = reg.file == FILE_SPECIAL ? reg.file + reg.index : reg.file == FILE_TTMP ? FILE_SGPR : reg.file;
        key->uses[i] = (uint32_t)uses[i].flags << 22 | slot << 16 | what << 8 | reg.count;
    }
}

static uint32_t hash_of(const Key *key) {
    uint64_t hash = (uint64_t)(key->form - isa_forms) << 32 ^ key->modifiers ^ (uint64_t)key->immediate << 12;
    hash += key->y_form ? (uint64_t)(key->y_form - isa_forms) << 44 : 0;
    for (unsigned i = 0; i < key->use_count; i++)
        hash = hash * 0x9e3779b97f4a7c15 + key->uses[i];
    return (uint32_t)((hash ^ hash >> 29) * 0x9e3779b97f4a7c15 >> 32);
}

static const Key *keys(const Code *code) {
    return (const Key *)(const void *)code->keys.data;
}

// The entry that holds one more than the key's kind, or else the empty one where it belongs.
static uint32_t *find(const Code *code, const Key *key) {
    uint32_t *entries = (uint32_t *)(void *)code->lookup.data,
             mask = (uint32_t)(code->lookup.size / sizeof *entries) - 1;
    uint32_t at = hash_of(key) & mask;
    while (entries[at] && memcmp(&keys(code)[entries[at] - 1], key, key_size(key)) != 0)
        at = (at + 1) & mask;
    return &entries[at];
}

static void grow(Code *code) {
    size_t size = code->lookup.size ? 2 * code->lookup.size : 1024;
    code->lookup.size = 0;
    buffer_add_repeated(&code->lookup, 0, size);
    for (uint32_t i = 0; i < code_kinds_count(code); i++)
        *find(code, &keys(code)[i]) = i + 1;
}

uint32_t code_kind_of(Code *code, const Inst *inst, const Use *uses, unsigned use_count) {
    if (code_kinds_count(code) * sizeof(uint32_t) >= code->lookup.size / 2)
        grow(code);
    Key key;
    make_key(&key, inst, uses, use_count);
    uint32_t *entry = find(code, &key);
    if (!*entry) {
        Kind kind = {.form = key.form, .step = code_steps_count(code), .use_count = use_count};
        inst_words(inst, kind.words);
        kind.has_immediate = read_immediate(inst, &kind.immediate);
        memcpy(kind.uses, uses, use_count * sizeof *uses);
        buffer_add(&code->keys, &key, sizeof key);
        buffer_add(&code->kinds, &kind, sizeof kind);
        *entry = code_kinds_count(code);
    }
    return *entry - 1;
}
