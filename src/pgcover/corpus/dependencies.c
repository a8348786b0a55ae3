#include "pgcover/corpus/dependencies.h"

#include "pgcover/corpus/effect.h"

#include <limits.h>

/* Statements in a slice. A guess: a table that many tests change would bring in most of a suite. */
enum { MOST_NEEDED = 400 };

/* One object from its CREATE to its DROP. The same name may be another object later. */
typedef struct {
    IntList writers; /* the statements that made and changed it */
    int dropped_at;
    int made_at;
    bool temporary;
    int remade_in; /* a later file makes another of its name, so a CASCADE took this one; or -1 */
} SchemaObject;

typedef LIST(SchemaObject *) ObjectList;

typedef struct {
    EffectKind kind;
    ObjectList mentions;
    IntList settings;    /* the SET statements in force */
    const char *setting; /* for SET and RESET, the name; NULL for all */
    int begin;           /* the BEGIN of its transaction, or -1 */
    int undone_at;       /* the ROLLBACK that voids it, or INT_MAX */
} Facts;

struct Dependencies {
    const Corpus *corpus;
    Facts *facts;
};

typedef struct {
    Arena *arena;
    Dependencies *deps;
    GHashTable *objects;   /* the latest of each name */
    ObjectList extensions; /* they bring names that no statement shows */
    IntList settings;
    int begin;
    int file_start;
} Tracer;

static SchemaObject *live_object(const Tracer *tracer, const char *name) {
    SchemaObject *object = g_hash_table_lookup(tracer->objects, name);
    const Facts *facts = tracer->deps->facts;
    if (!object || facts[object->made_at].undone_at != INT_MAX ||
        (object->temporary && object->made_at < tracer->file_start))
        return NULL;
    return object->dropped_at < 0 || facts[object->dropped_at].undone_at != INT_MAX ? object : NULL;
}

static void add_writer(Tracer *tracer, SchemaObject *object, int index) {
    if (object->writers.count == 0 || object->writers.items[object->writers.count - 1] != index)
        LIST_PUSH(tracer->arena, &object->writers, index);
}

static void note_writes(Tracer *tracer, const Effect *effect, int index, bool is_extension) {
    LIST_FOREACH (name, effect->subjects) {
        SchemaObject *object = live_object(tracer, *name);
        if (object && effect->kind == EFFECT_DROP)
            object->dropped_at = index;
        if (object)
            add_writer(tracer, object, index);
    }
    LIST_FOREACH (name, effect->made) {
        SchemaObject *object = effect->may_coexist ? live_object(tracer, *name) : NULL;
        if (!object) {
            SchemaObject *earlier = effect->temporary ? NULL : live_object(tracer, *name);
            if (earlier && earlier->made_at < tracer->file_start)
                earlier->remade_in = tracer->deps->corpus->statements.items[index].file;
            object = ARENA_NEW(tracer->arena, SchemaObject);
            *object = (SchemaObject){
                .dropped_at = -1, .made_at = index, .temporary = effect->temporary, -1};
            g_hash_table_insert(tracer->objects, arena_strdup(tracer->arena, *name), object);
        }
        add_writer(tracer, object, index);
        /* Who needs a parent needs what is in its partitions. */
        if (effect->subjects.count > 0)
            LIST_PUSH(tracer->arena, &tracer->deps->facts[index].mentions, object);
        if (is_extension)
            LIST_PUSH(tracer->arena, &tracer->extensions, object);
    }
}

/* Earlier statements keep their lists, so this makes a new one. */
static void note_setting(Tracer *tracer, const Effect *effect, int index) {
    Facts *facts = tracer->deps->facts;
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
    Facts *facts = tracer->deps->facts;
    for (int i = tracer->begin; undone && i >= 0 && i < index; i++)
        facts[i].undone_at = index;
    if (undone && tracer->begin >= 0)
        tracer->settings = facts[tracer->begin].settings;
    tracer->begin = -1;
}

static void note_mentions(Tracer *tracer, const Effect *effect, Facts *facts) {
    LIST_FOREACH (name, effect->mentions) {
        SchemaObject *object = live_object(tracer, *name);
        LIST_FOREACH (known, facts->mentions)
            object = *known == object ? NULL : object;
        if (object)
            LIST_PUSH(tracer->arena, &facts->mentions, object);
    }
    LIST_APPEND(tracer->arena, &facts->mentions, tracer->extensions);
}

