#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "syntax/scout.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "expand/statement.h"
#include "isa/suspect.h"
#include "syntax/instruction.h"

enum { CHUNK_SIZE = 16 * 1024, LEAST_SOURCE = 256 * 1024, MOST_SCOUTS = 7 };

// Lines in a row, by their offsets in the source.
typedef struct Run {
    uint32_t start, end, lines;
    uint32_t size; // of their code, which follows that of the chunk's run before
    Extent extent;
} Run;

// The lines that start in CHUNK_SIZE bytes of the source.
typedef struct Chunk {
    const Run *runs;
    const char *code;
    uint32_t count;
    atomic_bool is_done;
} Chunk;

typedef struct Scout {
    struct Scouts *all;
    pthread_t thread;
    jmp_buf out_of_memory;
    Unit unit;
    Buffer runs, code;
    bool has_stars; // the chunk in hand may have block comments
} Scout;

typedef struct Scouts {
    Source *source; // of which they read only the text and the size
    const char *text;
    size_t size;
    Target target;
    atomic_long unclaimed; // the chunks from here on are taken
    atomic_long reached;   // the chunk that the reader is in
    Scout scouts[MOST_SCOUTS];
    unsigned count;

    // The reader's next run, and its code.
    const Chunk *chunk;
    uint32_t run;
    const char *code;

    Chunk chunks[];
} Scouts;

// ---- A scout

static inline void add_code(Scout *scout, Run *run, const uint8_t *code, size_t room, unsigned size, Extent extent) {
    memcpy(buffer_reserve(&scout->code, room), code, room);
    scout->code.size += size;
    run->size += size;
    extent_widen(&run->extent, extent);
}

// Adds a line's code to a run, and returns where its statement ends; NULL if it is the reader's to assemble.
static const char *assemble_line(Scout *scout, const char *line, Run *run) {
    Unit *unit = &scout->unit;
    EchoKey key;
    const Echo *echo = echo_find(unit, line, &key);
    if (echo) {
        add_code(scout, run, echo->code, sizeof echo->code, echo->size, echo->extent);
        return line + echo->length;
    }
    Scanner s = {line, line};
    while (scan_is(*s.at, CHAR_BLANK))
        s.at++;
    size_t length = *s.at == '.' ? 0 : scan_name_length(s.at);
    if (!length)
        return *s.at == '\n' || *s.at == ';' ? s.at : NULL;
    const Mnemonic *mnemonic = statement_mnemonic(unit, name_intern(unit, s.at, length));
    s.at += length;
    if (!mnemonic)
        return NULL;

    Inst inst;
    Fault fault;
    fault.warning = NULL;
    uint64_t outside = unit_looks_outside(unit);
    inst_begin(&inst, mnemonic);
    scan_peek(&s);
    if (!parse_operands(unit, &s, &inst) || outside != unit_looks_outside(unit) ||
        !isa_encode(&unit->target, &inst, &fault) || fault.warning || inst.symbolic ||
        (*s.at != '\n' && *s.at != '\r' && *s.at != ';'))
        return NULL;
    for (unsigned i = 0; isa_may_be_suspect(&unit->target, &inst) && i < inst.operand_count; i++) {
        if (isa_suspect(&unit->target, &inst, i, &fault))
            return NULL;
    }
    // A block comment may have taken the statement over a line's end.
    if (scout->has_stars && memchr(line, '*', (size_t)(s.at - line)))
        return NULL;
    add_code(scout, run, inst.code, sizeof inst.code, inst.size, extent_of(&inst));
    if (key.entry)
        echo_keep(unit, &key, s.at, &inst);
    return s.at;
}

static void end_run(Scout *scout, Run *run) {
    if (run->lines)
        buffer_add(&scout->runs, run, sizeof *run);
    *run = (Run){0};
}

static void assemble_chunk(Scout *scout, size_t index) {
    const char *text = scout->all->text, *end = text + scout->all->size, *line = text + index * CHUNK_SIZE;
    const char *limit = end - line > CHUNK_SIZE ? line + CHUNK_SIZE : end;
    const char *before = memchr(line - 1, '\n', (size_t)(limit - line));
    Run run = {0};
    scout->runs.size = scout->code.size = 0;
    // A comment that reaches past the chunk's last line starts before that line's end.
    scout->has_stars = memchr(line, '*', (size_t)(scan_next_line(limit - 1, end) - line));
    for (line = before ? before + 1 : limit; line < limit;) {
        const char *stop = assemble_line(scout, line, &run);
        const char *next = stop && *stop == '\n' ? stop + 1 : scan_next_line(stop ? stop : line, end);
        if (stop) {
            run.start = run.lines++ ? run.start : (uint32_t)(line - text);
            run.end = (uint32_t)(next - text);
        } else {
            end_run(scout, &run);
        }
        line = next;
    }
    end_run(scout, &run);
    Chunk *chunk = &scout->all->chunks[index];
    chunk->count = (uint32_t)(scout->runs.size / sizeof run);
    chunk->runs = arena_copy(&scout->unit.arena, buffer_text(&scout->runs), scout->runs.size);
    chunk->code = arena_copy(&scout->unit.arena, buffer_text(&scout->code), scout->code.size);
    atomic_store_explicit(&chunk->is_done, true, memory_order_release);
}

