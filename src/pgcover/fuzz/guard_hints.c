#include "pgcover/fuzz/guard_hints.h"

#include "base/regex.h"
#include "pgcover/patch/clues.h"
#include "pgcover/patch/evaluator.h"
#include "pgcover/patch/text.h"

/* Guesses. Each hint more makes the right one less likely to be drawn. */
enum {
    MOST_RULES_A_NAME = 14,
    MOST_FUNCTIONS = 60,
    MOST_CALLERS = 300,
    NEAR_CALLS = 3,
    NEAREST_ROUTES = 6,
    MOST_RELATED = 150
};

/* How much a word says of the topic, by where it stands. Guesses too. */
static const double SUBJECT_WEIGHT = 3, MESSAGE_WEIGHT = 1, CODE_WEIGHT = 1, VARIABLE_WEIGHT = 0.5;

static void add_words(Arena *arena, GuardHints *hints, const char *text) {
    TextList words = regex_find_all(arena, text_words(arena, text), "[a-z]{3,}");
    LIST_FOREACH (word, words)
        text_list_add(arena, &hints->words, *word);
}

static bool holds_name(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)); at++) {
        char after = at[strlen(name)];
        if (!g_ascii_isalnum(after) && after != '_' &&
            (at == code || (!g_ascii_isalnum(at[-1]) && at[-1] != '_')))
            return true;
    }
    return false;
}

/* A name that many actions use says nothing. */
static void add_rules_naming(Arena *arena, const Grammar *grammar, GuardHints *hints,
                             const char *name) {
    IntList rules = {0};
    for (int i = 0; strlen(name) > 3 && i < grammar->rules.count; i++)
        if (holds_name(grammar->rules.items[i].action, name))
            LIST_PUSH(arena, &rules, i);
    int most = g_ascii_isupper(*name) ? 4 * MOST_RULES_A_NAME : MOST_RULES_A_NAME;
    if (rules.count <= most)
        LIST_APPEND(arena, &hints->rules, rules);
}

static void add_rules_spelling(Arena *arena, const Grammar *grammar, GuardHints *hints,
                               const char *word) {
    int symbol = GPOINTER_TO_INT(g_hash_table_lookup(grammar->by_spelling, word)) - 1;
    IntList users = symbol >= 0 ? grammar->symbols.items[symbol].users : (IntList){0};
    for (int i = 0; users.count <= MOST_RULES_A_NAME && i < users.count; i++)
        if (!strstr(grammar->symbols.items[grammar->rules.items[users.items[i]].symbol].name,
                    "keyword"))
            LIST_PUSH(arena, &hints->rules, users.items[i]);
}

static void add_setting(Arena *arena, const FuzzDictionary *dict, GuardHints *hints,
                        const char *c_name) {
    const char *name = g_hash_table_lookup(dict->setting_of, c_name);
    LIST_FOREACH (setting, dict->settings)
        if (g_strcmp0(setting->name, name) == 0)
            LIST_PUSH(arena, &hints->settings, *setting);
}

static void follow_clue(Arena *arena, const HintSources *sources, GuardHints *hints,
                        const Clue *clue) {
    const FuzzDictionary *dict = sources->dict;
    int64_t value = 0;
    if (clue->kind == CLUE_NUMBER) {
        text_list_add(arena, &hints->numbers, clue->text);
        return;
    }
    if (clue->kind == CLUE_CONSTANT && code_constant_value(sources->index, clue->text, &value))
        text_list_add(arena, &hints->numbers, arena_printf(arena, "%" G_GINT64_FORMAT, value));
    if (clue->kind == CLUE_STRING || clue->kind == CLUE_CHAR)
        text_list_add(arena, &hints->texts, clue->text);
    add_words(arena, hints, clue->text);
    add_setting(arena, dict, hints, clue->text);
    topic_add(hints->topic, clue->text, clue->kind == CLUE_NAME ? VARIABLE_WEIGHT : CODE_WEIGHT);
    if (dict->grammar && clue->kind != CLUE_MESSAGE)
        add_rules_naming(arena, dict->grammar, hints, clue->text);
}

