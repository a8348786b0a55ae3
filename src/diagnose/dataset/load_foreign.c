/* Scripts in the dialects that SQLite cannot run: first all their definitions, then their rows. */
#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/foreign.h"
#include "diagnose/dataset/server.h"
#include "reason/workspace/workspace.h"

/* What the scripts do to one table's name, by statement_key. */
typedef struct {
    int creations;      /* in all, each after a DROP but for the first */
    int creations_seen; /* so far, by either pass */
    bool exists;
    unsigned triggers; /* a bit for each Action that fires one */
} TableStory;

typedef struct {
    DataSet *data;
    Arena *arena;
    Error *error;
    SourceList scripts;
    int *starts; /* of each script in the joined definitions */
    GHashTable *stories;
    bool may_have_rows;
    TextList routines; /* that the scripts define */
    bool as_stored;    /* the rows are those that a database held, after any triggers */
} Loader;

static TableStory *story_of(const Loader *loader, Arena *scratch, Name qualifier, Name name) {
    const char *key = statement_key(scratch, qualifier, name);
    TableStory *story = g_hash_table_lookup(loader->stories, key);
    if (!story) {
        story = ARENA_NEW(loader->arena, TableStory);
        g_hash_table_insert(loader->stories, arena_strdup(loader->arena, key), story);
    }
    return story;
}

static void follow_tables(const Loader *loader, const ScriptStatement *statement) {
    if (statement->object != OBJECT_TABLE ||
        (statement->action != ACTION_CREATE && statement->action != ACTION_DROP))
        return;
    Parser parser = statement->parser;
    TableStory *story = story_of(loader, parser.arena, statement->qualifier, statement->name);
    if (statement->action == ACTION_CREATE) {
        story->creations_seen += !story->exists;
        story->creations = MAX(story->creations, story->creations_seen);
        story->exists = true;
        return;
    }
    for (;;) {
        story->exists = false;
        story->triggers = 0;
        if (!parser_accept(&parser, ","))
            return;
        Name qualifier = {0};
        Name name = statement_take_name(&parser, &qualifier);
        story = story_of(loader, parser.arena, qualifier, name);
    }
}

static void rewind_story(G_GNUC_UNUSED void *key, void *story, G_GNUC_UNUSED void *context) {
    *(TableStory *)story = (TableStory){((TableStory *)story)->creations};
}

/* Definitions */

static bool runs_writes(const Parser *parser) {
    return LIST_ANY(
        token, parser->tokens,
        token->kind == TOKEN_STRING &&
            g_regex_match_simple("\\b(INSERT\\s+INTO|DELETE\\s+FROM|UPDATE\\s+\\S+\\s+SET)\\b",
                                 token->text, G_REGEX_CASELESS, 0));
}

static bool may_make_rows(ScriptStatement statement) {
    Parser *parser = &statement.parser;
    if (statement.action == ACTION_CREATE)
        return statement.object == OBJECT_TABLE && statement_seek(parser, "AS|SELECT");
    return statement_writes(&statement) ||
           (statement.action == ACTION_OTHER && !statement.in_routine &&
            (parser_sees(parser, "CALL") || (parser_sees(parser, "DO") && runs_writes(parser)) ||
             (parser_sees(parser, "SELECT") && !statement_mentions(parser, "set_config|setval"))));
}

/* Appends the script without the statements that write rows. Its lines keep their numbers. */
static bool append_definitions(Loader *loader, GString *ddl, const Source *script) {
    g_autoptr(Arena) arena = arena_new();
    ScriptReader *reader =
        script_open(arena, loader->data->dialect, script, source_span(script), loader->error);
    int copied = 0;
    for (ScriptStatement statement; script_next(reader, &statement);) {
        follow_tables(loader, &statement);
        loader->may_have_rows |= may_make_rows(statement);
        if (!statement_writes(&statement))
            continue;
        g_string_append_len(ddl, script->text + copied, statement.span.start - copied);
        for (copied = statement.span.start; copied < statement.span.end; copied++)
            if (script->text[copied] == '\n')
                g_string_append_c(ddl, '\n');
    }
    g_string_append(ddl, script->text + copied);
    return loader->error->kind == ERROR_NONE;
}

