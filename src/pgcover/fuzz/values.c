/* Constants at the edges of their types, and ones made from what the goal's guards compare with. */
#include "pgcover/fuzz/mutator.h"

#include "base/words.h"
#include "pgcover/patch/text.h"
#include "pgcover/psql/quote.h"
#include "pgcover/trial/case.h"

#define SMALL_NUMBERS "0|1|2|3|5|10|-1"
#define EDGE_NUMBERS                                                                           \
    "7|31|32|33|63|64|100|127|128|255|256|1000|1001|4096|8192|10000|32767|32768|-32768|65535|" \
    "65536|"                                                                                   \
    "1000000|1073741823|2147483647|-2147483647|-2147483648|2147483648|4294967295|4294967296|"  \
    "9223372036854775807|-9223372036854775808|0.5|-0.5|1e-10|1e10|1e300"
#define ODD_TEXTS \
    "| |a|A|ab c|%|_|\\|\"|'|,|.|-|0|(|)|{}|[]|\xc3\xa9|\t|*|$|:|/|=|?|NULL|public|default|none"
#define MOMENTS                                                                         \
    "infinity|-infinity|epoch|2000-02-29|1999-12-31 23:59:60|0001-01-01 BC|4714-11-24 " \
    "BC|294276-12-31|5874897-12-31|2020-03-08 02:30 America/New_York"

static const struct {
    const char *types;
    const char *values;
} EDGES[] = {
    {"bool", "t|f"},
    {"int2", "32767|-32768"},
    {"int4", "2147483647|-2147483648"},
    {"int8", "9223372036854775807|-9223372036854775808"},
    {"float4 float8 numeric",
     "NaN|Infinity|-Infinity|0|-0|1|-1|0.5|1e38|1e-45|1e308|5e-324|1e1000|1e-1000|1e131071"},
    {"money", "0|1|-1|92233720368547758.07|-92233720368547758.08"},
    {"date timestamp timestamptz", MOMENTS},
    {"time timetz", "00:00|24:00|23:59:59.999999|12:00+15:59|12:00-15:59|allballs"},
    {"interval", "0|1 day|-1 mon|1 us|178956970 years|-178956970 years|2147483647 days|-2147483648 "
                 "days|2562047788 hours|P1Y2M3DT4H"},
    {"json jsonb", "null|1|\"a\"|[]|{}|[1,[2,null]]|{\"a\":{\"b\":[1,\"x\"]}}|true|1e1000"},
    {"bytea", "|\\x00|\\xff80|abc"},
    {"bit varbit", "|0|1|10101010101"},
    {"inet cidr", "0.0.0.0/0|255.255.255.255|::|::1/128|10.0.0.0/8|ffff::/16"},
    {"tid", "(0,0)|(0,1)|(4294967295,65535)"},
    {"pg_lsn", "0/0|0/1|FFFFFFFF/FFFFFFFF"},
    {"point", "(0,0)|(1,1)|(NaN,1)|(Infinity,-1e308)"},
};

/* What a pseudo-type may stand for. */
static const char *const PSEUDO_TYPES[][2] = {
    {"anyarray anycompatiblearray", "_int4|_text|_float8"},
    {"anyrange anycompatiblerange", "int4range|numrange|tsrange"},
    {"anymultirange anycompatiblemultirange", "int4multirange|nummultirange"},
    {"any anyelement anynonarray anycompatible anycompatiblenonarray",
     "int4|int4|text|numeric|float8"},
};

const char *mutator_number(Mutator *mutator) {
    if (mutator->hints->numbers.count > 0 && mutator_chance(mutator, 35)) {
        int64_t number = g_ascii_strtoll(PICK(mutator, mutator->hints->numbers), NULL, 0);
        number =
            CLAMP(number, G_MININT64 + 2, G_MAXINT64 - 1) + random_between(mutator->random, -1, 1);
        return arena_printf(mutator->arena, "%" G_GINT64_FORMAT,
                            mutator_chance(mutator, 15) ? -number : number);
    }
    return mutator_choice(mutator, mutator_chance(mutator, 55) ? SMALL_NUMBERS : EDGE_NUMBERS);
}