static void add_function(Arena *arena, GuardHints *hints, const CatalogItem *function, bool near) {
    if (LIST_ANY(known, hints->functions, known->type == function->type))
        return;
    LIST_PUSH(arena, &hints->functions, *function);
    if (!near)
        return;
    CatalogItem *all = hints->functions.items;
    all[hints->functions.count - 1] = all[hints->near_functions];
    all[hints->near_functions++] = *function;
}

static void add_functions(Arena *arena, const FuzzDictionary *dict, GuardHints *hints,
                          const CodeFunction *own) {
    const CodeFunction *callers[MOST_CALLERS] = {own};
    int depths[MOST_CALLERS] = {0};
    for (int next = 0, count = 1; next < count && hints->functions.count < MOST_FUNCTIONS; next++) {
        const CodeFunction *function = callers[next];
        bool callable = function->entry == ENTRY_BUILTIN || function->entry == ENTRY_EXTENSION;
        LIST_FOREACH (item, dict->functions)
            if (callable && strcmp(item->owner, function->name) == 0)
                add_function(arena, hints, item, depths[next] <= NEAR_CALLS);
        LIST_FOREACH (call, function->callers) {
            bool seen = count == MOST_CALLERS || (function->entry != ENTRY_NONE && !callable);
            for (int i = 0; i < count && !seen; i++)
                seen = callers[i] == call->caller;
            if (!seen) {
                depths[count] = depths[next] + 1;
                callers[count++] = call->caller;
            }
        }
    }
}

/* Less the prefix that names its enum: "foreign table" for OBJECT_FOREIGN_TABLE. */
static const char *label_words(Arena *arena, const char *label) {
    return g_strstrip(text_words(arena, strchr(label, '_') ?: label));
}

static void add_labels(Arena *arena, const HintSources *sources, GuardHints *hints,
                       const TargetContext *context) {
    const CodeFunction *function = context->function;
    int before = hints->labels.count;
    LIST_FOREACH (guard, context->guards)
        LIST_FOREACH (label, guard->labels)
            if (g_ascii_isupper(**label))
                text_list_add(arena, &hints->labels, label_words(arena, *label));
    const TreeFile *file = function ? tree_file(sources->tree, function->file) : NULL;
    if (!file || hints->labels.count == before)
        return;
    TextList others = regex_find_all(
        arena, text_join(arena, file->lines, function->first_line, function->last_line),
        "\\bcase ([A-Z]\\w+):");
    LIST_FOREACH (other, others)
        text_list_add(arena, &hints->siblings, label_words(arena, *other));
}

static void follow_goal(Arena *arena, const HintSources *sources, GuardHints *hints, int index) {
    const LineGoal *goal = &sources->setup->goals.items[index];
    if (sources->contexts[index])
        add_labels(arena, sources, hints, sources->contexts[index]);
    for (int i = 0; i < MIN(goal->routes.count, NEAREST_ROUTES); i++) {
        const CodeFunction *function = goal->routes.items[i].function;
        if (function)
            add_setting(arena, sources->dict, hints, function->name);
        if (!function || i > 0 || text_list_has(hints->words, function->name))
            continue;
        add_words(arena, hints, function->name);
        text_list_add(arena, &hints->words, function->name);
        add_functions(arena, sources->dict, hints, function);
        topic_add(hints->topic, function->name, CODE_WEIGHT);
        topic_add(hints->topic, goal->file, VARIABLE_WEIGHT);
    }
}

/* A message names functions, settings, keywords and limits. Bugs have numbers too, after a #. */
static void follow_message(Arena *arena, const FuzzDictionary *dict, GuardHints *hints,
                           const Change *change) {
    const char *message =
        regex_replace_all(arena, change->message, "(?i)^([a-z-]+:|per |back-?patch).*", "");
    const char *text = arena_printf(arena, "%s\n%s", change->subject, message);
    topic_add(hints->topic, change->subject, SUBJECT_WEIGHT);
    topic_add(hints->topic, message, MESSAGE_WEIGHT);
    TextList numbers = regex_find_all(arena, text, "(?<![#\\w.])-?[0-9]{3,}(?!\\.?\\w)");
    LIST_APPEND(arena, &hints->numbers, numbers);
    TextList calls = regex_find_all(arena, text, "\\w+(?=\\()");
    LIST_FOREACH (function, dict->functions)
        if (text_list_has(calls, function->name))
            add_function(arena, hints, function, true);
    TextList names = regex_find_all(arena, text, "\\b[a-z]+_\\w+");
    LIST_FOREACH (name, names)
        add_setting(arena, dict, hints, *name);
    add_words(arena, hints, change->subject);
    add_words(arena, hints,
              text_list_join(arena, regex_find_all(arena, text, "\\b[A-Z]{3,}\\b"), " "));
}

