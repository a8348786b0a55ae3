#include "pgcover/counters/counter_map.h"

#include "base/files.h"
#include "pgcover/counters/instrument.h"

static const char SECTION[] = " .bss.__gcov0.";

typedef struct {
    CounterMap *map;
    Arena *arena;
    const char *root;
    GHashTable *graphs; /* from the path of an object to a table of its graphs by name */
    Error *error;
} Loader;

/* "../port/libport.a(path.o)" is "../port/path.o". Both are relative to the map's folder. */
static char *notes_path(const char *folder, const char *object) {
    g_autofree char *plain = g_strdup(object);
    char *member = strchr(plain, '(');
    if (member) {
        *member++ = '\0';
        char *slash = strrchr(plain, '/');
        memmove(slash ? slash + 1 : plain, member, strlen(member) + 1);
    }
    char *suffix = strrchr(plain, '.');
    if (suffix)
        *suffix = '\0';
    g_autofree char *stem = g_canonicalize_filename(plain, folder);
    return g_strconcat(stem, ".gcno", NULL);
}

static GHashTable *graphs_of(Loader *loader, const char *path) {
    GHashTable *by_name = g_hash_table_lookup(loader->graphs, path);
    if (by_name)
        return by_name;
    by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(loader->graphs, g_strdup(path), by_name);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_str_has_prefix(path, loader->root) || !g_file_get_contents(path, &bytes, &size, NULL))
        return by_name;

    /* Lists grow in a scratch arena, so that only their last copy stays. */
    g_autoptr(Arena) scratch = arena_new();
    g_autofree char *folder = g_path_get_dirname(path + strlen(loader->root));
    GraphList graphs = {0};
    Error problem = {0};
    if (!graphs_parse(scratch, (const uint8_t *)bytes, size, folder, &graphs, &problem)) {
        error_set(loader->error, ERROR_SYSTEM, "%s: %s", path, problem.message);
        return by_name;
    }
    LIST_FOREACH (read, graphs) {
        Graph *graph = arena_copy(loader->arena, read, sizeof *read);
        graph->name = arena_strdup(loader->arena, read->name);
        LIST_KEEP(loader->arena, &graph->arcs);
        LIST_KEEP(loader->arena, &graph->mentions);
        g_hash_table_insert(by_name, (char *)graph->name, graph);
    }
    return by_name;
}

static void file_routine(CounterMap *map, int routine) {
    const char *previous = NULL;
    LIST_FOREACH (mention, map->routines.items[routine].graph->mentions) {
        if (mention->file == previous)
            continue;
        previous = mention->file;
        IntList *list = g_hash_table_lookup(map->by_file, mention->file);
        if (!list) {
            list = ARENA_NEW(map->arena, IntList);
            g_hash_table_insert(map->by_file, (char *)mention->file, list);
        }
        if (list->count == 0 || list->items[list->count - 1] != routine)
            LIST_PUSH(map->arena, list, routine);
    }
}

static void add_routine(CounterMap *map, const Graph *graph, int first_counter) {
    g_autoptr(Arena) scratch = arena_new();
    Routine routine = {
        .graph = graph,
        .order = graph_flow_order(scratch, graph),
        .binary = map->binaries.count,
        .first_counter = first_counter,
        .first_arc = map->arc_count,
        .first_block = map->block_count,
    };
    LIST_KEEP(map->arena, &routine.order);
    LIST_PUSH(map->arena, &map->routines, routine);
    map->arc_count += graph->arcs.count;
    map->block_count += graph->block_count;
    file_routine(map, map->routines.count - 1);
}

/* From a line such as "   0x00a20000   counters_start = ."; 0 if there is none. */
static uint64_t address_of(const char *link_map, const char *symbol) {
    const char *line = strstr(link_map, symbol);
    while (line && line > link_map && line[-1] != '\n')
        line--;
    return line ? g_ascii_strtoull(line, NULL, 16) : 0;
}

static bool has_binary(const CounterMap *map, const char *name) {
    return LIST_ANY(binary, map->binaries, strcmp(binary->name, name) == 0);
}

