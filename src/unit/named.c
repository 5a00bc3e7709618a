#include "unit/named.h"

#include "unit/unit.h"

void named_begin(Unit *unit) {
    if (unit->named)
        return;
    Named *named = unit->named = arena_allocate(&unit->arena, sizeof *named);
    for (unsigned file = FILE_SGPR; file <= FILE_VGPR; file++) {
        for (unsigned i = 0; i < unit->usage.past[file] && i < VGPRS_IN_BANK; i++)
            named->numbered[file][i] = true;
    }
    named->vcc = unit->usage.specials;
    named->scc = unit->sections.current->has_instructions;
}

static bool is_vcc(Register reg) {
    return reg.index == SPECIAL_VCC || reg.index == SPECIAL_VCC_LO || reg.index == SPECIAL_VCC_HI;
}

void named_note(Unit *unit, const Inst *inst) {
    Named *named = unit->named;
    Uses uses;
    uses_find(&uses, &unit->target, inst);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        Register reg = use->reg;
        for (unsigned i = reg.index; reg.file <= FILE_VGPR && i < reg.index + reg.count && i < VGPRS_IN_BANK; i++)
            named->numbered[reg.file][i] = true;
        if (reg.file == FILE_SPECIAL && use_role(use) & ROLE_WRITE) {
            named->vcc |= is_vcc(reg) && !origin_has(&unit->origin, "vcc");
            named->scc |= reg.index == SPECIAL_SRC_SCC && !origin_has(&unit->origin, "scc");
        }
    }
}

bool named_has(const Named *named, Register reg) {
    if (reg.file == FILE_SPECIAL)
        return is_vcc(reg) ? named->vcc : reg.index == SPECIAL_SRC_SCC && named->scc;
    return reg.file <= FILE_VGPR && reg.index < VGPRS_IN_BANK && named->numbered[reg.file][reg.index];
}
