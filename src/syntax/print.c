#include "syntax/print.h"

#include "isa/dual.h"
#include "isa/field.h"
#include "isa/register.h"
#include "isa/unused.h"
#include "syntax/expr.h"
#include "syntax/operand.h"

// Numbers are printed from the encoded words, so the text shows what the hardware will read.
typedef struct Printer {
    Buffer *out;
    const Target *target;
    const Inst *inst;
    const Shape *shape;
    unsigned msbs;
    uint32_t words[INST_MAX_WORDS];
} Printer;

static void print_literal(const Printer *p, const Slot *slot, const Operand *operand) {
    const uint32_t *literal = &p->words[p->shape->size / 4];
    uint64_t value = literal[0] | (p->inst->size - p->shape->size == 8 ? (uint64_t)literal[1] << 32 : 0);
    value = p->inst->size > p->shape->size ? value : 0;
    const char *wrapper = operand->flags & OPERAND_LIT64                  ? "lit64("
                          : operand->flags & (OPERAND_LIT | OPERAND_LATE) ? "lit("
                                                                          : "";
    buffer_add_string(p->out, wrapper);
    // A negative number for a 16-bit operand fills the whole word, which would be too wide if it were read back.
    if (isa_types[slot->type].bits < 32 && value > INT32_MAX)
        buffer_add_int(p->out, sign_extend(value, 32));
    else
        buffer_add_hex(p->out, value);
    if (*wrapper)
        buffer_add_char(p->out, ')');
}

static void print_constant(const Printer *p, const Slot *slot, const Operand *operand) {
    int code = slot->field ? (int)slot_code(p->words, slot) : CODE_LITERAL;
    if (code >= CODE_LITERAL64) {
        print_literal(p, slot, operand);
    } else if (code >= CODE_FIRST_FLOAT) {
        const InlineFloat *constant = &isa_floats[code - CODE_FIRST_FLOAT];
        bool wide = isa_types[slot->type].floats == FLOATS_F64;
        buffer_add_string(p->out, isa_string(wide ? constant->wide_text : constant->text));
    } else {
        buffer_add_int(p->out, code >= CODE_MINUS_ONE ? CODE_MINUS_ONE - 1 - code : code - CODE_ZERO);
    }
}

static void print_immediate(const Printer *p, const Slot *slot) {
    Spelling spelling = {.syntax = slot->syntax, .value = field_get(p->words, slot->field), .inst = p->inst};
    bool reads_as_inline = !slot->syntax && spelling.value >= UINT32_MAX - 15;
    if (isa_types[slot->type].kind == KIND_SIGNED || reads_as_inline)
        spelling.value = sign_extend((uint64_t)spelling.value, isa_fields[slot->field].width);
    print_in_syntax(p->out, p->target, &spelling);
}

static void print_value(const Printer *p, const Slot *slot, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER)
        buffer_add_string(p->out, register_name(operand->reg).text);
    else if (operand->kind == OPERAND_LIST)
        print_address_list(p->out, p->inst);
    else if (operand->kind == OPERAND_SYMBOLIC)
        expr_print(p->out, operand->expr);
    else if (slot->accepts & CLASS_IMMEDIATE)
        print_immediate(p, slot);
    else
        print_constant(p, slot, operand);
}

static bool has_bit(const Printer *p, unsigned bit) {
    return bit && bit_get(p->words, bit);
}

static void print_half(const Printer *p, const Operand *operand) {
    if (operand->flags & OPERAND_HALVES)
        buffer_add_string(p->out, operand->flags & OPERAND_HIGH ? ".h" : ".l");
}

static void print_bank(const Printer *p, const Slot *slot, const Operand *operand) {
    Register reg = operand->reg;
    if (reg.file != FILE_VGPR || !slot_bank(slot, p->msbs))
        return;
    reg.index += VGPRS_IN_BANK * slot_bank(slot, p->msbs);
    buffer_add_format(p->out, " /*%s", register_name(reg).text);
    print_half(p, operand);
    buffer_add_string(p->out, "*/");
}

