#include "pgcover/fuzz/guard_hints.h"

#include "base/regex.h"
#include "pgcover/patch/text.h"

/* Guesses. Each hint more makes the right one less likely to be drawn. */
enum { MOST_RULES_A_NAME = 14, MOST_FUNCTIONS = 60, MOST_CALLERS = 300, NEAREST_ROUTES = 6 };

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

static void follow_clue(Arena *arena, const FuzzDictionary *dict, GuardHints *hints,
                        const Clue *clue) {
    if (clue->kind == CLUE_NUMBER) {
        text_list_add(arena, &hints->numbers, clue->text);
        return;
    }
    if (clue->kind == CLUE_STRING || clue->kind == CLUE_CHAR)
        text_list_add(arena, &hints->texts, clue->text);
    add_words(arena, hints, clue->text);
    add_setting(arena, dict, hints, clue->text);
    if (dict->grammar && clue->kind != CLUE_MESSAGE)
        add_rules_naming(arena, dict->grammar, hints, clue->text);
}

static void add_functions(Arena *arena, const FuzzDictionary *dict, GuardHints *hints,
                          const CodeFunction *own) {
    const CodeFunction *callers[MOST_CALLERS] = {own};
    for (int next = 0, count = 1; next < count && hints->functions.count < MOST_FUNCTIONS; next++) {
        const CodeFunction *function = callers[next];
        if (function->entry == ENTRY_BUILTIN)
            LIST_FOREACH (item, dict->functions)
                if (strcmp(item->owner, function->name) == 0)
                    LIST_PUSH(arena, &hints->functions, *item);
        LIST_FOREACH (call, function->callers) {
            bool seen = count == MOST_CALLERS ||
                        (function->entry != ENTRY_NONE && function->entry != ENTRY_BUILTIN);
            for (int i = 0; i < count && !seen; i++)
                seen = callers[i] == call->caller;
            if (!seen)
                callers[count++] = call->caller;
        }
    }
}

GuardHints guard_hints_of(Arena *arena, const FuzzDictionary *dict, const LineGoal *goal,
                          const TargetContext *context) {
    GuardHints hints = {0};
    for (int i = 0; context && i < context->clues.count; i++)
        follow_clue(arena, dict, &hints, &context->clues.items[i]);
    for (int i = 0; i < MIN(goal->routes.count, NEAREST_ROUTES); i++) {
        const CodeFunction *function = goal->routes.items[i].function;
        if (function)
            add_setting(arena, dict, &hints, function->name);
        if (function && i == 0) {
            add_words(arena, &hints, function->name);
            add_functions(arena, dict, &hints, function);
        }
    }
    if (!dict->grammar)
        return hints;
    LIST_FOREACH (word, hints.words)
        add_rules_spelling(arena, dict->grammar, &hints, *word);
    for (int i = 0; strcmp(goal->file, GRAMMAR_FILE) == 0 && i < dict->grammar->rules.count; i++) {
        if (dict->grammar->rules.items[i].line > goal->line)
            break;
        hints.rules.count = 0;
        LIST_PUSH(arena, &hints.rules, i);
    }
    return hints;
}
