#include "diag/diagnostic.h"

#include "base/limits.h"
#include "base/scan.h"
#include "base/text.h"

void diagnostics_init(Diagnostics *d, Arena *arena) {
    d->arena = arena;
    d->list.heap = d->message.heap = d->regions.heap = arena->heap;
    // A name that is not in the table is on, so that nothing is lost by a slip.
    for (unsigned i = 0; i < WARNINGS_MAX; i++)
        d->levels[i] = warning_at(i) && warning_at(i)->group != GROUP_DEFAULT ? WARNING_OFF : WARNING_ON;
}

void diagnostics_free(Diagnostics *d) {
    buffer_free(&d->list);
    buffer_free(&d->message);
    buffer_free(&d->regions);
}

static const Regions *regions_at(const Diagnostics *d, uint32_t number) {
    static const Regions none = {0};
    return number ? (const Regions *)(const void *)d->regions.data + number - 1 : &none;
}

static bool are_same(const Regions *a, const Regions *b) {
    return a->lds.number == b->lds.number && !a->lds.name == !b->lds.name &&
           memcmp(&a->muted, &b->muted, sizeof a->muted) == 0;
}

static uint32_t number_of(Diagnostics *d, Regions regions) {
    enum { RECENT = 64 }; // so many states are searched for an equal one; a source has far fewer
    if (are_same(regions_at(d, 0), &regions))
        return 0;
    uint32_t count = (uint32_t)(d->regions.size / sizeof regions);
    for (uint32_t number = count; number && count - number < RECENT; number--) {
        if (are_same(regions_at(d, number), &regions))
            return number;
    }
    if (regions.lds.name)
        regions.lds.name = arena_copy(d->arena, regions.lds.name, strlen(regions.lds.name));
    buffer_add(&d->regions, &regions, sizeof regions);
    return count + 1;
}

static uint32_t nested(Diagnostics *d, uint32_t inner, uint32_t outer) {
    Regions regions = *regions_at(d, outer);
    for (unsigned i = 0; i < MUTING_WORDS; i++)
        regions.muted.words[i] |= regions_at(d, inner)->muted.words[i];
    if (!regions.lds.number)
        regions.lds = regions_at(d, inner)->lds;
    return number_of(d, regions);
}

void diagnostics_mute(Diagnostics *d, const Muting *bits) {
    d->current_regions = number_of(d, (Regions){*bits, regions_at(d, d->current_regions)->lds});
}

bool diagnostics_is_muted(const Diagnostics *d, uint32_t regions, unsigned bit) {
    return muting_has(&d->disabled, bit) || muting_has(&regions_at(d, regions)->muted, bit);
}

void diagnostics_mark_lds(Diagnostics *d, LdsMark mark) {
    d->current_regions = number_of(d, (Regions){regions_at(d, d->current_regions)->muted, mark});
}

LdsMark diagnostics_lds_mark(const Diagnostics *d, const Location *location) {
    return regions_at(d, location->regions)->lds;
}

void diagnostics_locate(Diagnostics *d, bool keep, Location *location) {
    const Location *given = d->revisited ? d->revisited : d->assumed;
    if (given)
        *location = *given;
    else
        d->locator.locate(d->locator.context, keep, location);
    // A captured instruction is in the regions where it was made, and in those where it is emitted.
    if (d->current_regions)
        location->regions = given ? nested(d, location->regions, d->current_regions) : d->current_regions;
}

__attribute__((format(printf, 2, 0))) static void format_message(Diagnostics *d, const char *format,
                                                                 va_list arguments) {
    d->message.size = 0;
    buffer_add_vformat(&d->message, format, arguments);
}

// Keeps the diagnostic, with the message that was just formatted.
static void record(Diagnostics *d, Diagnostic diagnostic) {
    d->errors += diagnostic.is_error;
    diagnostic.message = arena_copy(d->arena, d->message.data, d->message.size);
    diagnostics_locate(d, true, &diagnostic.location);
    buffer_add(&d->list, &diagnostic, sizeof diagnostic);
}

static void record_stop(Diagnostics *d) {
    record(d, (Diagnostic){.is_error = true});
    // This comes last, so that a lack of memory in `record` can still be reported.
    d->stopped = true;
}

