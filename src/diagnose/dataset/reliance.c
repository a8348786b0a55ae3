/* A schema is text to all that use it, so each weaker form is an edit of the user's. */
#include "diagnose/dataset/reliance.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/breach.h"
#include "diagnose/dataset/statements.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/print.h"

enum { QUOTED_BYTES = 70 };

typedef enum { FORM_RULES, FORM_SEARCH, FORM_PROOF, FORMS } Form;

typedef struct {
    BreachSearch search;
    const Source *text;
    EditList edits[FORMS];
    bool unprovable;
    Arena *arena; /* of the answer */
    TextList notes;
} Weakening;

/* In the form `from` and the weaker ones. */
static void replace(Weakening *weakening, Form from, Span span, const char *text) {
    for (Form form = from; form < FORMS; form++)
        if (!LIST_ANY(edit, weakening->edits[form], edit->span.start == span.start))
            edits_replace(weakening->search.arena, &weakening->edits[form], span, text);
}

static void note(Weakening *weakening, DeclarationState state, const Table *table,
                 const char *what) {
    text_list_add(
        weakening->arena, &weakening->notes,
        arena_printf(
            weakening->arena,
            state == DECLARATION_BROKEN
                ? _("Your rows of `%s` break %s, so that is not relied on.")
                : _("Your rows of `%s` could not be tested for %s, so no proof relies on that."),
            table->name, what));
}

/* A CHECK is the one constraint that may stand in the place of any other. */
static void remove_constraint(Weakening *weakening, Form from, const AstConstraint *constraint) {
    bool is_index = g_ascii_strncasecmp(weakening->text->text + constraint->span.start, "CREATE",
                                        strlen("CREATE")) == 0;
    replace(weakening, from, constraint->span, is_index ? "" : "CHECK (1 = 1)");
}

/* SQLite refuses rows for a table that refers to what is no key. */
static void remove_references_to(Weakening *weakening, Form from, const Table *parent) {
    const Schema *schema = weakening->search.schema;
    LIST_FOREACH (table, schema->tables)
        LIST_FOREACH (key, (*table)->definition->constraints)
            if (key->kind == CONSTRAINT_FOREIGN_KEY &&
                schema_find_table(schema, key->parent_qualifier.text, key->parent.text) == parent)
                remove_constraint(weakening, MAX(from, FORM_SEARCH), key);
}

/* The phrase stands from `start` on, in the same element of its table. */
static void replace_phrase(Weakening *weakening, Form from, int start, const char *phrase,
                           const char *text) {
    Arena *arena = weakening->search.arena;
    Span rest = {start, weakening->text->length};
    ScriptReader *reader = script_open(arena, weakening->search.data->dialect, weakening->text,
                                       rest, ARENA_NEW(arena, Error));
    Parser *parser = &reader->parser;
    bool found = script_next(reader, &(ScriptStatement){0}) &&
                 statement_seek(parser, arena_printf(arena, "%s|,", phrase));
    start = found ? parser_offset(parser) : start;
    if (found && parser_accept(parser, phrase))
        replace(weakening, from, parser_span_from(parser, start), text);
    else
        weakening->unprovable = true;
}

static Form form_for(DeclarationState state, Form if_broken) {
    return state == DECLARATION_BROKEN ? if_broken : FORM_PROOF;
}

/* SQLite lets a primary key hold NULL. It is then only unique. */
static void weigh_primary_key(Weakening *weakening, const Table *table, const AstConstraint *key) {
    LIST_FOREACH (part, key->parts) {
        DeclarationState state =
            part->column.text ? breach_of_not_null(&weakening->search, table, part->column.text)
                              : DECLARATION_KEPT;
        if (state == DECLARATION_KEPT)
            continue;
        Form from = form_for(state, FORM_RULES);
        replace_phrase(weakening, from, key->span.start, "PRIMARY KEY", "UNIQUE");
        remove_references_to(weakening, from, table);
        note(weakening, state, table,
             arena_printf(weakening->search.arena, _("the rule that the key `%s` is never NULL"),
                          part->column.text));
    }
}

static void weigh_constraint(Weakening *weakening, const Table *table,
                             const AstConstraint *constraint) {
    Arena *arena = weakening->search.arena;
    DeclarationState state = breach_of_constraint(&weakening->search, table, constraint);
    if (state == DECLARATION_KEPT) {
        if (constraint->kind == CONSTRAINT_PRIMARY_KEY)
            weigh_primary_key(weakening, table, constraint);
        return;
    }
    Form from =
        form_for(state, constraint->kind == CONSTRAINT_FOREIGN_KEY ? FORM_SEARCH : FORM_RULES);
    remove_constraint(weakening, from, constraint);
    if (constraint->kind <= CONSTRAINT_UNIQUE)
        remove_references_to(weakening, from, table);
    note(weakening, state, table,
         arena_printf(arena, "`%s`",
                      source_quote(arena, weakening->text, constraint->span, QUOTED_BYTES)));
}

/* One that compares alike and holds whatever SQLite would store there; or NULL. */
static const char *loose_type(const Type *type) {
    static const char *const BY_AFFINITY[] = {
        [AFFINITY_BLOB] = "",       [AFFINITY_TEXT] = "TEXT", [AFFINITY_NUMERIC] = "ANY",
        [AFFINITY_INTEGER] = "ANY", [AFFINITY_REAL] = "ANY",
    };
    bool is_loosest = type->kind == TYPE_ANY || (type->kind == TYPE_TEXT && type->length == 0);
    return is_loosest ? NULL : BY_AFFINITY[type->affinity];
}

