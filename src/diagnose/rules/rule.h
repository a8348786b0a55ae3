/* What a rule is, and what it has to work with. */
#pragma once

#include "base/language.h"
#include "base/words.h"
#include "diagnose/rules/node.h"
#include "sql/syntax/parse.h"

/* How sure a suspicion is. That settles its severity, and what it takes to report it. */
typedef enum {
    WEIGHT_FAULT,  /* wrong for any goal: a warning */
    WEIGHT_LATENT, /* the same, but only a hint if the user has rows and they do not show it */
    WEIGHT_RISK, /* wrong unless the application rules it out: a warning if the user's rows show it
                  */
    WEIGHT_QUESTION, /* seldom meant: a hint if any valid database shows it */
    WEIGHT_DOUBT,    /* often meant: the user's rows must show it, if there are any */
    WEIGHT_SLIGHT,   /* usually meant: the user's rows must show it */
    WEIGHT_GOAL,     /* as a doubt, but only if the goal has one of the rule's cues */
} Weight;

typedef struct Rule Rule;

typedef struct {
    const Rule *rule;
    const char *id; /* the rule's, unless another fits better */
    Weight weight;
    int bonus; /* added to the likelihood, to rank it among those of its weight; a guess */
    Span span;
    const char *message;
    const char *question; /* follows it in a hint, unless the message ends with one itself */
    const char *cause;    /* the rule's, unless it is replaced */
    EditList fix;         /* may be empty */
    const char *remedy;   /* if NULL, the first edit is put into words */

    /* It is confirmed if the fix changes the result, unless one of these says otherwise. */
    bool about_order;     /* the order of the rows counts, and the query may leave it open */
    bool about_choice;    /* the query's own result is open where the fault shows */
    bool evident;         /* it stands with no evidence too, unless the fix is proved the same */
    const char *never;    /* first, this query must be proved to have no row on any database */
    EditList readings[2]; /* two ways that SQL allows to run the query; these must differ */
    const char *witness;  /* a query that must have a row, whatever the fix changes */
    const char *witness_title; /* what its rows are */
} Suspicion;

/* What the values of a column look like. */
typedef enum {
    VALUES_UNKNOWN,
    VALUES_OTHER,
    VALUES_INTEGER_TEXT,
    VALUES_REAL_TEXT,
    VALUES_DATE,        /* 2024-03-05 */
    VALUES_TIMESTAMP,   /* 2024-03-05 14:30:00 */
    VALUES_TIMESTAMP_T, /* 2024-03-05T14:30:00 */
    VALUES_YEAR_FIRST,  /* 2024/03/05 */
    VALUES_DAY_FIRST,   /* 25/03/2024 */
    VALUES_MONTH_FIRST, /* 03/25/2024 */
    VALUES_SECONDS,     /* since 1970 */
    VALUES_MILLISECONDS,
    VALUES_MICROSECONDS,
} ValueShape;

typedef struct {
    const Column *column;
    ValueShape shape;
    const char *example; /* one of the user's values, or NULL */
} Profile;

/* One pass of the rules over one query. */
typedef struct {
    Analysis *analysis;
    Arena *arena;
    const Schema *schema;
    const Dialect *dialect;
    const Rule *rule; /* the one at work */
    LIST(Suspicion *) suspicions;
    LIST(Profile) profiles;
    bool unfinished; /* a suspicion was dropped because its test met a limit */
} Review;

/* Each function that it has is called for each such part of the statement. */
struct Rule {
    const char *id;
    unsigned dialects;
    void (*node)(Review *review, Node *node);
    void (*select)(Review *review, Select *select);
    void (*write)(Review *review, Select *write);
    void (*query)(Review *review, const AstQuery *query);
    const char *cause;
    const char *cues; /* words of a goal that make it likelier, parted by bars; may be NULL */
};

/* Each ends with {0}. */
extern const Rule AGGREGATE_RULES[];
extern const Rule ARRAY_RULES[];
extern const Rule CALENDAR_RULES[];
extern const Rule CASE_RULES[];
extern const Rule CONTRADICTION_RULES[];
extern const Rule DATE_RULES[];
extern const Rule DURATION_RULES[];
extern const Rule FAN_OUT_RULES[];
extern const Rule GROUP_RULES[];
extern const Rule JOIN_RULES[];
extern const Rule JSON_RULES[];
extern const Rule LATEST_RULES[];
extern const Rule LOGIC_RULES[];
extern const Rule NULL_RULES[];
extern const Rule NUMBER_RULES[];
extern const Rule ORDER_RULES[];
extern const Rule OUTER_JOIN_RULES[];
extern const Rule PAGING_RULES[];
extern const Rule QUOTE_RULES[];
extern const Rule REACH_RULES[];
extern const Rule RECURSION_RULES[];
extern const Rule SETTING_RULES[];
extern const Rule SUBQUERY_RULES[];
extern const Rule TEXT_RULES[];
extern const Rule WORDING_RULES[];

/* rules.c */

