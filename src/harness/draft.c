#include "harness/draft.h"

#include "base/files.h"
#include "base/regex.h"
#include "harness/lines.h"
#include "lab/statement.h"

static int count_statements(Arena *arena, const Draft *draft, const char *text) {
    if (draft->kind != DRAFT_SPEC)
        return draft->workload.count +
               regex_find_all(arena, text, "psql\\(|poll_query_until\\(").count;
    int count = 0;
    TextList blocks = regex_find_all(arena, text, "\\{([^}]*)\\}");
    LIST_FOREACH (block, blocks)
        count += statements_of(arena, *block).count;
    return count;
}

HarnessTest draft_test(Arena *arena, const Draft *draft, int major) {
    HarnessTest test = {TEST_TAP, .origin = draft->origin, .source = draft->source};
    switch (draft->kind) {
    case DRAFT_SPEC:
        test.kind = TEST_ISOLATION;
        test.text = spec_print(arena, &draft->spec);
        test.settings = lines_joined(arena, draft->settings);
        break;
    case DRAFT_SCENARIO:
        test.text = scenario_print(arena, draft->scenario, major, draft->workload, draft->settings);
        break;
    case DRAFT_SCRIPT:
        test.text = script_print(arena, &draft->script);
        break;
    }
    test.statements = count_statements(arena, draft, test.text);
    return test;
}

/* What the makefile beside a folder of specs gives as --temp-config. */
static TextList settings_for_specs(Arena *arena, const char *spec_path) {
    g_autofree char *specs = g_path_get_dirname(spec_path);
    const char *makefile = file_read(arena, path_join(arena, specs, "../Makefile"));
    const char *name = regex_find(arena, makefile ? makefile : "",
                                  "^ISOLATION_OPTS.*--temp-config[= ]\\S*?([^/\\s]+)(?=\\s|$)");
    return conf_lines(arena,
                      name ? file_read(arena, arena_printf(arena, "%s/../%s", specs, name)) : NULL);
}

DraftList drafts_of_corpus(Arena *arena, const char *root) {
    /* Those of the last four start servers of other kinds, which listen on the network. */
    static const char *const SKIPPED[] = {".*",  "tmp_*",    "doc",  "backend", "include",
                                          "ssl", "kerberos", "ldap", "ldap_*",  NULL};
    DraftList drafts = {0};
    TextList paths = folder_walk(arena, root, SKIPPED);
    LIST_FOREACH (path, paths) {
        bool is_spec = g_pattern_match_simple("*/specs/*.spec", *path);
        if (!is_spec && !g_pattern_match_simple("*/t/*.pl", *path))
            continue;
        const char *text = file_read(arena, path_join(arena, root, *path));
        Draft draft = {is_spec ? DRAFT_SPEC : DRAFT_SCRIPT, ORIGIN_MINED, *path};
        if (is_spec)
            draft.settings = settings_for_specs(arena, path_join(arena, root, *path));
        if (text && g_utf8_validate(text, -1, NULL) &&
            (is_spec ? spec_parse(arena, text, &draft.spec)
                     : script_parse(arena, text, &draft.script)))
            LIST_PUSH(arena, &drafts, draft);
    }
    return drafts;
}

/* What a race needs to know of the statements before the last. */
typedef struct {
    Spec spec;
    TextList session_setup;
    TextList tables;
    TextList updates; /* of the tables that the last one mentions */
} Track;

static void note_table(Arena *arena, Track *track, const Statement *statement,
                       const Statement *last) {
    if (!statement_at(statement, 0, "create") || !statement_at(statement, 1, "table"))
        return;
    const char *table = statement_slice(arena, statement, 2, 3);
    LIST_PUSH(arena, &track->tables, table);
    if (!statement_at(statement, 3, "(") || !statement_has_name_at(statement, 4) ||
        statement_find(last, 0, table) < 0)
        return;
    const char *column = statement_slice(arena, statement, 4, 5);
    LIST_PUSH(arena, &track->updates,
              arena_printf(arena, "UPDATE %s SET %s = %s;", table, column, column));
}

static Draft race_between(Arena *arena, const Track *track, const char *first, const char *second,
                          const char *source) {
    Draft draft = {DRAFT_SPEC, ORIGIN_TEMPLATE, source, .spec = track->spec};
    Spec *spec = &draft.spec;
    const char *setup =
        track->session_setup.count > 0 ? text_list_join(arena, track->session_setup, " ") : NULL;
    if (track->tables.count > 0)
        spec->teardown = arena_printf(arena, "DROP TABLE IF EXISTS %s CASCADE;",
                                      text_list_join(arena, track->tables, ", "));
    LIST_PUSH(arena, &spec->sessions, (SpecSession){"\"s1\"", setup});
    LIST_PUSH(arena, &spec->sessions, (SpecSession){"\"s2\"", setup});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"begin\"", "BEGIN;", 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"first\"", first, 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"commit\"", "COMMIT;", 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"second\"", second, 1});
    LIST_PUSH(arena, &spec->permutations, "\"begin\" \"first\" \"second\" \"commit\"");
    return draft;
}

static Statement without_explain(Arena *arena, const char *text) {
    Statement statement = statement_read(arena, text);
    int start = statement_find(&statement, 0, "with select insert update delete");
    if (start < 0 || !statement_at(&statement, 0, "explain"))
        return statement;
    return statement_read(arena, statement_splice(arena, &statement, 0, start, ""));
}

DraftList drafts_of_race(Arena *arena, TextList statements, const char *source) {
    DraftList drafts = {0};
    /* A spec has no way to quote a brace, and knows nothing of psql. */
    if (statements.count < 2 || regex_matches(text_list_join(arena, statements, "\n"), "\\}|^\\\\"))
        return drafts;
    Statement last = without_explain(arena, statements.items[--statements.count]);
    Track track = {0};
    LIST_FOREACH (text, statements) {
        Statement statement = statement_read(arena, *text);
        if (statement_at(&statement, 0, "create") && statement_at(&statement, 1, "temp temporary"))
            statement = statement_read(arena, statement_splice(arena, &statement, 0, 2, "CREATE"));
        note_table(arena, &track, &statement, &last);
        if (statement_at(&statement, 0, "set reset"))
            LIST_PUSH(arena, &track.session_setup,
                      regex_replace_all(arena, statement.text, "(?i)^SET LOCAL", "SET"));
        else if (!statement_controls_transaction(&statement))
            LIST_PUSH(arena, &track.spec.setups, statement.text);
    }
    const char *second = last.text;
    if (!statement_is_query(&last))
        LIST_PUSH(arena, &drafts, race_between(arena, &track, second, second, source));
    else if (statement_find_outer(&last, 0, "for") < 0)
        second = arena_printf(arena, "%s FOR UPDATE;",
                              statement_slice(arena, &last, 0, last.tokens.count));
    if (track.updates.count > 0)
        LIST_PUSH(
            arena, &drafts,
            race_between(arena, &track, text_list_join(arena, track.updates, " "), second, source));
    return drafts;
}
