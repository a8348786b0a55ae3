/* Following the rows that a question names through the query. */
#include "diagnose/followup/answer.h"

#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/selection.h"
#include "diagnose/dataset/store.h"
#include "diagnose/trace/outline.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

/* A table in a FROM that rows come through, unlike one in the subquery of a condition. */
typedef struct {
    const char *table;
    const char *prefix; /* for its columns in a condition to follow; empty inside a derived table */
} Inlet;

typedef LIST(Inlet) InletList;

typedef struct {
    AnswerDraft *draft;
    Arena *arena;
    const Dialect *dialect;
    const DataDescription *description;
    InletList inlets;
    bool writes;
    Run run;           /* of the query */
    LIST(Span) places; /* that lose or repeat a row */
} Tracker;

/* The tables that rows come from */

static void add_inlets(Arena *arena, const Source *source, const AstQuery *query, bool is_inner,
                       InletList *inlets) {
    if (!query)
        return;
    add_inlets(arena, source, query->left, is_inner, inlets);
    add_inlets(arena, source, query->right, is_inner, inlets);
    AstFromList tables = outline_tables(arena, query->select.from);
    LIST_FOREACH (table, tables) {
        const char *name = print_span(arena, source, outline_table_name(*table).span);
        if ((*table)->kind == FROM_TABLE)
            LIST_PUSH(
                arena, inlets,
                (Inlet){(*table)->table.text, is_inner ? "" : arena_printf(arena, "%s.", name)});
    }
    LIST_FOREACH (table, tables)
        add_inlets(arena, source, (*table)->query, true, inlets);
    LIST_FOREACH (cte, query->ctes)
        add_inlets(arena, source, cte->query, true, inlets);
}

static InletList inlets_of(const AnswerDraft *draft) {
    Arena *arena = draft->arena;
    const Dialect *dialect = data_dialect(draft->data);
    const Source *source = draft->diagnosis->query;
    source = write_selection(arena, dialect, source) ?: source;
    const AstStatement *syntax =
        parse_statement(arena, dialect, source, source_span(source), &(Error){0});
    InletList inlets = {0};
    add_inlets(arena, source, syntax ? syntax->query : NULL, false, &inlets);
    return inlets;
}

TextList whereabouts_tables(const AnswerDraft *draft) {
    InletList inlets = inlets_of(draft);
    TextList tables = {0};
    LIST_FOREACH (inlet, inlets)
        text_list_add(draft->arena, &tables, inlet->table);
    return tables;
}

/* Conditions */

static const Inlet *inlet_of(const Tracker *tracker, const DataTable *table) {
    return LIST_FIND(inlet, tracker->inlets, names_equal(inlet->table, table->name));
}

static const char *column_sql(const Tracker *tracker, const char *prefix, const char *column) {
    GString *sql = g_string_new(prefix);
    print_name(sql, column, tracker->dialect);
    return arena_take(tracker->arena, g_string_free(sql, false));
}

static const char *test_of(const Tracker *tracker, const char *prefix, const NamedRow *mention) {
    GString *sql = g_string_new(column_sql(tracker, prefix, mention->column));
    g_string_append(sql, " = ");
    value_write_literal(sql, mention->value, tracker->dialect);
    return arena_take(tracker->arena, g_string_free(sql, false));
}

static const char *select_named(const Tracker *tracker, const char *items,
                                const NamedRow *mention) {
    return arena_printf(
        tracker->arena, "SELECT %s FROM %s WHERE %s", items,
        store_sql_name_of(tracker->arena, tracker->draft->data, mention->table->name),
        test_of(tracker, "", mention));
}

/* For the rows that refer to the named ones, where the query reads only those. NULL for none. */
static const char *test_of_children(const Tracker *tracker, const NamedRow *mention) {
    LIST_FOREACH (table, tracker->description->tables) {
        const Inlet *inlet = inlet_of(tracker, table);
        const DataReference *key =
            LIST_FIND(each, table->references,
                      each->columns.count == 1 && names_equal(each->parent, mention->table->name));
        if (inlet && key)
            return arena_printf(tracker->arena, "%s IN (%s)",
                                column_sql(tracker, inlet->prefix, key->columns.items[0]),
                                select_named(tracker,
                                             column_sql(tracker, "", key->parent_columns.items[0]),
                                             mention));
    }
    return NULL;
}

/* Counting */

static Run run_query(const Tracker *tracker, const char *sql) {
    return data_run(tracker->draft->data, tracker->arena, sql,
                    (RunLimits){tracker->draft->followup->deadline, ANALYSIS_ROWS});
}

/* The rows that show a text; -1 if that is not known. A number could be any other column's. */
static int count_shown(const Run *run, const NamedRow *mention) {
    if (run->status != RUN_DONE || mention->value.kind != VALUE_TEXT)
        return -1;
    int count = 0;
    LIST_FOREACH (row, run->result.rows)
        count += ARRAY_ANY(cell, *row, run->result.width, value_identical(*cell, mention->value));
    return count;
}

static int64_t count_stored(const Tracker *tracker, const NamedRow *mention) {
    Run run = run_query(tracker, select_named(tracker, "count(*)", mention));
    return run.status == RUN_DONE ? run.result.rows.items[0][0].integer : 0;
}

/* Telling */

static const char *label_of(const Tracker *tracker, const NamedRow *mention) {
    return markdown_code(
        tracker->arena,
        mention->value.kind == VALUE_TEXT
            ? mention->value.bytes
            : test_of(tracker, arena_printf(tracker->arena, "%s.", mention->table->name), mention));
}

