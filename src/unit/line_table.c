#include "unit/line_table.h"

#include "base/leb128.h"
#include "unit/gap.h"

// The header in lua/tideasm/dwarf/lines.lua states the first four.
enum {
    WORD = 4,
    LINE_BASE = -5,
    LINE_RANGE = 14,
    OPCODE_BASE = 13,
    CONSTANT_ADVANCE = (255 - OPCODE_BASE) / LINE_RANGE
};

// DW_LNS_*, and then DW_LNE_*.
enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN, NEGATE_STMT, SET_BASIC_BLOCK, CONST_ADD_PC };
enum { SET_PROLOGUE_END = 10, SET_EPILOGUE_BEGIN, SET_ISA };
enum { END_SEQUENCE = 1, SET_ADDRESS, SET_DISCRIMINATOR = 4 };

enum { MOST_ROW_BYTES = 64, ADDRESS_SIZE = 8 };

// The rows of one section.
typedef struct Sequence {
    struct Sequence *next;
    Section *section;
    DwarfRow *first, **last;
} Sequence;

// A file is noted under the bytes of its number, which no source can spell.
void line_table_add_file(Unit *unit, uint64_t number) {
    name_intern(unit, (const char *)&number, sizeof number);
}

bool line_table_has_file(Unit *unit, uint64_t number) {
    return name_find(unit, (const char *)&number, sizeof number) != NULL;
}

static DwarfRow *copy_row(Unit *unit, const DwarfRow *row) {
    DwarfRow *copy = arena_allocate(&unit->arena, sizeof *copy);
    *copy = *row;
    return copy;
}

static void append(Unit *unit, Section *section, DwarfRow *row) {
    LineTable *table = &unit->sections.line_table;
    Sequence *sequence = section->sequence;
    if (!sequence) {
        sequence = arena_allocate(&unit->arena, sizeof *sequence);
        *sequence = (Sequence){.section = section, .last = &sequence->first};
        *(table->last ? &table->last->next : &table->first) = sequence;
        section->sequence = table->last = sequence;
    }
    *sequence->last = row;
    sequence->last = &row->next;
}

void line_table_add(Unit *unit, Section *section, const DwarfRow *row) {
    append(unit, section, copy_row(unit, row));
}

// Alignment moves the mark and a change of section removes it, so a row's place is known only when the next row comes.
static void place_marked(Unit *unit) {
    Mark mark = unit->sections.mark;
    if (!mark.section)
        return;
    unit->sections.line_table.marked->offset = (uint32_t)mark.offset;
    append(unit, mark.section, unit->sections.line_table.marked);
}

void line_table_mark(Unit *unit, const DwarfRow *row) {
    DwarfRow *copy = copy_row(unit, row);
    place_marked(unit);
    unit->sections.line_table.marked = copy;
    unit->sections.mark = (Mark){unit->sections.current, unit->sections.current->bytes.size};
}

void line_table_settle(Unit *unit) {
    // A last row that nothing follows is dropped.
    Mark mark = unit->sections.mark;
    if (mark.section && gaps_moved(mark.section, mark.offset) != section_whole(mark.section)->bytes.size)
        place_marked(unit);
    for (const Sequence *sequence = unit->sections.line_table.first; sequence; sequence = sequence->next)
        for (DwarfRow *row = sequence->first; row; row = row->next)
            row->offset = gaps_moved(sequence->section, row->offset);
}

// Each `put` writes at `at`, and returns the position after what it wrote.
static char *put(char *at, int64_t byte) {
    *at = (char)byte;
    return at + 1;
}

static char *put_operation(char *at, int opcode, int64_t operand) {
    at = put(at, opcode);
    return at + leb128_write(at, operand, opcode == ADVANCE_LINE);
}

