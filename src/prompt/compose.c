#include "prompt/compose.h"

#include "psql/blocks.h"

#include <string.h>

/* At full length; sizes are in bytes. */
enum {
    MESSAGE_SIZE = 3000,
    DIFF_SIZE = 12000,
    COMMENT_SIZE = 1200,
    CASE_SIZE = 2400,
    ERROR_SIZE = 300,
    MOST_ERRORS = 4,
    MOST_ATTEMPTS = 16,
    MOST_TARGETS_IN_GROUP = 64,
    MOST_GUARDS = 6,
    MOST_CHAINS = 3,
    CASES_OF_EXAMPLE = 2,
};

typedef struct {
    Arena *arena;
    const RoundSettings *settings;
    Tree *tree;
    const Question *question;
    const Change *change;
    const ChangeContext *context;
    int brevity;
    GString *out;
    TextList shown; /* comments and cases, each of which is worth its room only once */
} Draft;

static const Miss *miss_of(const RoundTask *task, int target) {
    LIST_FOREACH (miss, task->missed)
        if (miss->target == target)
            return miss;
    return NULL;
}

static int missed_in_group(const RoundTask *task, int group) {
    int count = 0;
    LIST_FOREACH (target, task->change->groups.items[group].targets)
        count += miss_of(task, *target) != NULL;
    return count;
}

bool question_is_open(const Question *question) {
    for (int group = question->first_group; group < question->end_group; group++)
        if (missed_in_group(question->task, group) > 0)
            return true;
    return false;
}

static int cases_wanted(const RoundSettings *settings, const Question *question) {
    int count = 0;
    for (int group = question->first_group; group < question->end_group; group++) {
        int missed = missed_in_group(question->task, group);
        count += settings->case_per_line ? missed : missed > 0;
    }
    return count + (question->replies > 0     ? settings->later_slack
                    : settings->case_per_line ? settings->line_slack
                                              : settings->group_slack);
}

const char *prompt_instructions(Arena *arena, const RoundSettings *settings,
                                const char *server_version) {
    return arena_printf(
        arena,
        "You write SQL tests for PostgreSQL %s. Each test must make the server execute given lines "
        "of its C source, and is judged by a coverage tool.\n"
        "\n"
        "- Work back from a line through its conditions and callers to the statement that leads "
        "there.\n"
        "- Each case runs alone, in psql, as a superuser, in one connection to an empty database. "
        "It must create all that it uses.\n"
        "- Use only the syntax of this version. An error is fine where the line reports it.\n"
        "- Keep a case to a few statements that take well under a second.\n"
        "- A case is refused, and never run, if it has any of these: %s.\n"
        "\n"
        "Put each case, as plain SQL with nothing escaped, between <sql> and </sql>.",
        server_version, psql_screen_rules(settings->screening));
}

static int shortened(const Draft *draft, int amount, int least) {
    return MAX(amount >> draft->brevity, least);
}

/* Cut at the end of a line if one is near, else between characters. */
static const char *clip(Arena *arena, const char *text, int size) {
    if (strlen(text) <= (size_t)size)
        return g_strchomp(arena_strdup(arena, text));
    const char *end = memrchr(text + size / 2, '\n', (size_t)(size - size / 2));
    if (!end)
        for (end = text + size; end > text && (*end & 0xC0) == 0x80;)
            end--;
    return arena_printf(arena, "%.*s\n[...]", (int)(end - text), text);
}

static bool is_new(Draft *draft, const char *text) {
    if (!text || !*text || text_list_has(draft->shown, text))
        return false;
    LIST_PUSH(draft->arena, &draft->shown, text);
    return true;
}

static void write_sql(Draft *draft, const char *sql) {
    g_string_append_printf(draft->out, "<sql>\n%s\n</sql>\n",
                           clip(draft->arena, sql, shortened(draft, CASE_SIZE, 300)));
}

static void write_comment(Draft *draft, const char *owner, const char *comment) {
    if (draft->brevity < PROMPT_BRIEFEST - 1 && is_new(draft, comment))
        g_string_append_printf(draft->out, "Comment of %s: %s\n", owner,
                               clip(draft->arena, comment, shortened(draft, COMMENT_SIZE, 0)));
}

