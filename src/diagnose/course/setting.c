/* The values that a set's settings take. */
#include "diagnose/course/course.h"

const char *translations_pick(Translations translations) {
    const Translation *found = LIST_FIND(each, translations, each->language == language_in_use());
    found = found ?: LIST_FIND(each, translations, !each->language);
    return found ? found->text : translations.count > 0 ? translations.items[0].text : NULL;
}

bool setting_refuse(const CourseSetting *setting, const char *wanted, Error *error) {
    return error_set(error, ERROR_INPUT, "%s: `%s` takes %s, not `%s`", setting->file, setting->key,
                     wanted, setting->value);
}

bool setting_is_text(const CourseSetting *setting, const char *name) {
    return g_str_has_prefix(setting->key, name) && strchr(".", setting->key[strlen(name)]);
}

bool setting_read_text(Arena *arena, const CourseSetting *setting, Translations *texts,
                       Error *error) {
    const char *dot = strchr(setting->key, '.');
    const Language *language = dot ? language_find(dot + 1) : NULL;
    if (dot && !language)
        return error_set(error, ERROR_INPUT, "%s: the language of `%s` must be en or zh",
                         setting->file, setting->key);
    if (LIST_ANY(text, *texts, text->language == language))
        return error_set(error, ERROR_INPUT, "%s: `%s` is given twice", setting->file,
                         setting->key);
    if (*setting->value)
        LIST_PUSH(arena, texts, (Translation){language, setting->value});
    return true;
}

bool setting_read_number(const CourseSetting *setting, double most, double *number, Error *error) {
    char *rest = NULL;
    *number = g_ascii_strtod(setting->value, &rest);
    if (rest > setting->value && !*rest && *number >= 0 && *number <= most)
        return true;
    g_autofree char *wanted = g_strdup_printf("a number from 0 to %.0f, such as 0.5", most);
    return setting_refuse(setting, wanted, error);
}

bool setting_read_switch(const CourseSetting *setting, bool *is_on, Error *error) {
    *is_on = g_regex_match_simple("^(true|yes)$", setting->value, G_REGEX_CASELESS, 0);
    return *is_on || g_regex_match_simple("^(false|no)$", setting->value, G_REGEX_CASELESS, 0) ||
           setting_refuse(setting, "true or false", error);
}