/* The joined text has the first script's name, which would mislead for a fault in another. */
static bool place_in_script(const Loader *loader) {
    Error *error = loader->error;
    const Source *joined = loader->data->schema;
    int index = loader->scripts.count - 1;
    while (index > 0 && loader->starts[index] > error->span.start)
        index--;
    if (error->source != joined || index <= 0)
        return false;
    const Source *script = loader->scripts.items[index];
    const char *line = script->text;
    for (int i = loader->starts[index]; i < error->span.start && strchr(line, '\n'); i++)
        line = joined->text[i] == '\n' ? strchr(line, '\n') + 1 : line;
    /* Statements may be missing from the start of the line, so it is measured from its end. */
    int to_end = (int)strcspn(joined->text + error->span.start, "\n");
    int start = (int)(line - script->text) + MAX(0, (int)strcspn(line, "\n") - to_end);
    error->source = script;
    error->span = (Span){start, MIN(start + error->span.end - error->span.start, script->length)};
    return false;
}

bool load_foreign_tables(DataSet *data, Error *error) {
    data->session = ARENA_MAKE(data->arena, Session, data, schema_new(data->arena, data->catalog),
                               arena_new_table(data->arena, g_str_hash, g_str_equal));
    return LIST_ALL(table, data->session->schema->tables, storage_create(data, *table, error));
}

static bool load_definitions(Loader *loader) {
    DataSet *data = loader->data;
    SourceList scripts = loader->scripts;
    g_autoptr(GString) ddl = g_string_new(NULL);
    for (int i = 0; i < scripts.count; i++) {
        loader->starts[i] = (int)g_string_append(ddl, i > 0 ? "\n;\n" : "")->len;
        if (!append_definitions(loader, ddl, scripts.items[i]))
            return false;
    }
    data->schema =
        source_from_text(data->arena, scripts.count > 0 ? scripts.items[0]->name : "schema",
                         arena_strdup(data->arena, ddl->str));
    Side side = {data->dialect, data->schema};
    data->catalog = catalog_load(data->arena, data->dialect, data->schema, &(Error){0});
    if (!data->catalog || (data->throwaways && catalog_has_doubts(data->catalog))) {
        Setup setup = {.deadline = data->sandbox.deadline, .throwaways = data->throwaways};
        if (!side_read_schema(&side, data->arena, &setup, loader->error))
            return place_in_script(loader);
        data->schema = side.schema;
        data->catalog = catalog_load(data->arena, data->dialect, data->schema, loader->error);
    }
    return data->catalog && load_foreign_tables(data, loader->error);
}

/* Statements that are no writes */

static void follow_trigger(const Loader *loader, const ScriptStatement *statement) {
    static const Action EVENTS[] = {ACTION_INSERT, ACTION_UPDATE, ACTION_DELETE};
    Parser parser = statement->parser;
    unsigned events = 0;
    while (statement_seek(&parser, "INSERT|UPDATE|DELETE|ON") && !parser_accept(&parser, "ON"))
        events |= 1U << EVENTS[parser_choose(&parser, "INSERT|UPDATE|DELETE")];
    Name qualifier = {0};
    Name name = statement_take_name(&parser, &qualifier);
    story_of(loader, parser.arena, qualifier, name)->triggers |= events;
}

static bool calls_routine(const Loader *loader, const Parser *parser) {
    return LIST_ANY(token, parser->tokens,
                    LIST_ANY(routine, loader->routines, token_is(token, *routine)));
}

static void follow_other(Loader *loader, ScriptStatement *statement) {
    Session *session = loader->data->session;
    Parser *parser = &statement->parser;
    follow_tables(loader, statement);
    counters_follow(session, statement);
    if (statement->action == ACTION_CREATE && statement->object == OBJECT_TRIGGER)
        follow_trigger(loader, statement);
    if (statement->action == ACTION_CREATE && statement->object == OBJECT_ROUTINE)
        LIST_PUSH(loader->arena, &loader->routines,
                  arena_strdup(loader->arena, statement->name.text));
    if (statement->action != ACTION_OTHER || statement->in_routine)
        return;
    Span span = parser_peek(parser, 0)->span;
    if (parser_sees(parser, "CALL") || (parser_sees(parser, "DO") && runs_writes(parser)) ||
        (parser_sees(parser, "SELECT") && calls_routine(loader, parser)))
        compute_refuse(parser, span, _("procedural code is not run"));
    else if (parser_sees(parser, "ROLLBACK"))
        compute_refuse(parser, span, _("ROLLBACK is not modelled"));
    else if (parser_sees(parser, "SET"))
        session->zero_is_a_key |=
            LIST_ANY(token, parser->tokens, strstr(token->text, "NO_AUTO_VALUE_ON_ZERO"));
}

/* Writes */

/* Only the last table of each name is kept, so the rows of an earlier one go nowhere. */
static bool is_replaced(const TableStory *story) {
    return story->exists && story->creations_seen < story->creations;
}

