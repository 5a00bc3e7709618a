// The linker's layout: which sections the code object has, their addresses, and its segments.
#include <stdlib.h>

#include "object/linker.h"

enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4, PT_PHDR = 6, PT_GNU_STACK = 0x6474e551, PT_GNU_RELRO = 0x6474e552 };
enum { PF_X = 1, PF_W = 2, PF_R = 4 };
enum { PAGE = 4096, NO_PRIORITY = 65536 };

// A section such as .text.saxpy goes into the first of these that it begins with.
static const char *output_name(const char *name) {
    static const char *const stems[] = {".text", ".rodata",     ".data.rel.ro", ".data",  ".bss.rel.ro",
                                        ".bss",  ".init_array", ".fini_array",  ".ctors", ".dtors"};
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
        size_t length = strlen(stems[i]);
        if (strncmp(name, stems[i], length) == 0 && (name[length] == '.' || !name[length]))
            return stems[i];
    }
    return name;
}

static bool is_relro(const ElfSection *elf) {
    static const char *const names[] = {".data.rel.ro", ".bss.rel.ro", ".init_array", ".fini_array", ".ctors",
                                        ".dtors",       ".dynamic",    ".got",        ".eh_frame",   ".relro_padding"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(elf->name, names[i]) == 0)
            return true;
    return false;
}

static Rank rank_of(const ElfSection *elf) {
    if (!(elf->flags & SHF_ALLOC))
        return RANK_UNLOADED;
    if (elf->flags & SHF_EXECINSTR)
        return elf->flags & SHF_WRITE ? RANK_WRITABLE_CODE : RANK_CODE;
    if (elf->flags & SHF_WRITE && is_relro(elf))
        return elf->type == SHT_NOBITS ? RANK_RELRO_ZEROS : RANK_RELRO;
    if (elf->flags & SHF_WRITE)
        return elf->type == SHT_NOBITS ? RANK_ZEROS : RANK_DATA;
    if (elf->type == SHT_NOTE)
        return RANK_NOTE;
    if (elf->type != SHT_PROGBITS && elf->type != SHT_NOBITS)
        return RANK_LOADER_TABLE;
    return strcmp(elf->name, ".eh_frame") == 0 ? RANK_UNWIND : RANK_READ_ONLY;
}

// The slot that holds the first output of a name, or the empty one where it would go.
static Output **slot_of(const Linker *linker, const char *name) {
    Output **slot = &linker->buckets[link_gnu_hash(name) % (linker->input_count + 1)];
    while (*slot && strcmp((*slot)->elf.name, name) != 0)
        slot = &(*slot)->next_in_bucket;
    return slot;
}

Output *link_add_output(Linker *linker, ElfSection elf) {
    Output *output = arena_allocate(&linker->unit->arena, sizeof *output), **slot = slot_of(linker, elf.name);
    output->elf = elf;
    if (!*slot)
        *slot = output;
    *(linker->newest ? &linker->newest->next : &linker->outputs) = output;
    linker->output_count++;
    return linker->newest = output;
}

Output *link_find_output(const Linker *linker, const char *name) {
    return *slot_of(linker, name);
}

uint64_t link_append(Output *output, uint64_t size, uint64_t alignment) {
    uint64_t offset = image_align(output->elf.size, alignment);
    output->elf.size = offset + size;
    if (alignment > output->elf.alignment)
        output->elf.alignment = alignment;
    return offset;
}

static void place_section(Linker *linker, Input *input) {
    ElfSection elf = input->elf;
    elf.name = output_name(elf.name);
    elf.flags &= ~(uint64_t)(SHF_GROUP | SHF_LINK_ORDER);
    Output *output = link_find_output(linker, elf.name);
    if (!output)
        output =
            link_add_output(linker, (ElfSection){.name = elf.name, .type = elf.type, .entry_size = elf.entry_size});
    output->elf.flags |= elf.flags;
    if (output->elf.type != elf.type)
        output->elf.type = SHT_PROGBITS;
    if (output->elf.entry_size != elf.entry_size)
        output->elf.entry_size = 0;
    input->output = output;
    input->offset = link_append(output, elf.size, elf.alignment);
}

