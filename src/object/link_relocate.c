// The linker's relocations: those that it applies, those that it leaves to the loader, and the GOT.
#include <inttypes.h>

#include "base/little.h"
#include "object/linker.h"
#include "unit/relocate.h"

enum { SLOT_SIZE = 8 };

typedef enum Base {
    BASE_NONE,
    BASE_ABSOLUTE, // the symbol's address
    BASE_RELATIVE, // the same, counted from the relocated bytes
    BASE_SLOT,     // the address of the symbol's slot in the GOT, counted from the relocated bytes
} Base;

typedef struct Formula {
    Base base;
    uint8_t size, shift;
} Formula;

static Formula formula_of(uint32_t type) {
    static const Formula formulas[] = {
        [R_AMDGPU_ABS32_LO] = {BASE_ABSOLUTE, 4, 0},  [R_AMDGPU_ABS32_HI] = {BASE_ABSOLUTE, 4, 32},
        [R_AMDGPU_ABS32] = {BASE_ABSOLUTE, 4, 0},     [R_AMDGPU_ABS64] = {BASE_ABSOLUTE, 8, 0},
        [R_AMDGPU_REL32_LO] = {BASE_RELATIVE, 4, 0},  [R_AMDGPU_REL32_HI] = {BASE_RELATIVE, 4, 32},
        [R_AMDGPU_REL32] = {BASE_RELATIVE, 4, 0},     [R_AMDGPU_REL64] = {BASE_RELATIVE, 8, 0},
        [R_AMDGPU_REL16] = {BASE_RELATIVE, 2, 0},     [R_AMDGPU_GOTPCREL] = {BASE_SLOT, 4, 0},
        [R_AMDGPU_GOTPCREL32_LO] = {BASE_SLOT, 4, 0}, [R_AMDGPU_GOTPCREL32_HI] = {BASE_SLOT, 4, 32},
    };
    return type < sizeof formulas / sizeof *formulas ? formulas[type] : (Formula){0};
}

unsigned link_relocation_size(uint32_t type) {
    return formula_of(type).size;
}

// A relocation, with all that it refers to.
typedef struct Patch {
    const LinkRelocation *relocation;
    Formula formula;
    LinkSymbol *symbol;
    Output *output;
    uint64_t offset; // in the output
} Patch;

static void each_patch(Linker *linker, void (*visit)(Linker *, const Patch *)) {
    for (const Input *input = linker->inputs; input; input = input->next) {
        for (size_t i = 0; input->output && i < input->relocation_count; i++) {
            const LinkRelocation *relocation = &input->relocations[i];
            Patch patch = {relocation, formula_of(relocation->type), &linker->symbols[relocation->symbol],
                           input->output, input->offset + relocation->offset};
            linker->unit->diagnostics.revisited = relocation->location;
            if (relocation->type != R_AMDGPU_NONE && !linker->unit->diagnostics.stopped)
                visit(linker, &patch);
        }
    }
    linker->unit->diagnostics.revisited = NULL;
}

// Whether the symbol's address depends on where the code object is loaded, or on what else is.
static bool varies(const LinkSymbol *symbol) {
    return symbol->output || link_is_preemptible(symbol);
}

static bool is_for_loader(const Patch *patch) {
    return patch->output->elf.flags & SHF_ALLOC && patch->formula.base == BASE_ABSOLUTE && varies(patch->symbol);
}

static void count_for_loader(Linker *linker, const LinkSymbol *symbol) {
    linker->loader_count++;
    linker->relative_count += !link_is_preemptible(symbol);
}

// Why a code object cannot hold the relocation, or NULL.
static const char *problem_of(const Patch *patch) {
    const LinkSymbol *symbol = patch->symbol;
    bool undefined = link_is_undefined(symbol);
    if (patch->formula.base == BASE_NONE)
        return "this type of relocation is one that a linker writes, not one that it reads; use R_AMDGPU_ABS64";
    if (undefined && symbol->elf.binding == STB_GLOBAL && !link_is_preemptible(symbol))
        return "it is hidden or protected, so it must be defined in this code object";
    if (!(patch->output->elf.flags & SHF_ALLOC))
        return NULL;
    if (undefined && symbol->elf.binding == STB_LOCAL && patch->relocation->symbol &&
        strcmp(patch->output->elf.name, ".eh_frame") != 0)
        return "its section is left out, as it is excluded or another file has the same group";
    if (symbol->output && !(symbol->output->elf.flags & SHF_ALLOC))
        return "its section is not loaded, so it has no address; give the section the flag \"a\"";
    if (patch->formula.base == BASE_RELATIVE && link_is_preemptible(symbol))
        return undefined ? "it is never defined; define it, or load its address from the GOT with @gotpcrel32"
                         : "a global symbol may be replaced at load time, so its distance is not known; "
                           "declare it .protected or .hidden";
    if (patch->formula.base == BASE_RELATIVE && !symbol->output && !undefined)
        return "it is a number, so its distance from here is not known until the code is loaded";
    if (is_for_loader(patch) && patch->formula.size != SLOT_SIZE)
        return undefined ? "it is never defined, and a loader fills in only 64-bit addresses"
                         : "a loader fills in only 64-bit addresses; use .quad, or a distance such as @rel32@lo";
    if (is_for_loader(patch) && !(patch->output->elf.flags & SHF_WRITE))
        return "a loader cannot write its address into a read-only section; use .data or .data.rel.ro";
    return NULL;
}

