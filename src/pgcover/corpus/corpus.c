#include "pgcover/corpus/corpus.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/cluster/workspace.h"
#include "pgcover/corpus/synthetic_rows.h"
#include "pgcover/psql/quote.h"
#include "pgcover/trial/statement.h"

typedef struct {
    Arena *arena;
    Corpus *corpus;
    PsqlScreenMode screen;
} Reader;

static const char *read_in(Arena *arena, const Corpus *corpus, const char *folder,
                           const char *name) {
    return file_read(arena, arena_printf(arena, "%s/%s/%s", corpus->root, folder, name));
}

/* The words of each line that starts so. A backslash continues a line. */
static TextList words_after(Arena *arena, const char *text, const char *start) {
    TextList values =
        regex_find_all(arena, text ?: "", arena_printf(arena, "^%s((?:\\\\\\n|.)*)", start));
    return regex_find_all(arena, text_list_join(arena, values, " "), "[^\\s\\\\]+");
}

/* The words of a variable, but for those that make would have to expand. */
static TextList makefile_words(Arena *arena, const char *makefile, const char *variable) {
    TextList words = words_after(arena, makefile, arena_printf(arena, "%s\\s*[+:]?=", variable));
    TextList plain = {0};
    LIST_FOREACH (word, words) {
        const char *path = strstr(*word, "$(top_srcdir)/");
        if (path)
            LIST_PUSH(arena, &plain, strchr(path, '/') + 1);
        else if (strstr(*word, "=$(EXTENSION)"))
            LIST_PUSH(arena, &plain,
                      regex_replace_all(
                          arena, *word, "\\$.*",
                          regex_find(arena, makefile, "^EXTENSION\\s*:?=\\s*([\\w-]+)") ?: ""));
        else if (!strpbrk(*word, "$()"))
            LIST_PUSH(arena, &plain, *word);
    }
    return plain;
}

/* Before 15, pg_regress fills in paths in the files of input/. */
static const char *fill_in_paths(Arena *arena, const char *text, const char *folder) {
    const char *const PATHS[][2] = {
        {"@abs_srcdir@", path_join(arena, JAIL_CORPUS, folder)},
        {"@abs_builddir@", CORPUS_OUTPUT},
        {"@testtablespace@", CORPUS_OUTPUT "/testtablespace"},
        {"@libdir@", JAIL_TREE "/" MAIN_SUITE},
        {"@DLSUFFIX@", ".so"},
    };
    g_autoptr(GString) filled = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(PATHS); i++)
        g_string_replace(filled, PATHS[i][0], PATHS[i][1], 0);
    return arena_strdup(arena, filled->str);
}

static const char *portable_form(const Reader *reader, const char *folder, const PsqlUnit *unit,
                                 const char *text, const char *previous) {
    g_autoptr(Arena) scratch = arena_new();
    if (!g_utf8_validate(text, -1, NULL) || unit->kind == PSQL_UNIT_CONDITIONAL)
        return NULL;
    if (!psql_screen(scratch, text, reader->screen).reason)
        return strstr(text, "/opt/") || strstr(text, CORPUS_OUTPUT) ? NULL : text;
    PsqlStatement statement = statement_read(scratch, text);
    if (statement.tokens.count == 1 &&
        psql_command_in(text, statement.tokens.items[0], "c connect"))
        return "DISCARD ALL;";
    return synthetic_rows_for_load(reader->arena, path_join(scratch, reader->corpus->root, folder),
                                   text, previous);
}

/* What pg_regress installs beforehand counts as the start of the suite's first file. */
static void add_extensions(const Reader *reader, const CorpusSuite *suite) {
    Corpus *corpus = reader->corpus;
    LIST_FOREACH (name, suite->extensions) {
        const char *text = arena_printf(reader->arena, "CREATE EXTENSION %s;",
                                        psql_quote_name(reader->arena, *name));
        LIST_PUSH(reader->arena, &corpus->statements,
                  (CorpusStatement){text, text, corpus->files.count});
    }
}