// Constructors and destructors run in the order of the number that ends the name of their section.
static long priority_of(const ElfSection *section) {
    const char *stem = output_name(section->name);
    if (strcmp(stem, ".init_array") != 0 && strcmp(stem, ".fini_array") != 0)
        return NO_PRIORITY;
    char *end;
    long priority = strtol(strrchr(section->name, '.') + 1, &end, 10);
    return *end || priority < 0 || priority > NO_PRIORITY ? NO_PRIORITY : priority;
}

static bool is_discarded(const ElfSection *section) {
    return section->flags & SHF_EXCLUDE || section->type == SHT_GROUP || strcmp(section->name, ".note.GNU-stack") == 0;
}

typedef struct Queued {
    Input *input;
    long priority;
    size_t position;
} Queued;

static int compare_queued(const void *left, const void *right) {
    const Queued *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->position < b->position ? -1 : a->position > b->position;
}

void link_gather(Linker *linker) {
    Queued *queue = arena_allocate(&linker->unit->arena, linker->input_count * sizeof *queue);
    size_t count = 0;
    for (Input *input = linker->inputs; input; input = input->next) {
        if (!is_discarded(&input->elf))
            queue[count] = (Queued){input, priority_of(&input->elf), count}, count++;
    }
    qsort(queue, count, sizeof *queue, compare_queued);
    for (size_t i = 0; i < count; i++)
        place_section(linker, queue[i].input);
    Output *unwind = link_find_output(linker, ".eh_frame");
    if (unwind)
        link_append(unwind, 4, 1); // a record of no length ends the table
}

static void sort_by_rank(Linker *linker) {
    Output *ranks[RANK_COUNT] = {0}, **ends[RANK_COUNT];
    for (int rank = 0; rank < RANK_COUNT; rank++)
        ends[rank] = &ranks[rank];
    for (Output *output = linker->outputs; output; output = output->next) {
        output->rank = rank_of(&output->elf);
        *ends[output->rank] = output;
        ends[output->rank] = &output->next;
    }
    linker->outputs = NULL;
    for (int rank = RANK_COUNT - 1; rank >= 0; rank--) {
        *ends[rank] = linker->outputs;
        linker->outputs = ranks[rank];
    }
    uint32_t index = 0;
    for (Output *output = linker->outputs; output; output = output->next)
        output->index = ++index;
}

// The first rank of those that are loaded as one segment.
static Rank load_of(Rank rank) {
    if (rank < RANK_CODE)
        return RANK_NOTE;
    return rank == RANK_RELRO_ZEROS || rank == RANK_ZEROS ? rank - 1 : rank;
}

// A segment begins on a page of its own, but the file has no gap for it: an address and its offset need only agree
// within a page, or within the largest alignment in the segment.
static void assign_addresses(Linker *linker, uint64_t headers_size) {
    uint64_t address = headers_size, offset = headers_size, shift = 0;
    Rank load = RANK_NOTE;
    for (Output *output = linker->outputs; output && output->rank != RANK_UNLOADED; output = output->next) {
        ElfSection *elf = &output->elf;
        if (load_of(output->rank) != load) {
            load = load_of(output->rank);
            uint64_t alignment = PAGE;
            for (const Output *other = output; other && load_of(other->rank) == load; other = other->next)
                alignment = other->elf.alignment > alignment ? other->elf.alignment : alignment;
            address =
                image_align(image_align(address, PAGE) + (load == RANK_DATA ? offset : address) % PAGE, elf->alignment);
            offset += (address - offset) % alignment;
            shift = address - offset;
        }
        elf->address = image_align(address, elf->alignment);
        if (output == linker->padding)
            elf->size = image_align(address, PAGE) - address;
        address = elf->address + elf->size;
        elf->offset = elf->type == SHT_NOBITS ? offset : elf->address - shift;
        offset = elf->offset + (elf->type == SHT_NOBITS ? 0 : elf->size);
    }
}

