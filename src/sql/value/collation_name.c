/* What the names of collations mean in each dialect. */
#include "base/words.h"
#include "sql/value/collation.h"

/* A language's own order, where ICU has the rules that the engines use. */
typedef struct {
    const char *locale; /* ICU's; with no `@`, also PostgreSQL's */
    const char *code;   /* in MySQL's 0900 family */
    const char *word;   /* in MariaDB and in MySQL's older family */
} Language;

static const Language LANGUAGES[] = {
    {"und", "", ""},
    {"cs", "cs", "czech"},
    {"da", "da", NULL},
    {"de@collation=phonebook", "de_pb", "german2"},
    {"eo", "eo", "esperanto"},
    {"es", "es", "spanish"},
    {"es@collation=traditional", "es_trad", "spanish2"},
    {"et", "et", NULL},
    {"hr", "hr", NULL},
    {"hu", "hu", NULL},
    {"is", "is", NULL},
    {"pl", "pl", "polish"},
    {"ro", "ro", NULL},
    {"sk", "sk", "slovak"},
    {"sl", "sl", NULL},
    {"sv", "sv", NULL},
    {"tr", "tr", "turkish"},
    {"vi", "vi", NULL},
};

G_STATIC_ASSERT(G_N_ELEMENTS(LANGUAGES) <= COLLATION_MOST_LANGUAGES);

static const char LANGUAGES_WITHOUT_RULES[] = "und en de fr it nl pt";

const char *collation_locale(Collation collation) {
    return LANGUAGES[collation / COLLATION_LANGUAGE].locale;
}

Collation collation_default(const Dialect *dialect) {
    switch (dialect->id) {
    case SQLITE:
        return COLLATION_BINARY;
    case POSTGRES:
        return COLLATION_SETTING | COLLATION_EXACT;
    case MYSQL:
        return COLLATION_SETTING;
    }
    g_assert_not_reached();
}

static bool find_listed(const Dialect *dialect, const char *name, Collation *collation) {
    static const struct {
        unsigned dialects;
        const char *pattern;
        Collation collation;
    } LISTED[] = {
        {SQLITE | MYSQL, "binary", COLLATION_BINARY},
        {SQLITE, "nocase", COLLATION_NOCASE},
        {SQLITE, "rtrim", COLLATION_RTRIM},
        {POSTGRES, "c", COLLATION_BINARY},
        {POSTGRES, "c.utf*8", COLLATION_BINARY},
        {POSTGRES, "posix", COLLATION_BINARY},
        {POSTGRES, "ucs_basic", COLLATION_BINARY},
        {POSTGRES, "pg_c_utf8", COLLATION_BINARY},
        {POSTGRES, "default", COLLATION_SETTING | COLLATION_EXACT},
        {POSTGRES, "unicode", COLLATION_LINGUISTIC},
        {POSTGRES, "en_??", COLLATION_LINGUISTIC | COLLATION_SHIFTED},
        {POSTGRES, "en_??.utf*8", COLLATION_LINGUISTIC | COLLATION_SHIFTED},
        {MYSQL, "utf8*_0900_bin", COLLATION_BINARY},
        {MYSQL, "utf8*_nopad_bin", COLLATION_BINARY},
        {MYSQL, "utf8*_bin", COLLATION_RTRIM},
        {MYSQL, "utf8*_general_ci", COLLATION_GENERAL | COLLATION_PADS},
        {MYSQL, "utf8*_general_nopad_ci", COLLATION_GENERAL},
        {MYSQL, "utf8*_unicode_ci", COLLATION_UNICODE | COLLATION_PADS},
        {MYSQL, "utf8*_unicode_520_ci", COLLATION_UNICODE | COLLATION_PADS},
        {MYSQL, "utf8*_unicode_*nopad_ci", COLLATION_UNICODE},
        {MYSQL, "ascii_bin", COLLATION_RTRIM | COLLATION_ASCII},
        {MYSQL, "latin1_bin", COLLATION_RTRIM | COLLATION_ASCII},
        {MYSQL, "ascii_general_ci", COLLATION_GENERAL | COLLATION_PADS | COLLATION_ASCII},
        {MYSQL, "latin1_swedish_ci", COLLATION_GENERAL | COLLATION_PADS | COLLATION_ASCII},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LISTED); i++) {
        if (dialect_has(dialect, LISTED[i].dialects) &&
            g_pattern_match_simple(LISTED[i].pattern, name)) {
            *collation = LISTED[i].collation;
            return true;
        }
    }
    return false;
}

static bool with_language(const Language *language, Collation options, Collation *collation) {
    if (language)
        *collation = options | (Collation)(language - LANGUAGES) * COLLATION_LANGUAGE;
    return language != NULL;
}

/* de-x-icu, de-AT-x-icu, and the locale of a database that uses ICU: de-AT. */
static bool find_postgres_icu(const char *name, Collation *collation) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^([a-z]{2,3})(?:-(?!ca)[a-z]{2})?(?:-x-icu)?$", name, 0, 0);
    if (g_strv_length(parts) < 2)
        return false;
    const char *locale = word_in(parts[1], LANGUAGES_WITHOUT_RULES) ? "und" : parts[1];
    return with_language(TABLE_FIND(each, LANGUAGES, strcmp(each->locale, locale) == 0),
                         COLLATION_LINGUISTIC, collation);
}

static Collation sensitivity(const char *name) {
    return (strstr(name, "_as_") ? COLLATION_ACCENTS : 0) |
           (g_str_has_suffix(name, "_cs") ? COLLATION_CASE : 0);
}

/* utf8mb4_es_0900_ai_ci, utf8mb4_uca1400_spanish_nopad_as_cs, utf8mb4_spanish_ci. */
static bool find_mysql_family(const char *name, Collation *collation) {
    static const struct {
        const char *pattern; /* its one group is the language */
        bool by_code;
    } FAMILIES[] = {
        {"^utf8mb4_(\\w*?)_?0900_(?:ai_ci|as_ci|as_cs)$", true},
        {"^(?:utf8\\w*_)?uca1400_(\\w*?)_?(?:nopad_)?(?:ai_ci|as_ci|as_cs)$", false},
        {"^utf8(?:mb[34])?_([a-z2]+)_ci$", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++) {
        g_auto(GStrv) parts = g_regex_split_simple(FAMILIES[i].pattern, name, 0, 0);
        if (g_strv_length(parts) < 2)
            continue;
        bool by_code = FAMILIES[i].by_code;
        Collation padding = by_code || strstr(name, "nopad") ? 0 : COLLATION_PADS;
        return with_language(
            TABLE_FIND(each, LANGUAGES,
                       g_strcmp0(by_code ? each->code : each->word, parts[1]) == 0),
            COLLATION_UNICODE | padding | sensitivity(name), collation);
    }
    return false;
}

static bool find_by_language(const Dialect *dialect, const char *name, Collation *collation) {
    switch (dialect->id) {
    case SQLITE:
        return false;
    case POSTGRES:
        return find_postgres_icu(name, collation);
    case MYSQL:
        return find_mysql_family(name, collation);
    }
    g_assert_not_reached();
}

bool collation_find(const Dialect *dialect, const char *name, Collation *collation) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    Collation found = COLLATION_BINARY;
    if (!find_listed(dialect, lower, &found) && !find_by_language(dialect, lower, &found))
        return false;
    *collation = found;
    return true;
}
