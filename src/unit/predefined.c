#include "unit/predefined.h"

#include "unit/unit.h"

static Name *define(Unit *unit, const char *text, int64_t number) {
    Name *name = name_intern(unit, text, strlen(text));
    Symbol *symbol = symbol_named(unit, name);
    symbol->kind = SYMBOL_VALUE;
    symbol->value = (Value){number, NULL};
    name->predefined = true;
    return name;
}

void predefine(Unit *unit, bool is_hsa) {
    const Processor *processor = unit->target.processor;
    Usage *usage = &unit->usage;
    define(unit, is_hsa ? ".amdgcn.gfx_generation_number" : ".option.machine_version_major", processor->major);
    define(unit, is_hsa ? ".amdgcn.gfx_generation_minor" : ".option.machine_version_minor", processor->minor);
    define(unit, is_hsa ? ".amdgcn.gfx_generation_stepping" : ".option.machine_version_stepping", processor->stepping);
    usage->is_hsa = is_hsa;
    usage->counters[FILE_SGPR] = define(unit, is_hsa ? ".amdgcn.next_free_sgpr" : ".kernel.sgpr_count", 0);
    usage->counters[FILE_VGPR] = define(unit, is_hsa ? ".amdgcn.next_free_vgpr" : ".kernel.vgpr_count", 0);
    if (!is_hsa && target_has(&unit->target, FEATURE_AGPRS))
        usage->counters[FILE_AGPR] = define(unit, ".kernel.agpr_count", 0);
}

static void raise_count(const Name *counter, int64_t count) {
    Symbol *symbol = counter ? counter->symbol : NULL;
    if (symbol && symbol->kind == SYMBOL_VALUE && !symbol->value.expr && symbol->value.number < count)
        symbol->value.number = count;
}

void usage_raise(Unit *unit, Register reg) {
    Usage *usage = &unit->usage;
    if (reg.index + reg.count <= usage->past[reg.file])
        return;
    usage->past[reg.file] = (uint16_t)(reg.index + reg.count);
    if (reg.file > FILE_AGPR)
        return;
    raise_count(usage->counters[reg.file], usage->past[reg.file]);
    // .kernel.vgpr_count covers the AGPRs too, which follow the VGPRs where the two share a file.
    unsigned agprs = usage->past[FILE_AGPR], vgprs = (usage->past[FILE_VGPR] + 3u) / 4 * 4;
    if (!usage->is_hsa && agprs)
        raise_count(usage->counters[FILE_VGPR], agprs + (target_has(&unit->target, FEATURE_MEMORY_AGPRS) ? vgprs : 0));
}

void usage_restart(Unit *unit) {
    memset(unit->usage.past, 0, sizeof unit->usage.past);
}

Extent extent_of(const Inst *inst) {
    unsigned past[FILE_SPECIAL + 1] = {0};
    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        bool is_list = operand->kind == OPERAND_LIST;
        for (unsigned i = 0; i < (is_list ? inst->list_count : operand->kind == OPERAND_REGISTER); i++) {
            Register reg = is_list ? inst->list[i] : operand->reg;
            unsigned end = reg.index + reg.count;
            past[reg.file] = end > past[reg.file] ? end : past[reg.file];
        }
    }
    return (Extent){past[FILE_SGPR], past[FILE_VGPR], past[FILE_AGPR]};
}