static void write_diff(Draft *draft, const Change *change, int size) {
    if (change->files.count > 0 && draft->brevity < PROMPT_BRIEFEST)
        g_string_append_printf(draft->out, "```diff\n%s\n```\n",
                               clip(draft->arena, diff_format(draft->arena, change->files),
                                    shortened(draft, size, 0)));
}

static void write_examples(Draft *draft) {
    ChangeList examples = draft->question->examples;
    examples.count = MIN(examples.count, shortened(draft, 2 * examples.count, 0));
    LIST_FOREACH (example, examples) {
        g_string_append_printf(draft->out, "# A similar commit, with tests for it\n%s\n",
                               example->subject);
        write_diff(draft, example, DIFF_SIZE / 6);
        TextList cases = psql_tagged_blocks(draft->arena, example->reference_tests);
        int written = 0;
        LIST_FOREACH (sql, cases)
            if (written < CASES_OF_EXAMPLE &&
                !psql_screen(draft->arena, *sql, draft->settings->screening).reason) {
                write_sql(draft, *sql);
                written++;
            }
        g_string_append_c(draft->out, '\n');
    }
}

static void write_change(Draft *draft) {
    const Change *change = draft->change;
    if (!*change->subject && change->files.count == 0)
        return;
    g_string_append_printf(
        draft->out, "# The commit to test\n%s\n\n%s\n", change->subject,
        clip(draft->arena, change->message, shortened(draft, MESSAGE_SIZE, 200)));
    write_diff(draft, change, DIFF_SIZE);
    g_string_append_c(draft->out, '\n');
}

/* How far a line is from the nearest missed target of a group. */
static int distance_to_miss(const Draft *draft, const Group *group, int line) {
    int distance = INT_MAX;
    LIST_FOREACH (target, group->targets)
        if (miss_of(draft->question->task, *target))
            distance = MIN(distance, abs(draft->change->targets.items[*target].line - line));
    return distance;
}

static void write_source(Draft *draft, const Group *group) {
    int around = shortened(draft, draft->settings->context_lines, 0);
    int written = 0;
    g_string_append(draft->out, "```c\n");
    for (int line = MAX(group->first_line - around, 1); line <= group->last_line + around; line++) {
        const char *text = tree_line(draft->tree, group->file, line);
        int distance = distance_to_miss(draft, group, line);
        if (!text || distance > around)
            continue;
        g_string_append_printf(draft->out, "%s%s %d %s\n",
                               written && written < line - 1 ? "...\n" : "",
                               distance == 0 ? ">>" : "  ", line, text);
        written = line;
    }
    g_string_append(draft->out, "```\n");
}

static void write_functions(Draft *draft, const GroupContext *group) {
    write_comment(draft, "the file", group->file_comment);
    LIST_FOREACH (held, group->functions) {
        write_comment(draft, held->function->name, held->comment);
        for (int i = 0; i < MIN(held->chains.count, shortened(draft, MOST_CHAINS, 1)); i++) {
            const char *chain =
                chain_describe(draft->arena, held->function, &held->chains.items[i]);
            if (is_new(draft, chain))
                g_string_append_printf(draft->out, "Callers: %s\n", chain);
        }
    }
}

/* The innermost guards, which are the ones that a test has to mind. */
static const char *describe_guards(Draft *draft, GuardList guards) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = MAX(guards.count - shortened(draft, MOST_GUARDS, 2), 0); i < guards.count; i++)
        g_string_append_printf(text, "\n- line %d: %s", guards.items[i].line,
                               guard_describe(draft->arena, &guards.items[i]));
    return arena_strdup(draft->arena, text->str);
}