static void trace_statement(Tracer *tracer, Arena *scratch, int index) {
    const CorpusStatement *own = &tracer->deps->corpus->statements.items[index];
    PsqlStatement statement = statement_read(scratch, own->text);
    Effect effect = effect_of(scratch, &statement);
    Facts *facts = &tracer->deps->facts[index];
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

Dependencies *dependencies_trace(Arena *arena, const Corpus *corpus) {
    Dependencies *deps = ARENA_MAKE(arena, Dependencies, corpus,
                                    ARENA_ARRAY(arena, Facts, corpus->statements.count));
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (suite, corpus->suites) {
        g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
        Tracer tracer = {arena, deps, objects};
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
    return deps;
}

typedef struct {
    Arena *arena;
    const Dependencies *deps;
    GHashTable *seen; /* objects, and the facts of statements */
    IntList needed;
    int first;
    int last;
} Slicer;

static void need(Slicer *slicer, int index) {
    if (g_hash_table_add(slicer->seen, &slicer->deps->facts[index]))
        LIST_PUSH(slicer->arena, &slicer->needed, index);
}

/* Of a long history, the start makes the object and the end is most likely to matter. */
static void need_writers(Slicer *slicer, const SchemaObject *object) {
    int most = MOST_NEEDED + 2 * (slicer->last - slicer->first);
    need(slicer, object->made_at);
    for (int i = object->writers.count - 1; i >= 0 && slicer->needed.count < most; i--) {
        int writer = object->writers.items[i];
        if (writer < slicer->first && slicer->deps->facts[writer].undone_at >= slicer->first)
            need(slicer, writer);
    }
}

/* A setting that is needed must also end where it did. */
static void need_resets(Slicer *slicer) {
    const Facts *facts = slicer->deps->facts;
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

/* A backward slice: the closure of "mentions what that one wrote", with the settings in force. */
IntList dependencies_slice(Arena *arena, const Dependencies *deps, int first, int last) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Slicer slicer = {arena, deps, seen, .first = first, .last = last};
    const CorpusStatement *statements = deps->corpus->statements.items;
    for (int i = deps->facts[first].begin; i >= 0 && i < first; i++)
        if (deps->facts[i].kind != EFFECT_NONE || statements[i].failed)
            need(&slicer, i);
    for (int i = first; i <= last; i++)
        need(&slicer, i);
    for (int next = 0; next < slicer.needed.count; next++) {
        int index = slicer.needed.items[next];
        const Facts *facts = &deps->facts[index];
        LIST_FOREACH (object, facts->mentions)
            if ((*object)->remade_in != statements[last].file && g_hash_table_add(seen, *object))
                need_writers(&slicer, *object);
        if (statements[index].file == statements[last].file &&
            (facts->kind != EFFECT_SETTING || index >= first))
            LIST_FOREACH (setting, facts->settings)
                need(&slicer, *setting);
    }
    need_resets(&slicer);
    int_list_sort(slicer.needed);
    return slicer.needed;
}

IntList dependencies_of_file(Arena *arena, const Dependencies *deps, int file) {
    const CorpusFile *own = &deps->corpus->files.items[file];
    IntList slice = dependencies_slice(arena, deps, own->first_statement, own->end_statement - 1);
    slice.count -= own->end_statement - own->first_statement;
    /* Since 15 every test may count on all of this one. */
    const CorpusFile *first =
        &deps->corpus->files.items[deps->corpus->suites.items[own->suite].first_file];
    if (first == own || !g_str_has_suffix(first->path, "/test_setup.sql"))
        return slice;
    LIST_REMOVE_IF(needed, &slice, *needed < first->end_statement);
    for (int i = first->first_statement; i < first->end_statement; i++)
        LIST_PUSH(arena, &slice, i);
    int_list_sort(slice);
    return slice;
}

TextList corpus_portable(Arena *arena, const Corpus *corpus, IntList statements) {
    TextList texts = {0};
    LIST_FOREACH (index, statements)
        if (corpus->statements.items[*index].portable)
            LIST_PUSH(arena, &texts, corpus->statements.items[*index].portable);
    return texts;
}
