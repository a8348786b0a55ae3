/* Quotes that do not pair up, and text that has none. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

/* Guesses: a value is seldom long, so further ends, or more tokens, would only add wrong drafts. */
enum { MOST_ENDS = 4, LONGEST_BARE_TEXT = 12 };

/* A value ends before these. */
#define AFTER_VALUE "AND|OR|THEN|WHEN|ELSE|END|AS|JOIN|INNER|LEFT|" CLAUSE_WORDS "|" SET_OPERATORS

static const char PAIRED[] =
    N_("Text runs from one quote to the next, so a quote too few or too many "
       "turns the rest of the query inside out.");

static bool is_letter(char letter) {
    return g_ascii_isalnum(letter) || letter == '_' || (letter & 0x80);
}

static const char *word_at(const Draft *draft, int at) {
    int end = at;
    while (is_letter(draft->source->text[end]))
        end++;
    return draft_text(draft, (Span){at, end});
}

static const char *word_before(const Draft *draft, int at) {
    int start = at;
    while (start > 0 && is_letter(draft->source->text[start - 1]))
        start--;
    return draft_text(draft, (Span){start, at});
}

/* -1 if the quote is never closed. */
static int closing_quote(const Draft *draft, int open) {
    const char *text = draft->source->text;
    for (int at = open + 1; text[at]; at++) {
        bool escape =
            text[at] == '\\' && dialect_has(draft->dialect, BACKSLASH_ESCAPES) && text[at + 1];
        if (escape || (text[at] == text[open] && text[at + 1] == text[open]))
            at++;
        else if (text[at] == text[open])
            return at;
    }
    return -1;
}

static void offer_apostrophe(Draft *draft, int open, int close) {
    const char *text = draft->source->text;
    bool backslash = text[close - 1] == '\\';
    if (text[open] != '\'' || !(backslash || is_letter(text[close - 1])))
        return;
    const char *end = strchr(text + close + 1, '\'');
    Span apostrophe = {close - backslash, close + 1};
    Repair repair = {"SQL-075",
                     {open, end ? (int)(end - text) + 1 : close + 1},
                     COST_LIKELY - 1,
                     _("An apostrophe ends this text too soon."),
                     backslash ? _("A backslash does not escape a quote here.") : _(PAIRED),
                     _("Write the apostrophe twice."),
                     .anywhere = true};
    edits_replace(draft->arena, &repair.edits, apostrophe, "''");
    if (end)
        draft_offer(draft, repair);
}

static void offer_closing(Draft *draft, int open, Span place, int cost) {
    char quote = draft->source->text[open];
    Span value = {open, place.start};
    Repair repair = {
        "SQL-004",
        value,
        cost,
        SAY(draft, _("The quote that opens `%s` is not closed."), draft_quote(draft, value)),
        _(PAIRED),
        SAY(draft, _("Write `%s%c`."), draft_quote(draft, value), quote),
        .anywhere = true};
    edits_replace(draft->arena, &repair.edits, place, SAY(draft, "%c", quote));
    draft_offer(draft, repair);
}

/* The first few places where the value could end; the sooner, the likelier. */
static void offer_closings(Draft *draft, int open, int limit) {
    const char *text = draft->source->text;
    int offered = 0;
    int depth = 0;
    for (int at = open + 1; at <= limit && offered < MOST_ENDS; at++) {
        int next = at + (int)strspn(text + at, " \t");
        bool mismatched = text[at] && strchr("'\"`", text[at]) && text[at] != text[open] &&
                          !is_letter(text[at + 1]);
        bool line_ends = !text[next] || strchr("\r\n;", text[next]);
        bool ends = line_ends || (depth == 0 && strchr(",)", text[next])) ||
                    (next > at && is_one_of(word_at(draft, next), AFTER_VALUE)) ||
                    (text[open] != '\'' && strchr("=<>", text[next]));
        if (mismatched || (ends && at > open + 1 && !g_ascii_isspace(text[at - 1])))
            offer_closing(draft, open, (Span){at, at + mismatched}, COST_LIKELY + 2 * offered++);
        if (mismatched || line_ends)
            return;
        depth += (text[at] == '(') - (text[at] == ')');
    }
}

