#include "app/cli/suite_writer.h"

#include <inttypes.h>

static void start_text(G_GNUC_UNUSED SuiteWriter *writer) {
}

static void add_text(SuiteWriter *writer, Arena *arena, const Case *test) {
    Screen screen = screen_on(writer->stream, arena);
    show_heading(&screen, "== Database %" PRId64 "%s", writer->cases,
                 test->covers.count ? " covers:" : "");
    show_list(&screen, NULL, test->covers);
    show_example(&screen, &test->example);
    show_table_changes(&screen, "afterwards", &test->example, &test->expected);
    show_result(&screen, "expected result", &test->expected, NULL, ' ');
    fputc('\n', writer->stream);
}

/* Writes an object's fields without its braces, and releases it. */
static void write_fields(FILE *stream, json_t *object) {
    json_dumpf(object, stream, JSON_EMBED);
    json_decref(object);
}

static void start_json(SuiteWriter *writer) {
    fputc('{', writer->stream);
    write_fields(writer->stream, suite_head_to_json(writer->workspace));
    fputs(", \"cases\": [", writer->stream);
}

static void add_json(SuiteWriter *writer, G_GNUC_UNUSED Arena *arena, const Case *test) {
    json_auto_t *json = case_to_json(test);
    g_autofree char *text = json_dumps(json, 0);
    fprintf(writer->stream, "%s\n%s", writer->cases > 1 ? "," : "", text);
}

static const SuiteFormat TEXT_FORMAT = {"text", ANY_DIALECT, .start = start_text, .add = add_text};
static const SuiteFormat JSON_FORMAT = {"json", ANY_DIALECT, .start = start_json, .add = add_json};

const SuiteFormat *suite_format_named(const char *name) {
    static const SuiteFormat *const FORMATS[] = {&TEXT_FORMAT,       &JSON_FORMAT,  &SQL_FORMAT,
                                                 &LOGIC_TEST_FORMAT, &PGTAP_FORMAT, &PYTEST_FORMAT,
                                                 &DBT_FORMAT};
    return *TABLE_FIND(format, FORMATS, strcmp((*format)->name, name) == 0);
}

void suite_writer_add(SuiteWriter *writer, Arena *arena, const Case *test) {
    writer->cases++;
    writer->format->add(writer, arena, test);
}

void suite_writer_finish(SuiteWriter *writer, json_t *rest) {
    if (writer->format->finish)
        writer->format->finish(writer);
    if (writer->format != &JSON_FORMAT) {
        json_decref(rest);
        return;
    }
    fputs("\n], ", writer->stream);
    write_fields(writer->stream, rest);
    fputs("}\n", writer->stream);
}

void show_suite_summary(const Screen *screen, const Suite *suite, bool is_observed) {
    Arena *arena = screen->arena;
    int covered = 0;
    LIST_FOREACH (test, suite->cases)
        covered += test->covers.count;
    show_heading(screen, "%s for %s.", counted(arena, suite->cases.count, "database"),
                 counted(arena, covered, "class"));
    const MutationScore *mutants = &suite->mutants;
    fprintf(screen->stream, "They kill %d of %s", mutants->killed,
            counted(arena, mutants->total, "mutant"));
    if (!is_observed)
        fprintf(screen->stream, "; %d more cannot be killed with up to %s a table",
                mutants->equivalent, counted(arena, suite->bound, "row"));
    fputs(".\n", screen->stream);
    if (suite->replayed_on && !is_observed)
        fprintf(screen->stream, "Each expected result was confirmed on %s.\n", suite->replayed_on);
    show_list(screen,
              arena_printf(
                  arena, "Impossible with up to %s a table:", counted(arena, suite->bound, "row")),
              suite->impossible);
    show_list(screen, "Undecided:", suite->undecided);
    show_list(screen, "Mutants that survive, though they might be killed:", mutants->survived);
    show_list(screen, "Warnings:", suite->warnings);
}

void warn_on_stderr(TextList warnings) {
    LIST_FOREACH (warning, warnings)
        fprintf(stderr, "warning: %s\n", *warning);
}
