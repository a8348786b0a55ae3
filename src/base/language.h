/*
 * Messages in the user's language, from gettext's catalogs in po/, which the program carries.
 *
 * libintl does not do the lookup: it takes one language for the whole process, and only from a
 * locale that is installed. Here each thread chooses its own, on any machine.
 */
#pragma once

#include "base/arena.h"

typedef struct Language Language;

/* For a name such as `zh`, `zh-CN` or `en_GB.UTF-8`. NULL if there are no messages in it. */
const Language *language_find(const char *name);
/* The one that LANGUAGE, LC_ALL, LC_MESSAGES or LANG asks for first; or else English. */
const Language *language_of_locale(void);

/* For this thread, which starts in English. */
void language_use(const Language *language);
const Language *language_in_use(void);
/* "en" or "zh_CN" */
const char *language_code(const Language *language);

/* The translation, which lasts for ever; or else `message` itself. NULL stays NULL. */
const char *language_translate(const char *message) __attribute__((format_arg(1)));

/* Translates a message. Make it a whole sentence, since other languages order its parts anew. */
#define _(message) language_translate(message)
/* Marks a message in a table, or one that is seldom shown, for `_` to translate where it is. */
#define N_(message) message

/* For this thread, whose reader has no command line. */
void language_avoid_flags(void);
/* The first wording, which names a flag or a variable; or the second, where those are avoided. */
const char *flags_or_plain(const char *with_flags, const char *plain)
    __attribute__((format_arg(1), format_arg(2)));

/* Translates the form that suits the count, and puts that in place of its %s. */
const char *count_of(Arena *arena, int64_t count, const char *one, const char *many);
/* Sentences, with a space between them where the language has one. */
const char *sentences_join(Arena *arena, TextList sentences);