/* It translates the message. xgettext needs N_ on one that follows a `?` or a `{a, b}`. */
Suspicion *suspect(Review *review, Weight weight, Span span, const char *message, ...)
    G_GNUC_PRINTF(4, 5);

/* Whether the goal has one of these phrases, which are in lower case and parted by bars. */
bool goal_mentions(const Review *review, const char *cues);
bool text_mentions(const char *text, const char *cues);
/* Applies the rules to the analysis's own text, and keeps the suspicions down to that weight. */
bool review_selects(Analysis *analysis, SelectList selects, Weight lightest);

/* views.c: reports what the rules find inside the views that the statement reads. */
bool review_views(Analysis *analysis, SelectList selects);

/* confirm.c: tests a suspicion, and reports it if it holds. False if it was not worth a test. */
bool confirm(Review *review, const Suspicion *suspicion, bool cued);

/* rewrite.c: writing SQL and messages. */

/* The exact text, and the text cut to fit in a message. */
const char *text_of(const Review *review, const Node *node);
const char *quote_of(const Review *review, const Node *node);

/* The exact text, in brackets if it has an operator at its top. */
const char *operand_of(const Review *review, const Node *node);

/* The text with each alias or position replaced by what it stands for. */
const char *expansion_of(const Review *review, Node *node);

/* Formats SQL. The format's keywords go to lower case if the user's are. */
const char *write_sql(const Review *review, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *write_keywords(const Review *review, const char *sql);
const char *write_edited(const Review *review, Span span, EditList edits);
const char *write_name(const Review *review, const char *name);
const char *write_string(const Review *review, const char *text);

/* With the table's qualifier, or the range's name, if there is one. */
const char *write_table(const Review *review, const Table *table);
const char *write_field(const Review *review, const Field *field);

/* The equalities, joined by AND. */
const char *write_links(const Review *review, LinkList links);

/* `separator` is SQL, as for write_sql. */
const char *write_list(const Review *review, TextList items, const char *separator);

/* Adds to the fix a replacement, formatted as by write_sql. */
void propose(const Review *review, Suspicion *suspicion, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void propose_removal(const Review *review, Suspicion *suspicion, Span span);

/* Adds a condition with no OR at its top to WHERE, ON or HAVING, starting the clause if need be. */
void add_to_where(const Review *review, EditList *edits, const Select *select,
                  const char *condition);
void add_to_on(const Review *review, EditList *edits, const AstFrom *join, const char *condition);
void add_to_having(const Review *review, EditList *edits, const Select *select,
                   const char *condition);

/* Removes conjuncts of one clause, and the clause with its keyword if none is left. */
void remove_conjuncts(const Review *review, EditList *edits, NodeList conjuncts);

/* The conjuncts' texts, joined by AND. */
const char *write_conjuncts(const Review *review, NodeList conjuncts);

/* The last token that ends at or before the offset. There must be one. */
const Token *token_before(const Review *review, int offset);

/* A span with the keywords before it, as WHERE is one and GROUP BY two. */
Span with_keywords(const Review *review, Span span, int keywords);

/* What follows FROM in a query for the rows of a SELECT or a write. `condition` may be NULL. */
const char *write_rows(const Review *review, const Select *select, const char *condition);
/* Where the FROM ends, or the WHERE if there is one. */
int end_of_rows(const Select *select);

static inline Span span_at(int offset) {
    return (Span){offset, offset};
}

/* profile.c */

/* By a sample of the user's rows, or else by the declared type. Only a column has a shape. */
Profile node_profile(Review *review, const Node *node);

ValueShape text_shape(const char *text);

/* aggregates.c */

/* Whether it has COUNT(*), beside which a count of a column is meant as such. */
bool select_counts_rows(const Select *select);

/* fan_out.c */

/* Whether a join can make the aggregate see one row of its argument's table several times. */
bool aggregate_is_multiplied(const Review *review, Node *aggregate);

/* dates.c */

/* For a date that lacks its quotes, as 2024-03-05 does, its ISO text; else NULL. */
const char *node_bare_date(const Review *review, const Node *node);

/* nulls.c */

/* A test that the two differ, for which NULL is a value like any other. */
const char *write_distinct(const Review *review, const char *left, const char *right);

/* settings.c */

/* Whether the test compares a stored value with the one that a write is to put in its place. */
bool node_guards_write(const Node *test);

/* calendar.c */

/* The unit that a call takes out of a date, such as "month", and that date; else NULL. */
const char *node_date_part(const Node *node, Node **date);

/* outer_joins.c */

/* A field of the range that has a value wherever the join found a partner, or NULL. */
Field *joined_field(const Range *range);

/* numbers.c */

/* Whether ORDER BY, MIN, MAX or a test such as `<` puts its values in order. */
bool node_is_sorted_on(const Node *node);

/* order.c */

/* The two extreme orders of the rows that ORDER BY, and then `terms`, leave tied. */
void read_both_ways(const Review *review, Suspicion *suspicion, const Select *select,
                    TextList terms);
