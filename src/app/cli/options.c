#include "app/cli/options.h"

#include "base/spelling.h"

GOptionEntry *options_join(Arena *arena, const GOptionEntry *first, const GOptionEntry *second) {
    OptionList list = {0};
    for (; first && first->long_name; first++)
        LIST_PUSH(arena, &list, *first);
    for (; second && second->long_name; second++)
        LIST_PUSH(arena, &list, *second);
    LIST_PUSH(arena, &list, (GOptionEntry){0});
    return list.items;
}

/* The message names the unknown option. */
static void suggest_option(const GOptionEntry *table, const char *message, Error *error) {
    const char *written = strstr(message, "--");
    g_autofree char *name = written ? g_strndup(written + 2, strcspn(written + 2, "=")) : NULL;
    Spelling spelling = {.written = name};
    for (; name && table->long_name; table++)
        spelling_offer(&spelling, table->long_name);
    if (spelling.best)
        error_hint(error, "did you mean `--%s`?", spelling.best);
}

bool options_parse(Arena *arena, const GOptionEntry *table, int argc, char **argv,
                   TextList *arguments, Error *error) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, table, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        error_set(error, ERROR_INPUT, "%s", problem->message);
        if (problem->code == G_OPTION_ERROR_UNKNOWN_OPTION)
            suggest_option(table, problem->message, error);
        return error_hint(error, "see sqlattest %s --help", argv[0]);
    }
    for (; table->long_name; table++) {
        if (table->arg == G_OPTION_ARG_FILENAME)
            arena_own(arena, *(char **)table->arg_data, g_free);
        else if (table->arg == G_OPTION_ARG_FILENAME_ARRAY)
            arena_own(arena, *(char ***)table->arg_data, (GDestroyNotify)g_strfreev);
    }
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--") != 0)
            LIST_PUSH(arena, arguments, argv[i]);
    return true;
}

TextList options_files(Arena *arena, const GOptionEntry *table) {
    TextList files = {0};
    for (; table->long_name; table++) {
        if (g_strcmp0(table->arg_description, "FILE") != 0)
            continue;
        char **paths = table->arg == G_OPTION_ARG_FILENAME_ARRAY
                           ? *(char ***)table->arg_data
                           : (char *[]){*(char **)table->arg_data, NULL};
        for (; paths && *paths; paths++)
            LIST_PUSH(arena, &files, *paths);
    }
    return files;
}

static const char *option_label(Arena *arena, const GOptionEntry *option) {
    const char *value = option->arg_description;
    return arena_printf(arena, "%s--%s%s%s",
                        option->short_name ? arena_printf(arena, "-%c, ", option->short_name) : "",
                        option->long_name, value ? " " : "", value ? value : "");
}

void options_print(Arena *arena, const GOptionEntry *table, FILE *stream) {
    int width = 0;
    for (const GOptionEntry *option = table; option->long_name; option++)
        width = MAX(width, (int)strlen(option_label(arena, option)));
    for (const GOptionEntry *option = table; option->long_name; option++)
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            fprintf(stream, "  %-*s  %s\n", width, option_label(arena, option),
                    option->description);
}

bool parse_number(const char *option, const char *text, int64_t least, int64_t most,
                  int64_t *number, Error *error) {
    return !text || g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           error_set(error, ERROR_INPUT,
                     "%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                     ", not `%s`",
                     option, least, most, text);
}
