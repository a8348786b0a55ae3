/* Characters that only look like SQL's, and what comes along when a query is pasted. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

typedef enum { LIKE_QUOTE, LIKE_PUNCTUATION, LIKE_SPACE, LIKE_ONE_WORD, LIKENESSES } Likeness;

/* Those that Unicode's compatibility form does not already turn into ASCII. */
static const struct {
    const char *written;
    const char *meant;
} LOOKALIKES[] = {
    {"、", ","},    {"。", "."},      {"−", "-"},     {"–", "-"},     {"—", "-"},
    {"≠", "<>"},    {"≥", ">="},      {"≤", "<="},    {"×", "*"},     {"÷", "/"},
    {"\u200B", ""}, {"\u200C", ""},   {"\u200D", ""}, {"\u2060", ""}, {"\uFEFF", ""},
    {"\u00AD", ""}, {"\u2028", " "},  {"&gt;", ">"},  {"&lt;", "<"},  {"&nbsp;", " "},
    {"&#39;", "'"}, {"&quot;", "\""},
};

static const char SINGLE_QUOTES[] = "‘’‚‛′´＇";
static const char DOUBLE_QUOTES[] = "“”„″＂«»「」";

typedef struct {
    Draft *draft;
    const char *text;
    TextList names;
    struct {
        EditList edits;
        Span first;
    } found[LIKENESSES];
} Scan;

static bool is_among(const char *letters, const char *at) {
    return (*at & 0x80) && g_utf8_strchr(letters, -1, g_utf8_get_char(at));
}

static int letter_end(const char *text, int at) {
    return (int)(g_utf8_next_char(text + at) - text);
}

static void note(Scan *scan, Likeness likeness, Span span, const char *meant) {
    if (scan->found[likeness].edits.count == 0)
        scan->found[likeness].first = span;
    edits_replace(scan->draft->arena, &scan->found[likeness].edits, span, meant);
}

/* An apostrophe inside a word, as in O’Brien, closes nothing. */
static bool closes(const char *text, int at, const char *family, char plain) {
    return (text[at] == plain || is_among(family, text + at)) &&
           !(g_ascii_isalpha(text[at - 1]) && g_ascii_isalpha(text[letter_end(text, at)]));
}

/* Text that starts with a curly quote. Returns its end. */
static int scan_curly(Scan *scan, int start) {
    const char *text = scan->text;
    bool single = is_among(SINGLE_QUOTES, text + start);
    int inside = letter_end(text, start);
    int at = inside;
    while (text[at] &&
           !closes(text, at, single ? SINGLE_QUOTES : DOUBLE_QUOTES, single ? '\'' : '"'))
        at = letter_end(text, at);
    if (!text[at]) {
        note(scan, LIKE_QUOTE, (Span){start, inside}, single ? "'" : "\"");
        return inside;
    }
    const char *content = draft_text(scan->draft, (Span){inside, at});
    Span whole = {start, letter_end(text, at)};
    note(scan, LIKE_QUOTE, whole,
         !single && names_find(scan->names, content) ? SAY(scan->draft, "\"%s\"", content)
                                                     : draft_string(scan->draft, content));
    return whole.end;
}

/* Text that starts with a plain quote may still end with a curly one. Returns its end. */
static int scan_plain(Scan *scan, int start) {
    const char *text = scan->text;
    char quote = text[start];
    const char *plain = strchr(text + start + 1, quote);
    if (plain && !g_ascii_isalnum(plain[1]))
        return (int)(plain - text) + 1;
    const char *family = quote == '\'' ? SINGLE_QUOTES : DOUBLE_QUOTES;
    int end = plain ? (int)(plain - text) : (int)strlen(text);
    for (int at = start + 1; at < end; at = letter_end(text, at)) {
        if (quote != '`' && closes(text, at, family, quote)) {
            note(scan, LIKE_QUOTE, (Span){at, letter_end(text, at)}, SAY(scan->draft, "%c", quote));
            return letter_end(text, at);
        }
    }
    return end + (plain != NULL);
}

