#include "base/embedded.h"
#include "mutate/breeder.h"
#include "psql/quote.h"

extern const EmbeddedFile RECIPE_FILES[];

/* The first paragraph of a file says what its recipes are for. */
const char *breeder_recipe(Breeder *breeder, const char *file) {
    const char *picked = "";
    int seen = 0;
    for (const char *at = embedded_find(RECIPE_FILES, file)->bytes; (at = strstr(at, "\n\n")); at++)
        if (random_below(breeder->random, ++seen) == 0)
            picked = at + 2;
    const char *end = strstr(picked, "\n\n");
    return end ? arena_strndup(breeder->arena, picked, (size_t)(end - picked)) : picked;
}

static const char *filling_for(Breeder *breeder, const char *blank) {
    const Grammar *grammar = breeder->stock->grammar;
    if (strchr(blank, '|'))
        return breeder_choice(breeder, blank);
    const char *kind = arena_strndup(breeder->arena, blank, strcspn(blank, "0123456789"));
    if (kind[0] == '=')
        return grammar && grammar_symbol(grammar, kind + 1) >= 0
                   ? breeder_grow(breeder, grammar_symbol(grammar, kind + 1), NO_RULE)
                   : "";
    if (strcmp(kind, "new") == 0)
        return arena_printf(breeder->arena, "regress_%c%d",
                            random_between(breeder->random, 'a', 'z'),
                            random_below(breeder->random, 10));
    if (strcmp(kind, "value") == 0)
        return breeder_value(breeder, breeder->column_type);
    if (strcmp(kind, "number") == 0)
        return breeder_number(breeder);
    if (strcmp(kind, "text") == 0)
        return psql_quote_literal(breeder->arena, breeder_text(breeder));
    return breeder_name(breeder, kind);
}

const char *breeder_fill(Breeder *breeder, const char *recipe, const char *subject) {
    g_autoptr(GHashTable) filled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    g_hash_table_insert(filled, "@", (char *)subject);
    /* A column may be named before its table. */
    if (strstr(recipe, "{table}"))
        g_hash_table_insert(filled, "table", (char *)breeder_name(breeder, "table"));
    for (const char *open = NULL, *close = NULL;
         (open = strchr(recipe, '{')) && (close = strchr(open, '}')); recipe = close + 1) {
        char *blank = arena_strndup(breeder->arena, open + 1, (size_t)(close - open - 1));
        if (!g_hash_table_lookup(filled, blank))
            g_hash_table_insert(filled, blank, (char *)filling_for(breeder, blank));
        g_string_append(g_string_append_len(text, recipe, open - recipe),
                        g_hash_table_lookup(filled, blank));
    }
    return arena_printf(breeder->arena, "%s%s", text->str, recipe);
}
