#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for MAP_ANONYMOUS
#include "diag/source.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/scan.h"

enum { WORTH_MAPPING = 256 * 1024, READ_SIZE = 16 * 1024 };

static Source *add(Sources *sources, const char *path) {
    Source *source = arena_allocate(sources->arena, sizeof *source);
    *source = (Source){.text = "", .next = sources->newest};
    source->read.heap = source->line_starts.heap = source->markers.heap = sources->arena->heap;
    source->path = arena_copy(sources->arena, path, strlen(path));
    return sources->newest = source;
}

static Source *set_text(Source *source, const char *text, size_t size) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skipped = strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    source->text = text + skipped;
    source->size = size - skipped;
    source->skipped = skipped;
    return source;
}

Source *source_add(Sources *sources, const char *path, const char *text, size_t size) {
    return set_text(add(sources, path), arena_copy_padded(sources->arena, text, size, SCAN_PADDING), size);
}

// The file is laid over pages of zeros, which pad it even where it fills its last page.
static bool map(Source *source, int descriptor, size_t size) {
    if (size < WORTH_MAPPING || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    void *mapping = mmap(NULL, size + SCAN_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (mmap(mapping, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
        munmap(mapping, size + SCAN_PADDING);
        return false;
    }
    source->mapping = mapping;
    set_text(source, mapping, size);
    return true;
}

Source *source_read(Sources *sources, const char *path, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    Source *source = add(sources, path);
    if (size < LIMIT_SOURCE_SIZE && map(source, descriptor, size))
        return source;
    Buffer *bytes = &source->read;
    while (size < LIMIT_SOURCE_SIZE && bytes->size < LIMIT_SOURCE_SIZE - READ_SIZE) {
        // A regular file is read in one call, and one more byte is asked for to find its end.
        size_t wanted = size > bytes->size ? size - bytes->size : size == bytes->size && size ? 1 : READ_SIZE;
        ssize_t got = read(descriptor, buffer_reserve(bytes, wanted + SCAN_PADDING), wanted);
        if (got == 0) {
            memset(bytes->data + bytes->size, 0, SCAN_PADDING);
            return set_text(source, bytes->data, bytes->size);
        }
        if (got < 0 && errno != EINTR)
            return NULL;
        bytes->size += got < 0 ? 0 : (size_t)got;
    }
    errno = EFBIG;
    return NULL;
}

static bool begins(const char *text, size_t size, const char *bytes, size_t count) {
    return size >= count && memcmp(text, bytes, count) == 0;
}

// Without a byte order mark, the wide encodings show by the zeros that pad the first characters.
const char *source_rejection(const char *text, size_t size) {
    if (begins(text, size, "\177ELF", 4))
        return "an ELF file, not a source; 'tideasm disasm' makes a source of it";
    unsigned zeros = 0;
    for (size_t i = 0; i < 4 && size >= 4; i++)
        zeros |= (unsigned)!text[i] << i;
    if (begins(text, size, "\xff\xfe\0\0", 4) || begins(text, size, "\0\0\xfe\xff", 4) || zeros == 0xe || zeros == 0x7)
        return "text in UTF-32; save it as UTF-8";
    if (begins(text, size, "\xff\xfe", 2) || begins(text, size, "\xfe\xff", 2) || zeros == 0xa || zeros == 0x5)
        return "text in UTF-16; save it as UTF-8";
    return NULL;
}

Source *source_find(const Sources *sources, const char *path) {
    Source *source = sources->newest;
    while (source && strcmp(source->path, path) != 0)
        source = source->next;
    return source;
}

const char *source_line(Source *source, uint32_t line) {
    Buffer *starts = &source->line_starts;
    for (size_t known; line > (known = starts->size / sizeof(uint32_t));) {
        uint32_t start = known ? ((const uint32_t *)(const void *)starts->data)[known - 1] : 0;
        if (known && start >= source->size)
            return NULL;
        if (known)
            start = (uint32_t)(scan_next_line(source->text + start, source->text + source->size) - source->text);
        buffer_add(starts, &start, sizeof start);
    }
    return line ? source->text + ((const uint32_t *)(const void *)starts->data)[line - 1] : NULL;
}

// The last marker at or before the line, or NULL.
static const Marker *marker_at(const Source *source, uint32_t line) {
    size_t count = buffer_count_up_to(&source->markers, sizeof(Marker), line);
    return count ? (const Marker *)(const void *)source->markers.data + count - 1 : NULL;
}

void source_mark(Sources *sources, Source *source, uint32_t from, const char *path, size_t length, uint32_t line) {
    const Marker *last = marker_at(source, UINT32_MAX);
    if (last && last->from >= from) // the file is included once more
        return;
    Marker marker = {from, line, arena_copy(sources->arena, path, length)};
    buffer_add(&source->markers, &marker, sizeof marker);
}

const char *source_origin(const Source *source, uint32_t *line) {
    const Marker *marker = marker_at(source, *line);
    if (!marker)
        return source->path;
    *line += marker->line - marker->from;
    return marker->path;
}

void sources_free(Sources *sources) {
    for (Source *source = sources->newest; source; source = source->next) {
        if (source->mapping)
            munmap(source->mapping, source->skipped + source->size + SCAN_PADDING);
        buffer_free(&source->read);
        buffer_free(&source->line_starts);
        buffer_free(&source->markers);
    }
}
