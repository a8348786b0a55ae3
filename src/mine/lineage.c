#include "mine/lineage.h"

#include "mine/effect.h"

#include <limits.h>

enum { MOST_NEEDED = 400 };

/* One thing from its CREATE to its DROP. The same name may be another thing later. */
typedef struct {
    IntList writers; /* the statements that made and changed it */
    int dropped_at;
    int made_at;
    bool temporary;
} Thing;

typedef LIST(Thing *) ThingList;

typedef struct {
    EffectKind kind;
    ThingList mentions;
    IntList settings;    /* the SET statements in force */
    const char *setting; /* for SET and RESET, the name; NULL for all */
    int begin;           /* the BEGIN of its transaction, or -1 */
    int undone_at;       /* the ROLLBACK that voids it, or INT_MAX */
} Facts;

struct Lineage {
    const Corpus *corpus;
    Facts *facts;
};

typedef struct {
    Arena *arena;
    Lineage *lineage;
    GHashTable *things; /* the latest of each name */
    ThingList ambient;  /* extensions: they bring names that no statement shows */
    IntList settings;
    int begin;
    int file_start;
} Tracer;

static Thing *living(const Tracer *tracer, const char *name) {
    Thing *thing = g_hash_table_lookup(tracer->things, name);
    const Facts *facts = tracer->lineage->facts;
    if (!thing || facts[thing->made_at].undone_at != INT_MAX ||
        (thing->temporary && thing->made_at < tracer->file_start))
        return NULL;
    return thing->dropped_at < 0 || facts[thing->dropped_at].undone_at != INT_MAX ? thing : NULL;
}

static void add_writer(Tracer *tracer, Thing *thing, int index) {
    if (thing->writers.count == 0 || thing->writers.items[thing->writers.count - 1] != index)
        LIST_PUSH(tracer->arena, &thing->writers, index);
}

static void note_writes(Tracer *tracer, const Effect *effect, int index, bool is_extension) {
    LIST_FOREACH (name, effect->subjects) {
        Thing *thing = living(tracer, *name);
        if (thing && effect->kind == EFFECT_DROP)
            thing->dropped_at = index;
        if (thing)
            add_writer(tracer, thing, index);
    }
    LIST_FOREACH (name, effect->made) {
        Thing *thing = effect->may_coexist ? living(tracer, *name) : NULL;
        if (!thing) {
            thing = ARENA_NEW(tracer->arena, Thing);
            *thing = (Thing){.dropped_at = -1, .made_at = index, .temporary = effect->temporary};
            g_hash_table_insert(tracer->things, arena_strdup(tracer->arena, *name), thing);
        }
        add_writer(tracer, thing, index);
        /* Who needs a parent needs what is in its partitions. */
        if (effect->subjects.count > 0)
            LIST_PUSH(tracer->arena, &tracer->lineage->facts[index].mentions, thing);
        if (is_extension)
            LIST_PUSH(tracer->arena, &tracer->ambient, thing);
    }
}

/* Earlier statements keep their lists, so this makes a new one. */
static void note_setting(Tracer *tracer, const Effect *effect, int index) {
    Facts *facts = tracer->lineage->facts;
    facts[index].setting =
        effect->made.count ? arena_strdup(tracer->arena, effect->made.items[0]) : NULL;
    IntList settings = {0};
    LIST_FOREACH (older, tracer->settings)
        if (facts[index].setting && g_strcmp0(facts[*older].setting, facts[index].setting) != 0)
            LIST_PUSH(tracer->arena, &settings, *older);
    if (effect->kind == EFFECT_SETTING)
        LIST_PUSH(tracer->arena, &settings, index);
    tracer->settings = settings;
}

static void end_transaction(Tracer *tracer, int index, bool undone) {
    Facts *facts = tracer->lineage->facts;
    for (int i = tracer->begin; undone && i >= 0 && i < index; i++)
        facts[i].undone_at = index;
    if (undone && tracer->begin >= 0)
        tracer->settings = facts[tracer->begin].settings;
    tracer->begin = -1;
}

static void note_mentions(Tracer *tracer, const Effect *effect, Facts *facts) {
    LIST_FOREACH (name, effect->mentions) {
        Thing *thing = living(tracer, *name);
        LIST_FOREACH (known, facts->mentions)
            thing = *known == thing ? NULL : thing;
        if (thing)
            LIST_PUSH(tracer->arena, &facts->mentions, thing);
    }
    LIST_APPEND(tracer->arena, &facts->mentions, tracer->ambient);
}

