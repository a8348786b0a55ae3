/*
 * To Z3 a text is a point, and LIKE or LENGTH an unknown function of it. So a model makes *claims*
 * of each point: it matches this pattern, is so long, lies between those two constants. Each claim
 * is a regular set of texts. A text in all of them is the point's value. If there is none, the
 * fewest and weakest claims that still conflict are asserted not to hold together, for any text.
 */
#include "reason/solver/text_theory.h"

#include "reason/solver/text_reading.h"

/* That a reading is above a cut, or with no `truth` below it. */
typedef struct {
    const TextReading *reading;
    bool truth;
    int cut; /* just under this length; or under `marks[cut / 2]`, and if it is odd just over */
} Claim;

typedef LIST(Claim) ClaimList;

typedef struct {
    double at;
    ClaimList claims;
} Point;

typedef LIST(Point) PointList;

struct TextTheory {
    Encoder *encoder;
    Arena *arena;
    TextReadingList readings;
    GHashTable *automata; /* by what they take */
    LIST(Mark) marks;     /* those of the line that can bound an automaton */
    PointList conflicts;  /* of the latest model */
    Term ascii;           /* as in text_theory_refute */
};

TextTheory *text_theory_new(Encoder *encoder) {
    return ARENA_MAKE(encoder->arena, TextTheory, encoder, encoder->arena,
                      text_readings_of(encoder),
                      arena_new_table(encoder->arena, g_str_hash, g_str_equal));
}

/* From claims to automata. */

static const Automaton *automaton_of_test(TextTheory *theory, const Claim *claim) {
    const TextReading *reading = claim->reading;
    switch (reading->kind) {
    case READING_MATCH:
        return automaton_matching(theory->arena, reading->pattern, reading->collation,
                                  claim->truth);
    case READING_KEY:
    case READING_PLACE:
        return automaton_after(theory->arena, theory->marks.items[claim->cut / 2].text.bytes,
                               claim->cut % 2 == 0, claim->truth);
    default:
        return automaton_as_long(theory->arena, claim->cut, claim->truth);
    }
}

/* The texts that meet the claim, if they stand for what its first `done` steps make of the root. */
static const Automaton *automaton_of(TextTheory *theory, const Claim *claim, int done) {
    const TextReading *reading = claim->reading;
    bool is_place = reading->kind >= READING_KEY;
    g_autofree char *key = g_strdup_printf(
        "%d %d %d %s %s", done, claim->truth, is_place ? claim->cut % 2 : claim->cut, reading->name,
        is_place ? theory->marks.items[claim->cut / 2].text.bytes : "");
    const Automaton *automaton = NULL;
    if (g_hash_table_lookup_extended(theory->automata, key, NULL, (void **)&automaton))
        return automaton;
    automaton = done >= reading->steps.count
                    ? automaton_of_test(theory, claim)
                    : text_step_undo(theory->arena, &reading->steps.items[done],
                                     automaton_of(theory, claim, done + 1));
    g_hash_table_insert(theory->automata, arena_strdup(theory->arena, key), (void *)automaton);
    return automaton;
}

static AutomatonList automata_of(TextTheory *theory, Arena *arena, ClaimList claims, int done) {
    AutomatonList automata = {0};
    LIST_FOREACH (claim, claims)
        LIST_PUSH(arena, &automata, automaton_of(theory, claim, done));
    return automata;
}

static const char *step_after(const Claim *claim, int done) {
    return done < claim->reading->steps.count ? claim->reading->steps.items[done].name : NULL;
}

/* Whether the claim can be made of the step's result instead. */
static bool passes_step(const Claim *claim, int done, const TextStep *step) {
    ReadingKind kind = claim->reading->kind;
    if (done < claim->reading->steps.count)
        return strcmp(step_after(claim, done), step->name) == 0;
    return (kind == READING_LIMIT || kind == READING_LENGTH) &&
           step->foreign == FOREIGN_TO_ANY_CHARACTER;
}

/*
 * Pulling a set back through a step can make it too large. But the claims that share a step are
 * claims of one text, its result, and may conflict there.
 */
static bool conflict_after(TextTheory *theory, ClaimList claims, int done) {
    g_autoptr(Arena) scratch = arena_new();
    const char *text = NULL;
    AutomatonList automata = automata_of(theory, scratch, claims, done);
    if ((theory->ascii ? automata_search_ascii : automata_search)(scratch, automata, &text) ==
        TEXT_IMPOSSIBLE)
        return true;
    LIST_FOREACH (first, claims) {
        const char *step = step_after(first, done);
        if (!step || LIST_FIND(claim, claims, !g_strcmp0(step_after(claim, done), step)) != first)
            continue;
        ClaimList sharing = {0};
        LIST_FOREACH (claim, claims)
            if (passes_step(claim, done, &first->reading->steps.items[done]))
                LIST_PUSH(scratch, &sharing, *claim);
        if (conflict_after(theory, sharing, done + 1))
            return true;
    }
    return false;
}

