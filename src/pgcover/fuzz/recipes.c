#include "base/embedded.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/psql/quote.h"

extern const EmbeddedFile RECIPE_FILES[];

/* The first paragraph of a file says what its recipes are for. */
const char *mutator_recipe(Mutator *mutator, const char *file) {
    g_auto(GStrv) paragraphs = g_strsplit(embedded_find(RECIPE_FILES, file)->bytes, "\n\n", -1);
    TextList recipes = {(const char **)paragraphs + 1, (int)g_strv_length(paragraphs) - 1};
    const char *picked = mutator_favourite(mutator, recipes);
    return g_strchomp(arena_strdup(
        mutator->arena, g_str_has_prefix(picked, "--") ? strchr(picked, '\n') + 1 : picked));
}

static const char *filling_for(Mutator *mutator, const char *blank) {
    const Grammar *grammar = mutator->dict->grammar;
    if (strchr(blank, '|'))
        return mutator_choice(mutator, blank);
    const char *kind = arena_strndup(mutator->arena, blank, strcspn(blank, "0123456789"));
    if (kind[0] == '=')
        return grammar && grammar_symbol(grammar, kind + 1) >= 0
                   ? mutator_grow(mutator, grammar_symbol(grammar, kind + 1), NO_RULE)
                   : "";
    if (strcmp(kind, "new") == 0)
        return arena_printf(mutator->arena, "regress_%c%d",
                            random_between(mutator->random, 'a', 'z'),
                            random_below(mutator->random, 10));
    if (strcmp(kind, "value") == 0)
        return mutator_value(mutator, mutator->column_type);
    if (strcmp(kind, "operand") == 0)
        return mutator_operand(mutator);
    if (strcmp(kind, "number") == 0)
        return mutator_number(mutator);
    if (strcmp(kind, "text") == 0)
        return psql_quote_literal(mutator->arena, mutator_text(mutator));
    return mutator_name(mutator, kind);
}

const char *mutator_fill(Mutator *mutator, const char *recipe, const char *subject) {
    g_autoptr(GHashTable) filled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    g_hash_table_insert(filled, "@", (char *)subject);
    /* A column may be named before its table. */
    if (strstr(recipe, "{table}"))
        g_hash_table_insert(filled, "table", (char *)mutator_name(mutator, "table"));
    for (const char *open = NULL, *close = NULL;
         (open = strchr(recipe, '{')) && (close = strchr(open, '}')); recipe = close + 1) {
        char *blank = arena_strndup(mutator->arena, open + 1, (size_t)(close - open - 1));
        if (!g_hash_table_lookup(filled, blank))
            g_hash_table_insert(filled, blank, (char *)filling_for(mutator, blank));
        g_string_append(g_string_append_len(text, recipe, open - recipe),
                        g_hash_table_lookup(filled, blank));
    }
    return arena_printf(mutator->arena, "%s%s", text->str, recipe);
}