/* A name in the schema may well hold full-width brackets. */
static int name_end(const Scan *scan, int at) {
    int end = at;
    LIST_FOREACH (name, scan->names)
        if (!g_str_is_ascii(*name) && strncmp(scan->text + at, *name, strlen(*name)) == 0)
            end = MAX(end, at + (int)strlen(*name));
    return end;
}

static int scan_letter(Scan *scan, int at) {
    const char *here = scan->text + at;
    for (size_t i = 0; i < G_N_ELEMENTS(LOOKALIKES); i++) {
        Span span = {at, at + (int)strlen(LOOKALIKES[i].written)};
        if (strncmp(here, LOOKALIKES[i].written, span.end - at) != 0)
            continue;
        bool invisible = LOOKALIKES[i].meant[0] <= ' ';
        note(scan, invisible ? LIKE_SPACE : LIKE_PUNCTUATION, span, LOOKALIKES[i].meant);
        return span.end;
    }
    Span span = {at, letter_end(scan->text, at)};
    g_autofree char *plain = g_utf8_normalize(here, span.end - at, G_NORMALIZE_NFKC);
    if ((*here & 0x80) && plain && strlen(plain) == 1)
        note(scan, *plain == ' ' ? LIKE_SPACE : LIKE_PUNCTUATION, span,
             arena_strdup(scan->draft->arena, plain));
    return span.end;
}

/* Whether the letter at `at` is one of a script that needs no spaces to show where a word ends. */
static bool is_foreign_letter(const char *at) {
    return at && (*at & 0x80) && g_unichar_isalpha(g_utf8_get_char_validated(at, -1));
}

static bool is_sql_word(const Scan *scan, const char *word, bool is_last) {
    return is_keyword(word) || (is_last && is_function_name(scan->draft, word));
}

/* Parts a run of ASCII into keywords, names and numbers, the longest first. NULL if it is not. */
static const char *part_words(const Scan *scan, const char *run, bool *has_keyword) {
    Arena *arena = scan->draft->arena;
    TextList words = {0};
    while (*run) {
        size_t length = strlen(run);
        char *word = arena_strdup(arena, run);
        while (length > 0 && !is_sql_word(scan, word, !run[length]) &&
               !names_find(scan->names, word) && word[strspn(word, G_CSET_DIGITS)])
            word[--length] = '\0';
        if (length == 0)
            return NULL;
        *has_keyword |= is_keyword(word);
        LIST_PUSH(arena, &words, word);
        run += length;
    }
    return text_list_join(arena, words, " ");
}

