#include "diagnose/knowledge/entry.h"

#include "base/spelling.h"
#include "base/words.h"

/* Format 2 only adds to format 1, so one reader serves both. */
static const char FORMATS[] = "1 2";

/* A place in one of these starts with its page. */
static const struct {
    const char *work; /* how its name starts */
    const char *site;
} MANUALS[] = {
    {"SQLite ", "https://sqlite.org/"},
    {"PostgreSQL 15 ", "https://www.postgresql.org/docs/15/"},
};

typedef struct {
    Arena *arena;
    const Source *source;
    Error *error;
    Span line; /* the current one, without the space at its end */
    int next;  /* where the line after it starts */
} Reader;

/* At the current line. */
#define FAIL(reader, ...) \
    error_at((reader)->error, ERROR_INPUT, (reader)->source, (reader)->line, __VA_ARGS__)

static bool at_end(const Reader *reader) {
    return reader->line.start >= reader->source->length;
}

static void advance(Reader *reader) {
    const char *text = reader->source->text;
    int end = (int)(strchrnul(text + reader->next, '\n') - text);
    reader->line = (Span){reader->next, end};
    reader->next = MIN(end + 1, reader->source->length);
    while (reader->line.end > reader->line.start && g_ascii_isspace(text[reader->line.end - 1]))
        reader->line.end--;
}

static void skip_blank_lines(Reader *reader) {
    while (!at_end(reader) && reader->line.start == reader->line.end)
        advance(reader);
}

static bool sees(const Reader *reader, const char *prefix) {
    return strncmp(reader->source->text + reader->line.start, prefix, strlen(prefix)) == 0;
}

static bool accept(Reader *reader, const char *line) {
    skip_blank_lines(reader);
    if (reader->line.end - reader->line.start != (int)strlen(line) || !sees(reader, line))
        return false;
    advance(reader);
    return true;
}

static bool expect(Reader *reader, const char *line) {
    return accept(reader, line) || FAIL(reader, "expected the line `%s`", line);
}

/* Without carriage returns, or space at either end. */
static char *text_between(const Reader *reader, int start, int end) {
    char *text = arena_strndup(reader->arena, reader->source->text + start, end - start);
    for (char *at = strchr(text, '\r'); at; at = strchr(at, '\r'))
        memmove(at, at + 1, strlen(at));
    return g_strstrip(text);
}

/* The lines before the next that starts with `prefix`. */
static char *read_until(Reader *reader, const char *prefix) {
    int start = reader->line.start;
    while (!at_end(reader) && !sees(reader, prefix))
        advance(reader);
    return text_between(reader, start, reader->line.start);
}

static bool read_block(Reader *reader, const char *fence, const char **text) {
    if (!expect(reader, fence))
        return false;
    *text = read_until(reader, "```");
    return expect(reader, "```");
}

static bool read_example(Reader *reader, const char *heading, KnowledgeExample *example) {
    return expect(reader, heading) && read_block(reader, "```sql", &example->sql) &&
           read_block(reader, "```text", &example->outcome);
}

static bool is_id(const char *text) {
    size_t letters = strspn(text, G_CSET_A_2_Z);
    size_t digits = text[letters] == '-' ? strspn(text + letters + 1, G_CSET_DIGITS) : 0;
    return letters > 0 && digits > 0 && !text[letters + 1 + digits];
}

static bool is_kind(const char *text) {
    return strcmp(text, "rule") == 0 || strcmp(text, "error") == 0;
}

static bool is_dialect(const char *text) {
    return word_in(text, "sqlite postgres mysql");
}

/* A page shows it as a link, so it must not be a script. */
static bool is_web_address(const char *text) {
    return g_str_has_prefix(text, "https://") || g_str_has_prefix(text, "http://");
}

typedef struct {
    const char *name;
    size_t offset;
    bool optional;
    bool (*valid)(const char *text);
    const char *form; /* what `valid` asks for */
} Field;

static const Field FIELDS[] = {
    {"id", offsetof(KnowledgeEntry, id), .valid = is_id,
     .form = "capital letters, a dash and digits, such as COURSE-001"},
    {"title", offsetof(KnowledgeEntry, title)},
    {"kind", offsetof(KnowledgeEntry, kind), .valid = is_kind, .form = "`rule` or `error`"},
    {"topic", offsetof(KnowledgeEntry, topic)},
    {"dialect", offsetof(KnowledgeEntry, dialect), .optional = true, .valid = is_dialect,
     .form = "`sqlite`, `postgres` or `mysql`"},
    {"scope", offsetof(KnowledgeEntry, scope)},
    {"keywords", offsetof(KnowledgeEntry, keywords)},
    {"source", offsetof(KnowledgeEntry, source.work)},
    {"place", offsetof(KnowledgeEntry, source.place)},
    {"url", offsetof(KnowledgeEntry, source.url), .optional = true, .valid = is_web_address,
     .form = "an address that starts with https:// or http://"},
};

