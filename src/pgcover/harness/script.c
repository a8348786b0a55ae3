#include "pgcover/harness/script.h"

#include "base/regex.h"
#include "pgcover/patch/text.h"

enum { FIRST_WITH_NEW_MODULES = 15 };

#define OLD_MODULE "PostgresNode"
#define NEW_MODULE "PostgreSQL::Test::Cluster"

static const char SAMPLE[] =
    "CREATE TABLE sample (id int PRIMARY KEY, note text);\n"
    "INSERT INTO sample SELECT i, 'row ' || i FROM generate_series(1, 100) i;\n";

static const char *without_plan(Arena *arena, const char *text) {
    text = regex_replace_all(arena, text, "^use Test::More\\s+tests\\b[^;]*;", "use Test::More;");
    return regex_replace_all(arena, text, "^[ \t]*(plan\\s+tests\\b|done_testing\\b)[^;]*;\n?", "");
}

/* Perl cannot be parsed. A wrong answer here costs only a run that fails. */
static bool is_whole(const char *text) {
    g_autoptr(Arena) arena = arena_new();
    const char *code =
        regex_replace_all(arena, text, "(?s)<<~?['\"]?(\\w+)(.*?\n).*?^\\s*\\1$", "\\2");
    code = regex_replace_all(arena, code, "(^|\\s)#.*|\\\\.", "");
    int depth = 0;
    int quotes = 0;
    for (const char *c = code; *c; c++) {
        depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
        quotes += *c == '"';
    }
    return depth == 0 && quotes % 2 == 0 && regex_matches(code, "[;}]\\s*\\z") &&
           !regex_matches(code, "<<~?['\"]?[A-Za-z_]");
}

bool script_parse(Arena *arena, const char *text, Script *script) {
    text = without_plan(arena, text);
    const char *start =
        regex_find(arena, text, "\\A(?:(?:#.*|use [^;]*;.*|[ \t]*)\n)*use [^;]*;.*\n");
    if (!start || !regex_matches(start, "^use (" OLD_MODULE "|" NEW_MODULE ")\\b"))
        return false;
    *script = (Script){regex_replace_all(arena, start, "^(#(?!.*Copyright).*|[ \t]*)\n", "")};
    g_auto(GStrv) blocks = g_strsplit(text + strlen(start), "\n\n", -1);
    g_autoptr(GString) paragraph = g_string_new(NULL);
    for (char **block = blocks; *block; block++) {
        g_string_append_printf(paragraph, "%s\n\n", *block);
        if (block[1] && (block[1][0] == '\t' || block[1][0] == ' ' || !is_whole(paragraph->str)))
            continue;
        if (*g_strstrip(paragraph->str))
            LIST_PUSH(arena, &script->paragraphs, arena_strdup(arena, paragraph->str));
        g_string_truncate(paragraph, 0);
    }
    return true;
}

const char *script_print(Arena *arena, const Script *script) {
    return arena_printf(arena, "%s\n%s\n\n$_->stop foreach @%s::all_nodes;\ndone_testing();\n",
                        script->head, text_list_join(arena, script->paragraphs, "\n\n"),
                        strstr(script->head, OLD_MODULE) ? OLD_MODULE : NEW_MODULE);
}

bool is_scenario(const EmbeddedFile *file) {
    return g_str_has_suffix(file->name, ".pl");
}

bool scenario_uses(const EmbeddedFile *scenario, const char *variable) {
    return strstr(scenario->bytes, variable) != NULL;
}

/* The end mark is one that the text lacks, so the text stays text. */
static void define(GString *script, const char *body, const char *variable, const char *text) {
    if (!strstr(body, variable))
        return;
    g_autoptr(GString) mark = g_string_new("END_TEXT");
    while (strstr(text, mark->str))
        g_string_append_c(mark, '_');
    g_string_append_printf(script, "\nmy %s = <<'%s';\n%s%s\n", variable, mark->str, text,
                           mark->str);
}

static const char *for_old_modules(Arena *arena, const char *text) {
    text = regex_replace_all(arena, text, NEW_MODULE "->new", "get_new_node");
    text = regex_replace_all(arena, text, NEW_MODULE, OLD_MODULE);
    return regex_replace_all(arena, text, "PostgreSQL::Test::Utils", "TestLib");
}

const char *scenario_print(Arena *arena, const EmbeddedFile *scenario, int major, TextList workload,
                           TextList settings) {
    const char *modules = "use " NEW_MODULE ";\nuse PostgreSQL::Test::Utils;\n";
    const char *body = strstr(scenario->bytes, "\n\n") + 1;
    if (settings.count == 0)
        body = regex_replace_all(arena, body, "^.*\\$settings.*\n", "");
    if (major < FIRST_WITH_NEW_MODULES) {
        modules = for_old_modules(arena, modules);
        body = for_old_modules(arena, body);
    }
    g_autoptr(GString) script =
        g_string_new_len(scenario->bytes, (gssize)strcspn(scenario->bytes, "\n"));
    g_string_append_printf(script, "\nuse strict;\nuse warnings;\n%suse Test::More;\n", modules);
    define(script, body, "$settings", conf_text(arena, settings));
    define(
        script, body, "$workload",
        arena_printf(arena, "%s%s", SAMPLE, workload.count > 0 ? conf_text(arena, workload) : ""));
    define(script, body, "$contents", support_file("contents.sql")->bytes);
    return arena_printf(arena, "%s%s\ndone_testing();\n", script->str, body);
}
