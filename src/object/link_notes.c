// The notes of a code object: its build id, and the metadata of all its inputs.
#include <sha1.h>

#include "base/little.h"
#include "object/linker.h"

enum { NOTE_HEADER = 12, NT_GNU_BUILD_ID = 3, NT_AMDGPU_METADATA = 32 };

// ---- The build id

static const char GNU[] = "GNU";

void link_add_build_id(Linker *linker) {
    unsigned size = linker->options.build_id;
    if (!size)
        return;
    Buffer *note = image_table(linker->object, linker->unit);
    buffer_add_little(note, sizeof GNU, 4);
    buffer_add_little(note, size, 4);
    buffer_add_little(note, NT_GNU_BUILD_ID, 4);
    buffer_add(note, GNU, sizeof GNU);
    buffer_add_repeated(note, 0, size);
    ElfSection elf = {".note.gnu.build-id", SHT_NOTE,       .flags = SHF_ALLOC,
                      .size = note->size,   .alignment = 4, .data = note->data};
    linker->build_id = link_add_output(linker, elf);
}

// An id only tells builds apart, so its style chooses its size and no algorithm, as in ld.lld.
void link_fill_build_id(const Linker *linker) {
    if (!linker->build_id)
        return;
    SHA1_CTX context;
    SHA1Init(&context);
    const Piece *pieces = (const Piece *)(const void *)linker->object->pieces.data;
    for (size_t i = 0; i < linker->object->pieces.size / sizeof *pieces; i++) {
        if (pieces[i].size)
            SHA1Update(&context, (const uint8_t *)pieces[i].data, pieces[i].size);
    }
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1Final(digest, &context);
    memcpy(linker->build_id->elf.data + NOTE_HEADER + sizeof GNU, digest, linker->options.build_id);
}

// ---- Metadata
//
// Each input keeps its own note, as with ld.lld. The runtime reads them through comgr, which merges those whose
// amdhsa.version is the first's, and which bring no second amdhsa.printf. It drops the others in silence.

// The keys in MessagePack. VERSION includes the header of its array of two.
static const char VERSION[] = "\xae"
                              "amdhsa.version\x92",
                  PRINTF[] = "\xad"
                             "amdhsa.printf";

// The contents of a metadata note, in the output section.
typedef struct Document {
    const Input *input;
    char *bytes;
    size_t size;
    struct Document *next;
} Document;

static Document *find_documents(Linker *linker) {
    static const char owner[] = "AMDGPU";
    Document *first = NULL, **last = &first;
    for (const Input *input = linker->inputs; input; input = input->next) {
        uint64_t size = input->output && input->elf.type == SHT_NOTE ? input->elf.size : 0;
        for (uint64_t at = 0; at + NOTE_HEADER <= size;) {
            char *note = input->output->elf.data + input->offset + at;
            uint64_t name_size = little_read(note, 4), length = little_read(note + 4, 4);
            uint64_t start = NOTE_HEADER + image_align(name_size, 4);
            if (at + start + length <= size && little_read(note + 8, 4) == NT_AMDGPU_METADATA &&
                name_size == sizeof owner && memcmp(note + NOTE_HEADER, owner, sizeof owner) == 0) {
                Document document = {input, note + start, length, NULL};
                *last = arena_copy(&linker->unit->arena, &document, sizeof document);
                last = &(*last)->next;
            }
            at += start + image_align(length, 4);
        }
    }
    return first;
}

// What follows a key of the document's top level. Those sort after amdhsa.kernels, so it is sought from the end.
static char *find_key(const Document *document, const char *key, size_t following) {
    size_t length = strlen(key);
    for (size_t end = document->size; end >= length + following; end--) {
        char *at = document->bytes + end - length - following;
        if (*at == *key && memcmp(at, key, length) == 0)
            return at + length;
    }
    return NULL;
}

// The major and minor version, if each is a positive fixint of one byte; or NULL.
static char *find_version(const Document *document) {
    char *version = find_key(document, VERSION, 2);
    return version && version[0] >= 0 && version[1] >= 0 ? version : NULL;
}

static void refuse_printf(Linker *linker, const Input *input, const Input *earlier) {
    const Source *source = earlier->location->source;
    unit_error_at(linker->unit, input->location,
                  "cannot link a second amdhsa.printf, after that of '%s': the runtime would drop its kernels; "
                  "compile the two as one unit",
                  source ? source->path : "");
}

void link_unify_metadata(Linker *linker) {
    const Document *documents = find_documents(linker);
    if (!documents || !documents->next)
        return;
    char newest[2] = {0};
    const Input *with_printf = NULL;
    for (const Document *document = documents; document; document = document->next) {
        const char *version = find_version(document);
        if (version && memcmp(version, newest, 2) > 0)
            memcpy(newest, version, 2);
        if (find_key(document, PRINTF, 0)) {
            if (with_printf)
                refuse_printf(linker, document->input, with_printf);
            with_printf = document->input;
        }
    }
    for (const Document *document = documents; document; document = document->next) {
        char *version = find_version(document);
        if (version)
            memcpy(version, newest, 2);
    }
}
