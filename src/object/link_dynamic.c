// The tables that a loader reads: the dynamic symbols, the two hash tables that find them, and the dynamic section.
#include <stdlib.h>

#include "object/linker.h"

enum { DT_NULL = 0, DT_HASH = 4, DT_STRTAB = 5, DT_SYMTAB = 6, DT_RELA = 7, DT_RELASZ = 8, DT_RELAENT = 9 };
enum { DT_STRSZ = 10, DT_SYMENT = 11, DT_INIT_ARRAY = 25, DT_FINI_ARRAY = 26, DT_INIT_ARRAYSZ = 27 };
enum { DT_FINI_ARRAYSZ = 28, DT_GNU_HASH = 0x6ffffef5, DT_RELACOUNT = 0x6ffffff9 };
enum { BLOOM_BITS_PER_SYMBOL = 12, BLOOM_SHIFT = 26, SYMBOLS_PER_BUCKET = 4 };

uint32_t link_gnu_hash(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

static uint32_t sysv_hash(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash ^= hash >> 24 & 0xf0;
    }
    return hash & 0x0fffffff;
}

static uint32_t gnu_bucket_count(const Linker *linker) {
    uint32_t count = (linker->exported_count - linker->imported_count) / SYMBOLS_PER_BUCKET;
    return count ? count : 1;
}

static bool is_exported(const LinkSymbol *symbol) {
    if (link_is_undefined(symbol))
        return link_is_preemptible(symbol);
    return symbol->elf.binding != STB_LOCAL && !link_is_hidden(symbol);
}

static int compare_symbols(const void *left, const void *right) {
    const LinkSymbol *a = *(LinkSymbol *const *)left, *b = *(LinkSymbol *const *)right;
    if (a->dynamic != b->dynamic)
        return a->dynamic < b->dynamic ? -1 : 1;
    return (a > b) - (a < b);
}

// The GNU hash table wants the undefined symbols first, and then the others bucket by bucket.
static void order_symbols(Linker *linker) {
    linker->exported = (LinkSymbol **)arena_allocate(&linker->unit->arena, linker->symbol_count * sizeof(LinkSymbol *));
    for (LinkSymbol *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        if (!is_exported(symbol))
            continue;
        linker->exported[linker->exported_count++] = symbol;
        linker->imported_count += link_is_undefined(symbol);
        symbol->gnu_hash = link_gnu_hash(symbol->elf.name);
    }
    for (uint32_t i = 0; i < linker->exported_count; i++) {
        LinkSymbol *symbol = linker->exported[i];
        symbol->dynamic = link_is_undefined(symbol) ? 0 : 1 + symbol->gnu_hash % gnu_bucket_count(linker);
    }
    qsort((void *)linker->exported, linker->exported_count, sizeof(LinkSymbol *), compare_symbols);
    for (uint32_t i = 0; i < linker->exported_count; i++)
        linker->exported[i]->dynamic = i + 1;
}

static void put_gnu_hash(const Linker *linker, Buffer *out) {
    LinkSymbol *const *symbols = linker->exported + linker->imported_count;
    uint32_t count = linker->exported_count - linker->imported_count, buckets = gnu_bucket_count(linker), words = 1;
    while (words <= (uint64_t)count * BLOOM_BITS_PER_SYMBOL / 64)
        words *= 2;
    uint64_t *bloom = arena_allocate(&linker->unit->arena, words * sizeof *bloom);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = symbols[i]->gnu_hash;
        bloom[hash / 64 % words] |= UINT64_C(1) << hash % 64 | UINT64_C(1) << (hash >> BLOOM_SHIFT);
    }
    buffer_add_little(out, buckets, 4);
    buffer_add_little(out, linker->imported_count + 1, 4);
    buffer_add_little(out, words, 4);
    buffer_add_little(out, BLOOM_SHIFT, 4);
    for (uint32_t i = 0; i < words; i++)
        buffer_add_little(out, bloom[i], 8);
    for (uint32_t bucket = 0, i = 0; bucket < buckets; bucket++) {
        uint32_t first = i;
        while (i < count && symbols[i]->gnu_hash % buckets == bucket)
            i++;
        buffer_add_little(out, i > first ? symbols[first]->dynamic : 0, 4);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool ends_chain = i + 1 == count || symbols[i + 1]->gnu_hash % buckets != symbols[i]->gnu_hash % buckets;
        buffer_add_little(out, (symbols[i]->gnu_hash & ~1U) | ends_chain, 4);
    }
}