static bool reads_replaced(const Loader *loader, Parser parser) {
    for (parser.next = 1; !statement_at_end(&parser);) {
        Name qualifier = {0};
        if (parser_choose(&parser, "FROM|JOIN") < 0) {
            parser_take(&parser);
            continue;
        }
        Name name = statement_take_name(&parser, &qualifier);
        if (is_replaced(story_of(loader, parser.arena, qualifier, name)))
            return true;
    }
    return false;
}

static void expect_sheet(DataSet *data, const Source *script, Span span, const char *table) {
    LIST_PUSH(data->arena, &data->expected_sheets,
              (ExpectedSheet){script, span, arena_strdup(data->arena, table)});
}

static void follow_write(Loader *loader, ScriptStatement *statement) {
    static void (*const RUNNERS[ACTION_MERGE + 1])(Session *, const Table *, ScriptStatement *) = {
        [ACTION_INSERT] = foreign_insert,     [ACTION_COPY] = foreign_copy,
        [ACTION_UPDATE] = foreign_update,     [ACTION_DELETE] = foreign_delete,
        [ACTION_TRUNCATE] = foreign_truncate,
    };
    Session *session = loader->data->session;
    Parser *parser = &statement->parser;
    Name name = statement->name;
    const TableStory *story = story_of(loader, parser->arena, statement->qualifier, name);
    const Table *table = schema_find_table(session->schema, statement->qualifier.text, name.text);
    if (is_replaced(story) || (story->exists && !table))
        return;
    if (!RUNNERS[statement->action])
        compute_refuse(parser, parser->tokens.items->span, _("this statement is not modelled"));
    else if (!table)
        parser_fail(parser, ERROR_INPUT, name.span, _("there is no such table"));
    else if (statement->action == ACTION_COPY && !statement->has_rows)
        expect_sheet(loader->data, parser->source, name.span, table->name);
    else if (story->triggers & 1U << statement->action && !loader->as_stored)
        compute_refuse(parser, name.span, _("the table has a trigger"));
    else if (reads_replaced(loader, *parser))
        compute_refuse(parser, name.span, _("they come from a table that is dropped later"));
    else
        RUNNERS[statement->action](session, table, statement);
}

/* The lexer passes over psql's commands. */
static void find_client_copies(const Loader *loader, const Source *script) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^\\\\copy\\s+(?:\\w+\\.)?\"?([^\\s\"(]+)[^\\n]*\\sfrom\\s",
                    G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, script->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Span span = {0};
        g_autofree char *table = g_match_info_fetch(match, 1);
        g_match_info_fetch_pos(match, 1, &span.start, &span.end);
        expect_sheet(loader->data, script, span, table);
    }
}

static bool load_rows(Loader *loader, const Source *script, bool generated) {
    g_autoptr(Arena) arena = arena_new();
    DataSet *data = loader->data;
    loader->as_stored = generated || script_dumped_by(script);
    find_client_copies(loader, script);
    ScriptReader *reader =
        script_open(arena, data->dialect, script, source_span(script), loader->error);
    for (ScriptStatement statement; script_next(reader, &statement);) {
        if (statement.action == ACTION_COPY && !statement.has_rows && data->is_served)
            expect_sheet(data, script, statement.name.span, statement.name.text);
        else if (!data->is_served)
            (statement_writes(&statement) ? follow_write : follow_other)(loader, &statement);
    }
    return loader->error->kind == ERROR_NONE;
}

bool load_foreign(DataSet *data, SourceList scripts, bool generated, bool expects_sheets,
                  Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Loader loader = {data,
                     arena,
                     error,
                     scripts,
                     ARENA_ARRAY(arena, int, scripts.count),
                     arena_new_table(arena, g_str_hash, g_str_equal)};
    if (!load_definitions(&loader))
        return false;
    LIST_APPEND(data->arena, &data->scripts, scripts);
    if (generated)
        data->scripts.items[0] = data->schema;
    data->is_served = data->throwaways && data->server_problem.kind == ERROR_NONE && !generated &&
                      (loader.may_have_rows || expects_sheets || data->prefers_server);
    if (data->is_served && !server_engine(data))
        return error_copy(error, &data->server_problem);
    if (generated)
        g_hash_table_remove_all(loader.stories);
    g_hash_table_foreach(loader.stories, rewind_story, NULL);
    if (!sandbox_execute(&data->sandbox, "BEGIN"))
        return store_fail(data, data->schema->name, error);
    for (int i = generated; i < scripts.count; i++)
        if (!load_rows(&loader, scripts.items[i], generated))
            return false;
    return sandbox_execute(&data->sandbox, "COMMIT") || store_fail(data, data->schema->name, error);
}
