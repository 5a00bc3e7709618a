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

// As MessagePack has the keys, and the first with the start of its list of two.
static const char VERSION[] = "\xae"
                              "amdhsa.version\x92",
                  PRINTF[] = "\xad"
                             "amdhsa.printf";

typedef struct Notes {
    size_t count;
    uint8_t newest[2];
    const Input *printer;
} Notes;

typedef void NoteVisitor(Linker *linker, Notes *notes, const Input *input, char *document, size_t size);

// What follows a key of the document's top level. Those sort after amdhsa.kernels, so it is sought from the end.
static char *find_key(char *document, size_t size, const char *key, size_t following) {
    size_t length = strlen(key);
    for (size_t end = size; end >= length + following; end--) {
        char *at = document + end - length - following;
        if (*at == *key && memcmp(at, key, length) == 0)
            return at + length;
    }
    return NULL;
}

static void survey(Linker *linker, Notes *notes, const Input *input, char *document, size_t size) {
    const char *version = find_key(document, size, VERSION, 2);
    if (version && version[0] >= 0 && version[1] >= 0 && memcmp(version, notes->newest, 2) > 0)
        memcpy(notes->newest, version, 2);
    if (!find_key(document, size, PRINTF, 0))
        return;
    if (notes->printer) {
        const Source *first = notes->printer->location->source;
        unit_error_at(linker->unit, input->location,
                      "cannot link a second amdhsa.printf, after that of '%s': the runtime would drop its kernels; "
                      "compile the two as one unit",
                      first ? first->path : "");
    }
    notes->printer = input;
}

static void renew(Linker *linker, Notes *notes, const Input *input, char *document, size_t size) {
    (void)linker, (void)input;
    char *version = find_key(document, size, VERSION, 2);
    if (version && version[0] >= 0 && version[1] >= 0)
        memcpy(version, notes->newest, 2);
}

static void count(Linker *linker, Notes *notes, const Input *input, char *document, size_t size) {
    (void)linker, (void)input, (void)document, (void)size;
    notes->count++;
}

static void each_document(Linker *linker, Notes *notes, NoteVisitor *visit) {
    static const char owner[] = "AMDGPU";
    for (const Input *input = linker->inputs; input; input = input->next) {
        uint64_t size = input->output && input->elf.type == SHT_NOTE ? input->elf.size : 0;
        for (uint64_t at = 0; at + NOTE_HEADER <= size;) {
            char *note = input->output->elf.data + input->offset + at;
            uint64_t name_size = little_read(note, 4), length = little_read(note + 4, 4);
            uint64_t start = NOTE_HEADER + image_align(name_size, 4);
            if (at + start + length <= size && little_read(note + 8, 4) == NT_AMDGPU_METADATA &&
                name_size == sizeof owner && memcmp(note + NOTE_HEADER, owner, sizeof owner) == 0)
                visit(linker, notes, input, note + start, length);
            at += start + image_align(length, 4);
        }
    }
}

void link_unify_metadata(Linker *linker) {
    Notes notes = {0};
    each_document(linker, &notes, count);
    if (notes.count < 2)
        return;
    each_document(linker, &notes, survey);
    each_document(linker, &notes, renew);
}