/* Each function has an entry " .bss.__gcov0.NAME ADDRESS SIZE OBJECT", on one line or two. */
static void read_link_map(Loader *loader, const char *path) {
    CounterMap *map = loader->map;
    const char *base = strrchr(path, '/') + 1;
    const char *name = arena_strndup(loader->arena, base, strcspn(base, "."));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *link_map = NULL;
    if (has_binary(map, name) || !g_file_get_contents(path, &link_map, NULL, NULL))
        return;
    uint64_t start = address_of(link_map, "counters_start = .");
    uint64_t used = address_of(link_map, "counters_used = .");
    uint64_t end = address_of(link_map, "counters_end = .");
    if (start == 0 || used <= start || end < used)
        return;

    char *rest = NULL;
    char *entry = strstr(link_map, "counters_start = .");
    while (entry && (entry = strstr(entry, SECTION))) {
        const char *function = strtok_r(entry + strlen(SECTION), " \n", &rest);
        uint64_t address = g_ascii_strtoull(rest, &rest, 16);
        uint64_t size = g_ascii_strtoull(rest, &rest, 16);
        const char *object = strtok_r(rest, "\n", &entry);
        if (!function || !object || address < start || address + size > used)
            continue;
        g_autofree char *notes = notes_path(folder, object + strspn(object, " "));
        const Graph *graph = g_hash_table_lookup(graphs_of(loader, notes), function);
        if (graph && (size_t)graph->counter_count * sizeof(int64_t) == size)
            add_routine(map, graph,
                        map->counter_count + (int)((address - start) / sizeof(int64_t)));
    }
    int count = (int)((used - start) / sizeof(int64_t));
    const char *within = path + strlen(loader->root) + 1;
    LIST_PUSH(
        map->arena, &map->binaries,
        (Binary){name, end - start, map->counter_count, count,
                 arena_strndup(map->arena, within, strlen(within) - strlen(LINK_MAP_SUFFIX))});
    map->counter_count += count;
}

static void assign_owners(CounterMap *map) {
    map->owners = ARENA_ARRAY(map->arena, int, map->counter_count);
    for (int i = 0; i < map->counter_count; i++)
        map->owners[i] = -1;
    for (int i = 0; i < map->routines.count; i++) {
        const Routine *routine = &map->routines.items[i];
        for (int k = 0; k < routine->graph->counter_count; k++)
            map->owners[routine->first_counter + k] = i;
    }
}

CounterMap *counter_map_load(Arena *parent, const char *root, Error *error) {
    Arena *arena = arena_new_child(parent);
    CounterMap *map = ARENA_MAKE(arena, CounterMap, .arena = arena,
                                 .by_file = arena_new_table(arena, NULL, NULL));
    g_autoptr(GHashTable) graphs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autofree char *absolute = g_canonicalize_filename(root, NULL);
    Loader loader = {map, arena, absolute, graphs, error};

    g_autoptr(Arena) scratch = arena_new();
    TextList files = folder_walk(scratch, absolute, NULL);
    LIST_FOREACH (file, files)
        if (g_str_has_suffix(*file, LINK_MAP_SUFFIX))
            read_link_map(&loader, path_join(scratch, absolute, *file));
    if (map->routines.count == 0)
        error_set(error, ERROR_SYSTEM, "the build in %s has no coverage counters", root);
    assign_owners(map);
    return error->kind == ERROR_NONE ? map : NULL;
}

IntList counter_map_routines(const CounterMap *map, const char *file) {
    const IntList *list = g_hash_table_lookup(map->by_file, g_intern_string(file));
    return list ? *list : (IntList){0};
}

LineSiteList counter_map_sites(Arena *arena, const CounterMap *map, const char *file, int line) {
    LineSiteList sites = {0};
    IntList routines = counter_map_routines(map, file);
    file = g_intern_string(file);
    LIST_FOREACH (routine, routines) {
        IntList ending = {0};
        IntList passing = {0};
        LIST_FOREACH (mention, map->routines.items[*routine].graph->mentions) {
            IntList *list = mention->ends_block ? &ending : &passing;
            if (mention->file == file && mention->line == line)
                int_list_add(arena, list, mention->block);
        }
        if (ending.count + passing.count > 0)
            LIST_PUSH(arena, &sites,
                      (LineSite){*routine, ending.count > 0 ? ending : passing, ending.count > 0});
    }
    return sites;
}

/* The copies of an inline function have the same decisions, in the same order. */
BranchSitesList counter_map_branches(Arena *arena, const CounterMap *map, const char *file,
                                     int line) {
    BranchSitesList branches = {0};
    LineSiteList sites = counter_map_sites(arena, map, file, line);
    LIST_FOREACH (site, sites) {
        const Graph *graph = map->routines.items[site->routine].graph;
        int number = 0;
        LIST_FOREACH (arc, graph->arcs) {
            if (!arc->decided || !site->whole || !LIST_HAS(site->blocks, arc->from))
                continue;
            if (number == branches.count)
                LIST_PUSH(arena, &branches, (LineSiteList){0});
            LineSite entered = {site->routine};
            LIST_PUSH(arena, &entered.blocks, arc->to);
            LineSiteList *branch = &branches.items[number++];
            LIST_PUSH(arena, branch, entered);
        }
    }
    return branches;
}