static bool is_at_line_read_once(Diagnostics *d) {
    Location location;
    d->locator.locate(d->locator.context, false, &location);
    return !location.may_repeat && !(d->revisited && (d->revisited->may_repeat || d->revisited->notes));
}

// Whether one more may be reported. A source's size bounds the diagnostics of its own lines, but not those of its
// loops, nor the linker's, which may be about no line.
static bool admit(Diagnostics *d, bool is_error) {
    if (d->stopped || d->probing)
        return false;
    if ((!(is_error && d->finished) && is_at_line_read_once(d)) ||
        ++d->repeated[is_error] <= LIMIT_EXPANDED_DIAGNOSTICS)
        return true;
    if (is_error) {
        d->message.size = 0;
        buffer_add_format(&d->message, "more than %d errors%s", LIMIT_EXPANDED_DIAGNOSTICS,
                          d->finished ? "" : " in macros and scripts");
        record_stop(d);
    }
    return false;
}

void diagnostics_error(Diagnostics *d, Span span, const char *format, va_list arguments) {
    if (!admit(d, true))
        return;
    format_message(d, format, arguments);
    d->locator.explain(d->locator.context, &d->message);
    record(d, (Diagnostic){.is_error = true, .span = span});
}

void diagnostics_stop(Diagnostics *d, const char *format, va_list arguments) {
    if (d->stopped)
        return;
    format_message(d, format, arguments);
    record_stop(d);
}

enum { REPEATABLE_SLOTS = 1 << 15 };
_Static_assert(REPEATABLE_SLOTS > 2 * LIMIT_EXPANDED_DIAGNOSTICS, "the table holds all that `admit` lets in");

// Warnings are the same if they have one line and one message, apart from its numbers: registers and values change from
// call to call.
static uint64_t gist_of(const Buffer *message, unsigned warning, const Location *location) {
    uint64_t hash = text_mix(text_mix(text_mix(0, (uintptr_t)location->source), location->line), warning);
    bool in_number = false;
    for (size_t i = 0; i < message->size; i++) {
        char c = message->data[i];
        in_number = scan_is(c, CHAR_DIGIT) || (in_number && scan_is(c, CHAR_NAME) && c != '_');
        if (!in_number && c != '-')
            hash = text_mix(hash, (unsigned char)c);
    }
    return hash;
}

// The slot of the warning with this gist, or the empty one where it would go.
static uint32_t *find_repeatable(Diagnostics *d, uint64_t gist) {
    if (!d->repeatable)
        d->repeatable = arena_allocate(d->arena, REPEATABLE_SLOTS * sizeof *d->repeatable);
    for (uint64_t i = gist >> 32;; i++) {
        uint32_t *slot = &d->repeatable[i % REPEATABLE_SLOTS];
        if (!*slot || ((const Diagnostic *)(const void *)d->list.data)[*slot - 1].gist == gist)
            return slot;
    }
}

void diagnostics_warning(Diagnostics *d, const char *name, Span span, const char *format, va_list arguments) {
    WarningLevel level = diagnostics_level(d, name);
    if (level == WARNING_OFF || d->stopped || d->probing)
        return;
    Location location;
    diagnostics_locate(d, false, &location);
    unsigned index = warning_index(name);
    if (diagnostics_is_muted(d, location.regions, index))
        return;
    format_message(d, format, arguments);
    uint64_t gist = location.may_repeat ? gist_of(&d->message, index, &location) : 0;
    uint32_t *slot = location.may_repeat ? find_repeatable(d, gist) : &(uint32_t){0};
    if (*slot)
        ((Diagnostic *)(void *)d->list.data)[*slot - 1].repeats += 1 + d->more_sites;
    if (*slot || !admit(d, level == WARNING_FATAL))
        return;
    if (level == WARNING_FATAL)
        d->locator.explain(d->locator.context, &d->message);
    record(d, (Diagnostic){.is_error = level == WARNING_FATAL,
                           .warning = arena_copy(d->arena, name, strlen(name)),
                           .span = span,
                           .repeats = d->more_sites,
                           .gist = gist});
    *slot = (uint32_t)(d->list.size / sizeof(Diagnostic));
}