static const char *piece_of_text(Mutator *mutator) {
    const GuardHints *hints = mutator->hints;
    if (hints->texts.count > 0 && mutator_chance(mutator, 65))
        return PICK(mutator, hints->texts);
    if (hints->words.count > 0 && mutator_chance(mutator, 15))
        return PICK(mutator, hints->words);
    if (mutator_chance(mutator, 40))
        return arena_printf(mutator->arena, "%c", random_between(mutator->random, ' ', '~'));
    return mutator_chance(mutator, 20) ? mutator_number(mutator)
                                       : mutator_choice(mutator, ODD_TEXTS);
}

const char *mutator_text(Mutator *mutator) {
    g_autoptr(GString) text = g_string_new(NULL);
    do
        g_string_append(text, piece_of_text(mutator));
    while (mutator_chance(mutator, 50));
    for (size_t length = mutator_chance(mutator, 6) ? 70U << random_below(mutator->random, 3) : 0;
         text->len < length;)
        g_string_append_c(text, 'x');
    return text_valid(mutator->arena, text->str, text->len);
}

const char *mutator_bend_text(Mutator *mutator, const char *text) {
    int length = (int)strlen(text);
    int start = random_below(mutator->random, length + 1);
    int end = MIN(length, start + random_below(mutator->random, 4));
    const char *piece = "";
    switch (random_below(mutator->random, 8)) {
    case 0:
        end = mutator_chance(mutator, 50) ? length : end;
        break;
    case 1: /* repeat a part */
        piece = arena_strndup(mutator->arena, text + start,
                              (size_t)random_below(mutator->random, length - start + 1));
        end = start;
        break;
    case 2: /* another number */
        start += (int)strcspn(text + start, "0123456789");
        end = start + (int)strspn(text + start, "0123456789");
        piece = mutator_number(mutator);
        break;
    case 3: /* the other sign */
        start += (int)strcspn(text + start, "-0123456789");
        end = start + (text[start] == '-');
        piece = end > start ? "" : "-";
        break;
    case 4: /* another word */
        start += (int)strcspn(text + start, G_CSET_a_2_z G_CSET_A_2_Z);
        while (start > 0 && g_ascii_isalpha(text[start - 1]))
            start--;
        end = start + (int)strspn(text + start, G_CSET_a_2_z G_CSET_A_2_Z);
        piece = mutator->hints->words.count > 0 ? PICK(mutator, mutator->hints->words) : "";
        break;
    default:
        end = mutator_chance(mutator, 60) ? start : end;
        piece = piece_of_text(mutator);
    }
    const char *bent = arena_printf(mutator->arena, "%.*s%s%s", start, text, piece, text + end);
    bent = text_valid(mutator->arena, bent, strlen(bent));
    return mutator_chance(mutator, 30) ? mutator_bend_text(mutator, bent) : bent;
}

static const char *text_for_type(Mutator *mutator, const char *type) {
    const TextList *known = g_hash_table_lookup(mutator->dict->literals, type);
    const char *text = known && known->count > 0 ? PICK(mutator, *known) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(EDGES); i++)
        if (keyword_in(type, EDGES[i].types) && (!text || mutator_chance(mutator, 60)))
            text = mutator_choice(mutator, EDGES[i].values);
    if (keyword_in(type, "text varchar bpchar name cstring") && mutator_chance(mutator, 25))
        return mutator_chance(mutator, 50) ? mutator_name(mutator, NULL)
                                           : text_for_type(mutator, mutator_name(mutator, "type"));
    if (!text || (keyword_in(type, "text varchar bpchar name") && mutator_chance(mutator, 70)))
        return mutator_text(mutator);
    return mutator_chance(mutator, mutator->hints->texts.count > 0 ? 20 : 6)
               ? mutator_bend_text(mutator, text)
               : text;
}

static const char *array_of(Mutator *mutator, const char *element) {
    const char *first = mutator_value(mutator, element);
    const char *second = mutator_value(mutator, element);
    const char *const arrays[] = {
        arena_printf(mutator->arena, "ARRAY[%s]", first),
        arena_printf(mutator->arena, "ARRAY[%s, %s]", first, second),
        arena_printf(mutator->arena, "ARRAY[%s, NULL]", first),
        arena_printf(mutator->arena, "ARRAY[[%s], [%s]]", first, second),
        arena_printf(mutator->arena, "array_fill(%s, ARRAY[2], ARRAY[%s])", first,
                     mutator_number(mutator)),
        "'{}'",
    };
    return PICK_FROM(mutator, arrays);
}