/* As in SELECT姓名FROM学生. Returns the end of the run of ASCII that starts at `at`. */
static int scan_run(Scan *scan, int at) {
    enum { LONGEST_RUN = 60 };
    const char *text = scan->text;
    Span span = {at, at + (int)strspn(text + at, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")};
    bool before = is_foreign_letter(g_utf8_find_prev_char(text, text + at));
    bool after = is_foreign_letter(text + span.end);
    bool has_keyword = false;
    const char *words = (before || after) && span.end - at <= LONGEST_RUN
                            ? part_words(scan, draft_text(scan->draft, span), &has_keyword)
                            : NULL;
    if (words && has_keyword)
        note(scan, LIKE_ONE_WORD, span,
             SAY(scan->draft, "%s%s%s", before ? " " : "", words, after ? " " : ""));
    return span.end;
}

static int comment_end(const char *text, int at) {
    if (strncmp(text + at, "--", 2) == 0)
        return (int)(strchrnul(text + at, '\n') - text);
    const char *close = strncmp(text + at, "/*", 2) == 0 ? strstr(text + at, "*/") : NULL;
    return close ? (int)(close - text) + 2 : at;
}

static int scan_next(Scan *scan, int at) {
    const char *here = scan->text + at;
    int end = MAX(comment_end(scan->text, at), name_end(scan, at));
    if (end > at)
        return end;
    if (strchr("'\"`", *here))
        return scan_plain(scan, at);
    if (is_among(SINGLE_QUOTES, here) || is_among(DOUBLE_QUOTES, here))
        return scan_curly(scan, at);
    if (g_ascii_isalnum(*here) || *here == '_')
        return scan_run(scan, at);
    return (*here & 0x80) || *here == '&' ? scan_letter(scan, at) : at + 1;
}

static Repair describe(const Draft *draft, Likeness likeness, Span span, const char *meant) {
    const char *written = draft_text(draft, span);
    if (likeness == LIKE_ONE_WORD)
        return (Repair){
            "SQL-004",
            span,
            COST_CERTAIN,
            SAY(draft, _("`%s` runs into the name beside it."), written),
            _("A name may have letters of any script, so only a space or a sign ends it."),
            _("Put a space on each side of every keyword."),
            .anywhere = true};
    Repair repair = {"SQL-060", span, COST_CERTAIN, .anywhere = true,
                     .cause =
                         _("Word processors, web pages and input methods put such characters in. "
                           "SQL's own punctuation is plain ASCII.")};
    if (likeness == LIKE_QUOTE) {
        repair.message =
            SAY(draft, _("The quotes of `%s` are not plain ones."), draft_quote(draft, span));
        repair.remedy = _("Retype the quotes as plain ones.");
    } else if (likeness == LIKE_SPACE) {
        repair.message = *written == '&'
                             ? SAY(draft, _("`%s` is HTML for a space."), written)
                             : SAY(draft, _("There is an invisible character here, U+%04X."),
                                   g_utf8_get_char(written));
        repair.remedy = *meant ? _("Use ordinary spaces.") : _("Remove it.");
    } else {
        repair.message = SAY(draft, _("`%s` is not the `%s` that SQL knows."), written, meant);
        repair.remedy = _("Retype it, and any others like it, in ASCII.");
    }
    return repair;
}

void repair_characters(Draft *draft) {
    if (g_str_is_ascii(draft->source->text) && !strchr(draft->source->text, '&'))
        return;
    Scan scan = {draft, draft->source->text, names_in_schema(draft)};
    for (int at = 0; at < draft->source->length;)
        at = scan_next(&scan, at);
    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        EditList edits = scan.found[likeness].edits;
        if (edits.count == 0)
            continue;
        Repair repair = describe(draft, likeness, scan.found[likeness].first, edits.items[0].text);
        repair.edits = edits;
        draft_offer(draft, repair);
    }
}

/* What each group of the pattern matches is replaced. */
static const struct {
    const char *pattern;
    const char *replacement;
    const char *message;
    const char *remedy;
} WRAPPINGS[] = {
    {"(?s)\\A(.*?```(?:(?i)sql\\w*|mysql|postgres\\w*)?[ \\t]*\\r?\\n?).*?(\\s*```.*)?\\z", "",
     N_("The query is inside a Markdown fence."), N_("Keep only what is between the backquotes.")},
    {"\\A\\s*(`)(?i:select|with)\\b[^`]*(`);?\\s*\\z", "", N_("The whole query is in backquotes."),
     N_("Remove them.")},
    {"\\A\\s*(\")(?i:select|with)\\b[^\"]*(\");?\\s*\\z", "", N_("The whole query is in quotes."),
     N_("Remove them.")},
    {"(?m)^( *(?:sqlite>|mysql>|SQL>|\\w+[=-]#|\\w+=>|\\.\\.\\.>|->) ?)", "",
     N_("A shell's prompt was copied with the query."), N_("Remove the prompts.")},
    {"(?m)(?:^[ \\t]*|[ \\t;](?=(?:#|//) ))(#|//)", "--",
     N_("A comment does not start like this here."), N_("Start it with `--`.")},
};

void repair_wrapping(Draft *draft) {
    const char *text = draft->source->text;
    if (!strpbrk(text, "`\">#/"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(WRAPPINGS); i++) {
        g_autoptr(GRegex) regex = g_regex_new(WRAPPINGS[i].pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        EditList edits = {0};
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            Span span = {0};
            for (int group = 1; group < g_match_info_get_match_count(match); group++)
                if (g_match_info_fetch_pos(match, group, &span.start, &span.end))
                    edits_replace(draft->arena, &edits, span, WRAPPINGS[i].replacement);
        }
        if (edits.count > 0)
            draft_offer(draft, (Repair){"SQL-060", edits.items[0].span, COST_CERTAIN,
                                        _(WRAPPINGS[i].message), .remedy = _(WRAPPINGS[i].remedy),
                                        .edits = edits, .anywhere = true});
    }
}
