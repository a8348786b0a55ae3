#include "app/cli/command.h"

#include "base/language.h"
#include "engine/schemas/reading.h"

#include <sys/stat.h>

bool invocation_open_output(Invocation *invocation) {
    return invocation->output.stream ||
           output_open(&invocation->output, invocation->output_path, &invocation->error);
}

bool invocation_wants(const Invocation *invocation, const char *format) {
    return invocation->format && strcmp(invocation->format, format) == 0;
}

bool invocation_lacks(Invocation *invocation, const char *wanted) {
    error_set(&invocation->error, ERROR_INPUT, "%s needs %s", invocation->command->name, wanted);
    return error_hint(&invocation->error, "for example: %s", invocation->command->example);
}

bool invocation_fail_usage(Invocation *invocation, const char *wanted) {
    Arena *arena = invocation->arena;
    return invocation_lacks(invocation,
                            arena_printf(arena, "%s, but got %s", wanted,
                                         counted(arena, invocation->arguments.count, "argument")));
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool invocation_may_write(Invocation *invocation, const char *path) {
    LIST_FOREACH (file, invocation->files)
        if (path && *file != path && is_same_file(path, *file))
            return error_set(&invocation->error, ERROR_INPUT,
                             "the output would replace the input %s", path);
    return true;
}

/* The shared options that are not kept as they were typed. */
typedef struct {
    const char *format;
    const char *dialect;
    const char *timeout;
    const char *seed;
    const char *encoding;
    const char *language;
} Texts;

static bool check_encoding(const char *name, Error *error) {
    /* After a slash, iconv takes options that drop or replace what it cannot read. */
    bool is_plain = *name && !strchr(name, '/');
    g_autofree char *probe = is_plain ? g_convert("", 0, "UTF-8", name, NULL, NULL, NULL) : NULL;
    if (probe)
        return true;
    error_set(error, ERROR_INPUT, "--encoding takes a name such as windows-1252 or gbk, not `%s`",
              name);
    return error_hint(error, "`iconv --list` shows them all");
}

static bool settle_language(const char *name, Error *error) {
    const Language *language = name ? language_find(name) : language_of_locale();
    if (language)
        language_use(language);
    return language || error_set(error, ERROR_INPUT, "--lang takes en or zh, not `%s`", name);
}

static void settle_engine(Invocation *invocation) {
    if (g_strcmp0(invocation->engine_address, "none") == 0)
        invocation->engine_address = NULL;
    else
        invocation->throwaways = throwaways_new();
    const Dialect *kind = throwaway_dialect(invocation->engine_address);
    invocation->dialect = invocation->dialect ?: kind;
    /* With --dialect postgres16, `postgres` means that release. */
    if (kind && kind == dialect_get(invocation->dialect->id))
        invocation->engine_address = invocation->dialect->full_name;
    if (!invocation->dialect && invocation->arguments.count > 0)
        invocation->dialect = schema_address_dialect(invocation->arguments.items[0]);
    if (!invocation->dialect && !invocation->engine_address)
        invocation->dialect = dialect_get(SQLITE);
}

static bool read_shared(Invocation *invocation, const Texts *texts) {
    const Command *command = invocation->command;
    Error *error = &invocation->error;
    g_auto(GStrv) formats = g_strsplit(command->formats, "|", -1);
    if (texts->format && !g_strv_contains((const char *const *)formats, texts->format))
        return error_set(error, ERROR_INPUT, "--format takes %s, not `%s`", command->formats,
                         texts->format);
    invocation->format =
        arena_strdup(invocation->arena, texts->format ? texts->format : formats[0]);
    invocation->encoding = texts->encoding ? texts->encoding : "UTF-8";
    if (texts->encoding && !check_encoding(texts->encoding, error))
        return false;
    if (command->options & OPTION_LANGUAGE && !settle_language(texts->language, error))
        return false;

    invocation->dialect = texts->dialect ? dialect_find(texts->dialect) : NULL;
    if (texts->dialect && !invocation->dialect)
        return error_set(error, ERROR_INPUT, "--dialect takes sqlite, postgres or mysql, not `%s`",
                         texts->dialect) ||
               error_hint(error, "or one server: postgres13 to postgres18, mysql8 or mariadb");
    settle_engine(invocation);

    char *rest = NULL;
    invocation->format_given = texts->format != NULL;
    invocation->dialect_given = texts->dialect != NULL;
    invocation->timeout_given = texts->timeout != NULL;
    invocation->timeout = texts->timeout ? g_ascii_strtod(texts->timeout, &rest) : DEFAULT_TIMEOUT;
    if ((rest && *rest) || !(invocation->timeout > 0))
        return error_set(error, ERROR_INPUT,
                         "--timeout takes a positive number of seconds, not `%s`", texts->timeout);

    int64_t seed = 1;
    bool has_seed = parse_number("--seed", texts->seed, 0, INT64_MAX, &seed, error);
    invocation->seed = (uint64_t)seed;
    return has_seed;
}

static void print_help(const Invocation *invocation, const GOptionEntry *options) {
    const Command *command = invocation->command;
    g_auto(GStrv) forms = g_strsplit(command->usage, "\n", -1);
    for (char **form = forms; *form; form++)
        printf("%-6s sqlattest %s %s\n", form == forms ? "Usage:" : "", command->name, *form);
    printf("\n%s\n\nOptions:\n", command->summary);
    options_print(invocation->arena, options, stdout);
    printf("\nExample:\n  %s\n", command->example);
}

bool invocation_parse(Invocation *invocation, const GOptionEntry *own) {
    Arena *arena = invocation->arena;
    Texts texts = {0};
    /* In the order of SharedOption. */
    const GOptionEntry shared[] = {
        TEXT_OPTION("dialect", &texts.dialect, "NAME", "One of sqlite|postgres|mysql (sqlite)"),
        TEXT_OPTION("engine", &invocation->engine_address, "ADDRESS",
                    "postgres, mysql, none, or an address such as postgresql://user@host/db"),
        TEXT_OPTION("timeout", &texts.timeout, "SECONDS", "The time limit (10)"),
        TEXT_OPTION("seed", &texts.seed, "N", "The seed of the random search (1)"),
        TEXT_OPTION("format", &texts.format, "NAME",
                    arena_printf(arena, "One of %s (text)", invocation->command->formats)),
        OUTPUT_OPTION(&invocation->output_path, "FILE", "Write to a file"),
        TEXT_OPTION("encoding", &texts.encoding, "NAME",
                    "That of files which are not Unicode, such as windows-1252 or gbk"),
        SWITCH_OPTION("lenient", &invocation->lenient,
                      "For textbook exercises: no errors, exact arithmetic, no extreme values"),
        TEXT_OPTION("lang", &texts.language, "NAME", "One of en|zh (that of the locale)"),
    };
    OptionList taken = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (invocation->command->options & (1U << i))
            LIST_PUSH(arena, &taken, shared[i]);
    LIST_PUSH(arena, &taken,
              (GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &invocation->wants_help,
                             "Show this help"});
    LIST_PUSH(arena, &taken, (GOptionEntry){0});
    const GOptionEntry *options = options_join(arena, own, taken.items);
    if (!options_parse(arena, options, invocation->argc, invocation->argv, &invocation->arguments,
                       &invocation->error))
        return false;
    if (invocation->wants_help) {
        print_help(invocation, options);
        return false;
    }
    invocation->files = options_files(arena, options);
    int from_stdin = 0;
    LIST_FOREACH (argument, invocation->arguments) {
        from_stdin += strcmp(*argument, "-") == 0;
        LIST_PUSH(arena, &invocation->files, *argument);
    }
    return read_shared(invocation, &texts) &&
           invocation_may_write(invocation, invocation->output_path) &&
           (from_stdin <= 1 || error_set(&invocation->error, ERROR_INPUT,
                                         "only one file can be `-`, the standard input"));
}

void write_json(FILE *stream, json_t *json) {
    json_dumpf(json, stream, JSON_ENCODE_ANY);
    fputc('\n', stream);
    json_decref(json);
}
