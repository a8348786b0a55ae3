/*
 * A draft is the user's text after some mends. Menders read its symptom and tokens, and offer
 * further mends; they only propose, and the search lets the engine decide.
 */
#pragma once

#include "inquiry/inquiry.h"
#include "repair/symptom.h"

/* How unlikely a mend is. The repair that costs least in all wins, and a tie means "unclear". */
enum {
    COST_FINAL = 0, /* with no edits: the fault is plain, and nothing else is worth trying */
    COST_CERTAIN = 5,
    COST_LIKELY = 10,
    COST_FAIR = 20,
    COST_REMOTE = 30,
    COST_STAND_IN = 50,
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
    bool stand_in;      /* the edits only let the search reach later errors: they are no fix */
    bool leaps;         /* the engine's next complaint need not be further on */
} Mend;

/* What the drafts of one query share. */
typedef struct {
    Arena *arena;
    const Inquiry *inquiry;
    const Dialect *dialect;
    Schema *schema; /* our own, since binding a draft marks it */
} Workshop;

typedef struct Draft Draft;

struct Draft {
    const Workshop *shop;
    Arena *arena;
    const Source *source;
    Symptom symptom;

    const Draft *parent; /* NULL for the user's own text */
    const Mend *mend;    /* what made it from the parent */
    int cost;            /* of all the mends that led here */
    int depth;

    /* Set by draft_read */
    TokenList tokens;
    Error lexing;               /* if set, the tokens stop short */
    const AstStatement *syntax; /* NULL if it does not parse */
    int blamed;                 /* the token at the symptom's offset, or -1 */

    LIST(Mend) offers;
};

void draft_read(Draft *draft);
void draft_offer(Draft *draft, Mend mend);

/* Whether any mend that led here was only a stand-in. */
bool draft_has_stand_in(const Draft *draft);

/* Where a span of the draft is in its parent. */
Span draft_trace_back(const Draft *draft, Span span);

const char *draft_text(const Draft *draft, Span span);

/* On one line and short, for a message. */
const char *draft_quote(const Draft *draft, Span span);

/* A name as the dialect needs it written. */
const char *draft_name(const Draft *draft, const char *name);

/* A text as a string literal. */
const char *draft_string(const Draft *draft, const char *text);

/* SQL with upper-case keywords, put in lower case outside its quotes if the query is. */
const char *draft_keywords(const Draft *draft, const char *sql);

/* "`a`, `b` or `c`", with `last` before the last; a long list is cut short. */
const char *draft_list(const Draft *draft, TextList names, const char *last);

#define SAY(draft, ...) arena_printf((draft)->arena, __VA_ARGS__)

/* Lists of one edit. A replacement is kept from running into its neighbours. */
EditList draft_replace(const Draft *draft, Span span, const char *text);
EditList draft_insert(const Draft *draft, int at, const char *text);
EditList draft_remove(const Draft *draft, Span span);

/* Both lists as one. */
EditList draft_both(const Draft *draft, EditList first, EditList second);

/* What it costs to take `written` for a slip of the fingers for `meant`; -1 if it is none. */
int slip_cost(const char *written, const char *meant);

/* As slip_cost, for names: these are also shortened, lengthened and put in the plural. */
int misnomer_cost(const char *written, const char *meant);

/* Whether two names differ at most in case, spaces and punctuation. */
bool names_alike(const char *a, const char *b);