static void write_miss(Draft *draft, const Miss *miss) {
    int line = draft->change->targets.items[miss->target].line;
    const char *guards = draft->context
                             ? describe_guards(draft, draft->context->targets[miss->target].guards)
                             : NULL;
    if (is_new(draft, guards))
        g_string_append_printf(draft->out, "Line %d runs only if:%s\n", line, guards);
    if (is_new(draft, miss->nearest)) {
        g_string_append_printf(draft->out, "The case that gets nearest to line %d:\n", line);
        write_sql(draft, miss->nearest);
    }
    if (!miss->guard)
        return;
    const char *turn =
        arena_printf(draft->arena, "The nearest case turns away at line %d, where it needs: %s\n",
                     miss->guard->line, guard_describe(draft->arena, miss->guard));
    if (is_new(draft, turn))
        g_string_append(draft->out, turn);
}

static void write_group(Draft *draft, int index) {
    const Group *group = &draft->change->groups.items[index];
    g_string_append_printf(draft->out, "## %s", group->file);
    if (draft->context) {
        const GroupContext *context = &draft->context->groups[index];
        LIST_FOREACH (held, context->functions)
            g_string_append_printf(draft->out, ", %s()", held->function->name);
        g_string_append_c(draft->out, '\n');
        write_functions(draft, context);
    } else {
        g_string_append_c(draft->out, '\n');
    }
    write_source(draft, group);
    int room = shortened(draft, MOST_TARGETS_IN_GROUP, 1);
    LIST_FOREACH (target, group->targets) {
        const Miss *miss = miss_of(draft->question->task, *target);
        if (miss && room-- > 0)
            write_miss(draft, miss);
    }
    g_string_append_c(draft->out, '\n');
}

static void write_attempt(Draft *draft, const Attempt *attempt) {
    write_sql(draft, attempt->sql);
    if (attempt->refusal.reason)
        g_string_append_printf(draft->out, "Refused, and not run: line %d has %s.\n",
                               attempt->refusal.line, attempt->refusal.reason);
    else if (attempt->reached > 0)
        g_string_append_printf(draft->out, "It reached %d of the lines.\n", attempt->reached);
    else
        g_string_append(draft->out, "It reached none of the marked lines.\n");
    for (int i = 0; i < MIN(attempt->errors.count, shortened(draft, MOST_ERRORS, 1)); i++)
        g_string_append_printf(draft->out, "The server said: %s\n",
                               clip(draft->arena, attempt->errors.items[i], ERROR_SIZE));
    g_string_append_c(draft->out, '\n');
}

static void write_cases_so_far(Draft *draft) {
    const Question *question = draft->question;
    TextList kept = question->task->cases;
    kept.count = MIN(kept.count, shortened(draft, MOST_ATTEMPTS / 4, 0));
    LIST_FOREACH (sql, kept)
        if (is_new(draft, *sql)) {
            g_string_append(draft->out, "# A case that reaches other lines of this commit\n");
            write_sql(draft, *sql);
            g_string_append_c(draft->out, '\n');
        }
    int count = question->attempts.count;
    if (count > 0)
        g_string_append(draft->out, "# Your cases so far\n");
    for (int i = MAX(count - shortened(draft, MOST_ATTEMPTS, 1), 0); i < count; i++)
        write_attempt(draft, &question->attempts.items[i]);
    if (question->empty_reply)
        g_string_append(draft->out, "Your last reply had no SQL between <sql> and </sql>.\n");
}

const char *prompt_question(Arena *arena, const RoundSettings *settings, Tree *tree,
                            const Question *question, int brevity) {
    g_autoptr(GString) out = g_string_new(NULL);
    const RoundTask *task = question->task;
    Draft draft = {arena, settings, tree, question, task->change, task->context, brevity, out};
    write_examples(&draft);
    write_change(&draft);
    g_string_append(out, "# The lines to execute, marked with >>\n");
    for (int group = question->first_group; group < question->end_group; group++)
        if (missed_in_group(task, group) > 0)
            write_group(&draft, group);
    write_cases_so_far(&draft);
    int wanted = cases_wanted(settings, question);
    g_string_append_printf(
        out,
        "Write %d %scase%s, at least one for each %s. Put each between <sql> and "
        "</sql>.",
        wanted, question->replies > 0 ? "new " : "", wanted == 1 ? "" : "s",
        settings->case_per_line ? "marked line" : "group of marked lines");
    return arena_strdup(arena, out->str);
}
