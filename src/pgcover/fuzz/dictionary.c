#include "pgcover/fuzz/dictionary.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/random.h"
#include "base/regex.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/trial/server_settings.h"

/* For each rule, for each type, and in bytes. Guesses: a donor is parsed anew at each use. */
enum { MOST_DONORS = 48, MOST_LITERALS = 200, LONGEST_DONOR = 900, MOST_USERS = 6 };

extern const EmbeddedFile TEMPLATE_FILES[];
extern const EmbeddedFile RECIPE_FILES[];

/* The first line of each file is "-- " and its tags. */
TemplateList templates_built_in(Arena *arena) {
    TemplateList templates = {0};
    for (const EmbeddedFile *file = TEMPLATE_FILES; file->name; file++) {
        const char *tags = file->bytes + strlen("-- ");
        LIST_PUSH(arena, &templates,
                  (Template){arena_printf(arena, "the template %s", file->name),
                             arena_strndup(arena, tags, strcspn(tags, "\n")),
                             statements_of(arena, file->bytes)});
    }
    return templates;
}

typedef struct {
    FuzzDictionary *dict;
    const Corpus *corpus;
    int *uses; /* for each rule, in how many statements */
    Random random;
} Gatherer;

static void note_literals(FuzzDictionary *dict, Arena *scratch, const PsqlStatement *statement) {
    for (int i = 0; i < statement->tokens.count; i++) {
        int type = statement_at(statement, i + 1, "::") ? i + 2 : i - 1;
        if (statement->tokens.items[i].kind != PSQL_STRING ||
            !statement_has_name_at(statement, type))
            continue;
        const char *name = statement_value(scratch, statement, type);
        TextList *list = g_hash_table_lookup(dict->literals, name);
        if (!list) {
            list = ARENA_NEW(dict->arena, TextList);
            g_hash_table_insert(dict->literals, arena_strdup(dict->arena, name), list);
        }
        const char *value = statement_value(scratch, statement, i);
        if (list->count < MOST_LITERALS && !text_list_has(*list, value))
            LIST_PUSH(dict->arena, list, arena_strdup(dict->arena, value));
    }
}

/* Keeps an even sample of the statements that use each rule. `number` is -1 outside the corpus. */
static void note_statement(Gatherer *gatherer, Arena *scratch, const char *text, int number) {
    FuzzDictionary *dict = gatherer->dict;
    const Corpus *corpus = gatherer->corpus;
    if (!text || strlen(text) > LONGEST_DONOR || !dict->grammar)
        return;
    if (number >= 0)
        vocabulary_note(dict->vocabulary, number, corpus_words_of(scratch, corpus, number));
    Parse parse = grammar_parse(scratch, dict->grammar, text);
    if (number < 0 || !corpus->statements.items[number].failed)
        note_literals(dict, scratch, &parse.statement);
    bool *noted = ARENA_ARRAY(scratch, bool, dict->grammar->rules.count);
    LIST_FOREACH (phrase, parse.phrases) {
        if (noted[phrase->rule])
            continue;
        noted[phrase->rule] = true;
        TextList *donors = &dict->donors[phrase->rule];
        int slot = random_below(&gatherer->random, ++gatherer->uses[phrase->rule]);
        if (donors->count < MOST_DONORS)
            LIST_PUSH(dict->arena, donors, text);
        else if (slot < MOST_DONORS)
            donors->items[slot] = text;
        IntList *users = &dict->users[phrase->rule];
        if (number >= 0 && users->count < MOST_USERS)
            LIST_PUSH(dict->arena, users, number);
        else if (number >= 0 && slot < MOST_USERS)
            users->items[slot] = number;
    }
    arena_clear(scratch);
}

static void read_examples(FuzzDictionary *dict, const char *page, const char *text) {
    static const char *const ENTITIES[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"<![CDATA[", ""}, {"]]>", ""}};
    g_autoptr(Arena) scratch = arena_new();
    TextList listings = regex_find_all(scratch, text, "(?s)<programlisting>(.*?)</programlisting>");
    LIST_FOREACH (escaped, listings) {
        g_autoptr(GString) listing = g_string_new(*escaped);
        for (size_t i = 0; i < G_N_ELEMENTS(ENTITIES); i++)
            g_string_replace(listing, ENTITIES[i][0], ENTITIES[i][1], 0);
        Template example = {page, ""};
        TextList statements = statements_of(scratch, listing->str);
        LIST_FOREACH (statement, statements)
            if (grammar_parse(scratch, dict->grammar, *statement).phrases.count > 0)
                LIST_PUSH(dict->arena, &example.statements, arena_strdup(dict->arena, *statement));
        if (example.statements.count > 0)
            LIST_PUSH(dict->arena, &dict->examples, example);
    }
}

