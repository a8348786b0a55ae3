#include "sql/syntax/outline.h"

#include "sql/syntax/limit.h"
#include "sql/syntax/parse.h"

typedef enum { IN_OTHER, IN_SELECT, IN_FROM, IN_ON, IN_CONDITION, IN_OPTIONAL, IN_VALUE } Place;

typedef struct {
    Arena *arena;
    TokenList tokens;
    OutlinePartList parts;
    int depth;
} Outliner;

/* The tokens of one pair of brackets, or of the whole query. */
typedef struct {
    Place place;
    bool has_items;     /* its select list counts */
    const Token *start; /* of the part that is being read */
    bool in_between;    /* the next AND is that of a BETWEEN */
    int hidden;         /* by CASE and square brackets */
} Level;

static void read_level(Outliner *outliner, Level level, const Token *end);

static const Token *closer_of(const Outliner *outliner, const Token *bracket) {
    return &outliner->tokens.items[bracket->closer];
}

static bool opens_query(const Token *bracket) {
    while (token_is(bracket, "("))
        bracket++;
    return token_is_keyword_in(bracket, "select with values update delete") ||
           (token_is(bracket, "INSERT") && !token_is(bracket + 1, "("));
}

static void read_brackets(Outliner *outliner, const Level *level, const Token *first,
                          const Token *end) {
    for (const Token *token = first; token < end; token++) {
        if (!token_is(token, "("))
            continue;
        const Token *closer = closer_of(outliner, token);
        bool is_table =
            level->place == IN_FROM && (token == first || token_is(token - 1, "LATERAL"));
        bool is_query = token_is(token + 1, "(") ? level->place == IN_OTHER : opens_query(token);
        Level inner = {is_query   ? IN_OTHER
                       : is_table ? IN_FROM
                                  : IN_VALUE,
                       .start = token + 1,
                       .has_items = is_table || (level->place == IN_OTHER && level->has_items) ||
                                    (token > first && token_is(token - 1, "EXISTS"))};
        read_level(outliner, inner, closer);
        token = closer;
    }
}

static void end_part(Outliner *outliner, Level *level, const Token *end) {
    const Token *first = level->start;
    if (first >= end)
        return;
    bool is_condition = level->place == IN_ON || level->place == IN_CONDITION;
    const Token *bracket = first + token_is(first, "NOT");
    bool is_compound = is_condition && token_is(bracket, "(") &&
                       closer_of(outliner, bracket) + 1 == end && !opens_query(bracket);
    if (is_compound)
        read_level(outliner, (Level){IN_CONDITION, .start = bracket + 1}, end - 1);
    else
        read_brackets(outliner, level, first, end);
    OutlineKind kind = is_condition                ? OUTLINE_CONDITION
                       : level->place == IN_SELECT ? OUTLINE_ITEM
                       : level->place == IN_FROM   ? OUTLINE_TABLE
                                                   : OUTLINE_CLAUSE;
    if (level->place != IN_OTHER && level->place != IN_VALUE &&
        (kind != OUTLINE_ITEM || level->has_items))
        LIST_PUSH(outliner->arena, &outliner->parts,
                  (OutlinePart){kind, first, end - 1, is_compound});
}

/* Where the token leads, if it starts a clause. */
static bool starts_clause(const Level *level, const Token *token, const Token *before,
                          Place *place) {
    static const struct {
        const char *words;
        Place place;
    } CLAUSES[] = {
        {"select returning", IN_SELECT},
        {"from join straight_join left right inner full cross natural outer", IN_FROM},
        {"on", IN_ON},
        {"where having", IN_CONDITION},
        {"group order limit offset fetch for window", IN_OPTIONAL},
        {"union intersect except using insert update delete set do when", IN_OTHER},
    };
    const __typeof__(*CLAUSES) *clause =
        TABLE_FIND(each, CLAUSES, token_is_keyword_in(token, each->words));
    if (!clause || level->place == IN_VALUE || token_is(before, ".") || token_is(before, "AS") ||
        (token_is(token, "UPDATE") && token_is_keyword_in(before, "for key")) ||
        (token_is_keyword_in(token, "left right insert") && token_is(token + 1, "(")) ||
        (token_is_keyword_in(token, "from on") && token_is(before, "DISTINCT")) ||
        (token_is_keyword_in(token, "group order") && !token_is(token + 1, "BY")))
        return false;
    bool is_write = token_is(before, "DELETE") ||
                    (token_is(token, "ON") && token_is_keyword_in(token + 1, "conflict duplicate"));
    *place = is_write ? IN_OTHER : clause->place;
    return true;
}

static bool separates(Level *level, const Token *token) {
    if (level->place != IN_ON && level->place != IN_CONDITION)
        return (level->place == IN_SELECT || level->place == IN_FROM) && token_is(token, ",");
    bool closes_between = level->in_between && token_is(token, "AND");
    level->in_between = token_is(token, "BETWEEN") || (level->in_between && !closes_between);
    return token_is_keyword_in(token, "and or") && !closes_between;
}

/* DISTINCT is no part of the first item, and DISTINCT ON can be left out. */
static const Token *skip_quantifier(Outliner *outliner, const Token *select) {
    if (!token_is(select + 1, "DISTINCT") || !token_is(select + 2, "ON") ||
        !token_is(select + 3, "("))
        return select + token_is_keyword_in(select + 1, "distinct all");
    const Token *closer = closer_of(outliner, select + 3);
    LIST_PUSH(outliner->arena, &outliner->parts, (OutlinePart){OUTLINE_CLAUSE, select + 1, closer});
    return closer;
}

static void read_level(Outliner *outliner, Level level, const Token *end) {
    const Token *first = level.start;
    if (outliner->depth == LIMIT_NESTING)
        return;
    outliner->depth++;
    for (const Token *token = first; token < end; token++) {
        level.hidden += (token_is(token, "CASE") || token_is(token, "[")) -
                        (level.hidden > 0 && (token_is(token, "END") || token_is(token, "]")));
        Place place = level.place == IN_ON && token_is(token, ",") ? IN_FROM : level.place;
        if (token_is(token, "(")) {
            token = closer_of(outliner, token);
        } else if (level.hidden == 0 &&
                   (place != level.place || separates(&level, token) ||
                    starts_clause(&level, token, token > first ? token - 1 : token, &place))) {
            end_part(outliner, &level, token);
            if (token_is(token, "SELECT"))
                token = skip_quantifier(outliner, token);
            level.has_items |= token_is(token, "RETURNING");
            level.place = place;
            level.start = token + (place != IN_OPTIONAL);
        }
    }
    end_part(outliner, &level, end);
    outliner->depth--;
}

OutlinePartList outline_query(Arena *arena, TokenList tokens) {
    Outliner outliner = {arena, tokens};
    read_level(&outliner, (Level){IN_OTHER, true, tokens.items}, &tokens.items[tokens.count - 1]);
    return outliner.parts;
}

OutlinePartList outline_conditions(Arena *arena, const Dialect *dialect, const Source *source) {
    OutlinePartList parts =
        outline_query(arena, lex_tolerantly(arena, dialect, source, source_span(source)));
    LIST_REMOVE_IF(part, &parts, part->kind != OUTLINE_CONDITION || part->is_compound);
    return parts;
}