static bool conflict(TextTheory *theory, ClaimList claims) {
    return encoder_goes_on(theory->encoder) && conflict_after(theory, claims, 0);
}

/* From a model to claims. */

static int cut_count(const TextTheory *theory, const TextReading *reading) {
    return reading->kind == READING_PLACE ? 2 * theory->marks.count : MOST_STATES;
}

static Term claim_term(TextTheory *theory, const Claim *claim) {
    Terms *terms = theory->encoder->terms;
    const TextReading *reading = claim->reading;
    if (reading->kind == READING_LIMIT)
        return reading->defined;
    Term cut = reading->kind == READING_PLACE
                   ? symbol_constant(theory->encoder, theory->marks.items[claim->cut / 2].text).term
                   : term_integer(terms, claim->cut);
    Term above = reading->kind == READING_PLACE && claim->cut % 2 == 1
                     ? term_less(terms, cut, reading->value)
                     : term_at_most(terms, cut, reading->value);
    return term_and(terms, reading->defined, claim->truth ? above : term_not(terms, above));
}

/* The first cut that the reading's value is below. */
static int cut_above(const TextTheory *theory, const TextReading *reading, double value) {
    if (reading->kind != READING_PLACE)
        return (int)CLAMP(floor(value) + 1, 0, MOST_STATES);
    const Mark *next = LIST_FIND(mark, theory->marks, mark->point >= value);
    return next ? 2 * (int)(next - theory->marks.items) + (next->point == value)
                : cut_count(theory, reading);
}

/* Many texts have one key. The line's own are those that a query compares with. */
static void add_key_claims(TextTheory *theory, const TextReading *reading, double point,
                           ClaimList *claims) {
    g_autoptr(Arena) scratch = arena_new();
    Value key = text_line_at(theory->encoder->line, point);
    const Mark *owner = LIST_FIND(
        mark, theory->marks,
        !value_is_null(key) &&
            value_identical(key, value_collation_key(scratch, mark->text, reading->collation)));
    for (int side = 0; owner && side < 2; side++)
        LIST_PUSH(theory->arena, claims,
                  (Claim){reading, side == 0, 2 * (int)(owner - theory->marks.items) + side});
}

static void add_claims(TextTheory *theory, const Prover *prover, const TextReading *reading,
                       ClaimList *claims) {
    if (reading->kind == READING_LIMIT) {
        LIST_PUSH(theory->arena, claims, (Claim){reading, false, reading->limit + 1});
        return;
    }
    const char *digits = prover_numeral(prover, reading->value);
    if (!digits)
        return;
    if (reading->kind == READING_KEY) {
        add_key_claims(theory, reading, numeral_to_double(digits), claims);
        return;
    }
    int cut = cut_above(theory, reading, numeral_to_double(digits));
    if (reading->kind == READING_MATCH) {
        LIST_PUSH(theory->arena, claims, (Claim){reading, cut > 1, 1});
        return;
    }
    if (cut > 0)
        LIST_PUSH(theory->arena, claims, (Claim){reading, true, cut - 1});
    if (cut < cut_count(theory, reading))
        LIST_PUSH(theory->arena, claims, (Claim){reading, false, cut});
}

static int compare_points(const void *a, const void *b) {
    double x = ((const Point *)a)->at, y = ((const Point *)b)->at;
    return (x > y) - (x < y);
}

/* It is added if it is new. */
static Point *point_at(Arena *arena, PointList *points, double at) {
    LIST_FOREACH (point, *points)
        if (point->at == at)
            return point;
    LIST_PUSH(arena, points, (Point){at});
    return &points->items[points->count - 1];
}

/* Ascending, each with its claims in the order of their kinds. */
static PointList points_of(TextTheory *theory, const Prover *prover) {
    PointList points = {0};
    for (ReadingKind kind = 0; kind <= READING_PLACE; kind++) {
        LIST_FOREACH (reading, theory->readings) {
            const char *digits = reading->kind == kind && prover_truth(prover, reading->defined)
                                     ? prover_numeral(prover, reading->root)
                                     : NULL;
            if (!digits)
                continue;
            Point *point = point_at(theory->arena, &points, numeral_to_double(digits));
            add_claims(theory, prover, reading, &point->claims);
        }
    }
    LIST_SORT(points, compare_points);
    return points;
}

/* A text that as many take as can, the earlier before the later. NULL if the search gave up. */
static const char *best_text(Arena *arena, AutomatonList wanted, bool *meets_all) {
    const char *text = NULL;
    TextSearch search = automata_search(arena, wanted, &text);
    *meets_all = search == TEXT_FOUND;
    AutomatonList kept = {0};
    for (int i = 0; search == TEXT_IMPOSSIBLE && i < wanted.count; i++) {
        LIST_PUSH(arena, &kept, wanted.items[i]);
        if (!(text && automaton_takes(wanted.items[i], text)) &&
            automata_search(arena, kept, &text) != TEXT_FOUND)
            kept.count--;
    }
    return text;
}