const char *mutator_value(Mutator *mutator, const char *type) {
    Arena *arena = mutator->arena;
    if (!type)
        type = mutator_chance(mutator, 70) ? mutator_choice(mutator, "int4|int4|text")
                                           : mutator_name(mutator, "type");
    for (size_t i = 0; i < G_N_ELEMENTS(PSEUDO_TYPES); i++)
        if (keyword_in(type, PSEUDO_TYPES[i][0]))
            type = mutator_choice(mutator, PSEUDO_TYPES[i][1]);
    if (strcmp(type, "record") == 0)
        return arena_printf(arena, "ROW(%s, %s)", mutator_value(mutator, NULL),
                            mutator_value(mutator, NULL));
    const char *cast = strcmp(type, "char") == 0 ? "\"char\"" : type;
    if (mutator_chance(mutator, 6))
        return arena_printf(arena, "NULL::%s", cast);
    if (type[0] == '_')
        return arena_printf(arena, "%s::%s[]", array_of(mutator, type + 1), type + 1);
    if (keyword_in(type, "oid regclass") && mutator_chance(mutator, 75))
        return arena_printf(
            arena, "%s::regclass",
            psql_quote_literal(
                arena,
                mutator_name(mutator, mutator_choice(mutator, "table|table|index|sequence"))));
    if (keyword_in(type, "bool"))
        return mutator_choice(mutator, "true|false");
    if (keyword_in(type, "int4") && mutator_chance(mutator, 50))
        return mutator_choice(mutator, SMALL_NUMBERS);
    const char *text =
        keyword_in(type, "int2 int4 int8 oid xid xid8 cid") && mutator_chance(mutator, 80)
            ? mutator_number(mutator)
            : text_for_type(mutator, type);
    return arena_printf(arena, "%s::%s", psql_quote_literal(arena, text), cast);
}

const char *mutator_call(Mutator *mutator, const CatalogItem *function) {
    g_auto(GStrv) types = g_strsplit(function->type, ",", -1);
    TextList arguments = {0};
    for (char **type = types; *type; type++) {
        /* An input function is named after its type. */
        size_t stem = strlen(function->name) - (g_str_has_suffix(function->name, "_in")  ? 3
                                                : g_str_has_suffix(function->name, "in") ? 2
                                                                                         : 0);
        const char *argument =
            strcmp(*type, "cstring") == 0
                ? psql_quote_literal(
                      mutator->arena,
                      mutator_bend_text(
                          mutator, text_for_type(mutator, arena_strndup(mutator->arena,
                                                                        function->name, stem))))
                : mutator_value(mutator, arena_strdup(mutator->arena, *type));
        LIST_PUSH(mutator->arena, &arguments, argument);
    }
    return arena_printf(mutator->arena, "%s(%s)", function->name,
                        text_list_join(mutator->arena, arguments, ", "));
}

TextList mutator_add_call(Mutator *mutator, TextList statements, const CatalogItem *function) {
    Arena *arena = mutator->arena;
    const char *creation =
        function->extension ? extension_creation(arena, function->extension) : "";
    if (*creation &&
        !LIST_ANY(text, statements,
                  strcasestr(*text, "EXTENSION") && strstr(*text, function->extension)))
        statements = statements_splice(arena, statements, 0, 0, creation);
    return statements_splice(arena, statements, statements.count, 0,
                             arena_printf(arena, "SELECT %s;", mutator_call(mutator, function)));
}

const char *mutator_setting_value(Mutator *mutator, const CatalogItem *setting) {
    g_autofree char *notable = g_strdelimit(g_strdup(setting->type), ",", '|');
    const char *value = mutator_choice(mutator, notable);
    if (mutator_chance(mutator, 25))
        value =
            mutator_chance(mutator, 50) ? mutator_bend_text(mutator, value) : mutator_text(mutator);
    else if (mutator_chance(mutator, 8))
        value = mutator_name(mutator, NULL);
    return psql_quote_literal(mutator->arena, value);
}
