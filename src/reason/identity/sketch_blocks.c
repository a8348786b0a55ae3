/* Where each block and each of its clauses starts and ends. */
#include "reason/identity/sketch.h"

#include "sql/syntax/limit.h"

enum { OFFSET_IS_RESERVED = POSTGRES };

/* The reading of what one pair of brackets holds. */
typedef struct {
    Sketch *sketch;
    const Token *bracket;
    int depth;

    /* Of the statement that is being read */
    const Token *start;
    int first_block;
    int first_cte;
    SketchBlock *write;
    SketchBlock *query; /* the operand that is being read */
    SketchBlock *first_operand;
    SketchBlock *block; /* the one of those whose `section` is being read; or NULL */
    Section section;
    bool is_compound;
    bool shares_names; /* a late clause may see the tables of any operand */
} Level;

static void read_level(Sketch *sketch, Passage passage, const Token *bracket, int depth);

bool sketch_holds_query(const Sketch *sketch, const Token *bracket) {
    const Token *first = bracket + 1;
    for (; token_is(first, "("); first++) {
        const Token *next = sketch_after(sketch, first);
        if (!token_is(next, ")") &&
            !token_is_keyword_in(next, "union intersect except order limit offset fetch for"))
            return false;
    }
    return token_is_keyword_in(first, "select with values table");
}

static void end_section(Level *level, const Token *end) {
    if (level->block)
        level->block->sections[level->section].end = end;
    level->block = NULL;
}

static void start_section(Level *level, SketchBlock *block, Section section, const Token *keyword,
                          const Token *first) {
    end_section(level, keyword);
    level->sketch->is_lost |= section != SECTION_OTHER && block_has(block, section);
    level->block = block;
    level->section = section;
    block->sections[section] = (Passage){first, first};
}

static void end_query(Level *level, const Token *end) {
    end_section(level, end);
    if (level->query)
        level->query->whole.end = end;
    level->query = NULL;
}

static SketchBlock *start_block(Level *level, BlockKind kind, const Token *first) {
    Sketch *sketch = level->sketch;
    SketchBlock *block = ARENA_MAKE(sketch->arena, SketchBlock, kind, {first, first});
    LIST_PUSH(sketch->arena, &sketch->blocks, block);
    block->bracket = level->bracket;
    block->first_operand = block;
    if (block_writes(block))
        return level->write = block;
    end_section(level, first);
    block->first_operand = level->first_operand = level->first_operand ?: block;
    block->is_inserted = level->write != NULL;
    if (level->write)
        level->write->source = level->first_operand;
    return level->query = block;
}

static void end_statement(Level *level, const Token *end) {
    Sketch *sketch = level->sketch;
    end_query(level, end);
    if (level->write)
        level->write->whole.end = end;
    for (int i = level->first_cte; i < sketch->ctes.count; i++)
        sketch->ctes.items[i].scope.end = sketch->ctes.items[i].scope.end ?: end;
    for (int i = level->first_block; i < sketch->blocks.count; i++) {
        SketchBlock *block = sketch->blocks.items[i];
        if (block->bracket == level->bracket) {
            block->reach = block->whole;
            block->is_operand = level->is_compound && !block_writes(block);
            sketch_read_lists(sketch, block);
        }
        if (level->shares_names && !sketch_is_table(sketch, block))
            block->reach.end = end;
    }
    *level = (Level){sketch,  level->bracket,       level->depth,
                     end + 1, sketch->blocks.count, sketch->ctes.count};
}

/* Gives the token after the list, which is the keyword itself if no CTE follows. */
static const Token *read_ctes(Level *level, const Token *with) {
    Sketch *sketch = level->sketch;
    bool says_recursive = token_is(with + 1, "RECURSIVE");
    const Token *token = with + says_recursive;
    do {
        SketchCte cte = {token + 1, .scope.first = with,
                         .is_recursive = says_recursive || dialect_has(sketch->catalog->dialect,
                                                                       CTES_ALWAYS_RECURSIVE)};
        token = sketch_after(sketch, cte.name);
        if (token_is(token, "("))
            token = sketch_after(sketch, cte.columns = token);
        while (token_is_keyword_in(token, "as not materialized"))
            token++;
        if (!token_may_be_name(cte.name) || !token_is(token, "(")) {
            sketch->is_lost = true;
            return with + 1;
        }
        cte.bracket = token;
        sketch->roles[cte.name - sketch->tokens.items] = ROLE_DEFINED;
        if (cte.columns)
            sketch_define_columns(sketch, cte.columns);
        read_level(sketch, sketch_inside(sketch, token), token, level->depth + 1);
        LIST_PUSH(sketch->arena, &sketch->ctes, cte);
        token = sketch_after(sketch, token);
        sketch->hides_names |= token_is_keyword_in(token, "search cycle");
        if (token_is_keyword_in(token, "search cycle"))
            while (token->kind != TOKEN_END && !token_is(token, "SELECT") &&
                   !(token_is(token, ",") && token_may_be_name(token + 1) &&
                     (token_is(token + 2, "AS") || token_is(token + 2, "("))))
                token++;
    } while (token_is(token, ","));
    return token;
}

