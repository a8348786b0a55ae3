#include "pgcover/harness/draft.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/patch/text.h"
#include "pgcover/trial/statement.h"

static int count_statements(Arena *arena, const TestDraft *draft, const char *text) {
    if (draft->kind != DRAFT_SPEC)
        return draft->workload.count +
               regex_find_all(arena, text, "psql\\(|poll_query_until\\(").count;
    int count = 0;
    TextList blocks = regex_find_all(arena, text, "\\{([^}]*)\\}");
    LIST_FOREACH (block, blocks)
        count += statements_of(arena, *block).count;
    return count;
}

HarnessTest draft_test(Arena *arena, const TestDraft *draft, int major) {
    HarnessTest test = {TEST_TAP, .origin = draft->origin, .source = draft->source};
    switch (draft->kind) {
    case DRAFT_SPEC:
        test.kind = TEST_ISOLATION;
        test.text = spec_print(arena, &draft->spec);
        test.settings = conf_text(arena, draft->settings);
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
    const char *name = regex_find(arena, makefile ?: "",
                                  "^ISOLATION_OPTS.*--temp-config[= ]\\S*?([^/\\s]+)(?=\\s|$)");
    return conf_lines(arena,
                      name ? file_read(arena, arena_printf(arena, "%s/../%s", specs, name)) : NULL);
}

TestDraftList drafts_of_corpus(Arena *arena, const char *root) {
    /* Those of the last four start servers of other kinds, which listen on the network. */
    static const char SKIPPED[] = ".* tmp_* doc backend include ssl kerberos ldap ldap_*";
    TestDraftList drafts = {0};
    TextList paths = folder_walk(arena, root, SKIPPED);
    LIST_FOREACH (path, paths) {
        bool is_spec = g_pattern_match_simple("*/specs/*.spec", *path);
        if (!is_spec && !g_pattern_match_simple("*/t/*.pl", *path))
            continue;
        const char *text = file_read(arena, path_join(arena, root, *path));
        TestDraft draft = {is_spec ? DRAFT_SPEC : DRAFT_SCRIPT, ORIGIN_MINED, *path};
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
} RaceSetup;

static void note_table(Arena *arena, RaceSetup *race, const PsqlStatement *statement,
                       const PsqlStatement *last) {
    if (!statement_at(statement, 0, "create") || !statement_at(statement, 1, "table"))
        return;
    const char *table = statement_slice(arena, statement, 2, 3);
    LIST_PUSH(arena, &race->tables, table);
    if (!statement_at(statement, 3, "(") || !statement_has_name_at(statement, 4) ||
        statement_find(last, 0, table) < 0)
        return;
    const char *column = statement_slice(arena, statement, 4, 5);
    LIST_PUSH(arena, &race->updates,
              arena_printf(arena, "UPDATE %s SET %s = %s;", table, column, column));
}

static TestDraft race_between(Arena *arena, const RaceSetup *race, const char *first,
                              const char *second, const char *source) {
    TestDraft draft = {DRAFT_SPEC, ORIGIN_TEMPLATE, source, .spec = race->spec};
    Spec *spec = &draft.spec;
    const char *setup =
        race->session_setup.count > 0 ? text_list_join(arena, race->session_setup, " ") : NULL;
    if (race->tables.count > 0)
        spec->teardown = arena_printf(arena, "DROP TABLE IF EXISTS %s CASCADE;",
                                      text_list_join(arena, race->tables, ", "));
    LIST_PUSH(arena, &spec->sessions, (SpecSession){"\"s1\"", setup});
    LIST_PUSH(arena, &spec->sessions, (SpecSession){"\"s2\"", setup});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"begin\"", "BEGIN;", 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"first\"", first, 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"commit\"", "COMMIT;", 0});
    LIST_PUSH(arena, &spec->steps, (SpecStep){"\"second\"", second, 1});
    LIST_PUSH(arena, &spec->permutations, "\"begin\" \"first\" \"second\" \"commit\"");
    return draft;
}

static PsqlStatement without_explain(Arena *arena, const char *text) {
    PsqlStatement statement = statement_read(arena, text);
    int start = statement_find(&statement, 0, "with select insert update delete");
    if (start < 0 || !statement_at(&statement, 0, "explain"))
        return statement;
    return statement_read(arena, statement_splice(arena, &statement, 0, start, ""));
}

TestDraftList drafts_of_race(Arena *arena, TextList statements, const char *source) {
    TestDraftList drafts = {0};
    /* A spec has no way to quote a brace, and knows nothing of psql. */
    if (statements.count < 2 || regex_matches(text_list_join(arena, statements, "\n"), "\\}|^\\\\"))
        return drafts;
    PsqlStatement last = without_explain(arena, statements.items[--statements.count]);
    RaceSetup race = {0};
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        if (statement_at(&statement, 0, "create") && statement_at(&statement, 1, "temp temporary"))
            statement = statement_read(arena, statement_splice(arena, &statement, 0, 2, "CREATE"));
        note_table(arena, &race, &statement, &last);
        if (statement_at(&statement, 0, "set reset"))
            LIST_PUSH(arena, &race.session_setup,
                      regex_replace_all(arena, statement.text, "(?i)^SET LOCAL", "SET"));
        else if (!statement_controls_transaction(&statement))
            LIST_PUSH(arena, &race.spec.setups, statement.text);
    }
    const char *second = last.text;
    if (!statement_is_query(&last))
        LIST_PUSH(arena, &drafts, race_between(arena, &race, second, second, source));
    else if (statement_find_outer(&last, 0, "for") < 0)
        second = arena_printf(arena, "%s FOR UPDATE;",
                              statement_slice(arena, &last, 0, last.tokens.count));
    if (race.updates.count > 0)
        LIST_PUSH(
            arena, &drafts,
            race_between(arena, &race, text_list_join(arena, race.updates, " "), second, source));
    return drafts;
}
