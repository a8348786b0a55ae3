#include "engine/schemas/assembly.h"

#include "base/source.h"
#include "sql/syntax/print.h"

void assembly_copy(Assembly *assembly, const Source *file, Span span) {
    if (span.start >= span.end)
        return;
    LIST_PUSH(assembly->arena, &assembly->pieces,
              (SourcePiece){assembly->length, file, span.start});
    assembly_write(assembly, print_span(assembly->arena, file, span));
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
