#include "app/cli/command.h"
#include "base/language.h"
#include "base/text.h"
#include "diagnose/knowledge/knowledge.h"
#include "diagnose/knowledge/manual.h"

enum { DEFAULT_LIMIT = 5, LARGEST_LIMIT = 1000, EXTRACT_WIDTH = 92 };

typedef struct {
    const char *words;
    KnowledgeList entries;
    ManualMatches manual;
    const char *manual_problem; /* why it could not be searched; or NULL */
} Lookup;

static void print_indented(FILE *stream, const char *margin, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        fprintf(stream, "%s%s\n", margin, *line);
}

static void print_example(FILE *stream, const char *title, const KnowledgeExample *example) {
    fprintf(stream, "\n%s\n", title);
    print_indented(stream, "  ", example->sql);
    print_indented(stream, "  -- ", example->outcome);
}

static void print_entry(FILE *stream, const KnowledgeEntry *entry) {
    fprintf(stream, "%s  %s\n\n%s\n", entry->id, _(entry->title), _(entry->text));
    if (*entry->setup) {
        fprintf(stream, "\n%s\n", _("Given:"));
        print_indented(stream, "  ", entry->setup);
    }
    if (*entry->wrong.sql) {
        print_example(stream, _("Wrong:"), &entry->wrong);
        print_example(stream, _("Right:"), &entry->right);
    }
    fputc('\n', stream);
    fprintf(stream, _("Scope:  %s\n"), _(entry->scope));
    fprintf(stream, _("Source: %s, %s\n"), entry->source.work, entry->source.place);
    if (entry->source.url)
        fprintf(stream, "        %s\n", entry->source.url);
}

static void print_titles(FILE *stream, KnowledgeList entries, int first, const char *margin) {
    for (int i = first; i < entries.count; i++)
        fprintf(stream, "%s%s  %s\n", margin, entries.items[i]->id, _(entries.items[i]->title));
}

static void print_extract(FILE *stream, const char *text) {
    while (*text) {
        size_t length = strlen(text);
        const char *space = length > EXTRACT_WIDTH ? memrchr(text, ' ', EXTRACT_WIDTH) : NULL;
        length = space ? (size_t)(space - text) : length;
        fprintf(stream, "    %.*s\n", (int)length, text);
        text += length + (space ? 1 : 0);
    }
}

static void print_sections(FILE *stream, const ManualMatches *manual) {
    fprintf(stream, _("In SQLite's documentation (%s):\n"), manual->folder);
    LIST_FOREACH (section, manual->sections) {
        fprintf(stream, "\n  %s\n    %s\n", section->title, section->place);
        print_extract(stream, section->extract);
    }
}

static bool entry_is_about(Arena *arena, const KnowledgeEntry *entry, const char *words) {
    g_auto(GStrv) keywords = g_strsplit(entry->keywords, ",", -1);
    for (char **keyword = keywords; *keyword; keyword++)
        if (manual_same_words(arena, *keyword, words))
            return true;
    return manual_title_has(arena, entry->title, words);
}

/* An entry that only mentions the words must not push aside a section that is about them. */
static bool manual_leads(Arena *arena, const Lookup *lookup) {
    if (lookup->manual.sections.count == 0)
        return false;
    return lookup->entries.count == 0 ||
           (manual_title_has(arena, lookup->manual.sections.items[0].title, lookup->words) &&
            !entry_is_about(arena, lookup->entries.items[0], lookup->words));
}

static void print_lookup(FILE *stream, Arena *arena, const Lookup *lookup) {
    bool is_manual_first = manual_leads(arena, lookup);
    if (is_manual_first)
        print_sections(stream, &lookup->manual);
    else if (lookup->entries.count > 0)
        print_entry(stream, lookup->entries.items[0]);
    else
        fprintf(stream, _("Nothing matches `%s`. With no words, explain lists every entry.\n"),
                text_printable(arena, lookup->words, " "));
    int shown = is_manual_first ? 0 : 1;
    if (lookup->entries.count > shown)
        fprintf(stream, "\n%s\n", _("See also:"));
    print_titles(stream, lookup->entries, shown, "  ");
    if (!is_manual_first && lookup->manual.sections.count > 0) {
        fputc('\n', stream);
        print_sections(stream, &lookup->manual);
    }
}

