/* Runs the pairs in pairs.ini on the prover alone. */
#include "base/source.h"
#include "reason/normal/normal.h"
#include "sql/plan/schema.h"

typedef struct {
    GKeyFile *file;
    const char *name;
} Pair;

static const char *field(Arena *arena, const Pair *pair, const char *key) {
    return arena_take(arena, g_key_file_get_value(pair->file, pair->name, key, NULL)
                                 ?: g_key_file_get_value(pair->file, "default", key, NULL));
}

static Query *bind_field(Schema *schema, const Pair *pair, const char *key) {
    Error error = {0};
    Query *query = bind_statements(
        schema, source_from_text(schema->arena, key, field(schema->arena, pair, key)), &error);
    if (!query)
        g_error("%s: %s", pair->name, error.message);
    return query;
}

static void test_pair(const void *pair) {
    g_autoptr(Arena) arena = arena_new();
    Schema *schema =
        schema_load(arena, dialect_find(field(arena, pair, "dialect")),
                    source_from_text(arena, "schema", field(arena, pair, "schema")), &(Error){0});
    Query *left = bind_field(schema, pair, "left"), *right = bind_field(schema, pair, "right");
    g_assert_true(schema_close(schema, &(Error){0}));
    NormalQuestion question = {left, right, query_sorts(left) ? COMPARE_LIST : COMPARE_BAG,
                               .most_steps = NORMAL_MOST_STEPS};
    if (query_sorts(left)) {
        query_show_order(schema, left);
        query_show_order(schema, right);
    }
    NormalAnswer answer = normal_prove(arena, schema, &question);
    g_assert_cmpstr(answer.is_proved ? text_list_join(arena, answer.premises, ", ") : NULL, ==,
                    field(arena, pair, "rests on"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "pairs.ini", NULL);
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
        g_error("cannot read %s", path);
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    g_autofree Pair *pairs = g_new(Pair, g_strv_length(names));
    for (int i = 1; names[i]; i++) {
        g_autofree char *title = g_strconcat("/normal/", names[i], NULL);
        pairs[i] = (Pair){file, names[i]};
        g_test_add_data_func(title, &pairs[i], test_pair);
    }
    return g_test_run();
}
