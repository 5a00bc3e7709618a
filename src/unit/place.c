#include "unit/place.h"

#include <inttypes.h>

#include "base/scan.h"
#include "diag/muting.h"
#include "unit/limits.h"

enum { SHOWN_ARGUMENT = 60, SHOWN_ARGUMENTS = 32 };

// Brings a script's place up to date. That costs a walk of the Lua stack, so it is done only on demand.
static void locate(Unit *unit) {
    if (unit->frame->kind == FRAME_SCRIPT && unit->locate_script)
        unit->locate_script(unit->heap.context, unit, unit->frame);
}

Frame *frame_enter(Unit *unit, FrameKind kind) {
    Frame *outer = unit->frame;
    if (outer->depth >= LIMIT_NESTING)
        unit_stop(unit, "macros, repetitions and includes are nested more than %d deep; does one call itself for ever?",
                  LIMIT_NESTING);
    locate(unit);
    if (!outer->inner) {
        Frame *made = arena_allocate(&unit->arena, sizeof *made);
        made->own_arguments.heap = made->statement.heap = &unit->heap;
        made->outer = outer;
        made->depth = outer->depth + 1;
        outer->inner = made;
    }
    Frame *frame = outer->inner;
    frame->kind = kind;
    frame->location = (Location){.source = outer->location.source, .line = outer->location.line};
    frame->kept = NULL;
    frame->call_count = 0;
    frame->text = frame->next = frame->end = frame->operands = "";
    frame->size = 0;
    frame->pinned = true;
    frame->scope = NULL;
    frame->signature = NULL;
    frame->callee = NULL;
    frame->round = 0;
    frame->call = NULL;
    frame->cached_lines = NULL;
    return unit->frame = frame;
}

void frame_leave(Unit *unit) {
    if (unit->frame->outer)
        unit->frame = unit->frame->outer;
}

bool frame_charge(Unit *unit, uint64_t lines) {
    if (lines > LIMIT_EXPANDED_LINES - unit->expanded)
        return unit_stop(unit, "macros, repetitions and includes expand to more than %d lines", LIMIT_EXPANDED_LINES);
    unit->expanded += lines;
    return true;
}

static void describe_arguments(Buffer *out, const Frame *frame) {
    const char *separator = " with ";
    for (unsigned i = 0; frame->signature && i < frame->signature->count; i++) {
        if (i == SHOWN_ARGUMENTS) {
            buffer_add_format(out, " and %u more", frame->signature->count - i);
            break;
        }
        Argument argument = frame_arguments(frame)[i];
        bool cut = argument.length > SHOWN_ARGUMENT;
        buffer_add_string(out, separator);
        buffer_add_string(out, frame->signature->parameters[i].name->text);
        buffer_add_char(out, '=');
        buffer_add(out, frame->arguments + argument.offset, cut ? SHOWN_ARGUMENT : argument.length);
        buffer_add_string(out, cut ? "..." : "");
        separator = ", ";
    }
}

// Says what a frame is, in a note about the statement that entered it. It adds nothing where a note would not help.
static void describe(Buffer *out, const Frame *frame) {
    const Name *callee = frame->outer->callee;
    if (frame->kind == FRAME_FILE) {
        buffer_add_string(out, "in the file included here");
    } else if (frame->kind == FRAME_REPEAT) {
        buffer_add_format(out, "in round %" PRIu64 " of this repetition", frame->round);
    } else if (frame->kind == FRAME_MACRO || (frame->kind == FRAME_SCRIPT && callee && !callee->structural)) {
        buffer_add_format(out, "in macro '%s', called here", callee->text);
    }
    describe_arguments(out, frame);
}

static Location keep(Unit *unit, Frame *frame, Location location);
static const Expansion *keep_calls(Unit *unit, Frame *frame);

static const Expansion *keep_chain(Unit *unit, Frame *frame) {
    if (frame->kept || !frame->outer || !frame->outer->location.source)
        return frame->kept;
    unit->message.size = 0;
    describe(&unit->message, frame);
    if (!unit->message.size)
        return frame->kept = keep_calls(unit, frame->outer);
    Expansion *expansion = arena_allocate(&unit->arena, sizeof *expansion);
    expansion->note = arena_copy(&unit->arena, unit->message.data, unit->message.size);
    expansion->location = keep(unit, frame->outer, frame->outer->location);
    return frame->kept = expansion;
}

// The chain that leads to a frame, and then through a script's own calls to its place.
static const Expansion *keep_calls(Unit *unit, Frame *frame) {
    const Expansion *chain = keep_chain(unit, frame);
    for (unsigned i = frame->call_count; i-- > 0;) {
        const ScriptCall *call = &frame->calls[i];
        Expansion *link = arena_allocate(&unit->arena, sizeof *link);
        *link = (Expansion){"called from here", {.source = call->source, .line = call->line, .expansion = chain}};
        if (call->callee) {
            unit->message.size = 0;
            buffer_add_format(&unit->message, "in function '%s', called here", call->callee);
            link->note = arena_copy(&unit->arena, unit->message.data, unit->message.size);
        }
        chain = link;
    }
    return chain;
}

static Location keep(Unit *unit, Frame *frame, Location location) {
    bool lasts =
        location.source && (uintptr_t)location.text - (uintptr_t)location.source->text <= location.source->size;
    if (location.text && !lasts)
        location.text =
            arena_copy(&unit->arena, location.text, (size_t)(scan_statement_end(location.text) - location.text));
    location.expansion = keep_calls(unit, frame);
    return location;
}

Location location_peek(Unit *unit) {
    if (unit->revisited) {
        // A captured instruction is in the regions where it was made, and in those where it is emitted.
        Location location = *unit->revisited;
        if (unit->muting)
            location.muting = muting_of(unit, muting_bits(unit, location.muting) | muting_bits(unit, unit->muting));
        return location;
    }
    locate(unit);
    const Frame *frame = unit->frame;
    Location location = frame->location;
    location.muting = unit->muting;
    location.may_repeat = frame->kind != FRAME_FILE || (frame->outer && frame->outer->location.source);
    return location;
}

Location location_keep(Unit *unit) {
    Location location = location_peek(unit);
    return unit->revisited ? location : keep(unit, unit->frame, location);
}
