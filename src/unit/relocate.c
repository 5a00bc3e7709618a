#include "unit/relocate.h"

#include <inttypes.h>

#include "base/elf.h"

// The halves of a constant need no linker.
static void take_half(Sum *sum, int64_t constant) {
    if (sum->specifier != R_AMDGPU_ABS32_LO && sum->specifier != R_AMDGPU_ABS32_HI && sum->specifier != R_AMDGPU_ABS64)
        return;
    uint64_t whole = (uint64_t)constant + (uint64_t)sum->number;
    uint64_t part =
        sum->specifier == R_AMDGPU_ABS32_LO ? (uint32_t)whole : whole >> (sum->specifier == R_AMDGPU_ABS64 ? 0 : 32);
    *sum = (Sum){.number = (int64_t)part};
}

bool reference_resolve(Unit *unit, Reference *to) {
    Sum *sum = &to->sum, meaning;
    if (!value_resolve(unit, to->span, to->value, sum))
        return false;
    // A section's name stands for its start, unless a symbol has that name.
    if (sum->plus && sum->plus->kind == SYMBOL_UNDEFINED && sum->plus->name->sections)
        sum->plus = &sum->plus->name->sections->symbol;
    // The binding that counts is that of the name that was written, not of the label behind it.
    if (sum->plus && sum->alias && symbol_is_exported(sum->alias)) {
        sum->plus = sum->alias;
        sum->number = (int64_t)((uint64_t)sum->number - (uint64_t)sum->alias->sum.number);
    } else if (sum->plus && sum->alias && symbol_is_exported(sum->plus)) {
        sum->number = (int64_t)sum_offset(sum);
        sum->plus = &sum->plus->section->symbol;
    }
    if (sum->opaque || !sum->plus || sum->plus->kind != SYMBOL_VALUE || symbol_is_exported(sum->plus))
        return true;
    if (!value_resolve(unit, to->span, sum->plus->value, &meaning))
        return false;
    if (sum_is_number(&meaning) && !sum->minus) {
        take_half(sum, meaning.number);
    } else if (sum_is_address(&meaning)) {
        sum->plus = &meaning.plus->section->symbol;
        sum->number = (int64_t)((uint64_t)sum->number + sum_offset(&meaning));
    }
    return true;
}

bool reference_is_local(const Reference *to, const Section *section, uint64_t offset, int64_t *distance) {
    const Sum *sum = &to->sum;
    if (sum->opaque || sum->minus || sum->specifier || !sum->plus || sum->plus->section != section ||
        symbol_is_exported(sum->plus))
        return false;
    *distance = (int64_t)((uint64_t)sum->plus->value.number + (uint64_t)sum->number - offset);
    return true;
}

bool relocate_is_for_driver(const Symbol *symbol) {
    const char *name = symbol->name->text;
    return strcmp(name, "SCRATCH_RSRC_DWORD0") == 0 || strcmp(name, "SCRATCH_RSRC_DWORD1") == 0;
}

static uint32_t type_of(const Reference *to) {
    if (to->sum.specifier)
        return to->sum.specifier;
    if (relocate_is_for_driver(to->sum.plus))
        return R_AMDGPU_ABS32_LO;
    if (to->relative || to->sum.minus)
        return to->size == 8 ? R_AMDGPU_REL64 : R_AMDGPU_REL32;
    return to->size == 8 ? R_AMDGPU_ABS64 : R_AMDGPU_ABS32;
}

// A local label gives way to its section, unless a linker that merges the section's entries must know which is meant.
static bool gives_way(const Symbol *symbol, uint64_t addend) {
    return symbol->kind == SYMBOL_LABEL && !symbol_is_exported(symbol) && !(symbol->section->flags & SHF_TLS) &&
           !(symbol->section->flags & SHF_MERGE && addend);
}

static bool is_linkable(const Sum *sum) {
    const Symbol *symbol = sum->plus;
    return !sum->opaque && symbol && symbol->kind != SYMBOL_REGISTER &&
           (symbol->kind != SYMBOL_UNDEFINED || !symbol_is_temporary(symbol));
}

// ROCm's loader takes a symbol without a type for one of another code object, even where it is defined here.
void relocate_warn_untyped(Unit *unit, Span span, const char *name, uint64_t flags) {
    unit_warning(unit, "untyped-global", span,
                 "'%s' has no type, so the loader takes it for undefined; add .type %s, @%s", name, name,
                 flags & SHF_EXECINSTR ? "function" : "object");
}

static void relocate_check_type(Unit *unit, Span span, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_LABEL && symbol_is_exported(symbol) && symbol->traits.visibility == STV_DEFAULT &&
        symbol->traits.type == STT_NOTYPE)
        relocate_warn_untyped(unit, span, symbol->name->text, symbol->section->flags);
}

bool relocate(Unit *unit, Section *section, Reference to, bool is_branch) {
    Symbol *symbol = to.sum.plus, *base = to.sum.minus;
    uint64_t addend = (uint64_t)to.sum.number;
    if (!is_linkable(&to.sum) || (to.size < 4 && !is_branch) || (base && (to.relative || base->section != section)))
        return value_require(unit, to.span, to.value, &to.sum.number);
    uint32_t type = is_branch ? R_AMDGPU_REL16 : type_of(&to);
    if (base)
        addend += to.offset - (uint64_t)base->value.number;
    if (gives_way(symbol, addend)) {
        if (type >= R_AMDGPU_GOTPCREL && type <= R_AMDGPU_GOTPCREL32_HI)
            return unit_error(unit, to.span,
                              "the entry in the GOT would be for the section of this local label; "
                              "make it global, or reach it with @rel32");
        addend += (uint64_t)symbol->value.number;
        symbol = &symbol->section->symbol;
    }
    if (type == R_AMDGPU_GOTPCREL || type == R_AMDGPU_GOTPCREL32_LO)
        relocate_check_type(unit, to.span, symbol);
    symbol->external = true;
    Relocation relocation = {to.offset, type, symbol, (int64_t)addend, unit->diagnostics.revisited};
    buffer_add(&section->relocations, &relocation, sizeof relocation);
    return true;
}

void relocate_as_spelled(Unit *unit, Section *section, const Spelled *spelled) {
    Reference at = {.value = spelled->offset}, to = {.value = spelled->target};
    if (!value_resolve(unit, at.span, at.value, &at.sum) || !reference_resolve(unit, &to) ||
        (!sum_is_address(&at.sum) && !value_require(unit, at.span, at.value, &at.sum.number)) ||
        ((!is_linkable(&to.sum) || to.sum.minus) && !value_require(unit, to.span, to.value, &to.sum.number)))
        return;
    section = at.sum.plus ? at.sum.plus->section : section;
    uint64_t offset = at.sum.plus ? sum_offset(&at.sum) : (uint64_t)at.sum.number;
    if (offset > section->bytes.size || spelled->size > section->bytes.size - offset) {
        unit_error(unit, at.span, "%u bytes at offset %" PRId64 " do not lie in section %s, which has %zu",
                   spelled->size, (int64_t)offset, section->name, section->bytes.size);
        return;
    }
    Symbol *symbol = to.sum.plus;
    if (symbol)
        symbol->external = true;
    Relocation relocation = {offset, spelled->type, symbol, to.sum.number, unit->diagnostics.revisited};
    buffer_add(&section->relocations, &relocation, sizeof relocation);
}
