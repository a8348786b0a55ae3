/*
 * A draft is the user's text after some repairs. Strategies read its symptom and tokens, and offer
 * further repairs; they only propose, and the search lets the engine decide.
 */
#pragma once

#include "base/language.h"
#include "diagnose/findings/analysis.h"
#include "sql/plan/resolve.h"

/*
 * How unlikely a repair is. The series that costs least in all wins, and a tie means "unclear".
 * Only the order counts: the small amounts that strategies add rank rival readings of one mistake,
 * and the cases in tests/diagnose/invalid hold that ranking.
 */
enum {
    COST_FINAL = 0, /* with no edits: the fault is plain, and nothing else is worth trying */
    COST_CERTAIN = 5,
    COST_LIKELY = 10,
    COST_FAIR = 20,
    COST_REMOTE = 30,
    COST_PLACEHOLDER = 50,
};

typedef struct {
    const char *rule;
    Span span; /* in the draft that it is offered for */
    int cost;
    const char *message;
    const char *cause; /* may be NULL, as may the next two */
    const char *remedy;
    const char *caveat; /* what the fix assumes, or where its meaning may differ */
    EditList edits;     /* none if the fault can only be described */
    bool placeholder;   /* the edits only let the search reach later errors: they are no fix */
    bool anywhere;      /* the engine's next complaint need not be further on */
} Repair;

/* Why a draft does not run. */
typedef struct {
    ErrorCode code; /* ERROR_SYSTEM for any limit, and ERROR_INPUT for what no repair is about */
    bool timed_out;
    const char *message; /* the engine's own */
    const char *name;    /* what the message names, such as "e.salery"; or empty */
    int offset;          /* the byte that is blamed, or -1 */
    bool is_ours;        /* the binder's, and not an engine's */
} Symptom;

typedef struct Draft Draft;

struct Draft {
    Arena *arena; /* these four are the same for all drafts of a query */
    const Analysis *analysis;
    const Dialect *dialect;
    const Catalog *catalog;

    const Source *source;
    Symptom symptom;

    const Draft *parent;  /* NULL for the user's own text */
    const Repair *repair; /* what made it from the parent */
    int cost;             /* of all the repairs that led here */
    int depth;

    /* Set by draft_read */
    TokenList tokens;
    Error lexing;               /* if set, the tokens stop short */
    const AstStatement *syntax; /* NULL if it does not parse */
    SelectScopeList scopes;     /* of that syntax; gone once the offers are made */
    int blamed;                 /* the token at the symptom's offset, or -1 */

    LIST(Repair) offers;
};

void draft_set_symptom(Draft *draft, const Error *refusal);

/* Whether SQLite's message has these words: it tells apart some errors that have one code. */
bool draft_sqlite_says(const Draft *draft, const char *words);

/* The scopes go in `scratch`, as a search would otherwise keep those of hundreds of drafts. */
void draft_read(Draft *draft, Arena *scratch);
void draft_offer(Draft *draft, Repair repair);

/* These complete the repair: its span becomes `text`, or else a value that only holds the place. */
void draft_offer_text(Draft *draft, const char *text, Repair repair);
void draft_offer_placeholder(Draft *draft, Repair repair);

/* Whether any repair that led here was only a placeholder. */
bool draft_has_placeholder(const Draft *draft);

/* Where a span of the draft is in its parent. */
Span draft_trace_back(const Draft *draft, Span span);

const char *draft_text(const Draft *draft, Span span);

/* On one line and short, for a message. */
const char *draft_quote(const Draft *draft, Span span);

/* A name as the dialect needs it written. */
const char *draft_name(const Draft *draft, const char *name);

/* A text as a string literal. */
const char *draft_string(const Draft *draft, const char *text);

/* As edit_keywords. */
const char *draft_keywords(const Draft *draft, const char *sql);

/* "`a`, `b` or `c`" for choices, and else with "and"; a long list is cut short. */
const char *draft_list(const Draft *draft, TextList names, bool are_choices);

#define SAY(draft, ...) arena_printf((draft)->arena, __VA_ARGS__)

/* Lists of one edit. A replacement is kept from running into its neighbours. */
EditList draft_replace(const Draft *draft, Span span, const char *text);
EditList draft_insert(const Draft *draft, int at, const char *text);
EditList draft_remove(const Draft *draft, Span span);

/* Both lists as one. */
EditList draft_both(const Draft *draft, EditList first, EditList second);

/* What it costs to take `written` for a slip of the fingers for `meant`; -1 if it is none. */
int typo_cost(const char *written, const char *meant);

/* As typo_cost, for names: these are also shortened, lengthened and put in the plural. */
int misnaming_cost(const char *written, const char *meant);

/* Whether two names differ at most in case, spaces and punctuation. */
bool names_alike(const char *a, const char *b);
