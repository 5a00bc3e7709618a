// Sources: the text of each file, kept for the life of the unit so that diagnostics can quote it.
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "syntax/scan.h"
#include "unit/limits.h"
#include "unit/unit.h"

enum { WORTH_MAPPING = 256 * 1024, READ_SIZE = 16 * 1024 };

static Source *add(Unit *unit, const char *path) {
    Source *source = arena_allocate(&unit->arena, sizeof *source);
    *source = (Source){.text = "", .read.heap = &unit->heap, .next = unit->sources};
    source->path = arena_copy(&unit->arena, path, strlen(path));
    return unit->sources = source;
}

static Source *set_text(Source *source, const char *text, size_t size) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skipped = strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    source->text = text + skipped;
    source->size = size - skipped;
    source->skipped = skipped;
    return source;
}

Source *source_add(Unit *unit, const char *path, const char *text, size_t size) {
    return set_text(add(unit, path), arena_copy(&unit->arena, text, size), size);
}

// The zeros that fill a mapping's last page end the text, so a file of whole pages cannot be mapped.
static bool map(Source *source, int descriptor, size_t size) {
    if (size < WORTH_MAPPING || size % (size_t)sysconf(_SC_PAGESIZE) == 0 || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return false;
    source->mapping = mapping;
    source->mapped = size;
    set_text(source, mapping, size);
    return true;
}

Source *source_read(Unit *unit, const char *path, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    Source *source = add(unit, path);
    if (size < LIMIT_SOURCE_SIZE && map(source, descriptor, size))
        return source;
    Buffer *bytes = &source->read;
    while (size < LIMIT_SOURCE_SIZE && bytes->size < LIMIT_SOURCE_SIZE - READ_SIZE) {
        size_t wanted = size > bytes->size ? size - bytes->size : size == bytes->size && size ? 1 : READ_SIZE;
        ssize_t got = read(descriptor, buffer_reserve(bytes, wanted), wanted);
        if (got == 0)
            return set_text(source, buffer_text(bytes), bytes->size);
        if (got < 0 && errno != EINTR)
            return NULL;
        bytes->size += got < 0 ? 0 : (size_t)got;
    }
    errno = EFBIG;
    return NULL;
}

Source *source_find(const Unit *unit, const char *path) {
    Source *source = unit->sources;
    while (source && strcmp(source->path, path) != 0)
        source = source->next;
    return source;
}

static const char *previous_line(const Source *source, const char *at) {
    at -= at - source->text >= 2 && at[-2] == '\r' && at[-1] == '\n' ? 2 : 1;
    while (at > source->text && at[-1] != '\n' && at[-1] != '\r')
        at--;
    return at;
}

const char *source_line(Source *source, uint32_t line) {
    const char *end = source->text + source->size;
    if (!source->seen_at || line < source->seen_line / 2) {
        source->seen_at = source->text;
        source->seen_line = 1;
    }
    for (; source->seen_line > line && source->seen_line > 1; source->seen_line--)
        source->seen_at = previous_line(source, source->seen_at);
    for (; source->seen_line < line && source->seen_at < end; source->seen_line++)
        source->seen_at = scan_next_line(source->seen_at, end);
    return source->seen_line == line ? source->seen_at : NULL;
}

void source_mark(Unit *unit, Source *source, uint32_t from, const char *path, size_t length, uint32_t line) {
    if (source->markers && source->markers->from >= from) // the file is included once more
        return;
    Marker marker = {source->markers, arena_copy(&unit->arena, path, length), from, line};
    source->markers = (const Marker *)(const void *)arena_copy(&unit->arena, &marker, sizeof marker);
}

const char *source_origin(const Source *source, uint32_t *line) {
    const Marker *marker = source->markers;
    while (marker && marker->from > *line)
        marker = marker->earlier;
    if (!marker)
        return source->path;
    *line += marker->line - marker->from;
    return marker->path;
}

void source_free(Source *source) {
    if (source->mapping)
        munmap(source->mapping, source->mapped);
    buffer_free(&source->read);
}
