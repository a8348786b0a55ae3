/* Reads .gcno files. Each is a header and then records: a tag, a length and fields. */
#include "pgcover/counters/graph.h"

enum {
    NOTES_MAGIC = 0x67636e6f,
    TAG_FUNCTION = 0x01000000,
    TAG_BLOCKS = 0x01410000,
    TAG_ARCS = 0x01430000,
    TAG_LINES = 0x01450000,
    ARC_ON_TREE = 1,
    ARC_FAKE = 2,
    OLDEST_GCC = 9,
    FIRST_GCC_WITH_BYTE_LENGTHS = 12,
    MOST_BLOCKS = 1 << 20,
};

typedef struct {
    Arena *arena;
    const uint8_t *at;
    const uint8_t *end;
    size_t length_unit;
    bool damaged;
    const char *folder;    /* where the compiler ran, relative to the tree */
    const char *last_name; /* nearly every file name repeats the one before */
    const char *last_path;
} Reader;

static const uint8_t *take(Reader *reader, size_t size) {
    if (size > (size_t)(reader->end - reader->at)) {
        reader->damaged = true;
        reader->at = reader->end;
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

static uint32_t read_word(Reader *reader) {
    uint32_t word = 0;
    const uint8_t *bytes = take(reader, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static const char *read_text(Reader *reader) {
    size_t size = read_word(reader) * reader->length_unit;
    const uint8_t *bytes = take(reader, size);
    if (!bytes || size == 0)
        return "";
    reader->damaged |= bytes[size - 1] != 0;
    return bytes[size - 1] == 0 ? (const char *)bytes : "";
}

static const char *path_of(Reader *reader, const char *name) {
    if (reader->last_name && strcmp(name, reader->last_name) == 0)
        return reader->last_path;
    g_autofree char *rooted = g_build_filename("/", reader->folder, NULL);
    g_autofree char *path = g_canonicalize_filename(name, rooted);
    reader->last_name = name;
    reader->last_path = g_intern_string(g_path_is_absolute(name) ? path : path + 1);
    return reader->last_path;
}

static int read_block(Reader *reader, const Graph *graph) {
    uint32_t block = read_word(reader);
    reader->damaged |= block >= (uint32_t)graph->block_count;
    return reader->damaged ? 0 : (int)block;
}

static Graph read_function(Reader *reader) {
    Graph graph = {0};
    take(reader, 2 * sizeof(uint32_t)); /* an id, and a checksum of its place */
    graph.shape = read_word(reader);
    graph.name = arena_strdup(reader->arena, read_text(reader));
    read_word(reader); /* whether the compiler made it up */
    graph.file = path_of(reader, read_text(reader));
    graph.first_line = (int)read_word(reader);
    read_word(reader); /* the column */
    graph.last_line = (int)read_word(reader);
    return graph;
}

static void read_block_count(Reader *reader, Graph *graph) {
    uint32_t count = read_word(reader);
    reader->damaged |= graph->block_count > 0 || count <= EXIT_BLOCK || count > MOST_BLOCKS;
    graph->block_count = reader->damaged ? 0 : (int)count;
}

static void read_arcs(Reader *reader, Graph *graph) {
    int from = read_block(reader, graph);
    while (reader->at < reader->end) {
        int to = read_block(reader, graph);
        uint32_t flags = read_word(reader);
        int counter = flags & ARC_ON_TREE ? -1 : graph->counter_count++;
        LIST_PUSH(reader->arena, &graph->arcs, (Arc){from, to, counter, flags & ARC_FAKE});
    }
}

/* Runs of line numbers, each after a zero and the name of its file. An empty name ends them. */
static void read_lines(Reader *reader, Graph *graph) {
    int block = read_block(reader, graph);
    const char *file = graph->file;
    int highest = -1;
    while (reader->at < reader->end) {
        int line = (int)read_word(reader);
        if (line != 0) {
            if (highest < 0 || line >= graph->mentions.items[highest].line)
                highest = graph->mentions.count;
            LIST_PUSH(reader->arena, &graph->mentions, (Mention){file, line, block});
            continue;
        }
        /* gcov takes the last block for the exit, as it once was. Counts must agree with its. */
        if (highest >= 0 && block != graph->block_count - 1)
            graph->mentions.items[highest].ends_block = true;
        highest = -1;
        const char *name = read_text(reader);
        file = *name ? path_of(reader, name) : file;
    }
}

static void read_record(Reader *reader, uint32_t tag, GraphList *graphs) {
    if (tag == TAG_FUNCTION) {
        LIST_PUSH(reader->arena, graphs, read_function(reader));
        return;
    }
    if (graphs->count == 0)
        return;
    Graph *graph = &graphs->items[graphs->count - 1];
    if (tag == TAG_BLOCKS)
        read_block_count(reader, graph);
    else if (tag == TAG_ARCS)
        read_arcs(reader, graph);
    else if (tag == TAG_LINES)
        read_lines(reader, graph);
}

static bool read_header(Reader *reader, Error *error) {
    if (read_word(reader) != NOTES_MAGIC)
        return error_set(error, ERROR_INPUT, "these are not gcc's coverage notes");
    uint32_t version = read_word(reader); /* such as "B22*" for 12.2 */
    int major = ((int)(version >> 24) - 'A') * 10 + (int)((version >> 16) & 0xff) - '0';
    if (major < OLDEST_GCC)
        return error_set(error, ERROR_INPUT, "coverage needs gcc %d or later", OLDEST_GCC);
    read_word(reader); /* a time stamp */
    if (major >= FIRST_GCC_WITH_BYTE_LENGTHS) {
        reader->length_unit = 1;
        read_word(reader); /* a checksum */
    }
    /* The compiler ran in the folder of the notes, or in one above it. The tree may have moved. */
    const char *ran_in = read_text(reader);
    char *above = arena_strdup(reader->arena, reader->folder);
    while (!g_str_has_suffix(ran_in, above) && strrchr(above, '/'))
        *strrchr(above, '/') = '\0';
    reader->folder = above;
    read_word(reader); /* whether unexecuted blocks are marked */
    return true;
}

/* Puts a block on each branch that shares its end, so that what is known of blocks serves both. */
static void separate_branches(Arena *arena, Graph *graph) {
    g_autofree int *ways_out = g_new0(int, graph->block_count);
    g_autofree int *ways_in = g_new0(int, graph->block_count);
    LIST_FOREACH (arc, graph->arcs) {
        ways_out[arc->from] += !arc->fake;
        ways_in[arc->to]++;
    }
    graph->first_added_block = graph->block_count;
    for (int i = 0, count = graph->arcs.count; i < count; i++) {
        Arc *arc = &graph->arcs.items[i];
        int end = arc->to;
        arc->decided = !arc->fake && ways_out[arc->from] > 1;
        if (!arc->decided || ways_in[end] == 1)
            continue;
        arc->to = graph->block_count;
        LIST_PUSH(arena, &graph->arcs, (Arc){graph->block_count++, end, -1});
    }
}

bool graphs_parse(Arena *arena, const uint8_t *bytes, size_t size, const char *folder,
                  GraphList *graphs, Error *error) {
    Reader reader = {arena, bytes, bytes + size, sizeof(uint32_t), .folder = folder};
    if (!read_header(&reader, error))
        return false;
    while (reader.at < reader.end && !reader.damaged) {
        uint32_t tag = read_word(&reader);
        size_t length = read_word(&reader) * reader.length_unit;
        const uint8_t *fields = take(&reader, length);
        if (!fields)
            break;
        reader.at = fields;
        reader.end = fields + length;
        read_record(&reader, tag, graphs);
        reader.at = reader.end;
        reader.end = bytes + size;
    }
    LIST_FOREACH (graph, *graphs)
        if (!(reader.damaged |= graph->block_count == 0))
            separate_branches(arena, graph);
    return !reader.damaged || error_set(error, ERROR_INPUT, "the coverage notes are damaged");
}