/* A goal in the grammar wants its own rule, in the place of one of that rule's siblings. */
static void follow_rule_at(Arena *arena, const FuzzDictionary *dict, GuardHints *hints, int line) {
    const Grammar *grammar = dict->grammar;
    int own = 0;
    while (own + 1 < grammar->rules.count && grammar->rules.items[own + 1].line <= line)
        own++;
    int_list_add(arena, &hints->rules, own);
    LIST_FOREACH (sibling, grammar->symbols.items[grammar->rules.items[own].symbol].rules)
        LIST_APPEND(arena, &hints->related, dict->users[*sibling]);
}

static void finish(Arena *arena, const HintSources *sources, GuardHints *hints, IntList goals) {
    const FuzzDictionary *dict = sources->dict;
    if (!dict->grammar)
        return;
    LIST_FOREACH (word, hints->words)
        add_rules_spelling(arena, dict->grammar, hints, *word);
    LIST_FOREACH (index, goals) {
        const LineGoal *goal = &sources->setup->goals.items[*index];
        if (strcmp(goal->file, GRAMMAR_FILE) != 0)
            continue;
        /* The changed rules themselves stand in for those that were only guessed from words. */
        if (hints->related.count == 0)
            hints->rules.count = 0;
        follow_rule_at(arena, dict, hints, goal->line);
    }
    IntList statements = topic_statements(arena, hints->topic, MOST_RELATED);
    LIST_APPEND(arena, &hints->related, statements);
}

GuardHints hints_of_goal(Arena *arena, const HintSources *sources, int goal) {
    GuardHints hints = {.topic = topic_new(arena, sources->dict->vocabulary)};
    const TargetContext *context = sources->contexts[goal];
    for (int i = 0; context && i < context->clues.count; i++)
        follow_clue(arena, sources, &hints, &context->clues.items[i]);
    follow_goal(arena, sources, &hints, goal);
    follow_message(arena, sources->dict, &hints,
                   &sources->changes.items[sources->setup->goals.items[goal].change]);
    finish(arena, sources, &hints, (IntList){&goal, 1});
    return hints;
}

static void follow_diff(Arena *arena, const HintSources *sources, GuardHints *hints,
                        const FileDiff *file) {
    ClueList clues = {0};
    g_autoptr(GString) prose = g_string_new(NULL);
    LIST_FOREACH (hunk, file->hunks)
        LIST_FOREACH (line, hunk->lines) {
            if (line->mark == ' ')
                continue;
            if (path_is_source(file_diff_path(file)) &&
                !line_is_comment(line->text + strspn(line->text, " \t")))
                clues_add(arena, sources->index, line->text, line->new_line, &clues);
            else
                g_string_append_printf(prose, "%s\n", line->text);
        }
    LIST_FOREACH (clue, clues)
        follow_clue(arena, sources, hints, clue);
    topic_add(hints->topic, prose->str, VARIABLE_WEIGHT);
    /* A function that the catalog gains may be written in C that was there already. */
    TextList declared = regex_find_all(arena, prose->str, "(?:proname => '|FUNCTION )(\\w+)");
    LIST_FOREACH (function, sources->dict->functions)
        if (text_list_has(declared, function->name))
            add_function(arena, hints, function, true);
}

GuardHints hints_of_comparison(Arena *arena, const HintSources *sources,
                               const BuildComparison *comparison) {
    GuardHints hints = {.topic = topic_new(arena, sources->dict->vocabulary)};
    const Change *change = &sources->changes.items[comparison->change];
    follow_message(arena, sources->dict, &hints, change);
    LIST_FOREACH (file, change->files)
        if (path_is_built(file_diff_path(file)))
            follow_diff(arena, sources, &hints, file);
    LIST_FOREACH (goal, comparison->goals)
        follow_goal(arena, sources, &hints, *goal);
    finish(arena, sources, &hints, comparison->goals);
    return hints;
}
