#include "base/language.h"

#include "base/embedded.h"

struct Language {
    const char *code;
    const char *catalog; /* NULL for English, in which the messages are written */
    const char *names;   /* a regular expression for those of its locales */
};

static const Language LANGUAGES[] = {
    {"en", NULL, "^(en|C|POSIX)([-_.@]|$)"},
    {"zh_CN", "zh_CN.mo", "^zh([-_](CN|SG|Hans)\\b.*|[.@].*)?$"},
};

extern const EmbeddedFile CATALOGS[];

static _Thread_local const Language *in_use = LANGUAGES;
static _Thread_local bool avoids_flags;

const Language *language_find(const char *name) {
    return TABLE_FIND(language, LANGUAGES,
                      g_regex_match_simple(language->names, name, G_REGEX_CASELESS, 0));
}

const Language *language_of_locale(void) {
    return language_find(g_get_language_names()[0]) ?: LANGUAGES;
}

void language_use(const Language *language) {
    in_use = language;
}

const Language *language_in_use(void) {
    return in_use;
}

const char *language_code(const Language *language) {
    return language->code;
}

void language_avoid_flags(void) {
    avoids_flags = true;
}

const char *flags_or_plain(const char *with_flags, const char *plain) {
    return avoids_flags ? plain : with_flags;
}

/* A compiled catalog has two tables of lengths and offsets, sorted by the messages in the first. */
enum { COUNT_AT = 8, MESSAGES_AT = 12, TRANSLATIONS_AT = 16, ENTRY_BYTES = 8 };

static size_t number_at(const char *catalog, size_t offset) {
    guint32 number = 0;
    memcpy(&number, catalog + offset, sizeof number);
    return number;
}

static const char *text_at(const char *catalog, size_t table, size_t index) {
    size_t entry = number_at(catalog, table) + index * ENTRY_BYTES;
    return catalog + number_at(catalog, entry + sizeof(guint32));
}

const char *language_translate(const char *message) {
    if (!in_use->catalog || !message || !*message)
        return message;
    const char *catalog = embedded_find(CATALOGS, in_use->catalog)->bytes;
    for (size_t low = 0, high = number_at(catalog, COUNT_AT); low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(message, text_at(catalog, MESSAGES_AT, middle));
        if (order == 0)
            return text_at(catalog, TRANSLATIONS_AT, middle);
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return message;
}

/* Chinese has one form for all counts, so a catalog's rule for plurals need not be read. */
const char *count_of(Arena *arena, int64_t count, const char *one, const char *many) {
    const char *translated = language_translate(one);
    g_autoptr(GString) text = g_string_new(translated != one || count == 1 ? translated : many);
    g_string_replace(text, "%s", arena_printf(arena, "%" G_GINT64_FORMAT, count), 1);
    return arena_strdup(arena, text->str);
}

const char *sentences_join(Arena *arena, TextList sentences) {
    g_autoptr(GString) text = g_string_new(NULL);
    LIST_FOREACH (sentence, sentences) {
        if (text->len > 0 && (guchar)text->str[text->len - 1] <= '~')
            g_string_append_c(text, ' ');
        g_string_append(text, *sentence);
    }
    return arena_strdup(arena, text->str);
}
