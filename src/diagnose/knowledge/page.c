#include "diagnose/knowledge/page.h"

#include "base/library.h"
#include "base/text.h"
#include "base/words.h"

#include <libxml/HTMLparser.h>

#define FUNCTIONS(X) X(PageReader, htmlReadMemory) X(PageReader, xmlFreeDoc)

struct PageReader {
    FUNCTIONS(LIBRARY_FIELD)
};

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libxml2.so.2", "libxml2", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

/* Menus, tables of contents and syntax diagrams. */
static const char SKIPPED_ELEMENTS[] = "script style svg button form";
static const char SKIPPED_CLASSES[] = "nosearch imgcontainer";

/* No space comes between these and the text around them. */
static const char INLINE_ELEMENTS[] = "a b i u em strong span tt code sub sup";

typedef struct {
    Arena *arena;
    ManualPage page;
    PageSection section;
    GString *text;
    const char *anchor; /* the first since there was text */
} Walk;

PageReader *page_reader_new(Arena *arena, Error *error) {
    PageReader *reader = ARENA_NEW(arena, PageReader);
    return library_load_any_version(&LIBRARY, reader, error) ? reader : NULL;
}

static const char *attribute_of(const xmlNode *node, const char *name) {
    for (const xmlAttr *each = node->properties; each; each = each->next)
        if (strcmp((const char *)each->name, name) == 0 && each->children)
            return (const char *)each->children->content;
    return NULL;
}

static void add_text(Walk *walk, const char *text) {
    for (const char *at = text; *at; at++) {
        if (!g_ascii_isspace(*at)) {
            g_string_append_c(walk->text, *at);
            walk->anchor = NULL;
        } else if (walk->text->len > 0 && walk->text->str[walk->text->len - 1] != ' ') {
            g_string_append_c(walk->text, ' ');
        }
    }
}

static const char *take_text(Walk *walk) {
    const char *text = text_printable(walk->arena, g_strchomp(walk->text->str), " ");
    g_string_truncate(walk->text, 0);
    return text;
}

static void end_section(Walk *walk) {
    walk->section.text = take_text(walk);
    LIST_PUSH(walk->arena, &walk->page.sections, walk->section);
}

/* "2.1. Views" and "(7) Views" are "Views". */
static const char *without_number(const char *heading) {
    const char *rest = heading + strspn(heading, "0123456789.()");
    return rest > heading && *rest == ' ' ? rest + 1 : heading;
}

/* Functions and the FAQ's questions have no headings, only an anchor and a term or bold text. */
static bool is_heading(const Walk *walk, const char *name) {
    return word_in(name, "h h1 h2 h3 h4") || (walk->anchor && word_in(name, "dt b"));
}

/* It has the button that hides its diagram. */
static bool is_diagram_caption(const xmlNode *node) {
    for (const xmlNode *child = node->children; child; child = child->next)
        if (child->type == XML_ELEMENT_NODE && strcmp((const char *)child->name, "button") == 0)
            return strcmp((const char *)node->name, "p") == 0;
    return false;
}

static void walk_nodes(Walk *walk, const xmlNode *first);

static void start_section(Walk *walk, const xmlNode *heading) {
    const char *anchor = attribute_of(heading, "id") ?: walk->anchor;
    end_section(walk);
    walk->section.anchor = anchor ? text_printable(walk->arena, anchor, NULL) : NULL;
    walk->anchor = NULL;
    walk_nodes(walk, heading->children);
    walk->section.heading = without_number(take_text(walk));
}

static void walk_element(Walk *walk, const xmlNode *node) {
    const char *name = (const char *)node->name;
    if (is_diagram_caption(node) || word_in(name, SKIPPED_ELEMENTS) ||
        word_in(attribute_of(node, "class") ?: "", SKIPPED_CLASSES))
        return;
    if (is_heading(walk, name)) {
        start_section(walk, node);
        return;
    }
    if (strcmp(name, "a") == 0 && !walk->anchor)
        walk->anchor = attribute_of(node, "name");
    const char *gap = word_in(name, INLINE_ELEMENTS) ? "" : " ";
    add_text(walk, gap);
    walk_nodes(walk, node->children);
    add_text(walk, gap);
    if (strcmp(name, "title") == 0)
        walk->page.title = take_text(walk);
}

/* libxml2 bounds the depth of the tree. */
static void walk_nodes(Walk *walk, const xmlNode *first) {
    for (const xmlNode *node = first; node; node = node->next) {
        if (node->type == XML_TEXT_NODE)
            add_text(walk, (const char *)node->content);
        else if (node->type == XML_ELEMENT_NODE)
            walk_element(walk, node);
    }
}

ManualPage page_read(const PageReader *reader, Arena *arena, const char *html) {
    g_autoptr(GString) text = g_string_new(NULL);
    Walk walk = {arena, .page.title = "", .section.heading = "", .text = text};
    xmlDoc *document = reader->htmlReadMemory(html, (int)strlen(html), NULL, "UTF-8",
                                              HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                                                  HTML_PARSE_NONET | HTML_PARSE_COMPACT);
    if (document)
        walk_nodes(&walk, document->children);
    end_section(&walk);
    reader->xmlFreeDoc(document);
    return walk.page;
}
