#include "pgcover/llm_rounds/compose.h"

#include "pgcover/psql/blocks.h"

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
    const RoundQuestion *question;
    const Change *change;
    const ChangeContext *context;
    int brevity;
    GString *out;
    TextList shown; /* comments and cases, each of which is worth its room only once */
} Prompt;

static const Miss *miss_of(const RoundTask *task, int target) {
    return LIST_FIND(miss, task->missed, miss->target == target);
}

static int missed_in_group(const RoundTask *task, int group) {
    int count = 0;
    LIST_FOREACH (target, task->change->groups.items[group].targets)
        count += miss_of(task, *target) != NULL;
    return count;
}

static bool asks_for_lines(const RoundQuestion *question) {
    for (int group = question->first_group; group < question->end_group; group++)
        if (missed_in_group(question->task, group) > 0)
            return true;
    return false;
}

static bool asks_for_difference(const RoundQuestion *question) {
    return question->task->wants_difference && question->first_group == 0;
}

bool question_is_open(const RoundQuestion *question) {
    return asks_for_lines(question) || asks_for_difference(question);
}

static int cases_wanted(const RoundSettings *settings, const RoundQuestion *question) {
    int count = asks_for_difference(question);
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
        "You write SQL tests for PostgreSQL %s. A test should fail without a given commit, or make "
        "the server execute given lines "
        "of its C source. It is judged by running it.\n"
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

static int shortened(const Prompt *prompt, int amount, int least) {
    return MAX(amount >> prompt->brevity, least);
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

static bool is_new(Prompt *prompt, const char *text) {
    if (!text || !*text || text_list_has(prompt->shown, text))
        return false;
    LIST_PUSH(prompt->arena, &prompt->shown, text);
    return true;
}

static void write_sql(Prompt *prompt, const char *sql) {
    g_string_append_printf(prompt->out, "<sql>\n%s\n</sql>\n",
                           clip(prompt->arena, sql, shortened(prompt, CASE_SIZE, 300)));
}

static void write_comment(Prompt *prompt, const char *owner, const char *comment) {
    if (prompt->brevity < PROMPT_BRIEFEST - 1 && is_new(prompt, comment))
        g_string_append_printf(prompt->out, "Comment of %s: %s\n", owner,
                               clip(prompt->arena, comment, shortened(prompt, COMMENT_SIZE, 0)));
}

static void write_diff(Prompt *prompt, const Change *change, int size) {
    if (change->files.count > 0 && prompt->brevity < PROMPT_BRIEFEST)
        g_string_append_printf(prompt->out, "```diff\n%s\n```\n",
                               clip(prompt->arena, diff_format(prompt->arena, change->files),
                                    shortened(prompt, size, 0)));
}

static void write_examples(Prompt *prompt) {
    ChangeList examples = prompt->question->examples;
    examples.count = MIN(examples.count, shortened(prompt, 2 * examples.count, 0));
    LIST_FOREACH (example, examples) {
        g_string_append_printf(prompt->out, "# A similar commit, with tests for it\n%s\n",
                               example->subject);
        write_diff(prompt, example, DIFF_SIZE / 6);
        TextList cases = psql_tagged_blocks(prompt->arena, example->reference_tests);
        int written = 0;
        LIST_FOREACH (sql, cases)
            if (written < CASES_OF_EXAMPLE &&
                !psql_screen(prompt->arena, *sql, prompt->settings->screening).reason) {
                write_sql(prompt, *sql);
                written++;
            }
        g_string_append_c(prompt->out, '\n');
    }
}

static void write_change(Prompt *prompt) {
    const Change *change = prompt->change;
    if (!*change->subject && change->files.count == 0)
        return;
    g_string_append_printf(
        prompt->out, "# The commit to test\n%s\n\n%s\n", change->subject,
        clip(prompt->arena, change->message, shortened(prompt, MESSAGE_SIZE, 200)));
    write_diff(prompt, change, DIFF_SIZE);
    g_string_append_c(prompt->out, '\n');
}

/* How far a line is from the nearest missed target of a group. */
static int distance_to_miss(const Prompt *prompt, const TargetGroup *group, int line) {
    int distance = INT_MAX;
    LIST_FOREACH (target, group->targets)
        if (miss_of(prompt->question->task, *target))
            distance = MIN(distance, abs(prompt->change->targets.items[*target].line - line));
    return distance;
}

static void write_source(Prompt *prompt, const TargetGroup *group) {
    int around = shortened(prompt, prompt->settings->context_lines, 0);
    int written = 0;
    g_string_append(prompt->out, "```c\n");
    for (int line = MAX(group->first_line - around, 1); line <= group->last_line + around; line++) {
        const char *text = tree_line(prompt->tree, group->file, line);
        int distance = distance_to_miss(prompt, group, line);
        if (!text || distance > around)
            continue;
        g_string_append_printf(prompt->out, "%s%s %d %s\n",
                               written && written < line - 1 ? "...\n" : "",
                               distance == 0 ? ">>" : "  ", line, text);
        written = line;
    }
    g_string_append(prompt->out, "```\n");
}

static void write_functions(Prompt *prompt, const GroupContext *group) {
    write_comment(prompt, "the file", group->file_comment);
    LIST_FOREACH (held, group->functions) {
        write_comment(prompt, held->function->name, held->comment);
        for (int i = 0; i < MIN(held->chains.count, shortened(prompt, MOST_CHAINS, 1)); i++) {
            const char *chain =
                chain_describe(prompt->arena, held->function, &held->chains.items[i]);
            if (is_new(prompt, chain))
                g_string_append_printf(prompt->out, "Callers: %s\n", chain);
        }
    }
}

/* The innermost guards, which are the ones that a test has to mind. */
static const char *describe_guards(Prompt *prompt, GuardList guards) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = MAX(guards.count - shortened(prompt, MOST_GUARDS, 2), 0); i < guards.count; i++)
        g_string_append_printf(text, "\n- line %d: %s", guards.items[i].line,
                               guard_describe(prompt->arena, &guards.items[i]));
    return arena_strdup(prompt->arena, text->str);
}