static const char *rows_in_words(const Tracker *tracker, int64_t count) {
    return count_of(tracker->arena, count, "%s row", "%s rows");
}

static void note_place(Tracker *tracker, Span span) {
    /* The places of a write's trace are not those of its text. */
    if (!tracker->writes)
        LIST_PUSH(tracker->arena, &tracker->places, span);
}

static const char *describe_presence(const Tracker *tracker, const char *label, int shown,
                                     int64_t stored) {
    Arena *arena = tracker->arena;
    if (shown > 0)
        return arena_printf(arena, _("%s is in %s of the result."), label,
                            rows_in_words(tracker, shown));
    if (stored > 1)
        return arena_printf(arena, _("At least one row with %s passes every condition."), label);
    return arena_printf(
        arena, tracker->writes ? _("The statement picks %s.") : _("%s is not lost."), label);
}

static void tell_presence(Tracker *tracker, const NamedRow *mention, const WhyNot *why_not,
                          TextList *sentences) {
    Arena *arena = tracker->arena;
    int shown = count_shown(&tracker->run, mention);
    int64_t stored = count_stored(tracker, mention);
    LIST_PUSH(arena, sentences,
              describe_presence(tracker, label_of(tracker, mention), shown, stored));
    if (stored > 1)
        LIST_PUSH(arena, sentences,
                  arena_printf(arena, _("%s itself has %s with that value."),
                               markdown_code(arena, mention->table->name),
                               rows_in_words(tracker, stored)));
    if (why_not->repetition && (shown <= 0 || shown > stored)) {
        LIST_PUSH(arena, sentences, markdown_sentences(arena, why_not->repetition));
        note_place(tracker, why_not->repeated_at);
    } else if (stored <= 1) {
        LIST_PUSH(arena, sentences, _("No join or condition of the query removes it."));
    }
}

static const char *follow(Tracker *tracker, const NamedRow *mention) {
    Arena *arena = tracker->arena;
    const char *label = label_of(tracker, mention);
    const char *table = markdown_code(arena, mention->table->name);
    const Inlet *inlet = inlet_of(tracker, mention->table);
    const char *test =
        inlet ? test_of(tracker, inlet->prefix, mention) : test_of_children(tracker, mention);
    if (!test && tracker->inlets.count > 0)
        return arena_printf(arena, _("%s is in %s, which no FROM of the result names."), label,
                            table);
    Trace trace = {0};
    const WhyNot *why_not =
        test && answer_trace(tracker->draft, test, &trace, &(Error){0}) ? trace.why_not : NULL;
    /* The table has the row, so "absent" means that a bare name stood for another column. */
    if (!why_not || why_not->verdict == WHY_NOT_UNKNOWN ||
        (why_not->verdict == WHY_NOT_ABSENT && inlet))
        return arena_printf(arena, _("%s is in %s, but could not be followed through this query."),
                            label, table);
    TextList sentences = {0};
    if (!inlet)
        LIST_PUSH(
            arena, &sentences,
            arena_printf(arena, _("The rows that refer to %s in %s were followed."), label, table));
    if (why_not->verdict == WHY_NOT_PRESENT && inlet) {
        tell_presence(tracker, mention, why_not, &sentences);
        return sentences_join(arena, sentences);
    }
    if (inlet)
        LIST_PUSH(arena, &sentences,
                  arena_printf(arena,
                               tracker->writes ? _("The statement does not pick %s.")
                                               : _("%s does not reach the result."),
                               label));
    LIST_PUSH(arena, &sentences, markdown_sentences(arena, why_not->message));
    if (why_not->verdict == WHY_NOT_LOST)
        note_place(tracker, why_not->span);
    return sentences_join(arena, sentences);
}

/* False if the fix shows none of them more or less often. */
static bool tell_effect(const Tracker *tracker, const Finding *finding, const NamedRows *mentions) {
    Arena *arena = tracker->arena;
    Run fixed = run_query(tracker, finding->fix);
    TextList sentences = {0};
    LIST_FOREACH (mention, mentions->list) {
        int before = count_shown(&tracker->run, mention);
        int after = count_shown(&fixed, mention);
        if (before < 0 || after < 0 || before == after)
            continue;
        const char *label = label_of(tracker, mention);
        LIST_PUSH(arena, &sentences,
                  after == 0 ? arena_printf(arena, _("With the fix, %s is gone."), label)
                             : arena_printf(arena, _("With the fix, %s is in %s."), label,
                                            rows_in_words(tracker, after)));
    }
    if (sentences.count == 0)
        return false;
    answer_tell_finding(tracker->draft, finding);
    answer_say(tracker->draft, "%s", sentences_join(arena, sentences));
    return true;
}

void whereabouts_tell(AnswerDraft *draft, const DataDescription *description,
                      const NamedRows *mentions) {
    const Dialect *dialect = data_dialect(draft->data);
    const char *sql = draft->diagnosis->query->text;
    Tracker tracker = {draft,       draft->arena,     dialect,
                       description, inlets_of(draft), sql_writes(dialect, sql)};
    tracker.run = run_query(&tracker, sql);
    TextList items = {0};
    LIST_FOREACH (mention, mentions->list)
        LIST_PUSH(draft->arena, &items, follow(&tracker, mention));
    if (items.count == 1)
        answer_say(draft, "%s", items.items[0]);
    else
        answer_list(draft, items);
    LIST_FOREACH (place, tracker.places)
        answer_tell_findings_at(draft, *place);
    LIST_FOREACH (finding, draft->diagnosis->findings)
        if (finding->fix && tell_effect(&tracker, finding, mentions))
            break;
}
