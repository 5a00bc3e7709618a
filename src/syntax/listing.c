#include "syntax/listing.h"

#include <inttypes.h>

#include "base/elf.h"
#include "isa/field.h"
#include "syntax/addresses.h"
#include "syntax/expr.h"
#include "syntax/print.h"

enum { COMMENT_COLUMN = 40 }; // after the tab

static void listing_label(Unit *unit, const Symbol *symbol) {
    expr_print_name(&unit->listing.text, symbol->name);
    buffer_add_string(&unit->listing.text, ":\n");
}

static void listing_assignment(Unit *unit, const Name *name, Value value) {
    buffer_add_string(&unit->listing.text, ".set ");
    expr_print_name(&unit->listing.text, name);
    buffer_add_string(&unit->listing.text, ", ");
    expr_print_value(&unit->listing.text, value);
    buffer_add_char(&unit->listing.text, '\n');
}

static void listing_data(Unit *unit, Value value, unsigned size) {
    static const char *const directives[] = {
        [1] = "\t.byte\t", [2] = "\t.short\t", [4] = "\t.long\t", [8] = "\t.quad\t"};
    size_t start = unit->listing.text.size;
    buffer_add_string(&unit->listing.text, directives[size]);
    expr_print_value(&unit->listing.text, value);
    buffer_add_char(&unit->listing.text, '\n');
    // Some kernels are written as words.
    if (unit->listing.shows_addresses && section_is_code(unit->sections.current))
        addresses_note(unit, start);
}

static void add_section_flags(Buffer *out, uint64_t flags) {
    static const struct {
        char letter;
        uint64_t flag;
    } letters[] = {{'a', SHF_ALLOC}, {'e', SHF_EXCLUDE},   {'x', SHF_EXECINSTR}, {'w', SHF_WRITE},
                   {'M', SHF_MERGE}, {'S', SHF_STRINGS},   {'T', SHF_TLS},       {'o', SHF_LINK_ORDER},
                   {'G', SHF_GROUP}, {'R', SHF_GNU_RETAIN}};
    size_t start = out->size;
    uint64_t left = flags;
    for (size_t i = 0; i < sizeof letters / sizeof *letters; i++) {
        if (left & letters[i].flag)
            buffer_add_char(out, letters[i].letter);
        left &= ~letters[i].flag;
    }
    if (left) {
        out->size = start;
        buffer_add_hex(out, flags);
    }
}

static void add_section_type(Buffer *out, uint32_t type) {
    switch (type) {
    case SHT_PROGBITS: buffer_add_string(out, "progbits"); break;
    case SHT_NOTE: buffer_add_string(out, "note"); break;
    case SHT_NOBITS: buffer_add_string(out, "nobits"); break;
    default: buffer_add_hex(out, type);
    }
}

static void listing_section(Unit *unit, const Section *section) {
    Buffer *out = &unit->listing.text;
    if (section == unit->sections.first) {
        buffer_add_string(out, "\t.text\n");
        return;
    }
    buffer_add_string(out, "\t.section\t");
    expr_print_name(out, section->key.name);
    buffer_add_string(out, ",\"");
    add_section_flags(out, section->flags);
    buffer_add_string(out, "\",@");
    add_section_type(out, section->type);
    if (section->flags & SHF_MERGE)
        buffer_add_format(out, ",%" PRIu64, section->entry_size);
    if (section->flags & SHF_LINK_ORDER) {
        buffer_add_string(out, section->key.linked ? "," : ",0");
        if (section->key.linked)
            expr_print_name(out, section->key.linked->name);
    }
    if (section->key.group) {
        buffer_add_char(out, ',');
        expr_print_name(out, section->key.group->name);
        buffer_add_string(out, section->comdat ? ",comdat" : "");
    }
    if (section->key.unique)
        buffer_add_format(out, ",unique,%" PRIu64, section->key.unique - 1);
    buffer_add_char(out, '\n');
}

static void listing_bytes(Unit *unit, const char *bytes, size_t size) {
    Buffer *out = &unit->listing.text;
    if (!size)
        return;
    bool terminated = !bytes[size - 1];
    buffer_add_string(out, terminated ? "\t.asciz\t\"" : "\t.ascii\t\"");
    for (size_t i = 0; i < size - terminated; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '"' || c == '\\' || c == '\n')
            buffer_add_format(out, "\\%c", c == '\n' ? 'n' : c);
        else if (c < ' ' || c > '~')
            buffer_add_format(out, "\\%03o", c);
        else
            buffer_add_char(out, (char)c);
    }
    buffer_add_string(out, "\"\n");
}

