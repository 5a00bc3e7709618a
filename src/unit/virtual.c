#include "unit/virtual.h"

#include <stdio.h>

#include "base/scan.h"
#include "isa/register.h"
#include "unit/unit.h"

static const Virtual *virtuals(const Unit *unit) {
    return (const Virtual *)(const void *)unit->virtuals.data;
}

Register virtual_new(Unit *unit, RegisterFile file, unsigned count, const char *name) {
    size_t made = unit->virtuals.size / sizeof(Virtual);
    uint32_t first = made ? virtuals(unit)[made - 1].first + virtuals(unit)[made - 1].count : FIRST_VIRTUAL;
    first += -first % (count > 2 ? 4 : count);
    Virtual virtual = {first, file, (uint16_t)count, name_intern(unit, name, strlen(name))->text};
    buffer_add(&unit->virtuals, &virtual, sizeof virtual);
    for (uint32_t number = (uint32_t)made; unit->owners.size / sizeof number < first + count - FIRST_VIRTUAL;)
        buffer_add(&unit->owners, &number, sizeof number);
    return (Register){file, (uint16_t)count, first};
}

const Virtual *virtual_of(const Unit *unit, Register reg) {
    return &virtuals(unit)[((const uint32_t *)(const void *)unit->owners.data)[reg.index - FIRST_VIRTUAL]];
}

// The name is a symbol from its first printing on, as few of them are ever printed.
void virtual_print(Unit *unit, Buffer *out, Register reg, bool is_indexed) {
    const Virtual *virtual = virtual_of(unit, reg);
    size_t start = out->size;
    if (!*virtual->name || scan_is(*virtual->name, CHAR_DIGIT))
        buffer_add_char(out, '_');
    for (const char *at = virtual->name; *at; at++)
        buffer_add_char(out, scan_is(*at, CHAR_NAME) && *at != '.' ? *at : '_');
    buffer_add_format(out, "$%u", (unsigned)(virtual - virtuals(unit)) + 1);
    symbol_assign_register(unit, (Span){0}, name_intern(unit, out->data + start, out->size - start),
                           virtual_whole(unit, reg), NULL);
    unsigned from = reg.index - virtual->first;
    if (is_indexed || reg.count != virtual->count)
        buffer_add_format(out, reg.count == 1 ? "[%u]" : "[%u:%u]", from, from + reg.count - 1);
}

static unsigned inst_registers(Inst *inst, Register *found[static MOST_INST_REGISTERS], bool are_virtual) {
    unsigned count = 0;
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        if (operand->kind == OPERAND_REGISTER && register_is_virtual(operand->reg) == are_virtual)
            found[count++] = &operand->reg;
        for (unsigned i = 0; operand->kind == OPERAND_LIST && i < inst->list_count; i++) {
            if (register_is_virtual(inst->list[i]) == are_virtual)
                found[count++] = &inst->list[i];
        }
    }
    return count;
}

unsigned inst_virtuals(Inst *inst, Register *found[static MOST_INST_REGISTERS]) {
    return inst_registers(inst, found, true);
}

// ---- Stand-ins

enum { BANKS = 4 };

// The lowest range like `reg` that starts in that bank, and meets no real register of the instruction.
static Register free_range(Inst *inst, Register reg, unsigned bank) {
    Register *real[MOST_INST_REGISTERS];
    unsigned count = inst_registers(inst, real, false);
    reg.index = bank;
    for (unsigned i = 0; i < count && reg.index + BANKS < FIRST_VIRTUAL;) {
        bool meets = real[i]->file == reg.file && real[i]->index < reg.index + reg.count &&
                     reg.index < real[i]->index + real[i]->count;
        reg.index += meets ? BANKS : 0;
        i = meets ? 0 : i + 1;
    }
    return reg;
}

// Equal ranges get one stand-in. Each two bits of `banks` give the bank of one, but in a dual instruction the parts of
// a value keep their distance.
static void stand_in(const Unit *unit, Inst *inst, Register *const *places, const Register *given, unsigned count,
                     unsigned banks) {
    for (unsigned i = 0; i < count; i++)
        *places[i] = given[i];
    for (unsigned i = 0; i < count; i++, banks /= BANKS) {
        unsigned twin = 0;
        while (!register_equals(given[twin], given[i]))
            twin++;
        unsigned kin = inst->y_mnemonic ? 0 : i;
        while (kin < i && virtual_of(unit, given[kin]) != virtual_of(unit, given[i]))
            kin++;
        unsigned bank = kin < i ? places[kin]->index + given[i].index - given[kin].index : banks;
        *places[i] = twin < i ? *places[twin] : free_range(inst, given[i], bank % BANKS);
    }
}

static void respell(Unit *unit, Buffer *out, const char *text, Register *const *written, const Register *meant,
                    unsigned count) {
    RegisterName names[MOST_INST_REGISTERS];
    for (unsigned i = 0; i < count; i++)
        names[i] = register_name(*written[i]);
    for (const char *at = text; *at;) {
        unsigned i = at > text && scan_is(at[-1], CHAR_NAME) ? count : 0;
        size_t length = 0;
        for (; i < count; i++) {
            length = *at == *names[i].text ? strlen(names[i].text) : 0;
            if (length && !strncmp(at, names[i].text, length) && !scan_is(at[length], CHAR_DIGIT))
                break;
        }
        if (i < count)
            virtual_print(unit, out, meant[i], at[length] == '.');
        else
            buffer_add_char(out, *at);
        at += i < count ? length : 1;
    }
}

void virtual_respell(Unit *unit, Buffer *out, const char *text, const Inst *inst) {
    Inst copy = *inst;
    Register *places[MOST_INST_REGISTERS], given[MOST_INST_REGISTERS];
    unsigned count = inst_virtuals(&copy, places);
    for (unsigned i = 0; i < count; i++)
        given[i] = *places[i];
    respell(unit, out, text, places, given, count);
}

bool virtual_encode(Unit *unit, Inst *inst, Fault *fault) {
    enum { MOST_DUAL_RANGES = 8 };
    Register *places[MOST_INST_REGISTERS], given[MOST_INST_REGISTERS], chosen[MOST_INST_REGISTERS];
    unsigned count = inst_virtuals(inst, places);
    for (unsigned i = 0; i < count; i++)
        given[i] = *places[i];
    // The halves of a dual instruction need their VGPRs in different banks.
    unsigned choices = inst->y_mnemonic && count <= MOST_DUAL_RANGES ? 1U << 2 * count : 1;
    bool fits = false;
    for (unsigned banks = 0; !fits && banks < choices; banks++) {
        stand_in(unit, inst, places, given, count, banks);
        for (unsigned i = 0; i < count; i++)
            chosen[i] = *places[i];
        fits = isa_encode_quietly(&unit->target, inst);
    }
    if (!fits && fault) {
        isa_encode(&unit->target, inst, fault);
        unit->scratch.size = 0;
        respell(unit, &unit->scratch, fault->text, places, given, count);
        (void)snprintf(fault->text, sizeof fault->text, "%s", buffer_text(&unit->scratch));
    }
    // The encoder may have put in optional operands, and moved the others.
    for (unsigned real = inst_registers(inst, places, false); real-- > 0;) {
        for (unsigned i = 0; i < count; i++) {
            if (register_equals(*places[real], chosen[i]))
                *places[real] = given[i];
        }
    }
    return fits;
}
