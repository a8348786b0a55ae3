/* Several scripts: the order in which they can run, and whether one is another over again. */
#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "diagnose/dataset/statements.h"

/* What one script does. Each table is a set of names as from statement_key. */
typedef struct {
    const Source *source;
    GHashTable *creates; /* with the text of each definition, in a plain form */
    GHashTable *insists; /* created with no IF NOT EXISTS */
    GHashTable *clears;  /* dropped, replaced or emptied, so that what was there does not count */
    GHashTable *fills;
    GHashTable *needs; /* must exist, */
    GHashTable *reads; /* and have their rows */
} Outline;

static ScriptReader *open_quietly(Arena *arena, const Dialect *dialect, const Source *script) {
    /* Faults are for the loader to report, which knows the dialect better. */
    return script_open(arena, dialect, script, source_span(script), ARENA_NEW(arena, Error));
}

static void add(GHashTable *set, const char *key) {
    g_hash_table_add(set, (void *)key);
}

/* The tokens up to the one at `end`, apart from layout, quotes around names, and their case. */
static void append_plain(GString *out, Parser parser, int end) {
    while (!statement_at_end(&parser) && parser.next < end) {
        const Token *token = parser_take(&parser);
        g_autofree char *lower =
            token->kind == TOKEN_STRING ? NULL : g_ascii_strdown(token->text, -1);
        g_string_append_c(g_string_append(out, lower ?: token->text), ' ');
    }
}

static void add_names_after(Arena *arena, Parser parser, const char *words, GHashTable *set) {
    while (!statement_at_end(&parser)) {
        Name qualifier = {0};
        if (parser_choose(&parser, words) < 0) {
            parser_take(&parser);
            continue;
        }
        Name name = statement_take_name(&parser, &qualifier);
        add(set, statement_key(arena, qualifier, name));
    }
}

static void outline_create(Arena *arena, Outline *outline, const ScriptStatement *statement,
                           const char *key) {
    g_autoptr(GString) definition = g_string_new(NULL);
    append_plain(definition, statement->parser, G_MAXINT);
    if (statement->replaces)
        add(outline->clears, key);
    if (!statement->if_needed)
        add(outline->insists, key);
    if (statement->object == OBJECT_INDEX || statement->object == OBJECT_TRIGGER)
        add_names_after(arena, statement->parser, "ON", outline->needs);
    else if (statement->object == OBJECT_TABLE || statement->object == OBJECT_VIEW)
        g_hash_table_insert(outline->creates, (void *)key, arena_strdup(arena, definition->str));
    if (statement->object == OBJECT_TABLE)
        add_names_after(arena, statement->parser, "FROM|JOIN", outline->reads);
}

static void outline_statement(Arena *arena, Outline *outline, const ScriptStatement *statement) {
    const char *key = statement_key(statement->parser.arena, statement->qualifier, statement->name);
    key = g_hash_table_lookup(outline->fills, key) ?: arena_strdup(arena, key);
    Action action = statement->action;
    if (action == ACTION_CREATE)
        outline_create(arena, outline, statement, key);
    if (action == ACTION_DROP || action == ACTION_DELETE || action == ACTION_TRUNCATE) {
        add(outline->clears, key);
        add_names_after(arena, statement->parser, ",", outline->clears);
    }
    if (action == ACTION_ALTER || statement_writes(statement))
        add(outline->needs, key);
    if (action == ACTION_INSERT || action == ACTION_COPY)
        add(outline->fills, key);
    if (action == ACTION_UPDATE)
        add(outline->reads, key);
    if (action == ACTION_INSERT || action == ACTION_UPDATE) {
        Parser whole = statement->parser;
        whole.next = 0;
        add_names_after(arena, whole, "FROM|JOIN", outline->reads);
    }
}

static Outline outline_script(Arena *arena, const Dialect *dialect, const Source *script) {
    Outline outline = {script};
    GHashTable **sets[] = {&outline.creates, &outline.insists, &outline.clears,
                           &outline.fills,   &outline.needs,   &outline.reads};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        *sets[i] = arena_new_table(arena, g_str_hash, g_str_equal);
    ScriptReader *reader = open_quietly(arena, dialect, script);
    for (ScriptStatement statement; script_next(reader, &statement);)
        outline_statement(arena, &outline, &statement);
    return outline;
}

/* A name that both sets have and `unless` does not, which may be NULL; or NULL. */
static const char *find_shared(GHashTable *one, GHashTable *other, GHashTable *unless) {
    GHashTableIter names;
    void *name = NULL;
    for (g_hash_table_iter_init(&names, one); g_hash_table_iter_next(&names, &name, NULL);)
        if (g_hash_table_contains(other, name) && !(unless && g_hash_table_contains(unless, name)))
            return name;
    return NULL;
}

/* The order */

static bool waits_for(const Outline *script, const Outline *other) {
    return find_shared(script->needs, other->creates, script->creates) ||
           find_shared(script->reads, other->creates, script->creates) ||
           find_shared(script->reads, other->fills, script->fills);
}

