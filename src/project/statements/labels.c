/* Where each statement of a file starts and ends, and what it is called. */
#include "base/assembly.h"
#include "base/files.h"
#include "engine/schemas/splitter.h"
#include "project/statements/statement.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

#include <assert.h>

static const char WRITES[] = "insert replace update delete merge with";
static const char QUERIES[] = "select values table";
static const char OTHERS[] = "create alter drop truncate call do set reset lock begin start commit "
                             "rollback pragma vacuum analyze notify listen unlisten refresh copy "
                             "grant revoke comment show explain use savepoint release";

/* The name, aiosql's list of parameters, and sqlc's command or aiosql's suffix. */
static const char LABEL[] =
    "^[ \\t]*((?:--|#|/\\*)[ \\t]*name[ \\t]*:[ \\t]*([\\w.?-]+)"
    "(?:\\([^()\\n]*\\))?[ \\t]*(?:(:\\w+)|[<*]?!|[$^#])?(?:[ \\t]*\\*/)?)[ \\t\\r]*$";

/* What lies between two semicolons. */
typedef struct {
    Span span; /* from its first token to its last */
    int end;   /* after its semicolon */
    Token first;
    Token second;
} Part;

typedef LIST(Part) Parts;

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const Source *file;
    NamedStatements found;
} Reader;

static Token keep_token(Arena *arena, Token token) {
    token.text = arena_strdup(arena, token.text);
    return token;
}

/* A part that cannot be read takes the rest, so that its fault is reported as its own. */
static Parts parts_of(const Reader *reader, Span section) {
    Parts parts = {0};
    Error fault = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, reader->dialect, reader->file, &fault);
    splitter_restrict(&splitter, section);
    for (SplitStatement split; splitter_next(&splitter, &split);
         section.start = splitter.lexer.at) {
        const Token *tokens = split.tokens.items;
        LIST_PUSH(reader->arena, &parts,
                  (Part){span_join(tokens->span, tokens[split.tokens.count - 2].span),
                         splitter.lexer.at, keep_token(reader->arena, tokens[0]),
                         keep_token(reader->arena, tokens[1])});
    }
    if (fault.kind != ERROR_NONE) {
        const Token *rest =
            lex_tolerantly(reader->arena, reader->dialect, reader->file, section).items;
        LIST_PUSH(reader->arena, &parts,
                  (Part){{rest->span.start, section.end},
                         section.end,
                         rest[0],
                         rest[rest->kind != TOKEN_END]});
    }
    return parts;
}

static bool is_query_or_write(const Token *first) {
    return token_is(first, "(") || token_is_keyword_in(first, QUERIES) ||
           token_is_keyword_in(first, WRITES);
}

static bool starts_statement(const Token *first) {
    return is_query_or_write(first) || token_is_keyword_in(first, OTHERS);
}

static bool is_script(Parts parts) {
    bool is_enclosed = parts.count > 1 && token_is_keyword_in(&parts.items[0].first, "begin start");
    return parts.count <= 1 || is_enclosed ||
           !ARRAY_ANY(part, parts.items, parts.count - 1,
                      !token_is_keyword_in(&part->first, WRITES));
}

static bool is_taken(Parts parts) {
    return parts.count == 0 || !token_is_keyword_in(&parts.items[0].first, OTHERS) ||
           (parts.count > 1 && is_script(parts));
}

static NamedStatement *add(Reader *reader, const char *name, StatementStyle style, Parts parts) {
    assert(parts.items);
    const Part *last = &parts.items[parts.count - 1];
    Span body = span_join(parts.items[0].span, last->span);
    LIST_PUSH(reader->arena, &reader->found,
              (NamedStatement){name,
                               reader->file,
                               style,
                               {body.start, last->end},
                               .body = body,
                               .is_script = parts.count > 1,
                               .is_taken = is_taken(parts)});
    return &reader->found.items[reader->found.count - 1];
}

/* A comment on the line of its semicolon is its own. The later ones are the next statement's. */
static void share_comments(const Reader *reader) {
    const char *text = reader->file->text;
    int start = 0;
    LIST_FOREACH (statement, reader->found) {
        Span *whole = &statement->whole;
        const char *after = text + whole->end + strspn(text + whole->end, " \t");
        whole->start = MIN(start, whole->start);
        if (g_str_has_prefix(after, "--"))
            whole->end = (int)(strchrnul(after, '\n') - text);
        start = whole->end;
    }
}

/* Files with no labels */

static bool holds_several(Parts parts) {
    int taken = 0;
    LIST_FOREACH (part, parts)
        taken += is_query_or_write(&part->first);
    return taken > 1 && !is_script(parts) && LIST_ALL(part, parts, starts_statement(&part->first));
}

static void read_unlabelled(Reader *reader) {
    const Source *file = reader->file;
    Parts parts = parts_of(reader, source_span(file));
    if (!holds_several(parts)) {
        LIST_PUSH(
            reader->arena, &reader->found,
            (NamedStatement){
                path_stem(reader->arena, file->name), file, STYLE_PLAIN, source_span(file),
                .body = source_span(file),
                .line = source_position(file, parts.count ? parts.items[0].span.start : 0).line,
                .is_script = true, .is_taken = parts.count > 0 && is_taken(parts)});
        return;
    }
    for (int i = 0; i < parts.count; i++)
        if (is_query_or_write(&parts.items[i].first))
            add(reader, arena_printf(reader->arena, "%d", reader->found.count + 1), STYLE_PLAIN,
                (Parts){&parts.items[i], 1})
                ->place = i;
}

