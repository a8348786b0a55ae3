#include "sql/value/document.h"

#include <float.h>
#include <stdlib.h>

/* MariaDB reads no deeper. */
enum { DEEPEST = 31, LONGEST_INDEX = 6 };

static const char ESCAPED[] = "\"\\\b\f\n\r\t/", ESCAPES[] = "\"\\bfnrt/";

/* Reading. After the first problem the reader is at the end of its text, and every rule finishes.
 */

typedef struct {
    Arena *arena;
    const char *at;
    ParseStatus status;
    int depth;
} DocumentReader;

static void stop(DocumentReader *reader, ParseStatus status) {
    reader->status = reader->status ?: status;
    reader->at += strlen(reader->at);
}

static void skip_space(DocumentReader *reader) {
    reader->at += strspn(reader->at, " \t\n\r");
}

static bool accept(DocumentReader *reader, const char *word) {
    bool found = g_str_has_prefix(reader->at, word);
    reader->at += found ? strlen(word) : 0;
    return found;
}

static void expect(DocumentReader *reader, const char *word) {
    skip_space(reader);
    if (!accept(reader, word))
        stop(reader, PARSE_INVALID);
}

static gunichar read_code_unit(DocumentReader *reader) {
    gunichar unit = 0;
    for (int i = 0; i < 4 && !reader->status; i++) {
        if (g_ascii_isxdigit(*reader->at))
            unit = unit * 16 + (gunichar)g_ascii_xdigit_value(*reader->at++);
        else
            stop(reader, PARSE_INVALID);
    }
    return unit;
}

/* After \u. Engines differ on a zero and on half a surrogate pair. */
static gunichar read_code_point(DocumentReader *reader) {
    gunichar point = read_code_unit(reader);
    if (point >> 10 == 0xD800 >> 10 && accept(reader, "\\u")) {
        gunichar low = read_code_unit(reader);
        point = low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF) : 0;
    }
    if (point == 0 || !g_unichar_validate(point))
        stop(reader, PARSE_UNMODELLED);
    return reader->status ? '?' : point;
}

static const char *read_string(DocumentReader *reader) {
    g_autoptr(GString) text = g_string_new(NULL);
    while (!reader->status && !accept(reader, "\"")) {
        const char *escape =
            reader->at[0] == '\\' && reader->at[1] ? strchr(ESCAPES, reader->at[1]) : NULL;
        if (escape) {
            g_string_append_c(text, ESCAPED[escape - ESCAPES]);
            reader->at += 2;
        } else if (accept(reader, "\\u")) {
            g_string_append_unichar(text, read_code_point(reader));
        } else if (*reader->at == '\\' || (guchar)*reader->at < ' ') {
            stop(reader, PARSE_INVALID);
        } else {
            g_string_append_c(text, *reader->at++);
        }
    }
    return arena_strdup(reader->arena, text->str);
}

static void read_digits(DocumentReader *reader) {
    if (!g_ascii_isdigit(*reader->at))
        stop(reader, PARSE_INVALID);
    reader->at += strspn(reader->at, G_CSET_DIGITS);
}

/* number: ['-'] ('0' | digits) ['.' digits] [('e' | 'E') ['+' | '-'] digits] */
static void read_number(DocumentReader *reader) {
    accept(reader, "-");
    if (!accept(reader, "0"))
        read_digits(reader);
    if (accept(reader, "."))
        read_digits(reader);
    if (accept(reader, "e") || accept(reader, "E")) {
        reader->at += *reader->at == '+' || *reader->at == '-';
        read_digits(reader);
    }
}

static Document *read_value(DocumentReader *reader);

/* entries: [[string ':'] value (',' [string ':'] value)*] closer */
static void read_entries(DocumentReader *reader, Document *container, const char *closer) {
    if (++reader->depth > DEEPEST)
        stop(reader, PARSE_UNMODELLED);
    skip_space(reader);
    for (bool more = *reader->at != *closer; more && !reader->status; more = accept(reader, ",")) {
        DocumentEntry entry = {0};
        if (container->kind == DOCUMENT_OBJECT) {
            entry.key = read_value(reader);
            if (entry.key->kind != DOCUMENT_STRING)
                stop(reader, PARSE_INVALID);
            expect(reader, ":");
        }
        entry.value = read_value(reader);
        LIST_PUSH(reader->arena, &container->entries, entry);
        skip_space(reader);
    }
    expect(reader, closer);
    reader->depth--;
}

static Document *read_value(DocumentReader *reader) {
    skip_space(reader);
    Document *value = ARENA_MAKE(reader->arena, Document, .written = reader->at);
    if (accept(reader, "{")) {
        value->kind = DOCUMENT_OBJECT;
        read_entries(reader, value, "}");
    } else if (accept(reader, "[")) {
        value->kind = DOCUMENT_ARRAY;
        read_entries(reader, value, "]");
    } else if (accept(reader, "\"")) {
        value->kind = DOCUMENT_STRING;
        value->text = read_string(reader);
    } else if (accept(reader, "true") || accept(reader, "false")) {
        value->kind = DOCUMENT_BOOLEAN;
    } else if (!accept(reader, "null")) {
        value->kind = DOCUMENT_NUMBER;
        read_number(reader);
    }
    value->length = (int)(reader->at - value->written);
    if (value->kind < DOCUMENT_STRING)
        value->text = arena_strndup(reader->arena, value->written, (size_t)value->length);
    return value;
}

ParseStatus document_parse(Arena *arena, const char *text, Document **document) {
    DocumentReader reader = {arena, text};
    *document = read_value(&reader);
    skip_space(&reader);
    return reader.status ?: *reader.at ? PARSE_INVALID : PARSE_DONE;
}

/* Looking into one */

