#include "pgcover/patch/outline.h"

#include "base/library.h"

#include <clang-c/Index.h>

enum { NEWEST_VERSION = 40, OLDEST_VERSION = 7 };

#define FUNCTIONS(X)                       \
    X(Api, clang_createIndex)              \
    X(Api, clang_disposeIndex)             \
    X(Api, clang_disposeSourceRangeList)   \
    X(Api, clang_disposeTranslationUnit)   \
    X(Api, clang_File_isEqual)             \
    X(Api, clang_getCursorExtent)          \
    X(Api, clang_getExpansionLocation)     \
    X(Api, clang_getFile)                  \
    X(Api, clang_getFileLocation)          \
    X(Api, clang_getRangeEnd)              \
    X(Api, clang_getRangeStart)            \
    X(Api, clang_getSkippedRanges)         \
    X(Api, clang_getTranslationUnitCursor) \
    X(Api, clang_parseTranslationUnit)     \
    X(Api, clang_toggleCrashRecovery)      \
    X(Api, clang_visitChildren)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};

struct Clang {
    Api api;
    CXIndex index;
};

/* Loading */

static bool load(const char *file, Api *api, Error *error) {
    return library_load(&(Library){file, NULL, SYMBOLS, G_N_ELEMENTS(SYMBOLS)}, api, error);
}

static bool load_any(Api *api, Error *error) {
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        g_autofree char *debian = g_strdup_printf("libclang-%d.so.1", version);
        g_autofree char *newer = g_strdup_printf("libclang-%d.so.%d", version, version);
        g_autofree char *upstream = g_strdup_printf("libclang.so.%d", version);
        Error ignored = {0};
        if (load(debian, api, &ignored) || load(newer, api, &ignored) ||
            load(upstream, api, &ignored))
            return true;
    }
    return load("libclang.so", api, error);
}

Clang *clang_load(Error *error) {
    const char *chosen = g_getenv("SQLATTEST_LIBCLANG");
    Clang clang = {0};
    if (!(chosen && *chosen ? load(chosen, &clang.api, error) : load_any(&clang.api, error)))
        return NULL;
    clang.index = clang.api.clang_createIndex(false, false);
    /* It would take over the handlers of fatal signals for the whole program. */
    clang.api.clang_toggleCrashRecovery(false);
    return g_memdup2(&clang, sizeof clang);
}

void clang_unload(Clang *clang) {
    if (clang)
        clang->api.clang_disposeIndex(clang->index);
    g_free(clang);
}

/* Outlining */

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Api *api;
    CXFile file;
    const char *text;
    size_t length;
} Parse;

typedef struct {
    Arena *arena;
    LIST(CXCursor) cursors;
} Children;

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, void *data) {
    Children *children = data;
    if (cursor.kind < CXCursor_FirstPreprocessing || cursor.kind > CXCursor_LastPreprocessing)
        LIST_PUSH(children->arena, &children->cursors, cursor);
    return CXChildVisit_Continue;
}

static Children children_of(const Parse *parse, CXCursor cursor) {
    Children children = {parse->scratch};
    parse->api->clang_visitChildren(cursor, collect, &children);
    return children;
}

static NodeKind kind_of(CXCursor cursor) {
    static const struct {
        enum CXCursorKind cursor;
        NodeKind node;
    } kinds[] = {
        {CXCursor_CompoundStmt, NODE_BLOCK}, {CXCursor_IfStmt, NODE_IF},
        {CXCursor_SwitchStmt, NODE_SWITCH},  {CXCursor_ForStmt, NODE_LOOP},
        {CXCursor_WhileStmt, NODE_LOOP},     {CXCursor_DoStmt, NODE_DO},
        {CXCursor_CaseStmt, NODE_CASE},      {CXCursor_DefaultStmt, NODE_CASE},
        {CXCursor_LabelStmt, NODE_LABEL},    {CXCursor_ReturnStmt, NODE_JUMP},
        {CXCursor_BreakStmt, NODE_JUMP},     {CXCursor_ContinueStmt, NODE_JUMP},
        {CXCursor_GotoStmt, NODE_JUMP},      {CXCursor_IndirectGotoStmt, NODE_JUMP},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].cursor == cursor.kind)
            return kinds[i].node;
    return NODE_PLAIN;
}

/* Whether what starts here is a macro's call, and ends with it. */
static bool is_within_macro(CLexer lexer, const char *end) {
    CToken first = c_next(&lexer);
    if (c_is_any(first, "if switch for while do case default"))
        return false;
    if (first.kind == C_NAME && c_is_mark(c_peek(lexer), "(")) {
        c_next(&lexer);
        c_skip_to(&lexer, ")");
    }
    return first.kind == C_NAME && end <= lexer.at;
}