static json_t *lookup_to_json(Arena *arena, const Lookup *lookup) {
    json_t *json = knowledge_list_to_json(lookup->entries);
    json_object_set_new(json, "sections",
                        lookup->manual_problem ? json_null()
                                               : manual_matches_to_json(arena, &lookup->manual));
    return json;
}

/* The entries are an answer without it, so a failure is only a note. */
static void search_manual(Arena *arena, const char *words, int limit, Lookup *lookup) {
    Error error = {0};
    lookup->manual.folder = lookup->manual.folder ?: manual_find(arena);
    if (!lookup->manual.folder)
        lookup->manual_problem = _(
            "note: to search SQLite's documentation too, install sqlite3-doc or give --manual DIR");
    else if (!manual_search(arena, words, limit, &lookup->manual, &error))
        lookup->manual_problem =
            arena_printf(arena, _("note: SQLite's documentation was not searched: %s %s"),
                         error.message, error.hint);
}

static bool check_manual(Arena *arena, const char *folder, Error *error) {
    return !folder || manual_is_in(arena, folder) ||
           error_set(error, ERROR_INPUT, "%s does not hold SQLite's documentation", folder) ||
           error_hint(error, "--manual takes the folder that has lang_select.html");
}

static Status run(Invocation *invocation) {
    const char *folder = NULL;
    const char *limit_text = NULL;
    Lookup lookup = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("knowledge", &folder, "DIR", "Add the entries of a folder"),
        TEXT_OPTION("manual", &lookup.manual.folder, "DIR", "Where SQLite's documentation is"),
        TEXT_OPTION("limit", &limit_text, "N", "Most entries, and most sections, to find (5)"),
        {0}};
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    int64_t limit = DEFAULT_LIMIT;
    if (!invocation_parse(invocation, own) ||
        !parse_number("--limit", limit_text, 1, LARGEST_LIMIT, &limit, error) ||
        !check_manual(arena, lookup.manual.folder, error))
        return STATUS_FAILED;
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, error);
    if (!knowledge || !invocation_open_output(invocation))
        return STATUS_FAILED;

    bool list_all = invocation->arguments.count == 0;
    lookup.words = text_list_join(arena, invocation->arguments, " ");
    lookup.entries = list_all ? knowledge_entries(knowledge)
                              : knowledge_search(knowledge, arena, lookup.words, (int)limit);
    const char *topic = knowledge_without_ids(knowledge, arena, lookup.words);
    if (*topic)
        search_manual(arena, topic, (int)limit, &lookup);

    FILE *stream = invocation->output.stream;
    if (invocation_wants(invocation, "json"))
        write_json(stream, lookup_to_json(arena, &lookup));
    else if (list_all)
        print_titles(stream, lookup.entries, 0, "");
    else
        print_lookup(stream, arena, &lookup);
    if (lookup.manual_problem) {
        fflush(stream);
        fprintf(stderr, "%s\n", lookup.manual_problem);
    }
    return lookup.entries.count > 0 ? STATUS_FINE : STATUS_UNDECIDED;
}

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .usage = "[ID | WORD...]",
    .summary = "Looks up a rule of SQL or an error, by its id or by English or Chinese words.\n"
               "Words are also looked up in SQLite's documentation, if that is installed.\n"
               "With no argument, list every entry. The exit status is 3 if no entry matches.",
    .example = "sqlattest explain not in with nulls",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_OUTPUT | OPTION_LANGUAGE,
    .run = run,
};