static void add_file(const Reader *reader, const CorpusSuite *suite, const char *name) {
    Corpus *corpus = reader->corpus;
    const char *folder = suite->folder;
    g_autoptr(Arena) scratch = arena_new();
    const char *path = arena_printf(scratch, "input/%s.source", name);
    const char *script = read_in(scratch, corpus, folder, path);
    if (script)
        script = fill_in_paths(scratch, script, folder);
    else
        script = read_in(scratch, corpus, folder, path = arena_printf(scratch, "sql/%s.sql", name));
    if (!script)
        return;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, script, -1);
    CorpusFile file = {path_join(reader->arena, folder, path), arena_strdup(reader->arena, digest),
                       corpus->suites.count, corpus->statements.count};
    if (corpus->files.count == suite->first_file)
        add_extensions(reader, suite);
    PsqlUnitList units = psql_split(scratch, script);
    const char *previous = "";
    LIST_FOREACH (unit, units) {
        if (unit->kind == PSQL_UNIT_UNTERMINATED)
            continue;
        const char *text = arena_strdup(reader->arena, unit->text);
        LIST_PUSH(reader->arena, &corpus->statements,
                  (CorpusStatement){text, portable_form(reader, folder, unit, text, previous),
                                    corpus->files.count, unit->line});
        previous = text;
    }
    file.end_statement = corpus->statements.count;
    LIST_PUSH(reader->arena, &corpus->files, file);
}

static void add_suite(const Reader *reader, const char *folder, TextList names,
                      const char *settings, TextList extensions) {
    Corpus *corpus = reader->corpus;
    CorpusSuite suite = {folder, settings, extensions, corpus->files.count};
    LIST_FOREACH (name, names)
        add_file(reader, &suite, *name);
    suite.end_file = corpus->files.count;
    if (suite.end_file > suite.first_file)
        LIST_PUSH(reader->arena, &corpus->suites, suite);
}

static void add_module(const Reader *reader, const char *folder) {
    Arena *arena = reader->arena;
    const char *makefile = read_in(arena, reader->corpus, folder, "Makefile");
    TextList options = makefile_words(arena, makefile, "REGRESS_OPTS");
    const char *settings = NULL;
    LIST_FOREACH (option, options)
        if (g_str_has_suffix(*option, ".conf"))
            settings = read_in(arena, reader->corpus, ".", *option);
    const char *flags = text_list_join(arena, options, " ");
    const char *input = regex_find(arena, flags, "--inputdir=(\\S+)");
    folder = input ? path_join(arena, folder, input) : folder;
    /* An extension's makefile often has make list the folder. */
    TextList names =
        regex_matches(makefile ?: "", "^REGRESS\\s*[+:]?=\\s*\\$\\((patsubst|basename|notdir|sort)")
            ? regex_find_all(
                  arena,
                  text_list_join(arena,
                                 folder_list(arena, arena_printf(arena, "%s/%s/expected",
                                                                 reader->corpus->root, folder)),
                                 "\n"),
                  "^(.*)\\.out$")
            : makefile_words(arena, makefile, "REGRESS");
    add_suite(reader, folder, names, settings,
              regex_find_all(arena, flags, "--load-extension=(\\S+)"));
}

Corpus *corpus_read(Arena *arena, const char *root, PsqlScreenMode screen) {
    Corpus *corpus = ARENA_NEW(arena, Corpus);
    corpus->root = root;
    Reader reader = {arena, corpus, screen};
    add_suite(&reader, MAIN_SUITE,
              words_after(arena, read_in(arena, corpus, MAIN_SUITE, "parallel_schedule"), "test:"),
              NULL, (TextList){0});
    add_module(&reader, "src/pl/plpgsql/src");
    TextList modules = folder_list(arena, path_join(arena, root, "contrib"));
    LIST_FOREACH (module, modules)
        add_module(&reader, path_join(arena, "contrib", *module));
    return corpus;
}

const char *corpus_words_of(Arena *arena, const Corpus *corpus, int statement) {
    const CorpusStatement *own = &corpus->statements.items[statement];
    char *name = arena_strdup(arena, strrchr(corpus->files.items[own->file].path, '/'));
    return arena_printf(arena, "%s %s", g_strdelimit(name, "_", ' '), own->text);
}

TextList corpus_expected_files(Arena *arena, const Corpus *corpus, int file) {
    const char *stem = regex_replace_all(arena, corpus->files.items[file].path,
                                         "/sql/([^/]*)\\.sql$", "/expected/\\1");
    TextList paths = {0};
    for (int variant = -1; variant <= 9; variant++) {
        const char *path = arena_printf(arena, variant < 0 ? "%s.out" : "%s_%d.out", stem, variant);
        if (g_file_test(path_join(arena, corpus->root, path), G_FILE_TEST_EXISTS))
            LIST_PUSH(arena, &paths, path);
    }
    return paths;
}

const CorpusSuite *corpus_suite_of(const Corpus *corpus, int statement) {
    return &corpus->suites
                .items[corpus->files.items[corpus->statements.items[statement].file].suite];
}
