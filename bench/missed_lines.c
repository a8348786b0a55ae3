/*
 * Prints, for `cover --lines`, a random sample of the executable lines under some folders of a
 * PostgreSQL tree that its regression, PL/pgSQL and contrib tests miss.
 * Usage: missed_lines TREE COUNT SEED FOLDER...
 */
#include "base/random.h"
#include "pgcover/corpus/profile.h"

#include <stdio.h>

typedef struct {
    const char *file;
    int line;
} Line;

typedef LIST(Line) LineList;

static bool is_under(const char *file, char **folders) {
    for (; *folders; folders++)
        if (g_str_has_prefix(file, *folders) && g_str_has_suffix(file, ".c"))
            return true;
    return false;
}

static LineList missed_lines(Arena *arena, const Build *build, const HitIndex *hits,
                             char **folders) {
    LineList lines = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (routine, build->map->routines) {
        LIST_FOREACH (mention, routine->graph->mentions) {
            if (!is_under(mention->file, folders) ||
                !g_hash_table_add(seen, g_strdup_printf("%s:%d", mention->file, mention->line)))
                continue;
            arena_clear(scratch);
            LineSiteList sites =
                counter_map_sites(scratch, build->map, mention->file, mention->line);
            if (!hit_index_has(hits, sites) && !coverage_reaches(build->startup, sites))
                LIST_PUSH(arena, &lines, (Line){mention->file, mention->line});
        }
    }
    return lines;
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs("Usage: missed_lines TREE COUNT SEED FOLDER...\n", stderr);
        return 2;
    }
    Error error = {0};
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Build) build = build_open(&(BuildRequest){argv[1]}, &error);
    g_auto(CorpusProfile) profile = {0};
    if (!build || !corpus_profile_run(arena, &(TrialSetup){build}, NULL, &profile, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    LineList lines = missed_lines(arena, build, profile.hits, argv + 4);
    fprintf(stderr, "%d lines are missed\n", lines.count);
    Random random = {g_ascii_strtoull(argv[3], NULL, 10)};
    int wanted = (int)g_ascii_strtoll(argv[2], NULL, 10);
    puts("id\tfile\tline");
    for (int i = 0; i < lines.count; i++) {
        if (random_below(&random, lines.count - i) >= wanted)
            continue;
        g_autofree char *name = g_path_get_basename(lines.items[i].file);
        printf("%.*s\t%s\t%d\n", (int)strcspn(name, "."), name, lines.items[i].file,
               lines.items[i].line);
        wanted--;
    }
    return 0;
}