static void give_up(void *context) {
    longjmp(((Scout *)context)->out_of_memory, 1);
}

static void *go(void *context) {
    Scout *scout = context;
    if (setjmp(scout->out_of_memory))
        return NULL;
    scout->unit.target = scout->all->target;
    scout->unit.heap = (Heap){give_up, scout};
    scout->runs.heap = scout->code.heap = &scout->unit.heap;
    unit_init(&scout->unit);
    scout->unit.probing = true;
    scout->unit.frame->place.source = scout->all->source;
    for (long index; (index = atomic_fetch_sub(&scout->all->unclaimed, 1) - 1) > atomic_load(&scout->all->reached);)
        assemble_chunk(scout, (size_t)index);
    return NULL;
}

// ---- The reader's side

static void recall(Unit *unit) {
    Scouts *all = unit->scouts;
    atomic_store(&all->unclaimed, 0);
    for (Scout *scout = all->scouts; scout < all->scouts + all->count; scout++) {
        pthread_join(scout->thread, NULL);
        buffer_free(&scout->runs);
        buffer_free(&scout->code);
        unit_free(&scout->unit);
    }
    free(all);
    unit->scouts = NULL;
    unit->scouted = NULL;
}

unsigned scouts_room(void) {
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : processors;
#endif
    return processors > 1 ? (unsigned)processors - 1 : 0;
}

// Whether an instruction is no more to the unit than its code.
static bool takes_bare_code(const Unit *unit) {
    return !unit->listing_kind && !unit->keeps_sites && !unit->hides_mnemonics && !unit->has_register_names;
}

void scouts_start(Unit *unit, Source *source, unsigned count) {
    size_t chunks = (source->size + CHUNK_SIZE - 1) / CHUNK_SIZE;
    if (unit->scouts || !count || source->size < LEAST_SOURCE || !takes_bare_code(unit))
        return;
    Scouts *all = calloc(1, sizeof *all + chunks * sizeof(Chunk));
    if (!all)
        return;
    all->source = source;
    all->text = source->text;
    all->size = source->size;
    memcpy(&all->target, &unit->target, sizeof all->target);
    atomic_init(&all->unclaimed, (long)chunks);
    unit->scouts = all;
    unit->scouted = source->text;
    unit->recall_scouts = recall;

    sigset_t every, before;
    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &before);
    for (; all->count < count && all->count < MOST_SCOUTS && all->count < source->size / LEAST_SOURCE; all->count++) {
        Scout *scout = &all->scouts[all->count];
        scout->all = all;
        if (pthread_create(&scout->thread, NULL, go, scout) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool take_run(Unit *unit, Frame *frame, const Run *run, const char *code) {
    const Scouts *all = unit->scouts;
    if (!takes_bare_code(unit) || unit->target.selector != all->target.selector ||
        unit->target.processor != all->target.processor || all->text + run->end > frame->end ||
        !unit_try_code(unit, code, run->size))
        return false;
    usage_cover(unit, &unit->usage, run->extent);
    frame->next = all->text + run->end;
    frame->next_line += frame->pinned ? 0 : run->lines;
    return true;
}

bool scouts_cover(const Unit *unit, const Frame *frame) {
    return frame->text == unit->scouts->text;
}

bool scouts_take(Unit *unit, Frame *frame) {
    Scouts *all = unit->scouts;
    size_t at = (size_t)(frame->next - all->text), index = at / CHUNK_SIZE, limit = (index + 1) * CHUNK_SIZE;
    const Chunk *chunk = &all->chunks[index];
    unit->scouted = all->text + (limit < all->size ? limit : all->size);
    if (chunk != all->chunk) {
        atomic_store_explicit(&all->reached, (long)index, memory_order_relaxed);
        if (!atomic_load_explicit(&chunk->is_done, memory_order_acquire))
            return false;
        all->chunk = chunk;
        all->run = 0;
        all->code = chunk->code;
    }
    bool is_taken = false;
    for (; all->run < chunk->count && chunk->runs[all->run].start <= at; all->run++) {
        const Run *run = &chunk->runs[all->run];
        is_taken = run->start == at && take_run(unit, frame, run, all->code);
        all->code += run->size;
    }
    if (all->run < chunk->count)
        unit->scouted = all->text + chunk->runs[all->run].start;
    return is_taken;
}
