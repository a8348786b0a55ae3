#include "pgcover/harness/spec.h"

#include "base/regex.h"
#include "pgcover/corpus/effect.h"
#include "pgcover/patch/text.h"

#define NAME "\"(?:[^\"\n]|\"\")*\"|[\\w$\\x80-\\xff]+"
#define ENTRY "(?:" NAME ")(?:\\s*\\([^)]*\\))?"

typedef struct {
    Arena *arena;
    TextList tokens;
    int next;
} Reader;

/* "" at the end. */
static const char *peek(const Reader *reader) {
    return reader->next < reader->tokens.count ? reader->tokens.items[reader->next] : "";
}

static bool take(Reader *reader, const char *keyword) {
    bool found = strcmp(peek(reader), keyword) == 0;
    reader->next += found;
    return found;
}

static const char *take_name(Reader *reader) {
    const char *token = peek(reader);
    if (token[0] == '"' ? token[1] == '\0'
                        : token[0] != '_' && (!token[0] || g_ascii_ispunct(token[0])))
        return NULL;
    reader->next++;
    return token;
}

/* The tester trims blanks but not line ends, and prints what is left. */
static const char *take_block(Reader *reader) {
    const char *token = peek(reader);
    if (token[0] != '{' || token[1] == '\0')
        return NULL;
    reader->next++;
    return regex_replace_all(reader->arena, token, "\\A\\{[ \t\r]*|[ \t\r]*\\}\\z", "");
}

/* False only if the keyword is there without its block. */
static bool take_optional(Reader *reader, const char *keyword, const char **block) {
    return !take(reader, keyword) || (*block = take_block(reader));
}

static bool read_session(Reader *reader, Spec *spec) {
    SpecSession session = {take_name(reader)};
    if (!session.name || !take_optional(reader, "setup", &session.setup))
        return false;
    while (take(reader, "step")) {
        SpecStep step = {take_name(reader), .session = spec->sessions.count};
        if (!step.name || !(step.sql = take_block(reader)))
            return false;
        LIST_PUSH(reader->arena, &spec->steps, step);
    }
    if (!take_optional(reader, "teardown", &session.teardown))
        return false;
    LIST_PUSH(reader->arena, &spec->sessions, session);
    return true;
}

static bool read_permutation(Reader *reader, Spec *spec) {
    TextList entries = {0};
    while (*peek(reader) && strcmp(peek(reader), "permutation") != 0) {
        const char *entry = take_name(reader);
        if (!entry || !spec_step(spec, entry))
            return false;
        LIST_PUSH(reader->arena, &entries, entry);
    }
    LIST_PUSH(reader->arena, &spec->permutations, text_list_join(reader->arena, entries, " "));
    return entries.count > 0;
}

bool spec_parse(Arena *arena, const char *text, Spec *spec) {
    Reader reader = {arena};
    TextList tokens = regex_find_all(arena, text, "#.*|\\{[^}]*\\}|" ENTRY "|\\S");
    LIST_FOREACH (token, tokens)
        if (**token != '#')
            LIST_PUSH(arena, &reader.tokens, *token);
    *spec = (Spec){0};
    while (take(&reader, "setup")) {
        const char *block = take_block(&reader);
        if (!block)
            return false;
        LIST_PUSH(arena, &spec->setups, block);
    }
    bool sound = take_optional(&reader, "teardown", &spec->teardown);
    while (sound && take(&reader, "session"))
        sound = read_session(&reader, spec);
    while (sound && take(&reader, "permutation"))
        sound = read_permutation(&reader, spec);
    return sound && spec->steps.count > 0 && reader.next == reader.tokens.count;
}

TextList permutation_steps(Arena *arena, const char *permutation) {
    return regex_find_all(arena, permutation, ENTRY);
}

static size_t bare_length(const char *name) {
    return name[0] == '"' ? strcspn(name + 1, "\"") : strcspn(name, " \t\n(");
}

const SpecStep *spec_step(const Spec *spec, const char *entry) {
    size_t length = bare_length(entry);
    return LIST_FIND(
        step, spec->steps,
        bare_length(step->name) == length &&
            strncmp(step->name + (step->name[0] == '"'), entry + (entry[0] == '"'), length) == 0);
}

TextList spec_permutations_run(Arena *arena, const Spec *spec, const char *output) {
    TextList permutations = regex_find_all(arena, output, "^starting permutation: (.*)");
    LIST_FOREACH (permutation, permutations) {
        TextList names = regex_find_all(arena, *permutation, "\\S+");
        LIST_FOREACH (name, names)
            *name = spec_step(spec, *name) ? spec_step(spec, *name)->name : *name;
        *permutation = text_list_join(arena, names, " ");
    }
    return permutations;
}