static void put_sysv_hash(const Linker *linker, Buffer *out) {
    size_t count = (size_t)linker->exported_count + 1;
    uint32_t *buckets = arena_allocate(&linker->unit->arena, 2 * count * sizeof *buckets), *chains = buckets + count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket = &buckets[sysv_hash(linker->exported[i - 1]->elf.name) % count];
        chains[i] = *bucket;
        *bucket = i;
    }
    buffer_add_little(out, count, 4);
    buffer_add_little(out, count, 4);
    for (size_t i = 0; i < 2 * count; i++)
        buffer_add_little(out, buckets[i], 4);
}

static void put_entry(Buffer *out, uint64_t tag, uint64_t value) {
    buffer_add_little(out, tag, 8);
    buffer_add_little(out, value, 8);
}

static void put_range(Buffer *out, const Output *output, uint64_t address_tag, uint64_t size_tag) {
    if (!output)
        return;
    put_entry(out, address_tag, output->elf.address);
    put_entry(out, size_tag, output->elf.size);
}

static void put_dynamic(const Linker *linker, Buffer *out) {
    put_range(out, linker->rela, DT_RELA, DT_RELASZ);
    if (linker->rela)
        put_entry(out, DT_RELAENT, ELF_RELOCATION_SIZE);
    if (linker->relative_count)
        put_entry(out, DT_RELACOUNT, linker->relative_count);
    put_entry(out, DT_SYMTAB, linker->dynsym->elf.address);
    put_entry(out, DT_SYMENT, ELF_SYMBOL_SIZE);
    put_range(out, linker->dynstr, DT_STRTAB, DT_STRSZ);
    put_entry(out, DT_GNU_HASH, linker->gnu_hash->elf.address);
    put_entry(out, DT_HASH, linker->hash->elf.address);
    put_range(out, link_find_output(linker, ".init_array"), DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    put_range(out, link_find_output(linker, ".fini_array"), DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    put_entry(out, DT_NULL, 0);
}

static void set_contents(Output *output, const Buffer *table) {
    output->elf.data = table->data;
    output->elf.size = table->size;
}

static void fill(Linker *linker, Output *output, void (*put)(const Linker *, Buffer *)) {
    Buffer *table = image_table(linker->object, linker->unit);
    put(linker, table);
    set_contents(output, table);
}

static void fill_symbols(Linker *linker) {
    Buffer *symbols = image_table(linker->object, linker->unit), *strings = image_table(linker->object, linker->unit);
    image_add_symbol(symbols, strings, &(ElfSymbol){0});
    for (uint32_t i = 0; i < linker->exported_count; i++) {
        ElfSymbol symbol = link_final_symbol(linker->exported[i]);
        image_add_symbol(symbols, strings, &symbol);
    }
    set_contents(linker->dynsym, symbols);
    set_contents(linker->dynstr, strings);
}

static Output *add_table(Linker *linker, const char *name, uint32_t type, uint64_t alignment, uint64_t entry_size) {
    ElfSection elf = {.name = name, .type = type, .flags = SHF_ALLOC, .alignment = alignment, .entry_size = entry_size};
    return link_add_output(linker, elf);
}

void link_export(Linker *linker) {
    order_symbols(linker);
    linker->dynsym = add_table(linker, ".dynsym", SHT_DYNSYM, 8, ELF_SYMBOL_SIZE);
    linker->gnu_hash = add_table(linker, ".gnu.hash", SHT_GNU_HASH, 8, 0);
    linker->hash = add_table(linker, ".hash", SHT_HASH, 4, 4);
    linker->dynstr = add_table(linker, ".dynstr", SHT_STRTAB, 1, 0);
    linker->dynamic = add_table(linker, ".dynamic", SHT_DYNAMIC, 8, 16);
    linker->dynamic->elf.flags |= SHF_WRITE;
    fill(linker, linker->gnu_hash, put_gnu_hash);
    fill(linker, linker->hash, put_sysv_hash);
}

void link_fill_dynamic(Linker *linker) {
    fill_symbols(linker);
    fill(linker, linker->dynamic, put_dynamic);
    linker->dynsym->elf.link = linker->dynamic->elf.link = linker->dynstr->index;
    linker->dynsym->elf.info = 1; // the first global symbol
    linker->gnu_hash->elf.link = linker->hash->elf.link = linker->dynsym->index;
}