// Sets the registers of the line machine, other than the line and the address.
static char *put_changes(char *at, const DwarfRow *from, const DwarfRow *to) {
    if (to->file != from->file)
        at = put_operation(at, SET_FILE, to->file);
    if (to->column != from->column)
        at = put_operation(at, SET_COLUMN, to->column);
    if (to->discriminator) {
        char *operation = at + 2, *end = put_operation(operation, SET_DISCRIMINATOR, to->discriminator);
        put_operation(at, EXTENDED, end - operation);
        at = end;
    }
    if (to->isa != from->isa)
        at = put_operation(at, SET_ISA, to->isa);
    if ((to->flags ^ from->flags) & ROW_IS_STMT)
        at = put(at, NEGATE_STMT);
    if (to->flags & ROW_BASIC_BLOCK)
        at = put(at, SET_BASIC_BLOCK);
    if (to->flags & ROW_PROLOGUE_END)
        at = put(at, SET_PROLOGUE_END);
    return to->flags & ROW_EPILOGUE_BEGIN ? put(at, SET_EPILOGUE_BEGIN) : at;
}

// The shortest way to add a row so many lines and words on.
static char *put_advance(char *at, int64_t lines, int64_t words) {
    bool is_far = lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE;
    if (is_far)
        at = put_operation(at, ADVANCE_LINE, lines);
    int64_t special = (is_far ? 0 : lines) - LINE_BASE + OPCODE_BASE;
    if (!words && (is_far || !lines))
        return put(at, COPY);
    if (special + words * LINE_RANGE <= 255)
        return put(at, special + words * LINE_RANGE);
    if (special + (words - CONSTANT_ADVANCE) * LINE_RANGE <= 255)
        return put(put(at, CONST_ADD_PC), special + (words - CONSTANT_ADVANCE) * LINE_RANGE);
    return put(put_operation(at, ADVANCE_PC, words), is_far ? COPY : special);
}

static char *put_end(char *at, int64_t words) {
    if (words == CONSTANT_ADVANCE)
        at = put(at, CONST_ADD_PC);
    else if (words > 0)
        at = put_operation(at, ADVANCE_PC, words);
    return put(put_operation(at, EXTENDED, 1), END_SEQUENCE);
}

static bool emit_sequence(Unit *unit, const Sequence *sequence) {
    static const DwarfRow FIRST_STATE = {.file = 1, .line = 1, .flags = ROW_IS_STMT};
    const DwarfRow *row = sequence->first;
    Value address = section_address(unit, sequence->section, row->offset);
    char head[MOST_ROW_BYTES];
    char *at = put(put_operation(put_changes(head, &FIRST_STATE, row), EXTENDED, 1 + ADDRESS_SIZE), SET_ADDRESS);
    if (!section_emit(unit, head, (size_t)(at - head)) || !unit_emit_data(unit, (Span){0}, address, ADDRESS_SIZE))
        return false;
    Buffer *program = &unit->scratch;
    program->size = 0;
    at = put_advance(buffer_reserve(program, MOST_ROW_BYTES), (int64_t)row->line - FIRST_STATE.line, 0);
    for (;; row = row->next) {
        program->size = (size_t)(at - program->data);
        at = buffer_reserve(program, MOST_ROW_BYTES);
        const DwarfRow *next = row->next;
        if (!next)
            break;
        at = put_advance(put_changes(at, row, next), (int64_t)next->line - row->line,
                         (next->offset - row->offset) / WORD);
    }
    at = put_end(at, ((int64_t)sequence->section->bytes.size - row->offset) / WORD);
    return section_emit(unit, program->data, (size_t)(at - program->data));
}

// The rows of a subsection follow those of its section, which leaves its own sequence empty.
static void join_rows(Section *part) {
    Sequence *rows = part->sequence, *before = part->whole->sequence;
    part->sequence = NULL;
    if (before) {
        *before->last = rows->first;
        before->last = rows->last;
        rows->first = NULL;
    } else {
        rows->section = part->whole;
        part->whole->sequence = rows;
    }
}

void line_table_emit(Unit *unit) {
    for (Section *part = unit->sections.subsections; part; part = part->next)
        if (part->sequence)
            join_rows(part);
    const Sequence *sequence = unit->sections.line_table.first;
    while (sequence && (!sequence->first || emit_sequence(unit, sequence)))
        sequence = sequence->next;
}
