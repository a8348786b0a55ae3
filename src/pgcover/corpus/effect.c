#include "pgcover/corpus/effect.h"

/* Between CREATE and the kind of object. */
#define MODIFIERS                                                                    \
    "or replace temp temporary unlogged global local unique recursive materialized " \
    "constraint default trusted procedural foreign event"
/* The further words of a kind, and what else comes before the name. */
#define FILLERS                                                                       \
    "if not exists concurrently data wrapper search configuration dictionary parser " \
    "template method class family only"
#define OVERLOADED "function procedure aggregate operator trigger rule policy"

/* The words in a string: it may be a function's body, or name a table as in nextval('s'). */
static void add_words(Arena *arena, const char *text, int length, TextList *words) {
    int shortest = memchr(text, ' ', (size_t)length) ? 1 : 2; /* 'a' alone is data */
    for (int i = 0; i < length; i++) {
        int start = i;
        while (i < length && (g_ascii_isalnum(text[i]) || text[i] == '_'))
            i++;
        if (i - start < shortest || g_ascii_isdigit(text[start]))
            continue;
        char *word = arena_strndup(arena, text + start, (size_t)(i - start));
        for (char *c = word; *c; c++)
            *c = g_ascii_tolower(*c);
        LIST_PUSH(arena, words, word);
    }
}

static TextList names_between(Arena *arena, const PsqlStatement *statement, int start, int end) {
    TextList names = {0};
    for (int i = start; i < end; i++) {
        PsqlToken token = statement->tokens.items[i];
        if (token.kind == PSQL_STRING || token.kind == PSQL_COMMAND)
            add_words(arena, statement->text + token.span.start, token.span.end - token.span.start,
                      &names);
        else if (token.kind == PSQL_VARIABLE)
            LIST_PUSH(arena, &names,
                      arena_printf(arena, ":%s", statement_value(arena, statement, i)));
        else if (token.kind == PSQL_WORD || token.kind == PSQL_QUOTED_NAME ||
                 token.kind == PSQL_OPERATOR)
            LIST_PUSH(arena, &names, statement_value(arena, statement, i));
    }
    return names;
}

/* The last part of the possibly qualified name at `index`. */
static int last_part(const PsqlStatement *statement, int index) {
    while (statement_at(statement, index, "only table"))
        index++;
    while (statement_at(statement, index + 1, "."))
        index += 2;
    return index;
}

static void add_name_at(Arena *arena, const PsqlStatement *statement, int index, TextList *names) {
    LIST_PUSH(arena, names, statement_value(arena, statement, last_part(statement, index)));
}

static void add_names_after(Arena *arena, const PsqlStatement *statement, const char *words,
                            TextList *names) {
    for (int i = statement_find(statement, 0, words); i >= 0;
         i = statement_find(statement, i + 1, words))
        add_name_at(arena, statement, i + 1 + statement_at(statement, i + 1, "("), names);
}

static void read_create(Arena *arena, const PsqlStatement *statement, Effect *effect) {
    int kind = 1;
    for (; statement_at(statement, kind, MODIFIERS); kind++)
        effect->temporary |= statement_at(statement, kind, "temp temporary");
    int name = kind + 1;
    while (statement_at(statement, name, FILLERS))
        name++;
    effect->kind = EFFECT_CREATE;
    effect->may_coexist =
        statement_at(statement, kind, OVERLOADED " type") || statement_at(statement, 1, "or") ||
        statement_at(statement, kind + 1, "if") || statement_at(statement, name + 1, ".");
    /* What has no name of its own, or is found without one, goes with all that it mentions. */
    if (statement_at(statement, kind, "cast transform operator") ||
        statement_at(statement, kind + 1, "mapping"))
        effect->subjects = effect->mentions;
    if (!statement_at(statement, name, "on ( mapping for authorization"))
        add_name_at(arena, statement, name, &effect->made);
    if (statement_at(statement, kind, "table"))
        add_names_after(arena, statement, "of inherits references", &effect->subjects);
    else if (statement_at(statement, kind, "index trigger policy rule statistics publication"))
        add_names_after(arena, statement, "on to from table", &effect->subjects);
    else if (statement_at(statement, kind, "schema"))
        add_names_after(arena, statement, "table view", &effect->made);
}