static void weigh_column(Weakening *weakening, const Table *table, const Column *column) {
    Arena *arena = weakening->search.arena;
    const AstColumn *syntax = &column->definition->syntax;
    DeclarationState state = column->definition->not_null
                                 ? breach_of_not_null(&weakening->search, table, column->name)
                                 : DECLARATION_KEPT;
    if (state != DECLARATION_KEPT) {
        replace_phrase(weakening, form_for(state, FORM_RULES), syntax->name.span.end, "NOT NULL",
                       "NULL");
        note(weakening, state, table, arena_printf(arena, "`%s NOT NULL`", column->name));
    }
    state = column_matters(column) ? breach_of_type(&weakening->search, table, column)
                                   : DECLARATION_KEPT;
    if (state == DECLARATION_KEPT)
        return;
    const char *loose = loose_type(&column->type);
    weakening->unprovable |= !loose;
    replace(weakening, FORM_PROOF, syntax->type.span, loose ?: "");
    note(weakening, state, table,
         arena_printf(arena, _("the type of `%s %s`"), column->name,
                      source_quote(arena, weakening->text, syntax->type.span, QUOTED_BYTES)));
}

/* A query with no plan reads at most the tables that it names. */
static void use_tables(Schema *schema, const Source *query) {
    if (!query || bind_statements(schema, query, &(Error){0}))
        return;
    TokenList tokens = {0};
    lex(schema->arena, schema->dialect, query, source_span(query), &tokens, &(Error){0});
    LIST_FOREACH (table, schema->tables)
        if (!(*table)->definition->unmodelled &&
            LIST_ANY(token, tokens, g_ascii_strcasecmp(token->text, (*table)->name) == 0))
            schema_use(schema, *table);
}

static const Source *edited(const Weakening *weakening, Form form) {
    if (weakening->edits[form].count == 0)
        return weakening->text;
    const char *text = edits_apply(weakening->arena, weakening->text, weakening->edits[form]);
    g_assert(text);
    return source_from_text(weakening->arena, weakening->text->name, text);
}

Reliance reliance_find(DataSet *data, Arena *arena, const Source *schema, const Source *first,
                       const Source *second, Deadline deadline) {
    g_autoptr(Arena) scratch = arena_new();
    Schema *declared =
        data && data->has_rows ? schema_load(scratch, data->dialect, schema, &(Error){0}) : NULL;
    if (!declared)
        return (Reliance){schema, schema, schema};
    use_tables(declared, first);
    use_tables(declared, second);
    schema_close(declared, &(Error){0});

    Weakening weakening = {{data, scratch, declared, deadline}, schema, .arena = arena};
    LIST_FOREACH (table, declared->used) {
        if (*table == declared->parameters)
            continue;
        LIST_FOREACH (column, (*table)->columns)
            weigh_column(&weakening, *table, column);
        LIST_FOREACH (constraint, (*table)->definition->constraints)
            weigh_constraint(&weakening, *table, constraint);
    }
    Reliance reliance = {edited(&weakening, FORM_RULES), edited(&weakening, FORM_SEARCH),
                         .notes = weakening.notes};
    bool goes_further = weakening.edits[FORM_PROOF].count > weakening.edits[FORM_SEARCH].count;
    if (!weakening.unprovable)
        reliance.for_proof = goes_further ? edited(&weakening, FORM_PROOF) : reliance.for_search;
    return reliance;
}

/* The rows a table up to which the verdict also holds on the weakest form; 0 if it does not. */
static int prove_again(const Reliance *reliance, Setup setup, const DiffOptions *options,
                       Diff *diff) {
    g_autoptr(Arena) arena = arena_new();
    setup.sides[0].schema = reliance->for_proof;
    g_autoptr(Workspace) workspace =
        reliance->for_proof ? workspace_open(arena, &setup, &(Error){0}) : NULL;
    Diff again = {0};
    bool holds = workspace && diff_run(workspace, options, &again, &(Error){0}) &&
                 again.verdict == diff->verdict;
    diff->unbounded &= again.unbounded;
    return holds ? again.bound : 0;
}

bool reliance_diff(const Reliance *reliance, const Setup *setup, Workspace *workspace,
                   const DiffOptions *options, Diff *diff, Error *error) {
    if (!diff_run(workspace, options, diff, error))
        return false;
    LIST_APPEND(workspace->arena, &diff->warnings, reliance->notes);
    if (diff->verdict == VERDICT_DIFFER || diff->bound == 0 ||
        reliance->for_proof == reliance->for_search)
        return true;
    int bound = diff->verdict == VERDICT_UNKNOWN ? 0 : prove_again(reliance, *setup, options, diff);
    diff->bound = MIN(diff->bound, bound);
    if (bound == 0 && diff->verdict == VERDICT_SAME)
        *diff = (Diff){VERDICT_UNKNOWN, diff->comparison, .warnings = diff->warnings,
                       .reason = _("a proof would need declarations that your rows may not keep")};
    return true;
}