static const char **field_of(KnowledgeEntry *entry, const Field *field) {
    return (const char **)((char *)entry + field->offset);
}

static const Field *find_field(const Reader *reader, const char *name) {
    const Field *field = TABLE_FIND(each, FIELDS, strcmp(name, each->name) == 0);
    if (field)
        return field;
    Spelling spelling = {.written = name};
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        spelling_offer(&spelling, FIELDS[i].name);
    FAIL(reader, "an entry has no field `%s`", name);
    if (spelling.best)
        error_hint(reader->error, "did you mean `%s`?", spelling.best);
    return NULL;
}

static bool read_field(Reader *reader, KnowledgeEntry *entry) {
    char *name = text_between(reader, reader->line.start, reader->line.end);
    char *value = strchr(name, ':');
    if (!value)
        return FAIL(reader, "expected `name: value`, or the line `---`");
    *value++ = '\0';
    g_strchug(value);
    const Field *field = find_field(reader, name);
    if (!field)
        return false;
    if (*field_of(entry, field))
        return FAIL(reader, "`%s` is given twice", name);
    if (!*value || (field->valid && !field->valid(value)))
        return FAIL(reader, "`%s` must be %s", name, field->form ? field->form : "some text");
    *field_of(entry, field) = value;
    advance(reader);
    return true;
}

/* The version comes first, so that a later format is refused for what it is. */
static bool read_version(Reader *reader) {
    static const char NAME[] = "format:";
    if (!sees(reader, NAME))
        return FAIL(reader, "expected the line `format: 2`");
    char *version = text_between(reader, reader->line.start + (int)strlen(NAME), reader->line.end);
    if (!word_in(version, FORMATS))
        return FAIL(reader, "this sqlattest reads entries of formats 1 and 2, not `%s`", version);
    advance(reader);
    return true;
}

static bool read_fields(Reader *reader, KnowledgeEntry *entry) {
    if (!expect(reader, "---") || !read_version(reader))
        return false;
    for (skip_blank_lines(reader); !sees(reader, "---"); skip_blank_lines(reader))
        if (!read_field(reader, entry))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (!FIELDS[i].optional && !*field_of(entry, &FIELDS[i]))
            return FAIL(reader, "the field `%s` is missing above this line", FIELDS[i].name);
    return expect(reader, "---");
}

static bool read_body(Reader *reader, KnowledgeEntry *entry) {
    entry->text = read_until(reader, "## ");
    if (!*entry->text)
        return FAIL(reader, "expected the rule, in words, before this line");
    entry->setup = "";
    entry->wrong = entry->right = (KnowledgeExample){"", ""};
    if (at_end(reader))
        return true;
    if (accept(reader, "## Set-up") && !read_block(reader, "```sql", &entry->setup))
        return false;
    if (!read_example(reader, "## Wrong", &entry->wrong) ||
        !read_example(reader, "## Right", &entry->right))
        return false;
    skip_blank_lines(reader);
    return at_end(reader) || FAIL(reader, "expected the end of the entry");
}

static const char *implied_url(Arena *arena, const KnowledgeSource *source) {
    const char *page = arena_strndup(arena, source->place, strcspn(source->place, ", "));
    for (size_t i = 0; i < G_N_ELEMENTS(MANUALS); i++)
        if (g_str_has_prefix(source->work, MANUALS[i].work) && strstr(page, ".html"))
            return arena_printf(arena, "%s%s", MANUALS[i].site, page);
    return NULL;
}

KnowledgeEntry *entry_parse(Arena *arena, const Source *source, Error *error) {
    Reader reader = {arena, source, error};
    KnowledgeEntry *entry = ARENA_NEW(arena, KnowledgeEntry);
    advance(&reader);
    if (!read_fields(&reader, entry) || !read_body(&reader, entry))
        return NULL;
    if (!entry->dialect)
        entry->dialect = "sqlite";
    if (!entry->source.url)
        entry->source.url = implied_url(arena, &entry->source);
    return entry;
}