static void write_miss(Prompt *prompt, const Miss *miss) {
    int line = prompt->change->targets.items[miss->target].line;
    const char *guards =
        prompt->context ? describe_guards(prompt, prompt->context->targets[miss->target].guards)
                        : NULL;
    if (is_new(prompt, guards))
        g_string_append_printf(prompt->out, "Line %d runs only if:%s\n", line, guards);
    if (is_new(prompt, miss->nearest)) {
        g_string_append_printf(prompt->out, "The case that gets nearest to line %d:\n", line);
        write_sql(prompt, miss->nearest);
    }
    if (!miss->guard)
        return;
    const char *turn =
        arena_printf(prompt->arena, "The nearest case turns away at line %d, where it needs: %s\n",
                     miss->guard->line, guard_describe(prompt->arena, miss->guard));
    if (is_new(prompt, turn))
        g_string_append(prompt->out, turn);
}

static void write_group(Prompt *prompt, int index) {
    const TargetGroup *group = &prompt->change->groups.items[index];
    g_string_append_printf(prompt->out, "## %s", group->file);
    if (prompt->context) {
        const GroupContext *context = &prompt->context->groups[index];
        LIST_FOREACH (held, context->functions)
            g_string_append_printf(prompt->out, ", %s()", held->function->name);
        g_string_append_c(prompt->out, '\n');
        write_functions(prompt, context);
    } else {
        g_string_append_c(prompt->out, '\n');
    }
    write_source(prompt, group);
    int room = shortened(prompt, MOST_TARGETS_IN_GROUP, 1);
    LIST_FOREACH (target, group->targets) {
        const Miss *miss = miss_of(prompt->question->task, *target);
        if (miss && room-- > 0)
            write_miss(prompt, miss);
    }
    g_string_append_c(prompt->out, '\n');
}

static void write_attempt(Prompt *prompt, const ModelCase *attempt) {
    write_sql(prompt, attempt->sql);
    if (attempt->refusal.reason)
        g_string_append_printf(prompt->out, "Refused, and not run: line %d has %s.\n",
                               attempt->refusal.line, attempt->refusal.reason);
    else if (attempt->reached > 0)
        g_string_append_printf(prompt->out, "It reached %d of the lines.\n", attempt->reached);
    else if (asks_for_lines(prompt->question))
        g_string_append(prompt->out, "It reached none of the marked lines.\n");
    if (attempt->differs)
        g_string_append(prompt->out, "It fails without the commit, as it should.\n");
    else if (!attempt->refusal.reason && asks_for_difference(prompt->question))
        g_string_append(prompt->out, "It does the same without the commit.\n");
    for (int i = 0; i < MIN(attempt->errors.count, shortened(prompt, MOST_ERRORS, 1)); i++)
        g_string_append_printf(prompt->out, "The server said: %s\n",
                               clip(prompt->arena, attempt->errors.items[i], ERROR_SIZE));
    g_string_append_c(prompt->out, '\n');
}

static void write_cases_so_far(Prompt *prompt) {
    const RoundQuestion *question = prompt->question;
    TextList kept = question->task->cases;
    kept.count = MIN(kept.count, shortened(prompt, MOST_ATTEMPTS / 4, 0));
    LIST_FOREACH (sql, kept)
        if (is_new(prompt, *sql)) {
            g_string_append(prompt->out, "# A case that reaches other lines of this commit\n");
            write_sql(prompt, *sql);
            g_string_append_c(prompt->out, '\n');
        }
    int count = question->attempts.count;
    if (count > 0)
        g_string_append(prompt->out, "# Your cases so far\n");
    for (int i = MAX(count - shortened(prompt, MOST_ATTEMPTS, 1), 0); i < count; i++)
        write_attempt(prompt, &question->attempts.items[i]);
    if (question->empty_reply)
        g_string_append(prompt->out, "Your last reply had no SQL between <sql> and </sql>.\n");
}

const char *prompt_question(Arena *arena, const RoundSettings *settings, Tree *tree,
                            const RoundQuestion *question, int brevity) {
    g_autoptr(GString) out = g_string_new(NULL);
    const RoundTask *task = question->task;
    Prompt prompt = {arena, settings, tree, question, task->change, task->context, brevity, out};
    write_examples(&prompt);
    write_change(&prompt);
    if (asks_for_lines(question))
        g_string_append(out, "# The lines to execute, marked with >>\n");
    for (int group = question->first_group; group < question->end_group; group++)
        if (missed_in_group(task, group) > 0)
            write_group(&prompt, group);
    write_cases_so_far(&prompt);
    int wanted = cases_wanted(settings, question);
    g_string_append_printf(out, "Write %d %scase%s", wanted, question->replies > 0 ? "new " : "",
                           wanted == 1 ? "" : "s");
    if (asks_for_lines(question))
        g_string_append_printf(out, ", at least one for each %s",
                               settings->case_per_line ? "marked line" : "group of marked lines");
    if (asks_for_difference(question))
        g_string_append(out, ". Above all, one must show other rows, another plan, error or "
                             "deparsed text without the commit than with it");
    g_string_append(out, ". Put each between <sql> and </sql>.");
    return arena_strdup(arena, out->str);
}