static void trace_statement(Tracer *tracer, Arena *scratch, int index) {
    const CorpusStatement *own = &tracer->lineage->corpus->statements.items[index];
    Statement statement = statement_read(scratch, own->text);
    Effect effect = effect_of(scratch, &statement);
    Facts *facts = &tracer->lineage->facts[index];
    *facts = (Facts){effect.kind, .settings = tracer->settings, .begin = tracer->begin,
                     .undone_at = INT_MAX};
    note_mentions(tracer, &effect, facts);
    if (effect.kind == EFFECT_COMMIT || effect.kind == EFFECT_ROLLBACK)
        end_transaction(tracer, index, effect.kind == EFFECT_ROLLBACK || own->failed);
    else if (own->failed)
        return;
    else if (effect.kind == EFFECT_BEGIN && tracer->begin < 0)
        tracer->begin = index;
    else if (effect.kind == EFFECT_SETTING || effect.kind == EFFECT_RESET)
        note_setting(tracer, &effect, index);
    else
        note_writes(tracer, &effect, index,
                    effect.kind == EFFECT_CREATE && statement_at(&statement, 1, "extension"));
}

Lineage *lineage_trace(Arena *arena, const Corpus *corpus) {
    Lineage *lineage = ARENA_NEW(arena, Lineage);
    *lineage = (Lineage){corpus, ARENA_ARRAY(arena, Facts, corpus->statements.count)};
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (suite, corpus->suites) {
        g_autoptr(GHashTable) things = g_hash_table_new(g_str_hash, g_str_equal);
        Tracer tracer = {arena, lineage, things};
        for (int f = suite->first_file; f < suite->end_file; f++) {
            const CorpusFile *file = &corpus->files.items[f];
            tracer.settings = (IntList){0};
            tracer.begin = -1;
            tracer.file_start = file->first_statement;
            for (int i = file->first_statement; i < file->end_statement; i++) {
                trace_statement(&tracer, scratch, i);
                arena_clear(scratch);
            }
        }
    }
    return lineage;
}

typedef struct {
    Arena *arena;
    const Lineage *lineage;
    GHashTable *seen; /* things, and the facts of statements */
    IntList needed;
    int first;
    int last;
} Slicer;

static void need(Slicer *slicer, int index) {
    if (g_hash_table_add(slicer->seen, &slicer->lineage->facts[index]))
        LIST_PUSH(slicer->arena, &slicer->needed, index);
}

/* Of a long history, the start makes the thing and the end is most likely to matter. */
static void need_writers(Slicer *slicer, const Thing *thing) {
    int most = MOST_NEEDED + 2 * (slicer->last - slicer->first);
    need(slicer, thing->made_at);
    for (int i = thing->writers.count - 1; i >= 0 && slicer->needed.count < most; i--) {
        int writer = thing->writers.items[i];
        if (writer < slicer->first && slicer->lineage->facts[writer].undone_at >= slicer->first)
            need(slicer, writer);
    }
}

static int by_number(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

/* A setting that is needed must also end where it did. */
static void need_resets(Slicer *slicer) {
    const Facts *facts = slicer->lineage->facts;
    for (int i = 0, count = slicer->needed.count; i < count; i++) {
        int set = slicer->needed.items[i];
        for (int later = set + 1; facts[set].kind == EFFECT_SETTING && later < slicer->first;
             later++) {
            if (facts[later].kind == EFFECT_RESET &&
                (!facts[later].setting ||
                 g_strcmp0(facts[later].setting, facts[set].setting) == 0)) {
                need(slicer, later);
                break;
            }
        }
    }
}

IntList lineage_slice(Arena *arena, const Lineage *lineage, int first, int last) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Slicer slicer = {arena, lineage, seen, .first = first, .last = last};
    const CorpusStatement *statements = lineage->corpus->statements.items;
    for (int i = lineage->facts[first].begin; i >= 0 && i < first; i++)
        if (lineage->facts[i].kind != EFFECT_NONE || statements[i].failed)
            need(&slicer, i);
    for (int i = first; i <= last; i++)
        need(&slicer, i);
    for (int next = 0; next < slicer.needed.count; next++) {
        int index = slicer.needed.items[next];
        const Facts *facts = &lineage->facts[index];
        LIST_FOREACH (thing, facts->mentions)
            if (g_hash_table_add(seen, *thing))
                need_writers(&slicer, *thing);
        if (statements[index].file == statements[last].file &&
            (facts->kind != EFFECT_SETTING || index >= first))
            LIST_FOREACH (setting, facts->settings)
                need(&slicer, *setting);
    }
    need_resets(&slicer);
    if (slicer.needed.count > 1)
        qsort(slicer.needed.items, (size_t)slicer.needed.count, sizeof(int), by_number);
    return slicer.needed;
}

IntList lineage_inheritance(Arena *arena, const Lineage *lineage, int file) {
    const CorpusFile *own = &lineage->corpus->files.items[file];
    IntList slice = lineage_slice(arena, lineage, own->first_statement, own->end_statement - 1);
    slice.count -= own->end_statement - own->first_statement;
    return slice;
}

TextList corpus_portable(Arena *arena, const Corpus *corpus, IntList statements) {
    TextList texts = {0};
    LIST_FOREACH (index, statements)
        if (corpus->statements.items[*index].portable)
            LIST_PUSH(arena, &texts, corpus->statements.items[*index].portable);
    return texts;
}