/* For each step, whether it is run. */
static bool *steps_in_use(Arena *arena, const Spec *spec) {
    bool *used = ARENA_ARRAY(arena, bool, spec->steps.count);
    memset(used, spec->permutations.count == 0, (size_t)spec->steps.count);
    TextList entries = permutation_steps(arena, text_list_join(arena, spec->permutations, " "));
    LIST_FOREACH (entry, entries) {
        const SpecStep *step = spec_step(spec, *entry);
        if (step)
            used[step - spec->steps.items] = true;
    }
    return used;
}

static void print_block(GString *text, const char *label, const char *sql) {
    if (sql)
        g_string_append_printf(text, "%s {%s%s%s}\n", label, sql[0] == '\n' ? "" : " ", sql,
                               g_str_has_suffix(sql, "\n") ? "" : " ");
}

static const char *print_sessions(Arena *arena, const Spec *spec) {
    g_autoptr(GString) text = g_string_new(NULL);
    const bool *used = steps_in_use(arena, spec);
    for (int index = 0; index < spec->sessions.count; index++) {
        const SpecSession *session = &spec->sessions.items[index];
        g_autoptr(GString) steps = g_string_new(NULL);
        LIST_FOREACH (step, spec->steps)
            if (step->session == index && used[step - spec->steps.items])
                print_block(steps, arena_printf(arena, "step %s", step->name), step->sql);
        if (steps->len == 0)
            continue;
        g_string_append_printf(text, "session %s\n", session->name);
        print_block(text, "setup", session->setup);
        g_string_append(text, steps->str);
        print_block(text, "teardown", session->teardown);
        g_string_append_c(text, '\n');
    }
    return arena_strdup(arena, text->str);
}

const char *spec_print(Arena *arena, const Spec *spec) {
    g_autoptr(GString) text = g_string_new(NULL);
    LIST_FOREACH (setup, spec->setups)
        print_block(text, "setup", *setup);
    print_block(text, "teardown", spec->teardown);
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", print_sessions(arena, spec));
    LIST_FOREACH (permutation, spec->permutations)
        g_string_append_printf(text, "permutation %s\n", *permutation);
    return arena_strdup(arena, text->str);
}

static bool mentions(Arena *arena, const char *sql, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    return regex_matches(sql, arena_printf(arena, "(?i)\\b%s\\b", escaped));
}

TextList spec_idle_objects(Arena *arena, const Spec *spec) {
    const char *sessions = print_sessions(arena, spec);
    TextList statements = statements_of(arena, text_list_join(arena, spec->setups, ";\n"));
    TextList idle = {0};
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        Effect effect = effect_of(arena, &statement);
        if (effect.kind == EFFECT_CREATE && effect.made.count > 0 && *effect.made.items[0] &&
            !mentions(arena, sessions, effect.made.items[0]))
            text_list_add(arena, &idle, effect.made.items[0]);
    }
    return idle;
}

/* A DROP of several things loses only the one. NULL if nothing is left. */
static const char *statement_without(Arena *arena, const char *text, const char *name) {
    PsqlStatement statement = statement_read(arena, text);
    int at = statement_at(&statement, 0, "drop") ? statement_find_outer(&statement, 0, name) : -1;
    if (at > 0 && statement_at(&statement, at + 1, ","))
        return statement_splice(arena, &statement, at, at + 2, "");
    if (at > 0 && statement_at(&statement, at - 1, ","))
        return statement_splice(arena, &statement, at - 1, at + 1, "");
    return mentions(arena, text, name) ? NULL : text;
}

static const char *block_without(Arena *arena, const char *block, TextList names) {
    TextList statements = statements_of(arena, block);
    TextList kept = {0};
    LIST_FOREACH (statement, statements) {
        const char *text = *statement;
        LIST_FOREACH (name, names)
            text = text ? statement_without(arena, text, *name) : NULL;
        if (text)
            LIST_PUSH(arena, &kept, text);
    }
    if (kept.count <= 1)
        return kept.count > 0 ? kept.items[0] : NULL;
    return arena_printf(arena, "\n  %s\n", text_list_join(arena, kept, "\n  "));
}

Spec spec_without_objects(Arena *arena, const Spec *spec, TextList names) {
    Spec smaller = *spec;
    smaller.setups = (TextList){0};
    LIST_FOREACH (setup, spec->setups) {
        const char *block = block_without(arena, *setup, names);
        if (block)
            LIST_PUSH(arena, &smaller.setups, block);
    }
    smaller.teardown = spec->teardown ? block_without(arena, spec->teardown, names) : NULL;
    return smaller;
}