/* False unless the point now has an ASCII text that meets all its claims. */
static bool guess_point(TextTheory *theory, const Point *point) {
    Arena *arena = theory->arena;
    TextLine *line = theory->encoder->line;
    AutomatonList wanted = automata_of(theory, arena, point->claims, 0);
    Value known = text_line_at(line, point->at);
    if (!value_is_null(known) && LIST_ALL(each, wanted, automaton_takes(*each, known.bytes)))
        return true;
    if (LIST_ANY(mark, line->marks, mark->point == point->at))
        return false;
    const Mark *last = line->guesses.count ? &line->guesses.items[line->guesses.count - 1] : NULL;
    if (last && g_str_is_ascii(last->text.bytes))
        LIST_PUSH(arena, &wanted, automaton_after(arena, last->text.bytes, false, true));
    bool meets_all = false;
    const char *text = best_text(arena, wanted, &meets_all);
    if (text)
        LIST_PUSH(arena, &line->guesses, (Mark){point->at, value_text(text)});
    return meets_all && g_str_is_ascii(text);
}

void text_theory_guess(TextTheory *theory, const Prover *prover) {
    TextLine *line = theory->encoder->line;
    line->guesses.count = theory->marks.count = theory->conflicts.count = 0;
    if (theory->readings.count == 0)
        return;
    LIST_FOREACH (mark, line->marks)
        if (mark->text.kind == VALUE_TEXT && g_str_is_ascii(mark->text.bytes))
            LIST_PUSH(theory->arena, &theory->marks, *mark);
    PointList points = points_of(theory, prover);
    LIST_FOREACH (point, points)
        if (encoder_goes_on(theory->encoder) && !guess_point(theory, point))
            LIST_PUSH(theory->arena, &theory->conflicts, *point);
}

/* From a conflict to facts. */

/* Places go first, since a model puts a text anywhere that the formula does not mind. */
static void drop_needless_claims(TextTheory *theory, ClaimList *claims) {
    for (int i = claims->count - 1; i >= 0; i--) {
        Claim claim = claims->items[i];
        claims->items[i] = claims->items[--claims->count];
        if (!conflict(theory, *claims)) {
            claims->items[claims->count++] = claims->items[i];
            claims->items[i] = claim;
        }
    }
}

/* Moves the cut as far out as the claims still conflict, by bisection. */
static void weaken_claim(TextTheory *theory, ClaimList claims, Claim *claim) {
    int sure = claim->cut;
    int too_far = claim->truth ? -1 : cut_count(theory, claim->reading);
    while (abs(too_far - sure) > 1) {
        claim->cut = (sure + too_far) / 2;
        *(conflict(theory, claims) ? &sure : &too_far) = claim->cut;
    }
    claim->cut = sure;
}

/* False if that is known already. */
static bool deny(TextTheory *theory, ClaimList claims) {
    Encoder *encoder = theory->encoder;
    TermList parts = {0};
    if (theory->ascii)
        LIST_PUSH(theory->arena, &parts, theory->ascii);
    LIST_FOREACH (claim, claims) {
        LIST_PUSH(theory->arena, &parts, claim_term(theory, claim));
        LIST_PUSH(theory->arena, &parts,
                  term_equal(encoder->terms, claim->reading->root, claims.items[0].reading->root));
    }
    Term fact = term_not(encoder->terms, term_all(encoder->terms, parts));
    if (!g_hash_table_add(encoder->known, fact))
        return false;
    encoder_assert(encoder, fact);
    return true;
}

/* What cannot hold of one row's text cannot hold of another's. */
static void deny_of_root(TextTheory *theory, ClaimList claims, Term root) {
    LIST_KEEP(theory->arena, &claims);
    LIST_FOREACH (claim, claims) {
        const char *name = claim->reading->name;
        claim->reading = LIST_FIND(reading, theory->readings,
                                   reading->root == root && strcmp(reading->name, name) == 0);
        if (!claim->reading)
            return;
    }
    deny(theory, claims);
}

bool text_theory_refute(TextTheory *theory, Term ascii) {
    theory->ascii = ascii;
    bool has_learnt = false;
    LIST_FOREACH (point, theory->conflicts) {
        ClaimList claims = point->claims;
        LIST_KEEP(theory->arena, &claims);
        LIST_REMOVE_IF(claim, &claims, claim->reading->kind == READING_KEY);
        if (!conflict(theory, claims))
            continue;
        drop_needless_claims(theory, &claims);
        LIST_FOREACH (claim, claims)
            if (claim->reading->kind >= READING_LENGTH)
                weaken_claim(theory, claims, claim);
        has_learnt |= deny(theory, claims);
        LIST_FOREACH (reading, theory->readings)
            if (reading->kind == READING_PLACE && reading->steps.count == 0)
                deny_of_root(theory, claims, reading->root);
    }
    return has_learnt;
}
