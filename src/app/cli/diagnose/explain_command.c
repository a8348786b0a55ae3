#include "app/cli/command.h"
#include "base/language.h"
#include "diagnose/knowledge/knowledge.h"

enum { DEFAULT_LIMIT = 5, LARGEST_LIMIT = 1000 };

static void print_indented(FILE *stream, const char *margin, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        fprintf(stream, "%s%s\n", margin, *line);
}

static void print_example(FILE *stream, const char *title, const KnowledgeExample *example) {
    fprintf(stream, "\n%s:\n", title);
    print_indented(stream, "  ", example->sql);
    print_indented(stream, "  -- ", example->outcome);
}

static void print_entry(FILE *stream, const KnowledgeEntry *entry) {
    fprintf(stream, "%s  %s\n\n%s\n", entry->id, _(entry->title), _(entry->text));
    if (*entry->setup) {
        fputs("\nGiven:\n", stream);
        print_indented(stream, "  ", entry->setup);
    }
    if (*entry->wrong.sql) {
        print_example(stream, "Wrong", &entry->wrong);
        print_example(stream, "Right", &entry->right);
    }
    fprintf(stream, "\nScope:  %s\nSource: %s, %s\n", _(entry->scope), entry->source.work,
            entry->source.place);
    if (entry->source.url)
        fprintf(stream, "        %s\n", entry->source.url);
}

static void print_titles(FILE *stream, KnowledgeList entries, int first, const char *margin) {
    for (int i = first; i < entries.count; i++)
        fprintf(stream, "%s%s  %s\n", margin, entries.items[i]->id, _(entries.items[i]->title));
}

static void print_matches(FILE *stream, const char *words, KnowledgeList entries) {
    if (entries.count == 0) {
        fprintf(stream, "Nothing matches `%s`. With no words, explain lists every entry.\n", words);
        return;
    }
    print_entry(stream, entries.items[0]);
    if (entries.count > 1)
        fputs("\nSee also:\n", stream);
    print_titles(stream, entries, 1, "  ");
}

static Status run(Invocation *invocation) {
    const char *folder = NULL;
    const char *limit_text = NULL;
    const GOptionEntry own[] = {
        TEXT_OPTION("knowledge", &folder, "DIR", "Add the entries of a folder"),
        TEXT_OPTION("limit", &limit_text, "N", "Most entries to find (5)"),
        {0}};
    Error *error = &invocation->error;
    int64_t limit = DEFAULT_LIMIT;
    if (!invocation_parse(invocation, own) ||
        !parse_number("--limit", limit_text, 1, LARGEST_LIMIT, &limit, error))
        return STATUS_FAILED;
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, error);
    if (!knowledge || !invocation_open_output(invocation))
        return STATUS_FAILED;

    bool list_all = invocation->arguments.count == 0;
    const char *words = text_list_join(invocation->arena, invocation->arguments, " ");
    KnowledgeList entries = list_all
                                ? knowledge_entries(knowledge)
                                : knowledge_search(knowledge, invocation->arena, words, (int)limit);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, knowledge_list_to_json(entries));
    else if (list_all)
        print_titles(invocation->output.stream, entries, 0, "");
    else
        print_matches(invocation->output.stream, words, entries);
    return entries.count > 0 ? STATUS_FINE : STATUS_UNDECIDED;
}

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .usage = "[ID | WORD...]",
    .summary = "Looks up a rule of SQL or an error, by its id or by English or Chinese words.\n"
               "With no argument, list every entry. The exit status is 3 if nothing matches.",
    .example = "sqlattest explain not in with nulls",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_OUTPUT | OPTION_LANGUAGE,
    .run = run,
};
