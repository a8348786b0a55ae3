#include "patch/mail.h"

#include "base/source.h"
#include "patch/text.h"

#include <string.h>

enum { MOST_NESTING = 8, HASH_LENGTH = 40 };

typedef struct {
    Arena *arena;
    LetterList letters;
    int depth;
} Mailbox;

/* Headers */

static size_t field_name_length(const char *line) {
    size_t length = strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_");
    return line[length] == ':' ? length : 0;
}

static bool continues_field(const char *line) {
    return *line == ' ' || *line == '\t';
}

/* The unfolded value of a field of the header that starts `lines`; "" if there is none. */
static const char *header_field(Arena *arena, TextList lines, const char *name) {
    for (int i = 0; i < lines.count && *lines.items[i]; i++) {
        size_t length = field_name_length(lines.items[i]);
        if (length != strlen(name) || g_ascii_strncasecmp(lines.items[i], name, length) != 0)
            continue;
        int end = i + 1;
        while (end < lines.count && continues_field(lines.items[end]))
            end++;
        const char *value = text_join(arena, lines, i, end) + length + 1;
        return text_on_one_line(arena, value, strlen(value));
    }
    return "";
}

static TextList slice(TextList lines, int from, int to) {
    return (TextList){lines.items + MIN(from, to), MAX(to - from, 0)};
}

static int header_length(TextList lines) {
    int length = 0;
    while (length < lines.count && *lines.items[length])
        length++;
    return length;
}

static bool starts_with_header(Arena *arena, TextList lines) {
    for (int i = 0; i < lines.count && *lines.items[i]; i++)
        if (!field_name_length(lines.items[i]) && !(i > 0 && continues_field(lines.items[i])))
            return false;
    return *header_field(arena, lines, "Subject") || *header_field(arena, lines, "From");
}

/* Such as the charset in `text/plain; charset="utf-8"`; "" if there is none. */
static const char *field_parameter(Arena *arena, const char *value, const char *name) {
    const char *found = strcasestr(value, arena_printf(arena, "%s=", name));
    if (!found)
        return "";
    found += strlen(name) + 1;
    bool quoted = *found == '"';
    return arena_strndup(arena, found + quoted, strcspn(found + quoted, quoted ? "\"" : "; "));
}

/* Encodings */

static size_t unquote_printable(char *text) {
    char *out = text;
    for (const char *p = text; *p; p++) {
        if (*p == '=' && g_ascii_isxdigit(p[1]) && g_ascii_isxdigit(p[2])) {
            *out++ = (char)(g_ascii_xdigit_value(p[1]) * 16 + g_ascii_xdigit_value(p[2]));
            p += 2;
        } else if (*p == '=' && p[1 + strspn(p + 1, " \t")] == '\n') {
            p = strchr(p, '\n');
        } else {
            *out++ = *p;
        }
    }
    return out - text;
}

/* `encoding` is told by its first letter: base64 or quoted-printable. Overwrites `text`. */
static const char *decode(Arena *arena, char *text, char encoding, const char *charset) {
    size_t size = 0;
    if (g_ascii_tolower(encoding) == 'q')
        size = unquote_printable(text);
    else if (strlen(text) > 1)
        g_base64_decode_inplace(text, &size);
    size_t converted_size = 0;
    g_autofree char *converted =
        *charset ? g_convert(text, (gssize)size, "UTF-8", charset, NULL, &converted_size, NULL)
                 : NULL;
    if (converted && !source_wide_encoding(text, size)) {
        text = converted;
        size = converted_size;
    }
    const Source *source = source_decode(arena, "", text, size, &(Error){0});
    return source ? source->text : text_mend(arena, text, size);
}

/* Resolves each =?charset?encoding?text?= */
static const char *decode_words(Arena *arena, const char *value) {
    g_autoptr(GString) text = g_string_new(NULL);
    while (*value) {
        const char *mark = text_after(value, "=?") ? strchr(value + 2, '?') : NULL;
        const char *end = mark && mark[1] && mark[2] == '?' ? strchr(mark + 3, '?') : NULL;
        if (!end || end[1] != '=') {
            g_string_append_c(text, *value++);
            continue;
        }
        char *word = g_strdelimit(arena_strndup(arena, mark + 3, end - mark - 3), "_", ' ');
        const char *charset = arena_strndup(arena, value + 2, mark - value - 2);
        g_string_append(text, decode(arena, word, mark[1], charset));
        value = end + 2 + (text_after(end + 2, " =?") != NULL);
    }
    return text_on_one_line(arena, text->str, text->len);
}

static const char *clean_subject(const char *subject) {
    for (;;) {
        subject += strspn(subject, " ");
        if (*subject == '[' && strchr(subject, ']'))
            subject = strchr(subject, ']') + 1;
        else if (g_ascii_strncasecmp(subject, "Re:", 3) == 0)
            subject += 3;
        else
            return subject;
    }
}

/* Mail */

static bool read_letters(Mailbox *box, const char *text);
static void read_part(Mailbox *box, TextList lines, GString *body);

static void read_multipart(Mailbox *box, TextList lines, const char *boundary, GString *body) {
    int start = -1;
    for (int i = 0; i <= lines.count; i++) {
        const char *rest = i < lines.count ? text_after(lines.items[i], boundary) : "";
        if (!rest || rest[strspn(rest, "- \t")])
            continue;
        if (start >= 0)
            read_part(box, slice(lines, start, i), body);
        start = *rest == '-' ? -1 : i + 1;
    }
}