static void listing_fill(Unit *unit, uint64_t count, uint64_t pattern, unsigned size) {
    if (pattern)
        buffer_add_format(&unit->listing.text, "\t.fill\t%" PRIu64 ", %u, 0x%" PRIx64 "\n", count, size, pattern);
    else
        buffer_add_format(&unit->listing.text, "\t.zero\t%" PRIu64 "\n", count * size);
}

static void listing_align(Unit *unit, uint64_t alignment, Padding padding) {
    Buffer *out = &unit->listing.text;
    const char *suffix = padding.size == 4 ? "l" : padding.size == 2 ? "w" : "";
    buffer_add_format(out, "\t.p2align%s\t%d", suffix, __builtin_ctzll(alignment));
    if (padding.size)
        buffer_add_format(out, ", 0x%" PRIx64, padding.pattern);
    if (padding.most)
        buffer_add_format(out, "%s, %" PRIu64, padding.size ? "" : ", ", padding.most);
    buffer_add_char(out, '\n');
}

// A bit for each byte of the instruction that awaits a fixup.
static uint32_t awaited_bytes(const Inst *inst) {
    uint32_t mask = 0;
    for (unsigned i = 0; inst->symbolic && i < inst->operand_count; i++) {
        if (inst->operands[i].kind != OPERAND_SYMBOLIC)
            continue;
        Hole hole = isa_hole(inst, i);
        if (hole.kind != HOLE_FIELD)
            mask |= ((1u << hole.size) - 1) << hole.offset;
    }
    return mask;
}

static void put_byte(char *to, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    to[0] = '0';
    to[1] = 'x';
    to[2] = digits[byte >> 4];
    to[3] = digits[byte & 15];
}

void listing_open_comment(Buffer *out, size_t start) {
    size_t column = out->size - start;
    buffer_add_repeated(out, ' ', column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1);
    buffer_add_string(out, "; ");
}

static void annotate(Unit *unit, size_t start) {
    Buffer *out = &unit->listing.text;
    Location location;
    diagnostics_locate(&unit->diagnostics, false, &location);
    if (!location.source)
        return;
    listing_open_comment(out, start);
    start = out->size;
    const char *path = source_origin(location.source, &location.line);
    buffer_add_format(out, "%s:%" PRIu32, path, location.line);
    const char *parts[] = {unit->listing.comment, unit->origin.note};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (parts[i])
            buffer_add_format(out, "; %s", parts[i]);
    }
    // A line end in a name must not end the comment.
    for (char *at = out->data + start; at < out->data + out->size; at++)
        *at = (unsigned char)*at < ' ' ? ' ' : *at;
}

static size_t add_inst(Unit *unit, const Inst *inst, unsigned msbs) {
    Buffer *out = &unit->listing.text;
    buffer_add_char(out, '\t');
    size_t start = out->size, offset = 0;
    print_inst_in_banks(out, &unit->target, inst, msbs);
    if (unit->listing.shows_encodings) {
        listing_open_comment(out, start);
        buffer_add_string(out, "encoding: [");
        offset = out->size;
        uint32_t awaited = awaited_bytes(inst);
        for (unsigned i = 0; i < inst->size; i++) {
            if (awaited >> i & 1) {
                buffer_add_char(out, 'A');
            } else {
                put_byte(buffer_reserve(out, 4), inst->code[i]);
                out->size += 4;
            }
            buffer_add_char(out, i + 1 < inst->size ? ',' : ']');
        }
    }
    if (unit->listing.annotates)
        annotate(unit, start);
    buffer_add_char(out, '\n');
    return offset;
}

static size_t listing_inst(Unit *unit, const Inst *inst) {
    size_t start = unit->listing.text.size, shown = add_inst(unit, inst, 0);
    if (unit->listing.shows_addresses)
        addresses_note(unit, start);
    return shown;
}

// A listing is made in one pass, so code that is reached only by a jump starts with the banks at 0.
void listing_decoded(Unit *unit, const Inst *inst, Mode *mode) {
    add_inst(unit, inst, mode->ones & ~mode->zeros & BANK_BITS);
    uint32_t words[INST_MAX_WORDS];
    inst_words(inst, words);
    *mode = flow_goes_on(form_flow(inst->form)) ? mode_after(&unit->target, inst->form, words, *mode) : (Mode){0};
}

static void listing_revise(Unit *unit, size_t offset, const Inst *inst) {
    char *at = unit->listing.text.data + offset;
    for (unsigned i = 0; i < inst->size; i++) {
        if (*at != 'A')
            put_byte(at, inst->code[i]);
        at += *at == 'A' ? sizeof "A" : sizeof "0x00";
    }
}

const Lister listing_lister = {listing_label, listing_assignment, listing_data, listing_section, listing_bytes,
                               listing_fill,  listing_align,      listing_inst, listing_revise};