/* The value starts after a keyword, or after one of the signs in `stops`. */
static void offer_opening(Draft *draft, int close, const char *stops, int cost) {
    const char *text = draft->source->text;
    int start = close;
    for (int at = close; at > 0 && !strchr(stops, text[at - 1]); at--) {
        const char *word = text[at - 1] == ' ' ? word_before(draft, at - 1) : "";
        start = text[at - 1] == ' ' ? start : at - 1;
        if (is_one_of(word, AFTER_VALUE "|LIKE|BY|BETWEEN"))
            break;
    }
    Span value = {start, close + 1};
    Repair repair = {"SQL-004",
                     value,
                     cost,
                     SAY(draft, _("`%s` has no opening quote."), draft_quote(draft, value)),
                     _(PAIRED),
                     SAY(draft, _("Write `%c%s`."), text[close], draft_quote(draft, value)),
                     .anywhere = true};
    edits_insert(draft->arena, &repair.edits, start, SAY(draft, "%c", text[close]));
    if (start < close)
        draft_offer(draft, repair);
}

/* A quote at the very end is as likely one too many, unless it follows a value. */
static void offer_removal(Draft *draft, int at) {
    const char *text = draft->source->text;
    Span span = {at, at + 1};
    bool follows_word =
        at > 0 && is_letter(text[at - 1]) && !is_one_of(word_before(draft, at), "ASC|DESC");
    if (!text[span.end + strspn(text + span.end, " \t\r\n;")])
        draft_offer(draft,
                    (Repair){"SQL-004", span, follows_word ? COST_LIKELY + 1 : COST_LIKELY - 1,
                             _("This quote has no partner."), _(PAIRED), _("Remove it."),
                             .edits = draft_remove(draft, span), .anywhere = true});
}

/* A closing quote that is typed twice stands for a quote in the text, and closes nothing. */
static void offer_undoubling(Draft *draft, int open, int limit) {
    const char *text = draft->source->text;
    const char *twice = g_strstr_len(text + open + 2, MAX(0, limit - open - 2),
                                     SAY(draft, "%c%c", text[open], text[open]));
    if (!twice || is_letter(twice[2]))
        return;
    Span span = {(int)(twice - text), (int)(twice - text) + 2};
    draft_offer(draft,
                (Repair){"SQL-004", span, COST_LIKELY - 2, _("The closing quote is typed twice."),
                         _("Two quotes stand for one inside the text, which therefore goes on."),
                         _("Remove one."),
                         .edits = draft_remove(draft, (Span){span.start + 1, span.end}),
                         .anywhere = true});
}

/* Whether the quote is hard against the end of a word that no quote may follow. */
static bool looks_closing(const Draft *draft, int at) {
    const char *word = word_before(draft, at);
    const char *text = draft->source->text;
    bool is_prefix = strlen(word) == 1 && strchr("xXeEnN", *word) && text[at] == '\'' &&
                     !strchr(" ;)", text[at + 1]);
    if (*word || at == 0)
        return *word && !word_is_reserved(word) && !is_prefix;
    int next = at + 1 + (int)strspn(text + at + 1, " \t\r\n");
    bool ends_value =
        !text[next] || strchr(");", text[next]) || is_one_of(word_at(draft, next), AFTER_VALUE);
    return strchr("%.", text[at - 1]) || (ends_value && !strchr(" \t\n(,=<>|", text[at - 1]));
}

static bool looks_opening(const Draft *draft, int at) {
    const char *word = word_at(draft, at + 1);
    return *word ? !is_one_of(word, AFTER_VALUE) : draft->source->text[at + 1] == '%';
}