static bool awaits_query(const Level *level) {
    return !level->query &&
           (!level->write || (level->write->kind == BLOCK_INSERT &&
                              (!level->block || level->section == SECTION_TARGET)));
}

static bool start_statement(Level *level, const Token *token) {
    static const struct {
        const char *verbs;
        BlockKind kind;
    } WRITES[] = {{"insert replace", BLOCK_INSERT},
                  {"update", BLOCK_UPDATE},
                  {"delete", BLOCK_DELETE},
                  {"merge", BLOCK_MERGE}};
    const __typeof__(*WRITES) *write =
        TABLE_FIND(each, WRITES, token_is_keyword_in(token, each->verbs));
    bool may_start =
        !level->bracket || token == level->start || level->first_cte < level->sketch->ctes.count;
    if (write && may_start && !level->write && !level->first_operand &&
        token_may_be_name(token + 1)) {
        start_section(level, start_block(level, write->kind, token), SECTION_TARGET, token,
                      token + 1);
    } else if (awaits_query(level) &&
               (token_is(token, "SELECT") || (token_is(token, "PERFORM") && !level->bracket))) {
        start_section(level, start_block(level, BLOCK_SELECT, token), SECTION_ITEMS, token,
                      token + 1);
    } else if (awaits_query(level) && token_is(token, "TABLE")) {
        level->sketch->hides_names = true;
        start_section(level, start_block(level, BLOCK_SELECT, token), SECTION_FROM, token,
                      token + 1);
    } else if (awaits_query(level) &&
               (token_is(token, "VALUES") || (level->write && token_is(token, "VALUE"))) &&
               (level->write || token == level->start || level->is_compound ||
                level->first_cte < level->sketch->ctes.count)) {
        start_section(level, start_block(level, BLOCK_VALUES, token), SECTION_OTHER, token,
                      token + 1);
    } else {
        return false;
    }
    return true;
}

static bool is_from_clause(const Sketch *sketch, const Token *token) {
    const Token *before = sketch_before(sketch, token);
    return token_is(token, "FROM") && !token_is(before, "ROWS") &&
           !(token_is(before, "DISTINCT") &&
             token_is_keyword_in(sketch_before(sketch, before), "is not"));
}

static bool starts_limit(const Sketch *sketch, const Token *token) {
    if (token_is(token, "OFFSET"))
        return dialect_has(sketch->catalog->dialect, OFFSET_IS_RESERVED) ||
               token[1].kind == TOKEN_NUMBER || token[1].kind == TOKEN_PARAMETER;
    return token_is(token, "LIMIT") ||
           (token_is(token, "FETCH") && token_is_keyword_in(token + 1, "first next"));
}

/* SECTION_COUNT if none starts here. */
static Section section_at(const Level *level, const Token *token) {
    const Sketch *sketch = level->sketch;
    const SketchBlock *block = level->block;
    bool in_target = block && level->section == SECTION_TARGET;
    if (token_is(token + 1, "BY") && !token_is(sketch_before(sketch, token), "FOR") &&
        token_is_keyword_in(token, "group order"))
        return token_is(token, "GROUP") ? SECTION_GROUP : SECTION_ORDER;
    if (is_from_clause(sketch, token))
        return in_target && block->kind == BLOCK_DELETE ? SECTION_COUNT : SECTION_FROM;
    if (in_target && token_is(token, "USING") && block->kind >= BLOCK_DELETE &&
        dialect_has(sketch->catalog->dialect, ONLY_BEFORE_TABLE))
        return SECTION_FROM;
    if (in_target && token_is(token, "SET"))
        return SECTION_SET;
    if (token_is_keyword_in(token, "where having"))
        return token_is(token, "WHERE") ? SECTION_WHERE : SECTION_HAVING;
    if (token_is(token, "WINDOW") && token_may_be_name(token + 1) && token_is(token + 2, "AS"))
        return SECTION_WINDOW;
    if (starts_limit(sketch, token))
        return SECTION_LIMIT;
    if ((token_is(token, "FOR") && token_is_keyword_in(token + 1, "update share no key read")) ||
        (token_is(token, "LOCK") && token_is(token + 1, "IN")))
        return SECTION_LOCK;
    return token_is(token, "INTO") && !in_target ? SECTION_OTHER : SECTION_COUNT;
}

