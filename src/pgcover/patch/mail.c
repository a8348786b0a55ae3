/* GMime would take each line that starts with "From " for a new mail, and git escapes none. */
#include "pgcover/patch/mail.h"

#include "base/regex.h"
#include "pgcover/patch/mime.h"
#include "pgcover/patch/text.h"

enum { MOST_NESTING = 8, HASH_LENGTH = 40 };

typedef struct {
    Arena *arena;
    PatchMailList *mails;
    Error *error;
    int depth; /* of mail attached to mail */
} Mailbox;

static TextList lines_from(TextList lines, int first) {
    return (TextList){lines.items + first, lines.count - first};
}

static bool starts_field(const char *line) {
    size_t length = strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_");
    return length > 0 && line[length] == ':';
}

/* Fields alone up to an empty line, and among them a subject or a sender. */
static bool starts_with_header(TextList lines) {
    bool is_mail = false;
    for (int i = 0; i < lines.count && *lines.items[i]; i++) {
        if (!starts_field(lines.items[i]) && !(i > 0 && strchr(" \t", *lines.items[i])))
            return false;
        is_mail = is_mail || regex_matches(lines.items[i], "(?i)^(Subject|From):");
    }
    return is_mail;
}

static const char *read_hash(Arena *arena, const char *text) {
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return length >= HASH_LENGTH && strspn(text, "0") < length ? arena_strndup(arena, text, length)
                                                               : NULL;
}

static bool starts_log_entry(Arena *arena, TextList lines) {
    return lines.count > 1 && read_hash(arena, text_after(lines.items[0], "commit ")) &&
           starts_field(lines.items[1]);
}

static bool starts_mail(TextList lines) {
    return text_after(lines.items[0], "From ") && starts_with_header(lines_from(lines, 1));
}

/* Of `git log -p`: a header, the message indented by four spaces, the diff. Gives its length. */
static int read_log_entry(Mailbox *box, TextList lines) {
    Arena *arena = box->arena;
    int length = 1;
    while (length < lines.count && !starts_log_entry(arena, lines_from(lines, length)))
        length++;
    int start = 1;
    while (start < length && *lines.items[start - 1])
        start++;
    int end = start;
    for (; end < length && strchr(" ", *lines.items[end]); end++)
        lines.items[end] = text_after(lines.items[end], "    ") ?: lines.items[end];
    LIST_PUSH(arena, box->mails,
              (PatchMail){.hash = read_hash(arena, text_after(lines.items[0], "commit ")),
                          .subject = start < end ? lines.items[start] : "",
                          .message = text_join(arena, lines, start + 1, end),
                          .body = text_join(arena, lines, end, length)});
    return length;
}

/* git puts "---" and a summary between a message, which may quote a diff, and its own diff. */
static void read_summary(Arena *arena, PatchMail *mail) {
    TextList found =
        regex_find_all(arena, mail->body,
                       "^(---\n(?: \\S.*\\|.*\n)++ \\d+ files? changed"
                       "(?:, (\\d{1,8}) insertions?\\(\\+\\))?(?:, (\\d{1,8}) deletions?)?.*\n)");
    if (found.count == 0)
        return;
    const char *summary = strstr(mail->body, found.items[0]);
    mail->changed_lines = (int)(g_ascii_strtoll(found.items[1], NULL, 10) +
                                g_ascii_strtoll(found.items[2], NULL, 10));
    mail->message = arena_strndup(arena, mail->body, summary - mail->body);
    mail->body = summary + strlen(found.items[0]);
}

static bool read_mails(Mailbox *box, const char *text);

static void add_mail(Mailbox *box, const char *hash, const MimeMessage *message) {
    Arena *arena = box->arena;
    g_autoptr(GString) body = g_string_new(NULL);
    LIST_FOREACH (part, message->parts) {
        Mailbox inner = {arena, box->mails, box->error, box->depth + 1};
        if (!(part->is_mail || text_after(part->text, "From ")) || !read_mails(&inner, part->text))
            g_string_append_printf(body, "%s%s", part->text,
                                   g_str_has_suffix(part->text, "\n") ? "" : "\n");
    }
    PatchMail mail = {
        hash, regex_replace_all(arena, message->subject, "(?i)^(?:\\[[^]]*\\]|Re:| )++", ""),
        .body = arena_strdup(arena, body->str)};
    if (hash)
        read_summary(arena, &mail);
    /* The diff in git's cover letter is that from the last version of the series. */
    if (!hash || !regex_matches(message->subject, "^\\[[^]]*\\b0+/\\d+\\]"))
        LIST_PUSH(arena, box->mails, mail);
}

/* Gives its length. A patch that is attached as it is does not end it. */
static int read_mail(Mailbox *box, TextList lines) {
    Arena *arena = box->arena;
    const char *envelope = text_after(lines.items[0], "From ");
    int first = envelope != NULL;
    int end = 1;
    while (end < lines.count && *lines.items[end])
        end++;
    MimeMessage message;
    if (!mime_parse(arena, text_join(arena, lines, first, end), &message, box->error))
        return lines.count;
    const char *closing = message.boundary ? arena_printf(arena, "--%s--", message.boundary) : NULL;
    while (closing && end < lines.count && !text_after(lines.items[end], closing))
        end++;
    while (end < lines.count && !starts_mail(lines_from(lines, end)))
        end++;
    if (mime_parse(arena, text_join(arena, lines, first, end), &message, box->error))
        add_mail(box, read_hash(arena, envelope), &message);
    return end;
}

/* False if the text is neither mail nor a log. */
static bool read_mails(Mailbox *box, const char *text) {
    TextList lines = text_lines(box->arena, text + strspn(text, "\r\n"));
    bool is_log = starts_log_entry(box->arena, lines);
    if (lines.count == 0 || (!is_log && !starts_mail(lines) && !starts_with_header(lines)))
        return false;
    while (lines.count > 0 && box->depth < MOST_NESTING)
        lines = lines_from(lines, (is_log ? read_log_entry : read_mail)(box, lines));
    return true;
}

bool mail_split(Arena *arena, const char *text, PatchMailList *mails, Error *error) {
    if (!read_mails(&(Mailbox){arena, mails, error}, text))
        LIST_PUSH(arena, mails, (PatchMail){.subject = "", .body = text});
    return error->kind == ERROR_NONE;
}