/* Appends the text of a mail or of one of its parts, each of which starts with a header. */
static void read_part(Mailbox *box, TextList lines, GString *body) {
    Arena *arena = box->arena;
    const char *type = header_field(arena, lines, "Content-Type");
    const char *encoding = header_field(arena, lines, "Content-Transfer-Encoding");
    const char *boundary = field_parameter(arena, type, "boundary");
    TextList content = slice(lines, header_length(lines) + 1, lines.count);
    if (box->depth == MOST_NESTING || strcasestr(type, "text/html") || strcasestr(type, "image/"))
        return;
    box->depth++;
    if (*boundary) {
        read_multipart(box, content, arena_printf(arena, "--%s", boundary), body);
    } else {
        char *raw = text_join(arena, content, 0, content.count);
        bool encoded = strcasestr(encoding, "base64") || strcasestr(encoding, "quoted-printable");
        const char *text =
            encoded ? decode(arena, raw, *encoding, field_parameter(arena, type, "charset")) : raw;
        bool may_be_mail = text_after(text, "From ") || strcasestr(type, "message/rfc822");
        if (!may_be_mail || !read_letters(box, text))
            g_string_append_printf(body, "%s%s", text, g_str_has_suffix(text, "\n") ? "" : "\n");
    }
    box->depth--;
}

static const char *read_hash(Arena *arena, const char *text) {
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return length >= HASH_LENGTH && strspn(text, "0") < length ? arena_strndup(arena, text, length)
                                                               : NULL;
}

/* git puts "---" and a summary between a message, which may quote a diff, and its own diff. */
static void read_summary(Arena *arena, Letter *letter) {
    g_autoptr(GRegex) summary =
        g_regex_new("^---\n(?: \\S.*\\|.*\n)++ \\d+ files? changed"
                    "(?:, (\\d{1,8}) insertions?\\(\\+\\))?(?:, (\\d{1,8}) deletions?)?.*\n",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(summary, letter->body, 0, &match))
        return;
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    for (char **count = parts + 1; *count; count++)
        letter->changed_lines += (int)g_ascii_strtoll(*count, NULL, 10);
    letter->message = g_strstrip(arena_strndup(arena, letter->body, start));
    letter->body += end;
}

static void read_mail(Mailbox *box, TextList lines) {
    Arena *arena = box->arena;
    const char *envelope = text_after(lines.items[0], "From ");
    if (envelope)
        lines = slice(lines, 1, lines.count);
    g_autoptr(GString) body = g_string_new(NULL);
    read_part(box, lines, body);
    const char *subject = decode_words(arena, header_field(arena, lines, "Subject"));
    Letter letter = {.hash = read_hash(arena, envelope),
                     .subject = clean_subject(subject),
                     .body = arena_strdup(arena, body->str)};
    if (letter.hash)
        read_summary(arena, &letter);
    /* The diff in git's cover letter is that from the last version of the series. */
    if (!letter.hash || !g_regex_match_simple("^\\[[^]]*\\b0+/\\d+\\]", subject, 0, 0))
        LIST_PUSH(arena, &box->letters, letter);
}

/* An entry of `git log -p`: a header, the message indented by four spaces, and the diff. */
static void read_log_entry(Mailbox *box, TextList lines) {
    Arena *arena = box->arena;
    int start = MIN(header_length(lines) + 1, lines.count);
    int end = start;
    for (; end < lines.count && strchr(" ", *lines.items[end]); end++)
        lines.items[end] = text_after(lines.items[end], "    ") ?: lines.items[end];
    LIST_PUSH(arena, &box->letters,
              (Letter){.hash = read_hash(arena, text_after(lines.items[0], "commit ")),
                       .subject = start < end ? lines.items[start] : "",
                       .message = g_strstrip(text_join(arena, lines, start + 1, end)),
                       .body = text_join(arena, lines, end, lines.count)});
}

static bool starts_log_entry(Arena *arena, TextList lines) {
    return lines.count > 1 && read_hash(arena, text_after(lines.items[0], "commit ")) &&
           field_name_length(lines.items[1]);
}

static bool starts_mail(Arena *arena, TextList lines) {
    return lines.count > 1 && text_after(lines.items[0], "From ") &&
           starts_with_header(arena, slice(lines, 1, lines.count));
}

/* The line that ends the parts of the mail that starts `lines`; NULL if it has none. */
static const char *closing_boundary(Arena *arena, TextList lines) {
    const char *type = header_field(arena, lines, "Content-Type");
    const char *boundary = field_parameter(arena, type, "boundary");
    return *boundary ? arena_printf(arena, "--%s--", boundary) : NULL;
}

/* How many lines the first letter has. A patch that is attached as it is does not end it. */
static int letter_length(Arena *arena, TextList lines, bool (*starts)(Arena *, TextList)) {
    const char *closing = closing_boundary(arena, lines);
    int length = 1;
    while (closing && length < lines.count && !text_after(lines.items[length], closing))
        length++;
    while (length < lines.count && !starts(arena, slice(lines, length, lines.count)))
        length++;
    return length;
}

/* False if the text is neither mail nor a log. */
static bool read_letters(Mailbox *box, const char *text) {
    Arena *arena = box->arena;
    TextList lines = text_lines(arena, text + strspn(text, "\r\n"));
    bool is_log = starts_log_entry(arena, lines);
    if (lines.count == 0 ||
        (!is_log && !starts_mail(arena, lines) && !starts_with_header(arena, lines)))
        return false;
    while (lines.count > 0) {
        int length = letter_length(arena, lines, is_log ? starts_log_entry : starts_mail);
        (is_log ? read_log_entry : read_mail)(box, slice(lines, 0, length));
        lines = slice(lines, length, lines.count);
    }
    return true;
}

LetterList mail_split(Arena *arena, const char *text) {
    Mailbox box = {arena};
    if (!read_letters(&box, text))
        LIST_PUSH(arena, &box.letters, (Letter){.subject = "", .body = text, .verbatim = true});
    return box.letters;
}