static void read_clause_keyword(Level *level, const Token *token) {
    Section section = section_at(level, token);
    if (section == SECTION_COUNT ||
        (level->block && (level->section == SECTION_BRANCHES || level->section == section)))
        return;
    bool is_late = section >= SECTION_ORDER && section <= SECTION_LOCK;
    if (!level->block) {
        /* Brackets with no query may be a call's or a window's, which have such words too. */
        level->sketch->is_lost |= !level->bracket && section != SECTION_OTHER;
        return;
    }
    if (is_late && level->is_compound && level->query && level->query->kind != BLOCK_TAIL) {
        end_query(level, token);
        level->block = start_block(level, BLOCK_TAIL, token);
        level->section = SECTION_OTHER;
        level->block->sections[SECTION_OTHER].first = token;
    }
    level->shares_names |= is_late && level->block->kind == BLOCK_TAIL;
    int skipped =
        section == SECTION_GROUP || section == SECTION_ORDER ? 2 : section < SECTION_LIMIT;
    start_section(level, level->block, section, token, token + skipped);
}

static bool starts_branches(const Level *level, const Token *token) {
    if (!level->write || level->write->sections[SECTION_BRANCHES].first)
        return false;
    if (level->write->kind == BLOCK_MERGE)
        return token_is(token, "WHEN") &&
               token_is(token + 1 + token_is(token + 1, "NOT"), "MATCHED");
    return token_is(token, "ON") &&
           ((token_is(token + 1, "DUPLICATE") && token_is(token + 2, "KEY")) ||
            (token_is(token + 1, "CONFLICT") &&
             (token_is(token + 2, "(") || token_is_keyword_in(token + 2, "do on"))));
}

static void read_word(Level *level, const Token *token) {
    if (start_statement(level, token))
        return;
    if (token_is(token, "SELECT")) {
        level->sketch->is_lost = true;
    } else if (token_is_keyword_in(token, "union intersect except")) {
        end_query(level, token);
        level->is_compound = true;
    } else if (starts_branches(level, token)) {
        end_query(level, token);
        level->shares_names |= token_is(token + 1, "DUPLICATE");
        start_section(level, level->write, SECTION_BRANCHES, token, token);
    } else if (level->write && token_is(token, "RETURNING")) {
        end_query(level, token);
        start_section(level, level->write, SECTION_ITEMS, token, token + 1);
    } else {
        read_clause_keyword(level, token);
    }
}

static void read_bracket(Level *level, const Token *token) {
    Sketch *sketch = level->sketch;
    bool is_operand =
        awaits_query(level) && sketch_holds_query(sketch, token) &&
        (level->write || level->is_compound || level->first_cte < sketch->ctes.count ||
         (token == level->start &&
          (!level->bracket || sketch_holds_query(sketch, level->bracket))));
    if (is_operand)
        start_section(level, start_block(level, BLOCK_TAIL, token), SECTION_OTHER, token, token);
    int ctes = sketch->ctes.count;
    read_level(sketch, sketch_inside(sketch, token), token, level->depth + 1);
    if (level->first_cte == ctes)
        level->first_cte = sketch->ctes.count;
}

static bool starts_ctes(const Level *level, const Token *token) {
    const Sketch *sketch = level->sketch;
    if (!token_is(token, "WITH") || !awaits_query(level) || !token_may_be_name(token + 1))
        return false;
    return token_is(token + 1, "RECURSIVE") ||
           token_is(token_is(token + 2, "(") ? sketch_after(sketch, token + 2) : token + 2, "AS");
}

static void read_level(Sketch *sketch, Passage passage, const Token *bracket, int depth) {
    Level level = {sketch, bracket, depth, passage.first, sketch->blocks.count, sketch->ctes.count};
    sketch->is_lost |= depth > LIMIT_NESTING || sketch->blocks.count > LIMIT_PLAN_OPERATORS;
    int squares = 0;
    for (const Token *token = passage.first; token < passage.end && !sketch->is_lost;) {
        const Token *before = sketch_before(sketch, token);
        bool may_be_keyword = token->kind == TOKEN_WORD && squares == 0 && !token_is(before, ".") &&
                              !token_is(token + 1, ".") && !token_is(before, "AS");
        squares += token_is(token, "[") - token_is(token, "]");
        if (may_be_keyword && starts_ctes(&level, token)) {
            end_section(&level, token);
            token = read_ctes(&level, token);
            continue;
        }
        if (token_is(token, ";") || token_is(token, "inner ;"))
            end_statement(&level, token);
        else if (token_is(token, "("))
            read_bracket(&level, token);
        else if (may_be_keyword)
            read_word(&level, token);
        token = token_is(token, "(") ? sketch_after(sketch, token) : token + 1;
    }
    if (!sketch->is_lost)
        end_statement(&level, passage.end);
}

void sketch_read_blocks(Sketch *sketch) {
    const Token *first = sketch->tokens.items;
    read_level(sketch, (Passage){first, first + sketch->tokens.count - 1}, NULL, 0);
}
