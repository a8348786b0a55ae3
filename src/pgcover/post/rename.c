#include "pgcover/post/rename.h"

#include "base/files.h"
#include "base/regex.h"
#include "base/words.h"
#include "pgcover/corpus/corpus.h"
#include "pgcover/corpus/effect.h"

enum { LONGEST_STEM = 14 };

/* How subjects start, and the words between those that say something. */
static const char EMPTY_WORDS[] =
    "a add adjust allow an and avoid be build correct correctly detect disallow do don ensure fail "
    "failure fix for from handle improve in incorrect issue let make mis need not of on prevent "
    "remove some support t the to try use when with";

/* A word of CREATE, and what such objects are called. The suite's roles must start with regress_.
 */
static const char *const KINDS[][2] = {
    {"table", "tbl"},
    {"view", "view"},
    {"index", "idx"},
    {"function", "func"},
    {"procedure", "proc"},
    {"domain", "dom"},
    {"type", "type"},
    {"sequence", "seq"},
    {"trigger", "trig"},
    {"schema", "schema"},
    {"role user group", "role"},
    {"prepare", "stmt"},
    {"declare", "cur"},
    {"rule", "rule"},
    {"policy", "policy"},
    {"statistics", "stats"},
    {"aggregate", "agg"},
    {"collation", "coll"},
    {"server", "server"},
    {"publication", "pub"},
};

/* What the server appends to a table's name, for its constraints, indexes and sequences. */
#define DERIVED "(_\\w*?(?:pkey|key|idx|seq|check|excl|not_null)[0-9]*)?"

typedef struct {
    const char *name;
    const char *kind;
} MadeObject;

typedef LIST(MadeObject) MadeObjectList;

const char *tests_text(Arena *arena, const char *tree) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Arena) scratch = arena_new();
    static const char *const FOLDERS[] = {MAIN_SUITE, "src/pl", "contrib"};
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        const char *folder = path_join(scratch, tree, FOLDERS[i]);
        TextList files = folder_walk(scratch, folder, "expected output");
        LIST_FOREACH (file, files)
            if (g_str_has_suffix(*file, ".sql") || g_str_has_suffix(*file, ".source"))
                g_string_append(text, file_read(scratch, path_join(scratch, folder, *file)) ?: "");
    }
    return arena_strdup(arena, g_string_ascii_down(text)->str);
}

const char *stem_for(Arena *arena, const char *id, TextList others) {
    TextList words = regex_find_all(arena, id, "[a-z][a-z0-9]*");
    LIST_REMOVE_IF(word, &words, word_in(*word, EMPTY_WORDS) || strcmp(*word, "pg") == 0);
    const char *stem = words.count > 0 ? words.items[0] : "change";
    if (words.count > 1 && strlen(stem) + strlen(words.items[1]) < LONGEST_STEM)
        stem = arena_printf(arena, "%s_%s", stem, words.items[1]);
    const char *unique = stem = arena_printf(arena, "%.*s", LONGEST_STEM, stem);
    for (int number = 2; text_list_has(others, unique); number++)
        unique = arena_printf(arena, "%s%d", stem, number);
    return unique;
}

static MadeObjectList objects_made(Arena *arena, TextList statements) {
    MadeObjectList objects = {0};
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        Effect effect = effect_of(arena, &statement);
        if ((effect.kind != EFFECT_CREATE && effect.kind != EFFECT_CHANGE) ||
            statement_at(&statement, 1, "extension"))
            continue;
        const char *kind = NULL;
        for (int at = 0; !kind && at < 4; at++)
            for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
                kind = statement_at(&statement, at, KINDS[i][0]) ? KINDS[i][1] : kind;
        LIST_FOREACH (name, effect.made)
            if (g_ascii_isalpha(**name) &&
                !LIST_ANY(known, objects, strcmp(known->name, *name) == 0))
                LIST_PUSH(arena, &objects, (MadeObject){*name, kind ?: "obj"});
    }
    return objects;
}

TextList names_made(Arena *arena, TextList statements) {
    MadeObjectList objects = objects_made(arena, statements);
    TextList names = {0};
    LIST_FOREACH (object, objects)
        LIST_PUSH(arena, &names, object->name);
    return names;
}

static TextList new_names(Arena *arena, MadeObjectList objects, const char *stem,
                          const char *taken) {
    TextList names = {0};
    LIST_FOREACH (object, objects) {
        const char *first =
            arena_printf(arena, "%s%s_%s", strcmp(object->kind, "role") == 0 ? "regress_" : "",
                         stem, object->kind);
        const char *name = first;
        for (int number = 2; text_list_has(names, name) || strstr(taken, name); number++)
            name = arena_printf(arena, "%s%d", first, number);
        LIST_PUSH(arena, &names, name);
    }
    return names;
}

static const char *rename_within(Arena *arena, const char *text, MadeObjectList objects,
                                 TextList names) {
    for (int i = 0; i < names.count; i++)
        text = regex_replace_all(arena, text,
                                 arena_printf(arena, "(?i)(?<![\\w$])\\Q%s\\E" DERIVED "(?![\\w$])",
                                              objects.items[i].name),
                                 arena_printf(arena, "%s\\1", names.items[i]));
    return text;
}

/* A string may name an object, or be data that happens to look so. */
static const char *rename_in(Arena *arena, const char *text, MadeObjectList objects, TextList names,
                             bool in_strings) {
    PsqlStatement statement = statement_read(arena, text);
    for (int i = statement.tokens.count - 1; i >= 0; i--) {
        PsqlToken token = statement.tokens.items[i];
        if (token.kind != PSQL_WORD && token.kind != PSQL_QUOTED_NAME &&
            token.kind != PSQL_COMMAND && (token.kind != PSQL_STRING || !in_strings))
            continue;
        const char *other =
            rename_within(arena, statement_slice(arena, &statement, i, i + 1), objects, names);
        text =
            arena_printf(arena, "%.*s%s%s", token.span.start, text, other, text + token.span.end);
    }
    return text;
}

const SqlCase *case_rename(Arena *arena, TrialRunner *runner, const SqlCase *test_case,
                           IntList goals, const char *stem, const char *taken) {
    MadeObjectList objects = objects_made(arena, test_case->statements);
    TextList names = new_names(arena, objects, stem, taken);
    trial_runner_use_settings(runner, test_case->settings);
    for (int in_strings = 1; objects.count > 0 && in_strings >= 0; in_strings--) {
        SqlCase renamed = case_keep(arena, test_case);
        LIST_FOREACH (text, renamed.statements)
            *text = rename_in(arena, *text, objects, names, in_strings);
        TrialResult trial = trial_run(arena, runner, renamed.statements, TRIAL_EXACT);
        if (trial.clean && trial.failures <= test_case->failures &&
            case_meets_aim(runner, (CaseAim){goals, test_case->differs}, renamed.statements, &trial,
                           TRIAL_EXACT))
            return arena_copy(arena, &renamed, sizeof renamed);
    }
    return test_case;
}
