#include "mutate/scent.h"

enum { MOST_RULES_A_NAME = 14, MOST_FUNCTIONS = 60, MOST_CALLERS = 300, NEAREST_APPROACHES = 6 };

static void add_once(Arena *arena, TextList *list, const char *text) {
    if (*text && !text_list_has(*list, text))
        LIST_PUSH(arena, list, text);
}

/* "ATExecSetNotNull" and "RELKIND_VIEW" part at their capitals and underscores. */
static void add_words(Arena *arena, Scent *scent, const char *text) {
    for (const char *start = text, *at = text; *start; at++) {
        bool rises = at > start && g_ascii_isupper(*at) &&
                     (g_ascii_islower(at[-1]) || g_ascii_islower(at[1]));
        if (g_ascii_isalpha(*at) && !rises)
            continue;
        g_autofree char *word = g_ascii_strdown(start, at - start);
        if (strlen(word) > 2)
            add_once(arena, &scent->words, arena_strdup(arena, word));
        start = *at && !rises ? at + 1 : at;
    }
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
static void add_rules_naming(Arena *arena, const Grammar *grammar, Scent *scent, const char *name) {
    IntList rules = {0};
    for (int i = 0; strlen(name) > 3 && i < grammar->rules.count; i++)
        if (holds_name(grammar->rules.items[i].action, name))
            LIST_PUSH(arena, &rules, i);
    int most = g_ascii_isupper(*name) ? 4 * MOST_RULES_A_NAME : MOST_RULES_A_NAME;
    if (rules.count <= most)
        LIST_APPEND(arena, &scent->rules, rules);
}

static void add_rules_spelling(Arena *arena, const Grammar *grammar, Scent *scent,
                               const char *word) {
    int symbol = GPOINTER_TO_INT(g_hash_table_lookup(grammar->by_spelling, word)) - 1;
    IntList users = symbol >= 0 ? grammar->symbols.items[symbol].users : (IntList){0};
    for (int i = 0; users.count <= MOST_RULES_A_NAME && i < users.count; i++)
        if (!strstr(grammar->symbols.items[grammar->rules.items[users.items[i]].symbol].name,
                    "keyword"))
            LIST_PUSH(arena, &scent->rules, users.items[i]);
}

static void add_setting(Arena *arena, const Stock *stock, Scent *scent, const char *c_name) {
    const char *name = g_hash_table_lookup(stock->setting_of, c_name);
    LIST_FOREACH (setting, stock->settings)
        if (g_strcmp0(setting->name, name) == 0)
            LIST_PUSH(arena, &scent->settings, *setting);
}

static void follow_clue(Arena *arena, const Stock *stock, Scent *scent, const Clue *clue) {
    if (clue->kind == CLUE_NUMBER) {
        add_once(arena, &scent->numbers, clue->text);
        return;
    }
    if (clue->kind == CLUE_STRING || clue->kind == CLUE_CHAR)
        add_once(arena, &scent->texts, clue->text);
    add_words(arena, scent, clue->text);
    add_setting(arena, stock, scent, clue->text);
    if (stock->grammar && clue->kind != CLUE_MESSAGE)
        add_rules_naming(arena, stock->grammar, scent, clue->text);
}

static void add_functions(Arena *arena, const Stock *stock, Scent *scent, const CodeFunction *own) {
    const CodeFunction *callers[MOST_CALLERS] = {own};
    for (int next = 0, count = 1; next < count && scent->functions.count < MOST_FUNCTIONS; next++) {
        const CodeFunction *function = callers[next];
        if (function->entry == ENTRY_BUILTIN)
            LIST_FOREACH (item, stock->functions)
                if (strcmp(item->owner, function->name) == 0)
                    LIST_PUSH(arena, &scent->functions, *item);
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

Scent scent_of(Arena *arena, const Stock *stock, const Goal *goal, const TargetContext *context) {
    Scent scent = {0};
    for (int i = 0; context && i < context->clues.count; i++)
        follow_clue(arena, stock, &scent, &context->clues.items[i]);
    for (int i = 0; i < MIN(goal->approaches.count, NEAREST_APPROACHES); i++) {
        const CodeFunction *function = goal->approaches.items[i].function;
        if (function)
            add_setting(arena, stock, &scent, function->name);
        if (function && i == 0) {
            add_words(arena, &scent, function->name);
            add_functions(arena, stock, &scent, function);
        }
    }
    if (!stock->grammar)
        return scent;
    LIST_FOREACH (word, scent.words)
        add_rules_spelling(arena, stock->grammar, &scent, *word);
    for (int i = 0; strcmp(goal->file, GRAMMAR_FILE) == 0 && i < stock->grammar->rules.count; i++) {
        if (stock->grammar->rules.items[i].line > goal->line)
            break;
        scent.rules.count = 0;
        LIST_PUSH(arena, &scent.rules, i);
    }
    return scent;
}