// A minus sign before a number would be read as part of it, so there it is spelt neg().
static void print_operand(const Printer *p, const Slot *slot, const Operand *operand) {
    bool is_register = operand->kind == OPERAND_REGISTER, has_bars = has_bit(p, slot->abs);
    const char *opening = has_bit(p, slot->sext)    ? "sext("
                          : !has_bit(p, slot->neg)  ? ""
                          : is_register || has_bars ? "-"
                                                    : "neg(";
    buffer_add_string(p->out, opening);
    if (has_bars)
        buffer_add_char(p->out, '|');
    print_value(p, slot, operand);
    if (is_register) {
        print_half(p, operand);
        print_bank(p, slot, operand);
    }
    if (has_bars)
        buffer_add_char(p->out, '|');
    if (strchr(opening, '('))
        buffer_add_char(p->out, ')');
}

static const Modifier *awaited_modifier(const Inst *inst, const Option *option) {
    for (unsigned i = 0; inst->symbolic && i < inst->modifier_count; i++) {
        if (inst->modifiers[i].expr && inst->modifiers[i].keyword->option == option->id)
            return &inst->modifiers[i];
    }
    return NULL;
}

static void print_option(const Printer *p, const Option *option) {
    Modifier read;
    const Modifier *modifier = awaited_modifier(p->inst, option);
    if (!modifier) {
        bool is_initial = field_get(p->words, option->field) == field_get(p->shape->fixed, option->field);
        if ((is_initial && !(option->flags & (OPTION_ALWAYS | OPTION_REQUIRED))) ||
            !isa_read_option(p->target, option, p->words, &read))
            return;
        modifier = &read;
    }
    const Keyword *keyword = modifier->keyword;
    buffer_add_char(p->out, ' ');
    buffer_add_string(p->out, isa_keyword_name(keyword));
    if (keyword->syntax == SYNTAX_NONE)
        return;
    buffer_add_char(p->out, ':');
    if (modifier->expr)
        expr_print(p->out, modifier->expr);
    else
        print_in_syntax(
            p->out, p->target,
            &(Spelling){option->syntax ? option->syntax : keyword->syntax, modifier->value, p->inst, keyword, option});
}

static void print_single(Buffer *out, const Target *target, const Inst *inst, unsigned msbs) {
    Printer p = {out, target, inst, form_shape(inst->form), msbs, {0}};
    inst_words(inst, p.words);
    bool has_unused = unused_modifier(inst);
    for (unsigned i = 0; has_unused && i < INST_MAX_WORDS; i++)
        p.words[i] ^= inst->unused[i];
    buffer_add_string(out, isa_string(inst->form->name));
    for (unsigned i = 0; i < inst->operand_count; i++) {
        const Slot *slot = &shape_slots(p.shape)[i];
        const Operand *operand = &inst->operands[i];
        if ((slot->flags & (SLOT_OPTIONAL | SLOT_ALWAYS)) == SLOT_OPTIONAL && operand->kind == OPERAND_INTEGER &&
            !operand->integer)
            continue;
        buffer_add_string(out, i && !(slot->flags & SLOT_NO_COMMA) ? ", " : " ");
        print_operand(&p, slot, operand);
    }
    for (unsigned i = 0; i < p.shape->option_count; i++)
        print_option(&p, &shape_options(p.shape)[i]);
    if (has_unused) {
        buffer_add_string(out, " unused:");
        print_words(out, target, &(Spelling){.inst = inst});
    }
}

void print_inst(Buffer *out, const Target *target, const Inst *inst) {
    print_inst_in_banks(out, target, inst, 0);
}

void print_inst_in_banks(Buffer *out, const Target *target, const Inst *inst, unsigned msbs) {
    if (!inst->y_mnemonic) {
        print_single(out, target, inst, msbs);
        return;
    }
    Inst x, y;
    dual_split(inst, &x, &y);
    print_single(out, target, &x, msbs);
    buffer_add_string(out, " :: ");
    print_single(out, target, &y, msbs);
}
