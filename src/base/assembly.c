#include "base/assembly.h"

#include "base/source.h"

static void add_piece(Assembly *assembly, const Source *file, Span span, const char *text) {
    LIST_PUSH(assembly->arena, &assembly->pieces,
              (SourcePiece){assembly->length, (int)strlen(text), file, span});
    assembly_write(assembly, text);
}

void assembly_copy(Assembly *assembly, const Source *file, Span span) {
    if (span.start < span.end)
        add_piece(assembly, file, span,
                  arena_strndup(assembly->arena, file->text + span.start, span.end - span.start));
}

void assembly_replace(Assembly *assembly, const Source *file, Span span, const char *text) {
    if (*text)
        add_piece(assembly, file, span, text);
}

void assembly_write(Assembly *assembly, const char *text) {
    LIST_PUSH(assembly->arena, &assembly->texts, text);
    assembly->length += (int)strlen(text);
}

const Source *assembly_finish(Assembly *assembly, const char *name) {
    Arena *arena = assembly->arena;
    Source *source = source_from_text(arena, name, text_list_join(arena, assembly->texts, ""));
    source->pieces = assembly->pieces.items;
    source->piece_count = assembly->pieces.count;
    return source;
}