static ElfSegment *add_segment(Linker *linker, uint32_t type, uint32_t flags, uint64_t alignment, const Output *first) {
    ElfSegment *segment = &linker->segments[linker->segment_count++];
    *segment = (ElfSegment){.type = type, .flags = flags, .alignment = alignment};
    segment->offset = first ? first->elf.offset : 0;
    segment->address = first ? first->elf.address : 0;
    return segment;
}

static void extend(ElfSegment *segment, const Output *last) {
    segment->memory_size = last->elf.address + last->elf.size - segment->address;
    if (last->elf.type != SHT_NOBITS)
        segment->file_size = segment->memory_size;
}

static void add_loads(Linker *linker) {
    ElfSegment *segment = add_segment(linker, PT_LOAD, PF_R, PAGE, NULL);
    Rank load = RANK_NOTE;
    for (const Output *output = linker->outputs; output && output->rank != RANK_UNLOADED; output = output->next) {
        if (!output->elf.size)
            continue;
        if (load_of(output->rank) != load) {
            load = load_of(output->rank);
            uint32_t flags =
                (output->elf.flags & SHF_WRITE ? PF_W : 0) | (output->elf.flags & SHF_EXECINSTR ? PF_X : 0);
            segment = add_segment(linker, PT_LOAD, PF_R | flags, PAGE, output);
            // Zeros take no room in the file, so their offset is wherever the file had got to.
            segment->offset += (segment->address - segment->offset) % PAGE;
        }
        if (output->elf.alignment > segment->alignment)
            segment->alignment = output->elf.alignment;
        extend(segment, output);
    }
}

// The notes of one segment have one alignment, which tells a reader how they are padded.
static void add_notes(Linker *linker) {
    ElfSegment *segment = NULL;
    for (const Output *output = linker->outputs; output && output->rank == RANK_NOTE; output = output->next) {
        if (!segment || segment->alignment != output->elf.alignment)
            segment = add_segment(linker, PT_NOTE, PF_R, output->elf.alignment, output);
        extend(segment, output);
    }
}

static void make_segments(Linker *linker) {
    linker->segment_count = 0;
    ElfSegment *headers = add_segment(linker, PT_PHDR, PF_R, 8, NULL);
    add_loads(linker);
    extend(add_segment(linker, PT_DYNAMIC, PF_R | PF_W, 8, linker->dynamic), linker->dynamic);
    ElfSegment *relro = NULL;
    for (const Output *output = linker->outputs; output; output = output->next) {
        if (load_of(output->rank) != RANK_RELRO)
            continue;
        relro = relro ? relro : add_segment(linker, PT_GNU_RELRO, PF_R, 1, output);
        extend(relro, output);
    }
    add_segment(linker, PT_GNU_STACK, PF_R | PF_W, 0, NULL);
    add_notes(linker);
    headers->offset = headers->address = ELF_HEADER_SIZE;
    headers->file_size = headers->memory_size = (uint64_t)linker->segment_count * ELF_SEGMENT_SIZE;
}

void link_lay_out(Linker *linker) {
    enum { OTHER_SEGMENTS = 5 }; // the first load, and those that are neither loads nor notes
    ElfSection padding = {.name = ".relro_padding", .type = SHT_NOBITS, .flags = SHF_ALLOC | SHF_WRITE, .alignment = 1};
    linker->padding = link_add_output(linker, padding);
    sort_by_rank(linker);
    linker->segments =
        arena_allocate(&linker->unit->arena, (linker->output_count + OTHER_SEGMENTS) * sizeof(ElfSegment));
    // The sections begin after the segments' headers, so these are made once only to be counted.
    make_segments(linker);
    assign_addresses(linker, ELF_HEADER_SIZE + linker->segments->file_size);
    make_segments(linker);
}
