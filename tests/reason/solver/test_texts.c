/* The solver's automata against the evaluator, on random patterns and conditions. */
#include "base/random.h"
#include "base/source.h"
#include "reason/solver/automaton.h"
#include "reason/solver/solver.h"

static const char *pick(Random *random, const char *const *choices, size_t count) {
    return choices[random_below(random, (int)count)];
}

#define PICK(random, ...)                            \
    pick(random, (const char *const[]){__VA_ARGS__}, \
         G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

/* Every text of up to `longest` of the characters. */
static TextList all_texts(Arena *arena, const char *characters, int longest) {
    TextList texts = {0};
    LIST_PUSH(arena, &texts, "");
    for (int i = 0; i < texts.count && g_utf8_strlen(texts.items[i], -1) < longest; i++)
        for (const char *at = characters; *at; at = g_utf8_next_char(at))
            LIST_PUSH(arena, &texts,
                      arena_printf(arena, "%s%.*s", texts.items[i],
                                   (int)(g_utf8_next_char(at) - at), at));
    return texts;
}

typedef struct {
    const char *dialect;
    const char *function;
    PatternSyntax syntax;
    Collation collation;
    const char *characters; /* of the patterns */
} Matcher;

static const Matcher MATCHERS[] = {
    {"sqlite", "op like", {false}, COLLATION_NOCASE, "aAb%%_\\"},
    {"postgres", "op like", {false, '\\'}, COLLATION_BINARY, "aAb%%_\\"},
    {"sqlite", "op glob", {true}, COLLATION_BINARY, "aAb**?[[]]^-"},
};

static bool evaluator_matches(Arena *arena, const Matcher *matcher, const char *text,
                              const char *pattern) {
    const Dialect *dialect = dialect_find(matcher->dialect);
    Type types[] = {type_plain(TYPE_TEXT), type_plain(TYPE_TEXT)}, type = type_plain(TYPE_BOOLEAN);
    Call call = {arena, dialect, (Value[]){value_text(text), value_text(pattern)},
                 types, 2,       .type = &type};
    g_assert_cmpint(function_call(function_find(dialect, matcher->function, 2), &call), ==,
                    CALL_DONE);
    return value_is_true(call.result);
}

static void test_a_pattern_takes_what_the_evaluator_matches(const void *data) {
    const Matcher *matcher = data;
    g_autoptr(Arena) arena = arena_new();
    TextList texts = all_texts(arena, "aAb_]-é", 3);
    Random random = {1};
    int parsed = 0;
    for (int i = 0; i < (g_test_thorough() ? 20000 : 300); i++) {
        g_autoptr(Arena) scratch = arena_new();
        char written[8] = {0};
        for (int n = random_below(&random, sizeof written - 1); n >= 0; n--)
            written[n] = matcher->characters[random_below(&random, strlen(matcher->characters))];
        Pattern pattern = {0};
        if (!pattern_parse(scratch, written, matcher->syntax, &pattern))
            continue;
        parsed++;
        bool truth = i % 2;
        const Automaton *automaton =
            automaton_matching(scratch, pattern, matcher->collation, truth);
        LIST_FOREACH (text, texts)
            if (automaton_takes(automaton, *text) !=
                (evaluator_matches(scratch, matcher, *text, written) == truth))
                g_error("'%s' against '%s'", *text, written);
    }
    g_assert_cmpint(parsed, >, 100);
}

/* The form with the operand for its @. */
static const char *filled(Arena *arena, const char *form, const char *operand) {
    const char *hole = strchr(form, '@');
    return arena_printf(arena, "%.*s%s%s", (int)(hole - form), form, operand, hole + 1);
}

static const char *invent_operand(Arena *arena, Random *random, const Dialect *dialect, int depth) {
    if (depth == 0 || random_percent(random, 45))
        return "s";
    const char *glued = dialect->id == MYSQL ? PICK(random, "concat('a', @)", "concat(@, 'b ')")
                                             : PICK(random, "('a' || @)", "(@ || 'b ')");
    const char *part =
        dialect->id == SQLITE ? "substr(@, 1, 1)" : PICK(random, "left(@, 1)", "right(@, 2)");
    const char *form = PICK(random, "lower(@)", "upper(@)", "substr(@, 2)", "substr(@, 2, 2)",
                            "trim(@)", "ltrim(@)", "rtrim(@)", glued, glued, part, part);
    return filled(arena, form, invent_operand(arena, random, dialect, depth - 1));
}

static const char *invent_test(Arena *arena, Random *random, const Dialect *dialect) {
    const char *pattern = PICK(random, "a%", "%a", "%b%", "A_%", "_", "a%b", "%e", "e_", "% ",
                               "__%", "%a%a%", "ab", "%B");
    const char *text = PICK(random, "", "a", "ab", "B", "e", "a ");
    const char *own = dialect->id == SQLITE ? PICK(random, "@ GLOB '[a-e]*'", "instr(@, 'b') > 0")
                      : dialect->id == POSTGRES ? PICK(random, "@ ILIKE '%A'", "strpos(@, 'a') = 0")
                                                : "char_length(@) = 2";
    const char *operand = invent_operand(arena, random, dialect, 2);
    switch (random_below(random, 6)) {
    case 0:
        return arena_printf(arena, "length(%s) %s %d", operand, PICK(random, "<", "=", ">"),
                            random_below(random, 4));
    case 1:
        return arena_printf(arena, "%s %s '%s'", operand, PICK(random, "=", "=", "<", ">"), text);
    case 2:
        return filled(arena, own, operand);
    default:
        return arena_printf(arena, "%s %sLIKE '%s'", operand, PICK(random, "", "NOT "), pattern);
    }
}

typedef struct {
    Evaluator *evaluator;
    Arena *arena;
    const Rel *rel;
} Judge;

static bool has_row(Database *database, void *context) {
    const Judge *judge = context;
    return eval_has_row(judge->evaluator, judge->arena, database, judge->rel);
}

static void assert_no_text_passes(Judge *judge, const Schema *schema, TextList texts,
                                  const char *sql) {
    Database database = database_new(judge->arena, schema);
    const Table *table = schema->used.items[0];
    Value *row = database_add_row(judge->arena, &database, table);
    for (int i = 0; i < schema->settings.collation_count; i++) {
        database.settings.collation = &schema->settings.collations[i];
        LIST_FOREACH (text, texts) {
            row[0] = value_text(*text);
            if (type_admits(&table->columns.items[0].type, row[0]) && has_row(&database, judge))
                g_error("'%s' passes under %s, though nothing was to: %s", *text,
                        database.settings.collation->name, sql);
        }
    }
}

static SolveStatus decide(const Dialect *dialect, Random *random, TextList texts) {
    g_autoptr(Arena) arena = arena_new();
    const char *table = PICK(random, "CREATE TABLE t (s TEXT)", "CREATE TABLE t (s VARCHAR(2))");
    const char *sql = arena_printf(arena, "SELECT 1 FROM t WHERE %s", //
                                   invent_test(arena, random, dialect));
    for (int more = random_between(random, 1, 2); more > 0; more--)
        sql = arena_printf(arena, "%s AND %s", sql, invent_test(arena, random, dialect));
    Error error = {0};
    Schema *schema = schema_load(arena, dialect, source_from_text(arena, "schema", table), &error);
    const Query *query = bind_source(schema, source_from_text(arena, "query", sql), &error);
    if (!query || !schema_close(schema, &error))
        g_error("%s: %s", sql, error.message);
    g_autoptr(Solver) solver = solver_new(schema, (ValueList){0}, &error);
    Judge judge = {evaluator_new(schema), arena, query->root};
    Question question = {SEEK_ROW, 1, query->root, .accept = has_row, .context = &judge};
    Answer answer = solver_ask(solver, arena, &question, deadline_after(600, NULL));
    if (answer.status == SOLVE_IMPOSSIBLE)
        assert_no_text_passes(&judge, schema, texts, sql);
    if (answer.status == SOLVE_UNKNOWN)
        g_test_message("undecided: %s", sql);
    return answer.status;
}

static void test_no_text_meets_what_is_impossible(const void *data) {
    const Dialect *dialect = data;
    g_autoptr(Arena) arena = arena_new();
    TextList texts = all_texts(arena, "aAbe é", 3);
    Random random = {dialect->id};
    int count = g_test_thorough() ? 3000 : 100, answers[3] = {0};
    for (int i = 0; i < count; i++)
        answers[decide(dialect, &random, texts)]++;
    g_test_message("%d found, %d impossible, %d unknown", answers[SOLVE_FOUND],
                   answers[SOLVE_IMPOSSIBLE], answers[SOLVE_UNKNOWN]);
    g_assert_cmpint(answers[SOLVE_FOUND], >, count / 4);
    g_assert_cmpint(answers[SOLVE_IMPOSSIBLE], >, count / 8);
    g_assert_cmpint(answers[SOLVE_UNKNOWN], <, count / 3);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MATCHERS); i++) {
        g_autofree char *title =
            g_strdup_printf("/texts/patterns/%s/%s", MATCHERS[i].dialect, MATCHERS[i].function + 3);
        g_test_add_data_func(title, &MATCHERS[i], test_a_pattern_takes_what_the_evaluator_matches);
    }
    for (DialectId id = SQLITE; id & ANY_DIALECT; id <<= 1) {
        g_autofree char *title = g_strconcat("/texts/conditions/", dialect_get(id)->name, NULL);
        g_test_add_data_func(title, dialect_get(id), test_no_text_meets_what_is_impossible);
    }
    return g_test_run();
}
