#include "diagnose/invalid/draft.h"

#include "base/source.h"
#include "base/spelling.h"
#include "diagnose/invalid/tokens.h"
#include "engine/sqlite/text.h"
#include "engine/staging/stage_text.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { QUOTED_BYTES = 60, LISTED_NAMES = 12 };

/* Short words are too much alike for a looser match to mean anything. */
enum { SHORTEST_PART = 3, SHORTEST_WITH_TWO_TYPOS = 5 };

static ErrorCode symptom_code(const Error *refusal) {
    if (refusal->kind == ERROR_SYSTEM || refusal->code == ERROR_VALUE_TOO_LARGE)
        return ERROR_SYSTEM;
    switch (refusal->code) {
    case ERROR_NONE:
    case ERROR_UNMODELLED:
    case ERROR_SECOND_STATEMENT:
    case ERROR_TOO_COMPLEX:
    case ERROR_SUBQUERY_ROWS:
        return ERROR_INPUT;
    default:
        return refusal->code;
    }
}

void draft_set_symptom(Draft *draft, const Error *refusal) {
    int length = draft->source->length;
    draft->symptom = (Symptom){symptom_code(refusal), refusal->code == ERROR_OUT_OF_TIME,
                               arena_strdup(draft->arena, refusal->message),
                               /* Our binder gives the very place, which says more than a name. */
                               refusal->source ? "" : arena_strdup(draft->arena, refusal->subject),
                               MIN(refusal->span.start, length), refusal->source != NULL};
    /* SQLite blames no byte where the text ends too soon. */
    if (refusal->code == ERROR_SYNTAX && draft_sqlite_says(draft, "incomplete input"))
        draft->symptom.offset = length;
}

bool draft_sqlite_says(const Draft *draft, const char *words) {
    return dialect_has(draft->dialect, IS_EMBEDDED) && strstr(draft->symptom.message, words);
}

void draft_read(Draft *draft, Arena *scratch) {
    const Dialect *dialect = draft->dialect;
    Span all = source_span(draft->source);
    if (lex(draft->arena, dialect, draft->source, all, &draft->tokens, &draft->lexing))
        draft->syntax = parse_statements(draft->arena, dialect, draft->source, &(Error){0});
    if (draft->syntax)
        draft->scopes = resolve_names(scratch, draft->catalog, draft->syntax, RESOLVE_ALL);
    draft->blamed = draft->symptom.offset < 0 ? -1 : token_after(draft, draft->symptom.offset);
}

void draft_offer(Draft *draft, Repair repair) {
    LIST_PUSH(draft->arena, &draft->offers, repair);
}

void draft_offer_text(Draft *draft, const char *text, Repair repair) {
    repair.remedy = SAY(draft, _("Write `%s`."), text);
    repair.edits = draft_replace(draft, repair.span, text);
    draft_offer(draft, repair);
}

void draft_offer_placeholder(Draft *draft, Repair repair) {
    repair.cost = COST_PLACEHOLDER;
    repair.placeholder = true;
    repair.edits = draft_replace(draft, repair.span, "(NULL)");
    draft_offer(draft, repair);
}

bool draft_has_placeholder(const Draft *draft) {
    for (; draft->parent; draft = draft->parent)
        if (draft->repair->placeholder)
            return true;
    return false;
}

/* A repair that moves text, or builds on it, has that text in one of the spans that it replaced. */
static Span find_moved(const Draft *draft, Span span, Span otherwise) {
    const char *fragment = draft_text(draft, span);
    const char *before = draft->parent->source->text;
    LIST_FOREACH (edit, draft->repair->edits) {
        const char *found =
            g_strstr_len(before + edit->span.start, edit->span.end - edit->span.start, fragment);
        if (found)
            return (Span){(int)(found - before), (int)(found - before) + span.end - span.start};
    }
    return otherwise;
}

/* The edits are in order. */
Span draft_trace_back(const Draft *draft, Span span) {
    int shift = 0;
    LIST_FOREACH (edit, draft->repair->edits) {
        int start = edit->span.start + shift;
        Span written = {start, start + (int)strlen(edit->text)};
        shift = written.end - edit->span.end;
        if (span.start < span.end && span_contains(written, span))
            return find_moved(draft, span, edit->span);
    }
    return edits_trace_back(draft->repair->edits, span);
}

const char *draft_text(const Draft *draft, Span span) {
    return print_span(draft->arena, draft->source, span);
}

const char *draft_quote(const Draft *draft, Span span) {
    return source_quote(draft->arena, draft->source, span, QUOTED_BYTES);
}

const char *draft_name(const Draft *draft, const char *name) {
    /* print_name quotes whatever any engine might refuse; people want as few quotes as will do. */
    const Dialect *dialect = draft->dialect;
    bool plain = *name && !g_ascii_isdigit(*name);
    for (const char *at = name; *at; at++)
        plain = plain && (g_ascii_isalnum(*at) || *at == '_' || (*at & 0x80)) &&
                !(dialect_has(dialect, FOLDS_NAMES) && g_ascii_isupper(*at));
    if (plain && dialect_has(dialect, IS_EMBEDDED) && !word_is_reserved(name) &&
        !sqlite_is_keyword(name))
        return name;
    return respell_name(draft->arena, dialect, name);
}

const char *draft_string(const Draft *draft, const char *text) {
    g_autoptr(GString) inside = g_string_new(text);
    g_string_replace(inside, "'", "''", 0);
    return SAY(draft, "'%s'", inside->str);
}

const char *draft_keywords(const Draft *draft, const char *sql) {
    return edit_keywords(draft->arena, draft->source, sql);
}

