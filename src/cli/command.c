#include "cli/command.h"

#include "base/source.h"
#include "base/spelling.h"

#include <math.h>

static const double DEFAULT_TIMEOUT = 10;

bool parse_number(const char *option, const char *text, int64_t least, int64_t most,
                  int64_t *number, Error *error) {
    return g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           error_set(error, ERROR_INPUT,
                     "%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                     ", not `%s`",
                     option, least, most, text);
}

bool invocation_wants(const Invocation *invocation, const char *format) {
    return invocation->format && strcmp(invocation->format, format) == 0;
}

bool invocation_fail_usage(Invocation *invocation, const Command *command, const char *wanted) {
    error_set(&invocation->error, ERROR_INPUT, "%s needs %s, but got %d argument%s", command->name,
              wanted, invocation->arguments.count, invocation->arguments.count == 1 ? "" : "s");
    return error_hint(&invocation->error, "for example: %s", command->example);
}

typedef struct {
    char *format;
    char *output;
    char *dialect;
    char *timeout;
    char *seed;
    char *engine;
    char *encoding;
} Texts;

static void texts_clear(Texts *texts) {
    char *const all[] = {texts->format, texts->output, texts->dialect, texts->timeout,
                         texts->seed,   texts->engine, texts->encoding};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        g_free(all[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Texts, texts_clear)

static const char *keep(Invocation *invocation, const char *text) {
    return text ? arena_strdup(invocation->arena, text) : NULL;
}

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

static bool read_shared(Invocation *invocation, const Command *command, const Texts *texts) {
    Error *error = &invocation->error;
    g_auto(GStrv) formats = g_strsplit(command->formats, "|", -1);
    if (texts->format && !g_strv_contains((const char *const *)formats, texts->format))
        return error_set(error, ERROR_INPUT, "--format takes %s, not `%s`", command->formats,
                         texts->format);
    invocation->format = keep(invocation, texts->format ? texts->format : formats[0]);
    invocation->output_path = keep(invocation, texts->output);
    invocation->engine_address = keep(invocation, texts->engine);
    invocation->encoding = texts->encoding ? keep(invocation, texts->encoding) : "UTF-8";
    if (texts->encoding && !check_encoding(texts->encoding, error))
        return false;

    invocation->dialect = texts->dialect ? dialect_find(texts->dialect) : NULL;
    if (texts->dialect && !invocation->dialect)
        return error_set(error, ERROR_INPUT, "--dialect takes sqlite, postgres or mysql, not `%s`",
                         texts->dialect);
    if (!invocation->dialect && !texts->engine)
        invocation->dialect = dialect_get(SQLITE);

    char *rest = NULL;
    invocation->format_given = texts->format != NULL;
    invocation->dialect_given = texts->dialect != NULL;
    invocation->timeout_given = texts->timeout != NULL;
    invocation->timeout = texts->timeout ? g_ascii_strtod(texts->timeout, &rest) : DEFAULT_TIMEOUT;
    if ((rest && *rest) || !(invocation->timeout > 0))
        return error_set(error, ERROR_INPUT,
                         "--timeout takes a positive number of seconds, not `%s`", texts->timeout);

    int64_t seed = 1;
    bool has_seed = !texts->seed || parse_number("--seed", texts->seed, 0, INT64_MAX, &seed, error);
    invocation->seed = (uint64_t)seed;
    return has_seed;
}

bool invocation_parse(Invocation *invocation, const Command *command, const GOptionEntry *own,
                      int argc, char **argv) {
    g_auto(Texts) texts = {0};
    /* As file names, GLib takes the values as they are, whatever the locale. The order is that
     * of SharedOption. */
    const GOptionEntry shared[] = {
        {"dialect", 0, 0, G_OPTION_ARG_FILENAME, &texts.dialect,
         "sqlite (the default), postgres or mysql", "NAME"},
        {"engine", 0, 0, G_OPTION_ARG_FILENAME, &texts.engine,
         "A real engine to run on, such as postgresql://user@host/db", "ADDRESS"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &texts.timeout, "The time limit (10)", "SECONDS"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &texts.seed, "The seed of the random search (1)",
         "N"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &texts.format, command->formats, "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &texts.output, "Write to a file", "FILE"},
        {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &texts.encoding,
         "That of the files which are not Unicode, such as windows-1252 or gbk", "NAME"},
    };
    g_set_prgname(arena_printf(invocation->arena, "sqlattest %s", command->name));
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(
        context, arena_printf(invocation->arena, "Example:\n  %s\n", command->example));
    g_option_context_add_main_entries(context, own, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (command->options & (1U << i))
            g_option_context_add_main_entries(context, (GOptionEntry[]){shared[i], {0}}, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        error_set(&invocation->error, ERROR_INPUT, "%s", problem->message);
        return error_hint(&invocation->error, "see sqlattest %s --help", command->name);
    }
    int from_stdin = 0;
    for (int i = 1; i < argc; i++) {
        from_stdin += strcmp(argv[i], "-") == 0;
        if (strcmp(argv[i], "--") != 0)
            LIST_PUSH(invocation->arena, &invocation->arguments, argv[i]);
    }
    return read_shared(invocation, command, &texts) &&
           (from_stdin <= 1 || error_set(&invocation->error, ERROR_INPUT,
                                         "only one file can be `-`, the standard input"));
}

static bool is_sqlite_file(const char *path) {
    static const char MAGIC[] = "SQLite format 3";
    char start[sizeof MAGIC] = {0};
    /* Peeking at a pipe would eat its first bytes. */
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool matches = fread(start, 1, sizeof start, file) == sizeof start &&
                   memcmp(start, MAGIC, sizeof MAGIC) == 0;
    fclose(file);
    return matches;
}

const Source *invocation_read(Invocation *invocation, const char *path) {
    return source_read_as(invocation->arena, path, invocation->encoding, &invocation->error);
}

const Source *invocation_read_schema(Invocation *invocation, const char *path) {
    if (!is_sqlite_file(path))
        return invocation_read(invocation, path);
    const char *text = engine_read_sqlite_schema(invocation->arena, path, &invocation->error);
    return text ? source_decode(invocation->arena, path, text, strlen(text), &invocation->error)
                : NULL;
}

bool invocation_setup(Invocation *invocation, int queries, Setup *setup) {
    const char *const *paths = invocation->arguments.items;
    *setup =
        (Setup){.schema = invocation_read_schema(invocation, paths[0]), .seed = invocation->seed};
    for (int i = 0; i < queries && invocation->error.kind == ERROR_NONE; i++)
        setup->queries[i] = invocation_read(invocation, paths[1 + i]);
    if (invocation->engine_address && invocation->error.kind == ERROR_NONE)
        invocation->engine = engine_open(
            invocation->engine_address,
            deadline_after(MAX(invocation->timeout, DEFAULT_TIMEOUT), invocation->interrupted),
            &invocation->error);
    if (invocation->error.kind != ERROR_NONE)
        return false;
    setup->engine = invocation->engine;
    setup->dialect = invocation->dialect ? invocation->dialect : engine_dialect(invocation->engine);
    setup->deadline = deadline_after(invocation->timeout, invocation->interrupted);
    return true;
}

void write_json(FILE *stream, json_t *json) {
    json_dumpf(json, stream, JSON_ENCODE_ANY);
    fputc('\n', stream);
    json_decref(json);
}