/* Numbers and names that run together, as in 10B or 2nd, stop the lexer. */
static void offer_unreadable(Draft *draft) {
    Span span = draft->lexing.span;
    if (!draft->lexing.kind || !g_ascii_isdigit(draft->source->text[span.start]))
        return;
    const char *written = draft_text(draft, span);
    const char *name = names_find(names_in_schema(draft), written);
    int digits = (int)strspn(written, "0123456789.");
    const char *meant = name ? draft_name(draft, name)
                        : word_is_reserved(written + digits)
                            ? SAY(draft, "%.*s %s", digits, written, written + digits)
                            : draft_string(draft, written);
    draft_offer_text(draft, meant,
                     (Repair){name ? "SQL-059" : "SQL-010", span, COST_FAIR,
                              SAY(draft, _("`%s` is neither a number nor a name."), written),
                              .anywhere = true});
}

/* Pairs the quotes as the engine does, up to the first pair that looks wrong. */
void repair_quotes(Draft *draft) {
    const char *text = draft->source->text;
    offer_unreadable(draft);
    for (int at = 0; text[at]; at++) {
        if (text[at] == '-' && text[at + 1] == '-')
            at = (int)(strchrnul(text + at, '\n') - text) - 1;
        else if (text[at] == '/' && text[at + 1] == '*' && strstr(text + at, "*/"))
            at = (int)(strstr(text + at, "*/") - text) + 1;
        if (!strchr("'\"`", text[at]))
            continue;
        int close = closing_quote(draft, at);
        bool backward = looks_closing(draft, at);
        if (close >= 0 && !backward && !looks_opening(draft, close)) {
            at = close;
            continue;
        }
        if (close < 0)
            offer_removal(draft, at);
        if (backward) {
            offer_opening(draft, at, "=<>(,\n'\"", COST_LIKELY);
            offer_opening(draft, at, "=<>\n'\"", COST_LIKELY + 2);
            if (!draft->lexing.kind && close >= 0 && !looks_opening(draft, close))
                at = close;
            else
                return;
            continue;
        }
        if (close >= 0)
            offer_apostrophe(draft, at, close);
        offer_undoubling(draft, at, close < 0 ? draft->source->length : close);
        offer_closings(draft, at, close < 0 ? draft->source->length : close);
        return;
    }
}

static bool starts_value(const Draft *draft, int at) {
    if (sees(draft, at - 1, COMPARISONS "|LIKE|GLOB"))
        return true;
    int open = find_behind(draft, at, "");
    return sees(draft, at - 1, "(|,") && sees(draft, open, "(") && sees(draft, open - 1, "IN") &&
           !sees(draft, open + 1, "SELECT|WITH");
}

/* Text of several tokens with no quotes, such as New York, %son or 10:30. */
void repair_bare_text(Draft *draft) {
    int first = draft->blamed;
    while (first > 0 && first > draft->blamed - LONGEST_BARE_TEXT && !starts_value(draft, first))
        first--;
    if (first <= 0 || !starts_value(draft, first))
        return;
    int end = find_ahead(draft, first, ",|" AFTER_VALUE);
    bool is_pattern = sees(draft, first - 1, "LIKE|GLOB");
    if (end - first < 2 || end - first > LONGEST_BARE_TEXT || end + is_pattern <= draft->blamed)
        return;
    TextList names = names_in_schema(draft);
    bool has_word = is_pattern;
    for (int at = first; at < end; at++) {
        const Token *token = token_at(draft, at);
        bool is_word = token->kind == TOKEN_WORD;
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_QUOTED_NAME ||
            sees(draft, at, "(|*|+|BY|ON|IS|IN|LIKE|BETWEEN|NULL|" COMPARISONS) ||
            (is_word && !is_pattern &&
             (at == first ? text_list_has(names, token->text)
                          : sees(draft, at - 1, ".|-|/") && names_find(names, token->text))))
            return;
        has_word |= (is_word && at == first) || *token->text == ':';
    }
    Span span = tokens_span(draft, first, end);
    const char *quoted = draft_string(draft, draft_text(draft, span));
    if (has_word && !strchr(quoted, '\n'))
        draft_offer_text(
            draft, quoted,
            (Repair){"SQL-010", span, COST_FAIR - 1,
                     SAY(draft, _("The text `%s` has no quotes."), draft_quote(draft, span)),
                     _("Without quotes, words are read as names and signs as operators.")});
}