/* False if it starts in another file. */
static bool place_node(const Parse *parse, CXCursor cursor, CNode *node) {
    const Api *api = parse->api;
    CXSourceRange extent = api->clang_getCursorExtent(cursor);
    CXFile file = NULL;
    unsigned line = 0;
    unsigned offset = 0;
    api->clang_getExpansionLocation(api->clang_getRangeStart(extent), &file, &line, NULL, &offset);
    if (!api->clang_File_isEqual(file, parse->file) || offset > parse->length)
        return false;
    *node = (CNode){kind_of(cursor), {parse->text + offset, (int)line}};
    api->clang_getFileLocation(api->clang_getRangeEnd(extent), NULL, &line, NULL, &offset);
    node->last_line = (int)line;
    if (node->kind > NODE_JUMP &&
        is_within_macro(node->start, parse->text + MIN(offset, parse->length)))
        node->kind = NODE_PLAIN;
    return true;
}

static void add_statement(const Parse *parse, CXCursor cursor, CNode *parent);

static void add_inner_statements(const Parse *parse, CXCursor cursor, CNode *node, CNode *parent) {
    Children children = children_of(parse, cursor);
    int count = children.cursors.count;
    /* The others are conditions and the like. */
    int first = node->kind == NODE_BLOCK || node->kind == NODE_DO ? 0
                : node->kind == NODE_IF                           ? 1
                                                                  : MAX(count - 1, 0);
    int end = node->kind == NODE_DO ? MIN(count, 1) : count;
    for (int i = first; i < end; i++)
        add_statement(parse, children.cursors.items[i], parent);
}

static void add_statement(const Parse *parse, CXCursor cursor, CNode *parent) {
    CNode node = {0};
    if (!place_node(parse, cursor, &node))
        return;
    if (node.kind != NODE_CASE && node.kind != NODE_LABEL) {
        if (node.kind > NODE_JUMP)
            add_inner_statements(parse, cursor, &node, &node);
        LIST_PUSH(parse->arena, &parent->children, node);
    } else if (parent->kind == NODE_BLOCK) {
        node.last_line = node.start.line;
        LIST_PUSH(parse->arena, &parent->children, node);
        add_inner_statements(parse, cursor, &node, parent);
    } else {
        node.kind = NODE_BLOCK;
        add_statement(parse, cursor, &node);
        LIST_PUSH(parse->arena, &parent->children, node);
    }
}

static void add_bodies(const Parse *parse, CXTranslationUnit unit, CNode *bodies) {
    Children declarations = children_of(parse, parse->api->clang_getTranslationUnitCursor(unit));
    LIST_FOREACH (declaration, declarations.cursors) {
        if (declaration->kind != CXCursor_FunctionDecl ||
            !place_node(parse, *declaration, &(CNode){0}))
            continue;
        Children parts = children_of(parse, *declaration);
        LIST_FOREACH (part, parts.cursors)
            if (part->kind == CXCursor_CompoundStmt)
                add_statement(parse, *part, bodies);
    }
}

static void add_skipped(const Parse *parse, CXTranslationUnit unit, IntList *skipped) {
    const Api *api = parse->api;
    CXSourceRangeList *list = api->clang_getSkippedRanges(unit, parse->file);
    for (unsigned i = 0; i < list->count; i++) {
        CXSourceLocation ends[] = {api->clang_getRangeStart(list->ranges[i]),
                                   api->clang_getRangeEnd(list->ranges[i])};
        for (size_t end = 0; end < G_N_ELEMENTS(ends); end++) {
            unsigned line = 0;
            api->clang_getFileLocation(ends[end], NULL, &line, NULL, NULL);
            LIST_PUSH(parse->arena, skipped, (int)line);
        }
    }
    api->clang_disposeSourceRangeList(list);
}

COutline outline_parse(Arena *arena, const Clang *clang, const char *path, const char *text,
                       TextList flags) {
    const Api *api = &clang->api;
    COutline outline = {.bodies.kind = NODE_BLOCK};
    CXTranslationUnit unit = api->clang_parseTranslationUnit(
        clang->index, path, flags.items, flags.count, NULL, 0,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing);
    if (!unit)
        return outline;
    g_autoptr(Arena) scratch = arena_new();
    Parse parse = {arena, scratch, api, api->clang_getFile(unit, path), text, strlen(text)};
    add_bodies(&parse, unit, &outline.bodies);
    add_skipped(&parse, unit, &outline.skipped);
    api->clang_disposeTranslationUnit(unit);
    return outline;
}