/* Labels in comments */

typedef struct {
    Span span;
    const char *name;
    StatementStyle style;
} Label;

typedef LIST(Label) Labels;

/* A remark about a column called `name` is followed by no statement. */
static bool precedes_statement(const Reader *reader, int offset) {
    enum { LOOK_AHEAD = 8192 };
    g_autoptr(Arena) arena = arena_new();
    Lexer lexer =
        lexer_start(arena, reader->dialect, reader->file,
                    (Span){offset, MIN(offset + LOOK_AHEAD, reader->file->length)}, &(Error){0});
    TokenList tokens = {0};
    lexer.is_tolerant = true;
    lexer_next_statement(&lexer, arena_new_child(arena), &tokens);
    return starts_statement(tokens.items);
}

static Labels find_labels(const Reader *reader) {
    Labels labels = {0};
    if (!strstr(reader->file->text, "name"))
        return labels;
    g_autoptr(GRegex) regex = g_regex_new(LABEL, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, reader->file->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Label label = {.name = arena_take(reader->arena, g_match_info_fetch(match, 2)),
                       .style = g_match_info_get_match_count(match) > 3 ? STYLE_SQLC : STYLE_YESQL};
        g_match_info_fetch_pos(match, 1, &label.span.start, &label.span.end);
        bool follows_statement = labels.count > 0 && label.style == STYLE_YESQL;
        if (label.style == STYLE_SQLC || follows_statement ||
            precedes_statement(reader, label.span.end))
            LIST_PUSH(reader->arena, &labels, label);
    }
    return labels;
}

static void read_labelled(Reader *reader, Labels labels) {
    LIST_FOREACH (label, labels) {
        bool is_last = label == &labels.items[labels.count - 1];
        Parts parts = parts_of(
            reader, (Span){label->span.end, is_last ? reader->file->length : label[1].span.start});
        if (parts.count == 0)
            continue;
        /* For sqlc, the rest is a part of the schema. */
        parts.count = label->style == STYLE_SQLC ? 1 : parts.count;
        NamedStatement *statement = add(reader, label->name, label->style, parts);
        statement->label = label->span;
        statement->is_script = label->style == STYLE_YESQL;
        /* With no semicolon, it would take the comments above the next label. */
        if (reader->file->text[statement->whole.end - 1] != ';')
            statement->whole.end = statement->body.end;
    }
}

/* SQLDelight */

static void skip_to(const Reader *reader, Part *part, int offset) {
    const Token *rest =
        lex_tolerantly(reader->arena, reader->dialect, reader->file, (Span){offset, part->span.end})
            .items;
    *part = (Part){
        {rest->span.start, part->span.end}, part->end, rest[0], rest[rest->kind != TOKEN_END]};
}

/* A statement follows `name:`, and a group of them stands in `name { }`. */
static void read_sqldelight(Reader *reader) {
    Parts parts = parts_of(reader, source_span(reader->file));
    for (int i = 0, count = 1; i < parts.count; i += count, count = 1) {
        Part *part = &parts.items[i];
        if (token_is(&part->first, "}"))
            skip_to(reader, part, part->first.span.end);
        char mark = reader->file->text[part->second.span.start];
        if (part->first.kind != TOKEN_WORD || (mark != ':' && mark != '{'))
            continue;
        const char *name = part->first.text;
        Span label = {part->first.span.start, part->second.span.start + 1};
        skip_to(reader, part, label.end);
        while (mark == '{' && i + count < parts.count && !token_is(&part[count].first, "}"))
            count++;
        NamedStatement *statement = add(reader, name, STYLE_SQLDELIGHT, (Parts){part, count});
        statement->label = label;
        statement->is_script = mark == '{';
    }
}

void statements_split(Arena *arena, const Dialect *dialect, const Source *file,
                      NamedStatements *all) {
    Reader reader = {arena, dialect, file};
    Labels labels = find_labels(&reader);
    if (g_str_has_suffix(file->name, ".sq"))
        read_sqldelight(&reader);
    else if (labels.count > 0)
        read_labelled(&reader, labels);
    if (reader.found.count == 0 && !g_str_has_suffix(file->name, ".sq"))
        read_unlabelled(&reader);
    share_comments(&reader);
    int line = 1, counted = 0;
    LIST_FOREACH (statement, reader.found) {
        for (Span start = span_is_empty(statement->label) ? statement->body : statement->label;
             counted < start.start;)
            line += file->text[counted++] == '\n';
        statement->line = statement->line ?: line;
        statement_expand(arena, dialect, (Replacements){0}, statement);
        LIST_PUSH(arena, all, *statement);
    }
}

const Source *statements_cut_out(Arena *arena, const Dialect *dialect, const Source *file) {
    Reader reader = {arena, dialect, file};
    read_labelled(&reader, find_labels(&reader));
    LIST_REMOVE_IF(statement, &reader.found, statement->style != STYLE_SQLC);
    if (reader.found.count == 0)
        return file;
    Assembly assembly = {arena};
    int copied = 0;
    LIST_FOREACH (statement, reader.found) {
        assembly_copy(&assembly, file, (Span){copied, statement->label.start});
        copied = statement->whole.end;
    }
    assembly_copy(&assembly, file, (Span){copied, file->length});
    return assembly_finish(&assembly, file->name);
}
