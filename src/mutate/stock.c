#include "mutate/stock.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/random.h"
#include "lab/knobs.h"

enum { MOST_DONORS = 48, MOST_LITERALS = 200, LONGEST_DONOR = 900 };

extern const EmbeddedFile TEMPLATE_FILES[];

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
    Stock *stock;
    int *uses; /* for each rule, in how many statements */
    Random random;
} Gatherer;

static void note_literals(Stock *stock, Arena *scratch, const Statement *statement) {
    for (int i = 0; i < statement->tokens.count; i++) {
        int type = statement_at(statement, i + 1, "::") ? i + 2 : i - 1;
        if (statement->tokens.items[i].kind != PSQL_STRING ||
            !statement_has_name_at(statement, type))
            continue;
        const char *name = statement_value(scratch, statement, type);
        TextList *list = g_hash_table_lookup(stock->literals, name);
        if (!list) {
            list = ARENA_NEW(stock->arena, TextList);
            g_hash_table_insert(stock->literals, arena_strdup(stock->arena, name), list);
        }
        const char *value = statement_value(scratch, statement, i);
        if (list->count < MOST_LITERALS && !text_list_has(*list, value))
            LIST_PUSH(stock->arena, list, arena_strdup(stock->arena, value));
    }
}

/* Keeps an even sample of the statements that use each rule. */
static void note_statement(Gatherer *gatherer, Arena *scratch, const char *text) {
    Stock *stock = gatherer->stock;
    if (!text || strlen(text) > LONGEST_DONOR || !stock->grammar)
        return;
    Parse parse = grammar_parse(scratch, stock->grammar, text);
    note_literals(stock, scratch, &parse.statement);
    bool *noted = ARENA_ARRAY(scratch, bool, stock->grammar->rules.count);
    LIST_FOREACH (phrase, parse.phrases) {
        if (noted[phrase->rule])
            continue;
        noted[phrase->rule] = true;
        TextList *donors = &stock->donors[phrase->rule];
        int slot = random_below(&gatherer->random, ++gatherer->uses[phrase->rule]);
        if (donors->count < MOST_DONORS)
            LIST_PUSH(stock->arena, donors, text);
        else if (slot < MOST_DONORS)
            donors->items[slot] = text;
    }
    arena_clear(scratch);
}

static void read_examples(Stock *stock, const char *page, const char *text) {
    static const char OPENING[] = "<programlisting>";
    static const char *const ENTITIES[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"<![CDATA[", ""}, {"]]>", ""}};
    g_autoptr(Arena) scratch = arena_new();
    for (const char *at = NULL;
         (at = strstr(text, OPENING)) && (text = strstr(at, "</programlisting>"));) {
        at += strlen(OPENING);
        g_autoptr(GString) listing = g_string_new_len(at, text - at);
        for (size_t i = 0; i < G_N_ELEMENTS(ENTITIES); i++)
            g_string_replace(listing, ENTITIES[i][0], ENTITIES[i][1], 0);
        Template example = {page, ""};
        TextList statements = statements_of(scratch, listing->str);
        LIST_FOREACH (statement, statements)
            if (grammar_parse(scratch, stock->grammar, *statement).phrases.count > 0)
                LIST_PUSH(stock->arena, &example.statements,
                          arena_strdup(stock->arena, *statement));
        if (example.statements.count > 0)
            LIST_PUSH(stock->arena, &stock->examples, example);
    }
}

static void read_manual(Stock *stock, const char *root) {
    g_autoptr(Arena) scratch = arena_new();
    const char *folder = path_join(scratch, root, "doc/src/sgml");
    TextList pages =
        folder_walk(scratch, folder, (const char *[]){"html", "man*", "release-*", NULL});
    LIST_FOREACH (page, pages) {
        const char *text = g_str_has_suffix(*page, ".sgml")
                               ? file_read(scratch, path_join(scratch, folder, *page))
                               : NULL;
        if (text)
            read_examples(stock, arena_printf(stock->arena, "the manual's %s", *page), text);
    }
}

static void read_settings(Stock *stock, const char *root) {
    KnobList knobs = knobs_of_tree(stock->arena, root);
    LIST_FOREACH (knob, knobs) {
        g_hash_table_insert(stock->setting_of, (char *)knob->name, (char *)knob->name);
        LIST_FOREACH (c_name, knob->c_names)
            g_hash_table_insert(stock->setting_of, (char *)*c_name, (char *)knob->name);
    }
}

static void note_templates(Gatherer *gatherer, Arena *scratch, TemplateList templates) {
    LIST_FOREACH (template, templates)
        LIST_FOREACH (statement, template->statements)
            note_statement(gatherer, scratch, *statement);
}

Stock *stock_gather(Lab *lab, const Corpus *corpus) {
    const char *root = lab_brief(lab)->build->tree;
    Arena *arena = arena_new();
    Stock *stock = ARENA_NEW(arena, Stock);
    *stock = (Stock){.grammar = grammar_load(root),
                     .literals = g_hash_table_new(g_str_hash, g_str_equal),
                     .setting_of = g_hash_table_new(g_str_hash, g_str_equal),
                     .templates = templates_built_in(arena),
                     .arena = arena};
    Inventory built_in = inventory_built_in(arena, lab);
    LIST_FOREACH (item, built_in) {
        Inventory *list = strcmp(item->kind, "function") == 0 ? &stock->functions
                          : strcmp(item->kind, "type") == 0   ? &stock->types
                                                              : &stock->settings;
        LIST_PUSH(arena, list, *item);
    }
    read_settings(stock, root);
    if (!stock->grammar)
        return stock;

    g_autoptr(Arena) scratch = arena_new();
    int rules = stock->grammar->rules.count;
    Gatherer gatherer = {stock, ARENA_ARRAY(arena, int, rules)};
    stock->donors = ARENA_ARRAY(arena, TextList, rules);
    for (int i = 0; corpus && i < corpus->statements.count; i++)
        note_statement(&gatherer, scratch, corpus->statements.items[i].portable);
    for (int rule = 0; rule < rules; rule++)
        if (gatherer.uses[rule] == 0 &&
            !strstr(stock->grammar->symbols.items[stock->grammar->rules.items[rule].symbol].name,
                    "keyword"))
            LIST_PUSH(arena, &stock->unused_rules, rule);
    read_manual(stock, root);
    note_templates(&gatherer, scratch, stock->examples);
    note_templates(&gatherer, scratch, stock->templates);
    return stock;
}

void stock_free(Stock *stock) {
    if (!stock)
        return;
    grammar_free(stock->grammar);
    g_hash_table_unref(stock->literals);
    g_hash_table_unref(stock->setting_of);
    arena_free(stock->arena);
}