static void scan(Linker *linker, const Patch *patch) {
    LinkSymbol *symbol = patch->symbol;
    const char *problem = problem_of(patch);
    if (!linker->options.may_import && link_is_undefined(symbol) && symbol->elf.binding == STB_GLOBAL) {
        const Source *file = patch->relocation->location ? patch->relocation->location->source : NULL;
        if (file && symbol->missed_in == file)
            return;
        symbol->missed_in = file;
        problem = "it is never defined; define it, or add the file that does";
    }
    if (problem && symbol->elf.type == STT_SECTION && symbol->output)
        unit_error(linker->unit, (Span){0}, "cannot link this label of %s: %s", symbol->output->elf.name, problem);
    else if (problem)
        unit_error(linker->unit, (Span){0}, "cannot link '%s': %s", symbol->elf.name ? symbol->elf.name : "", problem);
    else if (patch->formula.base == BASE_SLOT)
        symbol->needs_slot = true;
    else if (is_for_loader(patch))
        count_for_loader(linker, symbol);
    if (!problem && is_for_loader(patch) && link_is_preemptible(symbol) && symbol->output &&
        symbol->elf.type == STT_NOTYPE)
        relocate_warn_untyped(linker->unit, (Span){0}, symbol->elf.name, symbol->output->elf.flags);
}

static void add_slots(Linker *linker, bool local) {
    for (LinkSymbol *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        if (!symbol->needs_slot || (symbol->elf.binding == STB_LOCAL) != local)
            continue;
        if (!linker->got)
            linker->got = link_add_output(
                linker, (ElfSection){.name = ".got", .type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_WRITE});
        symbol->slot = link_append(linker->got, SLOT_SIZE, SLOT_SIZE);
        if (varies(symbol))
            count_for_loader(linker, symbol);
    }
}

void link_scan(Linker *linker) {
    each_patch(linker, scan);
    add_slots(linker, false);
    add_slots(linker, true);
    uint64_t size = (uint64_t)linker->loader_count * ELF_RELOCATION_SIZE;
    if (size)
        linker->rela = link_add_output(linker, (ElfSection){.name = ".rela.dyn",
                                                            .type = SHT_RELA,
                                                            .flags = SHF_ALLOC,
                                                            .size = size,
                                                            .alignment = 8,
                                                            .entry_size = ELF_RELOCATION_SIZE});
}

static void leave_to_loader(Linker *linker, uint64_t address, const LinkSymbol *symbol, int64_t addend) {
    if (link_is_preemptible(symbol))
        image_add_relocation(linker->symbolic, address, R_AMDGPU_ABS64, symbol->dynamic, addend);
    else
        image_add_relocation(linker->relative, address, R_AMDGPU_RELATIVE64, 0,
                             (int64_t)(link_address(symbol) + (uint64_t)addend));
}

// A branch counts words from the instruction after it.
static uint64_t branch_words(Linker *linker, int64_t distance) {
    int64_t words = (distance - 4) / 4;
    if (distance % 4 || words < INT16_MIN || words > INT16_MAX)
        unit_error(linker->unit, (Span){0},
                   "in the code object the branch target is %" PRId64 " bytes away, and a branch reaches "
                   "-32768 to 32767 whole words; use s_setpc_b64",
                   distance - 4);
    return (uint64_t)words;
}

static void apply(Linker *linker, const Patch *patch) {
    const LinkSymbol *symbol = patch->symbol;
    uint64_t here = patch->output->elf.address + patch->offset;
    if (is_for_loader(patch)) {
        leave_to_loader(linker, here, symbol, patch->relocation->addend);
        return;
    }
    uint64_t value = patch->formula.base == BASE_SLOT ? linker->got->elf.address + symbol->slot : link_address(symbol);
    value += (uint64_t)patch->relocation->addend - (patch->formula.base == BASE_ABSOLUTE ? 0 : here);
    // What describes discarded code must lead to none that is kept. In a list of ranges a 0 would end the list.
    const char *name = patch->output->elf.name;
    if (!(patch->output->elf.flags & SHF_ALLOC) && link_is_undefined(symbol) && symbol->elf.binding == STB_LOCAL &&
        patch->relocation->symbol)
        value = strcmp(name, ".debug_ranges") == 0 || strcmp(name, ".debug_loc") == 0;
    if (patch->relocation->type == R_AMDGPU_REL16)
        value = branch_words(linker, (int64_t)value);
    if (patch->output->elf.data)
        little_write(patch->output->elf.data + patch->offset, patch->formula.size, value >> patch->formula.shift);
}

void link_relocate(Linker *linker) {
    linker->relative = image_table(linker->object, linker->unit);
    linker->symbolic = image_table(linker->object, linker->unit);
    for (const LinkSymbol *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        if (symbol->needs_slot && varies(symbol))
            leave_to_loader(linker, linker->got->elf.address + symbol->slot, symbol, 0);
        else if (symbol->needs_slot)
            little_write(linker->got->elf.data + symbol->slot, SLOT_SIZE, link_address(symbol));
    }
    each_patch(linker, apply);
    if (!linker->rela)
        return;
    // DT_RELACOUNT says that those without a symbol come first.
    buffer_add(linker->relative, linker->symbolic->data, linker->symbolic->size);
    linker->rela->elf.data = linker->relative->data;
    linker->rela->elf.link = linker->dynsym->index;
}