/* Each time takes the first that waits for none of the rest, so an order that works is kept. */
static void sort(Outline *outlines, int count) {
    for (Outline *next = outlines; next < outlines + count; next++) {
        int left = (int)(outlines + count - next);
        Outline *ready = ARRAY_FIND(
            one, next, left, !ARRAY_ANY(other, next, left, other != one && waits_for(one, other)));
        if (!ready)
            continue;
        Outline taken = *ready;
        memmove(next + 1, next, sizeof *next * (size_t)(ready - next));
        *next = taken;
    }
}

/* Repeats */

static bool refuse_repeat(const Outline *first, const Outline *second, const char *what,
                          const char *table, Error *error) {
    error_set(error, ERROR_INPUT, _("%s and %s %s `%s`"), first->source->name, second->source->name,
              what, table);
    return error_hint(error, _("if they are two versions of one script, give only one"));
}

/* `lenient` leaves it to the loader to say whether a dump's table is as the schema declares it. */
static bool check_definitions(const Outline *first, const Outline *second, bool lenient,
                              Error *error) {
    GHashTableIter definitions;
    void *name = NULL;
    void *text = NULL;
    g_hash_table_iter_init(&definitions, second->creates);
    while (g_hash_table_iter_next(&definitions, &name, &text)) {
        const char *before = g_hash_table_lookup(first->creates, name);
        if (!before || g_hash_table_contains(second->clears, name))
            continue;
        bool filled = g_hash_table_contains(first->fills, name);
        if (strcmp(before, text) != 0 && (filled || !lenient || g_str_has_prefix(text, "as ")))
            return refuse_repeat(first, second, _("have different definitions of"), name, error);
        if (filled && g_hash_table_contains(second->insists, name) &&
            g_hash_table_contains(second->fills, name))
            return refuse_repeat(first, second, _("both create and fill"), name, error);
    }
    return true;
}

/* The rows that a script adds to a table whether or not it has them, each as it is written. */
static GHashTable *written_rows(Arena *arena, const Dialect *dialect, const Source *script,
                                const char *table) {
    GHashTable *rows = arena_new_table(arena, g_str_hash, g_str_equal);
    g_autoptr(GString) row = g_string_new(NULL);
    ScriptReader *reader = open_quietly(arena, dialect, script);
    for (ScriptStatement statement; script_next(reader, &statement);) {
        Parser *parser = &statement.parser;
        if (!statement_writes(&statement) || statement.if_needed || statement.replaces ||
            strcmp(statement_key(parser->arena, statement.qualifier, statement.name), table) != 0 ||
            statement_mentions(parser, "ON CONFLICT|ON DUPLICATE"))
            continue;
        for (int at = statement.rows.start, length = 0; at < statement.rows.end; at += length + 1) {
            length = (int)strcspn(script->text + at, "\n");
            add(rows, g_strchomp(arena_strndup(arena, script->text + at, length)));
        }
        statement_seek(parser, "VALUES");
        for (; parser_choose(parser, "VALUES|,") >= 0; parser_skip(parser)) {
            append_plain(g_string_truncate(row, 0), *parser, parser_peek(parser, 0)->closer);
            add(rows, arena_strdup(arena, row->str));
        }
    }
    return rows;
}

static bool shares_most_rows(const Dialect *dialect, const Outline *first, const Outline *second,
                             const char *table) {
    g_autoptr(Arena) arena = arena_new();
    GHashTable *before = written_rows(arena, dialect, first->source, table);
    GHashTable *after = written_rows(arena, dialect, second->source, table);
    int shared = 0;
    GHashTableIter rows;
    void *row = NULL;
    for (g_hash_table_iter_init(&rows, after); g_hash_table_iter_next(&rows, &row, NULL);)
        shared += g_hash_table_contains(before, row);
    return load_is_repeat(shared, g_hash_table_size(before), g_hash_table_size(after));
}

static bool check_rows(const Dialect *dialect, const Outline *first, const Outline *second,
                       Error *error) {
    GHashTableIter tables;
    void *table = NULL;
    g_hash_table_iter_init(&tables, second->fills);
    while (g_hash_table_iter_next(&tables, &table, NULL))
        if (g_hash_table_contains(first->fills, table) &&
            !g_hash_table_contains(second->clears, table) &&
            shares_most_rows(dialect, first, second, table))
            return refuse_repeat(first, second, _("add mostly the same rows to"), table, error);
    return true;
}

bool load_arrange(const Dialect *dialect, SourceList scripts, const Source *schema, Error *error) {
    if (scripts.count < 2)
        return true;
    g_autoptr(Arena) arena = arena_new();
    Outline *outlines = ARENA_ARRAY(arena, Outline, scripts.count);
    for (int i = 0; i < scripts.count; i++)
        outlines[i] = outline_script(arena, dialect, scripts.items[i]);
    sort(outlines, scripts.count);
    for (int i = 0; i < scripts.count; i++) {
        scripts.items[i] = outlines[i].source;
        for (const Outline *earlier = outlines; earlier < &outlines[i]; earlier++) {
            bool lenient = earlier->source == schema && dialect_has(dialect, IS_EMBEDDED);
            if (!check_definitions(earlier, &outlines[i], lenient, error) ||
                !check_rows(dialect, earlier, &outlines[i], error))
                return false;
        }
    }
    return true;
}