static void read_manual(FuzzDictionary *dict, const char *root) {
    g_autoptr(Arena) scratch = arena_new();
    const char *folder = path_join(scratch, root, "doc/src/sgml");
    TextList pages = folder_walk(scratch, folder, "html man* release-*");
    LIST_FOREACH (page, pages) {
        const char *text = g_str_has_suffix(*page, ".sgml")
                               ? file_read(scratch, path_join(scratch, folder, *page))
                               : NULL;
        if (text)
            read_examples(dict, arena_printf(dict->arena, "the manual's %s", *page), text);
    }
}

static void read_settings(FuzzDictionary *dict, const char *root) {
    ServerSettingList settings = server_settings_of_tree(dict->arena, root);
    LIST_FOREACH (setting, settings) {
        g_hash_table_insert(dict->setting_of, (char *)setting->name, (char *)setting->name);
        LIST_FOREACH (c_name, setting->c_names)
            g_hash_table_insert(dict->setting_of, (char *)*c_name, (char *)setting->name);
    }
}

static void note_templates(Gatherer *gatherer, Arena *scratch, TemplateList templates) {
    LIST_FOREACH (template, templates)
        LIST_FOREACH (statement, template->statements)
            note_statement(gatherer, scratch, *statement, -1);
}

static void read_extensions(FuzzDictionary *dict, TrialRunner *runner) {
    const TrialSetup *setup = trial_runner_setup(runner);
    Arena *arena = dict->arena;
    TextList folders = {0};
    LIST_FOREACH (goal, setup->goals)
        if (g_str_has_prefix(goal->file, "contrib/"))
            text_list_add(arena, &folders, path_module(arena, goal->file));
    LIST_FOREACH (folder, folders) {
        TextList files = folder_list(arena, path_join(arena, setup->build->tree, *folder));
        TextList names =
            regex_find_all(arena, text_list_join(arena, files, "\n"), "^(.*)\\.control$");
        LIST_FOREACH (name, names) {
            Inventory functions = inventory_of_extension(arena, runner, *name);
            LIST_APPEND(arena, &dict->functions, functions);
        }
    }
}

/* Keywords, what the catalogs name, and what the comments of recipes say that they are about. */
static void admit_words(FuzzDictionary *dict) {
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (symbol, dict->grammar->symbols)
        vocabulary_admit(dict->vocabulary, symbol->spelling ?: "");
    LIST_FOREACH (function, dict->functions)
        vocabulary_admit(dict->vocabulary, function->name);
    LIST_FOREACH (type, dict->types)
        vocabulary_admit(dict->vocabulary, type->name);
    LIST_FOREACH (setting, dict->settings)
        if (strcmp(setting->owner, "user") == 0)
            vocabulary_admit(dict->vocabulary, setting->name);
    for (const EmbeddedFile *file = RECIPE_FILES; file->name; file++)
        vocabulary_admit(
            dict->vocabulary,
            text_list_join(scratch, regex_find_all(scratch, file->bytes, "\n\n-- (.*)"), " "));
    vocabulary_admit(dict->vocabulary, mutations_about(scratch));
}

FuzzDictionary *dictionary_new(Arena *parent, TrialRunner *runner, const Corpus *corpus) {
    const char *root = trial_runner_setup(runner)->build->tree;
    Arena *arena = arena_new_child(parent);
    FuzzDictionary *dict = ARENA_MAKE(arena, FuzzDictionary, .grammar = grammar_load(arena, root),
                                      .literals = arena_new_table(arena, g_str_hash, g_str_equal),
                                      .setting_of = arena_new_table(arena, g_str_hash, g_str_equal),
                                      .templates = templates_built_in(arena),
                                      .vocabulary = vocabulary_new(arena), .arena = arena);
    Inventory built_in = inventory_built_in(arena, runner);
    LIST_FOREACH (item, built_in) {
        Inventory *list = strcmp(item->kind, "function") == 0 ? &dict->functions
                          : strcmp(item->kind, "type") == 0   ? &dict->types
                                                              : &dict->settings;
        LIST_PUSH(arena, list, *item);
    }
    read_extensions(dict, runner);
    read_settings(dict, root);
    if (!dict->grammar)
        return dict;

    g_autoptr(Arena) scratch = arena_new();
    int rules = dict->grammar->rules.count;
    Gatherer gatherer = {dict, corpus, ARENA_ARRAY(arena, int, rules)};
    dict->donors = ARENA_ARRAY(arena, TextList, rules);
    dict->users = ARENA_ARRAY(arena, IntList, rules);
    admit_words(dict);
    for (int i = 0; corpus && i < corpus->statements.count; i++)
        note_statement(&gatherer, scratch, corpus->statements.items[i].portable, i);
    for (int rule = 0; rule < rules; rule++)
        if (gatherer.uses[rule] == 0 &&
            !strstr(dict->grammar->symbols.items[dict->grammar->rules.items[rule].symbol].name,
                    "keyword"))
            LIST_PUSH(arena, &dict->unused_rules, rule);
    read_manual(dict, root);
    note_templates(&gatherer, scratch, dict->examples);
    note_templates(&gatherer, scratch, dict->templates);
    return dict;
}