static void read_command(Arena *arena, const PsqlStatement *statement, Effect *effect) {
    PsqlToken last = statement->tokens.items[statement->tokens.count - 1];
    TextList words =
        names_between(arena, statement, statement->tokens.count - 1, statement->tokens.count);
    if (psql_command_in(statement->text, last, "c connect")) {
        effect->kind = EFFECT_RESET;
    } else if (psql_command_in(statement->text, last, "copy") && words.count > 1) {
        effect->kind = EFFECT_CHANGE;
        LIST_PUSH(arena, &effect->subjects, words.items[1]);
    } else if (psql_command_in(statement->text, last, "set getenv") && words.count > 1) {
        effect->kind = EFFECT_CREATE;
        LIST_PUSH(arena, &effect->made, arena_printf(arena, ":%s", words.items[1]));
    } else if (psql_command_in(statement->text, last, "gset")) {
        effect->kind = EFFECT_CREATE;
        TextList columns = names_between(arena, statement, 1, statement->tokens.count - 1);
        LIST_FOREACH (column, columns)
            LIST_PUSH(arena, &effect->made,
                      arena_printf(arena, ":%s%s", words.count > 1 ? words.items[1] : "", *column));
    }
}

static void read_setting(Arena *arena, const PsqlStatement *statement, Effect *effect) {
    int name =
        1 + (statement_at(statement, 1, "session") && !statement_at(statement, 2, "authorization"));
    effect->kind = statement_at(statement, 0, "set") ? EFFECT_SETTING : EFFECT_RESET;
    if (statement_at(statement, 1, "local transaction constraints"))
        effect->kind = EFFECT_SAVEPOINT;
    else if (statement_at(statement, name, "session"))
        LIST_PUSH(arena, &effect->made, "role");
    else if (!statement_at(statement, name, "all"))
        add_name_at(arena, statement, name, &effect->made);
}

static EffectKind transaction_effect(const PsqlStatement *statement) {
    if (statement_at(statement, 0, "savepoint release") ||
        statement_find(statement, 1, "to chain") >= 0 || statement_at(statement, 1, "prepared"))
        return EFFECT_SAVEPOINT;
    if (statement_at(statement, 0, "begin start"))
        return EFFECT_BEGIN;
    return statement_at(statement, 0, "rollback abort") ? EFFECT_ROLLBACK : EFFECT_COMMIT;
}

static void read_data_change(Arena *arena, const PsqlStatement *statement, Effect *effect) {
    if (statement_at(statement, 0, "select") && statement_find_outer(statement, 0, "into") >= 0) {
        int into = statement_find_outer(statement, 0, "into") + 1;
        effect->kind = EFFECT_CREATE;
        add_name_at(arena, statement, into + statement_at(statement, into, "temp temporary"),
                    &effect->made);
    } else if (statement_find(statement, 0, "insert update delete merge") >= 0 &&
               !statement_at(statement, statement_find(statement, 0, "update") - 1, "for key") &&
               !statement_at(statement, 0, "explain")) {
        effect->kind = EFFECT_CHANGE;
        add_names_after(arena, statement, "into update", &effect->subjects);
        if (statement_find(statement, 0, "delete") >= 0)
            add_name_at(arena, statement, statement_find(statement, 0, "delete") + 2,
                        &effect->subjects);
    }
}

Effect effect_of(Arena *arena, const PsqlStatement *statement) {
    int count = statement->tokens.count;
    Effect effect = {.mentions = names_between(arena, statement, 0, count)};
    if (count == 0)
        return effect;
    if (statement->tokens.items[count - 1].kind == PSQL_COMMAND) {
        read_command(arena, statement, &effect);
    } else if (statement_controls_transaction(statement)) {
        effect.kind = transaction_effect(statement);
    } else if (statement_at(statement, 0, "create")) {
        read_create(arena, statement, &effect);
    } else if (statement_at(statement, 0, "prepare declare")) {
        effect.kind = EFFECT_CREATE;
        effect.temporary = true;
        add_name_at(arena, statement, 1, &effect.made);
    } else if (statement_at(statement, 0, "set reset")) {
        read_setting(arena, statement, &effect);
    } else if (statement_is_query(statement) ||
               statement_at(statement, 0, "insert update delete merge explain")) {
        read_data_change(arena, statement, &effect);
    } else if (statement_at(statement, 0, "drop") &&
               !statement_at(statement, 1, "owned " OVERLOADED " cast")) {
        effect.kind = EFFECT_DROP;
        effect.subjects = effect.mentions;
    } else if (!statement_at(statement, 0, "show copy") || statement_at(statement, 2, "from (")) {
        effect.kind = EFFECT_CHANGE;
        effect.subjects = effect.mentions;
        int rename = statement_find(statement, 0, "rename");
        if (statement_at(statement, rename + 1, "to"))
            add_name_at(arena, statement, rename + 2, &effect.made);
    }
    return effect;
}