Document *document_new(Arena *arena, DocumentKind kind, const char *text) {
    return ARENA_MAKE(arena, Document, kind, text);
}

Document *document_find(const Document *object, const char *key) {
    for (int i = object->entries.count - 1; object->kind == DOCUMENT_OBJECT && i >= 0; i--)
        if (strcmp(object->entries.items[i].key->text, key) == 0)
            return object->entries.items[i].value;
    return NULL;
}

Document *document_at(const Document *array, int64_t index) {
    index += index < 0 ? array->entries.count : 0;
    return array->kind == DOCUMENT_ARRAY && index >= 0 && index < array->entries.count
               ? array->entries.items[index].value
               : NULL;
}

static bool is_normal_number(const char *text) {
    return !strpbrk(text, "eE") && (*text != '-' || strpbrk(text, "123456789"));
}

bool document_is_plain(const Document *document) {
    const char *text = document->text;
    if (document->kind == DOCUMENT_NUMBER)
        return is_normal_number(text) && strlen(text) <= DBL_DIG && !strstr(text, "0.000") &&
               !(strchr(text, '.') && g_str_has_suffix(text, "0"));
    if (document->kind == DOCUMENT_STRING)
        return !ARRAY_ANY(c, text, strlen(text), (guchar)*c < ' ');
    return LIST_ALL(
        entry, document->entries,
        document_is_plain(entry->value) &&
            (!entry->key || (document_is_plain(entry->key) &&
                             document_find(document, entry->key->text) == entry->value)));
}

/* Writing */

const char *document_quote(Arena *arena, const char *text) {
    g_autoptr(GString) out = g_string_new("\"");
    for (; *text; text++) {
        const char *escaped = *text == '/' ? NULL : strchr(ESCAPED, *text);
        if (escaped)
            g_string_append_printf(out, "\\%c", ESCAPES[escaped - ESCAPED]);
        else if ((guchar)*text < ' ')
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
    return arena_printf(arena, "%s\"", out->str);
}

static const char *write_number(Arena *arena, const char *text, DocumentLayout layout) {
    if (layout >= LAYOUT_NORMAL && !is_normal_number(text))
        return NULL;
    size_t length = strlen(text);
    if (layout == LAYOUT_KEY && strchr(text, '.')) {
        while (text[length - 1] == '0')
            length--;
        length -= text[length - 1] == '.';
    }
    return arena_strndup(arena, text, length);
}

static int compare_keys(const void *left, const void *right) {
    const char *a = ((const DocumentEntry *)left)->key->text;
    const char *b = ((const DocumentEntry *)right)->key->text;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

static const char *write_entries(Arena *arena, const Document *container, DocumentLayout layout) {
    bool is_normal = layout >= LAYOUT_NORMAL, is_object = container->kind == DOCUMENT_OBJECT;
    Document kept = {container->kind};
    LIST_FOREACH (entry, container->entries)
        if (!is_object || !is_normal || document_find(container, entry->key->text) == entry->value)
            LIST_PUSH(arena, &kept.entries, *entry);
    if (is_object && is_normal)
        LIST_SORT(kept.entries, compare_keys);
    TextList parts = {0};
    LIST_FOREACH (entry, kept.entries) {
        const char *part = document_write(arena, entry->value, layout);
        if (!part)
            return NULL;
        LIST_PUSH(arena, &parts,
                  is_object ? arena_printf(arena, is_normal ? "%s: %s" : "%s:%s",
                                           document_write(arena, entry->key, layout), part)
                            : part);
    }
    return arena_printf(arena, is_object ? "{%s}" : "[%s]",
                        text_list_join(arena, parts, is_normal ? ", " : ","));
}

const char *document_write(Arena *arena, const Document *document, DocumentLayout layout) {
    if (document->written &&
        (layout == LAYOUT_WRITTEN || (layout == LAYOUT_COMPACT && document_is_scalar(document))))
        return arena_strndup(arena, document->written, (size_t)document->length);
    if (!document_is_scalar(document))
        return write_entries(arena, document, layout);
    return document->kind == DOCUMENT_STRING   ? document_quote(arena, document->text)
           : document->kind == DOCUMENT_NUMBER ? write_number(arena, document->text, layout)
                                               : document->text;
}

bool document_scalars_equal(Arena *arena, const Document *a, const Document *b) {
    return a->kind == b->kind && document_is_scalar(a) &&
           g_strcmp0(document_write(arena, a, LAYOUT_KEY), document_write(arena, b, LAYOUT_KEY)) ==
               0;
}

/* Paths */

/* step: '.' name | '.' '"' characters '"' | '[' digits ']' */
static bool take_step(Arena *arena, const char **at, PathStep *step) {
    const char *start = *at + 1;
    if (**at == '[') {
        size_t digits = strspn(start, G_CSET_DIGITS);
        if (digits == 0 || digits > LONGEST_INDEX || start[digits] != ']')
            return false;
        *step = (PathStep){.index = (int)strtol(start, NULL, 10)};
        *at = start + digits + 1;
        return true;
    }
    if (**at != '.')
        return false;
    bool quoted = *start == '"';
    size_t length = quoted ? strcspn(++start, "\"\\")
                           : strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    *step = (PathStep){arena_strndup(arena, start, length)};
    *at = start + length + (quoted && start[length] == '"');
    return length > 0 && (quoted ? start[length] == '"' : !g_ascii_isdigit(*start));
}

bool document_parse_path(Arena *arena, const char *text, DocumentPath *path) {
    *path = (DocumentPath){0};
    if (*text != '$')
        return false;
    for (const char *at = text + 1; *at;) {
        PathStep step = {0};
        if (!take_step(arena, &at, &step))
            return false;
        LIST_PUSH(arena, path, step);
    }
    return true;
}
