/* GLib's tables of options, with values that live in an arena and help of our own. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

/* As file names, GLib takes the values as they are, whatever the locale. */
#define TEXT_OPTION(name, text, placeholder, help) \
    { name, 0, 0, G_OPTION_ARG_FILENAME, (void *)(text), help, placeholder }
#define OUTPUT_OPTION(text, placeholder, help) \
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)(text), help, placeholder }
#define REPEATED_OPTION(name, texts, placeholder, help)                                     \
    {                                                                                       \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)(texts), help "; may be repeated", \
            placeholder                                                                     \
    }
#define SWITCH_OPTION(name, is_on, help) \
    { name, 0, 0, G_OPTION_ARG_NONE, is_on, help, NULL }

typedef LIST(GOptionEntry) OptionList;

/* Each table ends with {0}. Either may be NULL. */
GOptionEntry *options_join(Arena *arena, const GOptionEntry *first, const GOptionEntry *second);

/*
 * Fills the options' variables, which must start as zero, and lists the other arguments. A text is
 * a `const char *`, and repeated ones a NULL-ended array of them. argv[0] is the command's name.
 */
bool options_parse(Arena *arena, const GOptionEntry *table, int argc, char **argv,
                   TextList *arguments, Error *error);

/* The values of the options whose placeholder is FILE. */
TextList options_files(Arena *arena, const GOptionEntry *table);

/* The man page and completions read this: two spaces precede the help, and a|b are choices. */
void options_print(Arena *arena, const GOptionEntry *table, FILE *stream);

/* A whole number. With no text, `number` keeps its default. */
bool parse_number(const char *option, const char *text, int64_t least, int64_t most,
                  int64_t *number, Error *error);