const char *draft_list(const Draft *draft, TextList names, bool are_choices) {
    TextList quoted = {0};
    for (int i = 0; i < MIN(names.count, LISTED_NAMES); i++)
        LIST_PUSH(draft->arena, &quoted, SAY(draft, "`%s`", names.items[i]));
    if (names.count < 2)
        return names.count > 0 ? quoted.items[0] : "";
    const char *last = names.count > LISTED_NAMES
                           ? SAY(draft, _("%d more"), names.count - LISTED_NAMES)
                           : quoted.items[--quoted.count];
    return SAY(draft, are_choices ? _("%s or %s") : _("%s and %s"),
               text_list_join(draft->arena, quoted, _(", ")), last);
}

static bool is_solid(char letter) {
    return g_ascii_isalnum(letter) || (letter && strchr("_'\"", letter)) || (letter & 0x80);
}

EditList draft_replace(const Draft *draft, Span span, const char *text) {
    const char *old = draft->source->text;
    bool before = *text && span.start > 0 && g_ascii_isalpha(*text) &&
                  (is_solid(old[span.start - 1]) || old[span.start - 1] == ')');
    bool after = *text && g_ascii_isalnum(text[strlen(text) - 1]) && is_solid(old[span.end]);
    EditList edits = {0};
    edits_replace(draft->arena, &edits, span,
                  SAY(draft, "%s%s%s", before ? " " : "", text, after ? " " : ""));
    return edits;
}

EditList draft_insert(const Draft *draft, int at, const char *text) {
    return draft_replace(draft, (Span){at, at}, text);
}

EditList draft_remove(const Draft *draft, Span span) {
    const char *old = draft->source->text;
    EditList edits = {0};
    if (span.start > 0 && is_solid(old[span.start - 1]) && is_solid(old[span.end]))
        edits_replace(draft->arena, &edits, span, " ");
    else if (span.start > 0 && !g_ascii_isspace(old[span.start - 1]) && old[span.start - 1] != '(')
        edits_replace(draft->arena, &edits, span, "");
    else
        edits_remove(draft->arena, &edits, draft->source, span);
    return edits;
}

EditList draft_both(const Draft *draft, EditList first, EditList second) {
    EditList both = {0};
    LIST_APPEND(draft->arena, &both, first);
    LIST_APPEND(draft->arena, &both, second);
    return both;
}

static bool has_only_letters_of(const char *written, const char *meant) {
    for (const char *at = written; *at; at++)
        if (!strchr(meant, g_ascii_tolower(*at)) && !strchr(meant, g_ascii_toupper(*at)))
            return false;
    return true;
}

int typo_cost(const char *written, const char *meant) {
    Spelling spelling = {.written = written};
    spelling_offer(&spelling, meant);
    if (!spelling.best || (spelling.distance > 1 && strlen(written) < SHORTEST_WITH_TWO_TYPOS))
        return -1;
    /* Letters are more often dropped, doubled or swapped than made up, and the first is seldom. */
    return COST_CERTAIN + 5 * spelling.distance + !has_only_letters_of(written, meant) +
           (g_ascii_tolower(*written) != g_ascii_tolower(*meant));
}

static char *letters_of(const char *name) {
    char *letters = g_utf8_strdown(name, -1);
    char *end = letters;
    for (const char *at = letters; *at; at++)
        if (g_ascii_isalnum(*at) || (*at & 0x80))
            *end++ = *at;
    *end = '\0';
    return letters;
}

bool names_alike(const char *a, const char *b) {
    g_autofree char *left = letters_of(a);
    g_autofree char *right = letters_of(b);
    return *left && strcmp(left, right) == 0;
}

static bool is_plural_of(const char *plural, const char *singular) {
    size_t length = strlen(singular);
    if (strncmp(plural, singular, length) == 0)
        return strcmp(plural + length, "s") == 0 || strcmp(plural + length, "es") == 0;
    return singular[length - 1] == 'y' && strncmp(plural, singular, length - 1) == 0 &&
           strcmp(plural + length - 1, "ies") == 0;
}

/* "dept" for "department": the same start, and the other letters in order. */
static bool abbreviates(const char *part, const char *full) {
    if (strlen(part) < SHORTEST_PART || strncmp(part, full, 2) != 0)
        return false;
    for (; *full && *part; full++)
        part += *part == *full;
    return !*part;
}

/* "name" in "emp_name" or "EmpName", but not "age" in "wage". */
static bool is_last_word_of(const char *part, const char *whole) {
    size_t length = strlen(part);
    if (length < 2 || strlen(whole) <= length)
        return false;
    const char *tail = whole + strlen(whole) - length;
    return g_ascii_strcasecmp(tail, part) == 0 &&
           (!g_ascii_isalnum(tail[-1]) || (g_ascii_isupper(*tail) && g_ascii_islower(tail[-1])));
}

int misnaming_cost(const char *written, const char *meant) {
    g_autofree char *left = letters_of(written);
    g_autofree char *right = letters_of(meant);
    if (!*left || !*right)
        return -1;
    if (strcmp(left, right) == 0)
        return COST_CERTAIN + 1;
    if (is_plural_of(left, right) || is_plural_of(right, left))
        return COST_CERTAIN + 2;
    /* A Chinese character is a word, so changing one is no slip. */
    int slip = g_str_is_ascii(written) ? typo_cost(written, meant) : -1;
    if (slip >= 0)
        return slip;
    bool related = is_last_word_of(written, meant) || is_last_word_of(meant, written) ||
                   abbreviates(left, right) || abbreviates(right, left);
    return related ? COST_FAIR + 5 : -1;
}
