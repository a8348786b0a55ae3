#include "base/regex.h"

/* By default the byte 0x85 ends a line too, and many a letter in UTF-8 holds it. */
#define FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF)

bool regex_matches(const char *text, const char *pattern) {
    return g_regex_match_simple(pattern, text, FLAGS, 0);
}

TextList regex_find_all(Arena *arena, const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int groups = g_regex_get_capture_count(regex);
    TextList found = {0};
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        for (int group = MIN(groups, 1); group <= groups; group++) {
            g_autofree char *part = g_match_info_fetch(match, group);
            LIST_PUSH(arena, &found, arena_strdup(arena, part ? part : ""));
        }
    }
    return found;
}

const char *regex_find(Arena *arena, const char *text, const char *pattern) {
    TextList found = regex_find_all(arena, text, pattern);
    return found.count > 0 ? found.items[0] : NULL;
}

const char *regex_replace_all(Arena *arena, const char *text, const char *pattern,
                              const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, NULL);
    g_autofree char *replaced = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? arena_strdup(arena, replaced) : text;
}
