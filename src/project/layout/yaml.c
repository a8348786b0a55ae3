#include "project/layout/yaml.h"

#include "base/library.h"

#include <yaml.h>

#define FUNCTIONS(X)                \
    X(Yaml, yaml_document_delete)   \
    X(Yaml, yaml_parser_delete)     \
    X(Yaml, yaml_parser_initialize) \
    X(Yaml, yaml_parser_load)       \
    X(Yaml, yaml_parser_set_input_string)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Yaml;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libyaml-0.so.2", "libyaml-0-2", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

enum { DEEPEST = 64 };

typedef struct {
    Arena *arena;
    const yaml_node_t *nodes;
    json_t **made; /* by node, since an alias names one again; null while it is being made */
} Converter;

static json_t *convert(const Converter *converter, int id, int depth);

static json_t *convert_mapping(const Converter *converter, const yaml_node_t *node, int depth) {
    json_t *object = json_object();
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const char *key = json_string_value(convert(converter, pair->key, depth));
        json_t *value = convert(converter, pair->value, depth);
        if (g_strcmp0(key, "<<") == 0)
            json_object_update_missing(object, value);
        else if (key)
            json_object_set(object, key, value);
    }
    return object;
}

static json_t *convert(const Converter *converter, int id, int depth) {
    const yaml_node_t *node = &converter->nodes[id - 1];
    json_t **made = &converter->made[id - 1], *json = NULL;
    if (*made || depth == DEEPEST)
        return *made ?: json_null();
    *made = json_null();
    if (node->type == YAML_MAPPING_NODE) {
        json = convert_mapping(converter, node, depth + 1);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        json = json_array();
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            json_array_append(json, convert(converter, *item, depth + 1));
    } else {
        json = text_to_json((const char *)node->data.scalar.value);
    }
    return *made = arena_own_json(converter->arena, json);
}

const json_t *yaml_read(Arena *arena, const Source *source, Error *error) {
    Yaml yaml;
    yaml_parser_t parser;
    yaml_document_t document;
    if (!library_load(&LIBRARY, &yaml, error) || !yaml.yaml_parser_initialize(&parser))
        return NULL;
    yaml.yaml_parser_set_input_string(&parser, (const unsigned char *)source->text, source->length);
    const json_t *root = NULL;
    if (yaml.yaml_parser_load(&parser, &document)) {
        ptrdiff_t count = document.nodes.top - document.nodes.start;
        root = count == 0 ? json_null()
                          : convert(&(Converter){arena, document.nodes.start,
                                                 ARENA_ARRAY(arena, json_t *, count)},
                                    1, 0);
        yaml.yaml_document_delete(&document);
    } else {
        glong letters = MIN((glong)parser.problem_mark.index, g_utf8_strlen(source->text, -1));
        int at = (int)(g_utf8_offset_to_pointer(source->text, letters) - source->text);
        error_at(error, ERROR_INPUT, source, (Span){at, at}, "this is not YAML: %s",
                 parser.problem ?: "");
    }
    yaml.yaml_parser_delete(&parser);
    return root;
}
