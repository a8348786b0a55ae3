/* Constants at the edges of their types, and ones made from what the goal's guards compare with. */
#include "mutate/breeder.h"

#include "psql/quote.h"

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

static bool type_in(const char *type, const char *types) {
    return psql_word_in(type, strlen(type), types);
}

const char *breeder_number(Breeder *breeder) {
    if (breeder->scent->numbers.count > 0 && breeder_chance(breeder, 35)) {
        int64_t number = g_ascii_strtoll(PICK(breeder, breeder->scent->numbers), NULL, 0);
        return arena_printf(breeder->arena, "%" G_GINT64_FORMAT,
                            CLAMP(number, G_MININT64 + 1, G_MAXINT64 - 1) +
                                random_between(breeder->random, -1, 1));
    }
    return breeder_choice(breeder, breeder_chance(breeder, 55) ? SMALL_NUMBERS : EDGE_NUMBERS);
}

static const char *piece_of_text(Breeder *breeder) {
    const Scent *scent = breeder->scent;
    if (scent->texts.count > 0 && breeder_chance(breeder, 65))
        return PICK(breeder, scent->texts);
    if (scent->words.count > 0 && breeder_chance(breeder, 15))
        return PICK(breeder, scent->words);
    if (breeder_chance(breeder, 40))
        return arena_printf(breeder->arena, "%c", random_between(breeder->random, ' ', '~'));
    return breeder_chance(breeder, 20) ? breeder_number(breeder)
                                       : breeder_choice(breeder, ODD_TEXTS);
}

const char *breeder_text(Breeder *breeder) {
    g_autoptr(GString) text = g_string_new(NULL);
    do
        g_string_append(text, piece_of_text(breeder));
    while (breeder_chance(breeder, 50));
    for (size_t length = breeder_chance(breeder, 6) ? 70U << random_below(breeder->random, 3) : 0;
         text->len < length;)
        g_string_append_c(text, 'x');
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    return arena_strdup(breeder->arena, valid);
}

const char *breeder_bend_text(Breeder *breeder, const char *text) {
    int length = (int)strlen(text);
    int start = random_below(breeder->random, length + 1);
    int end = MIN(length, start + random_below(breeder->random, 4));
    const char *piece = "";
    switch (random_below(breeder->random, 6)) {
    case 0:
        end = breeder_chance(breeder, 50) ? length : end;
        break;
    case 1: /* repeat a part */
        piece = arena_strndup(breeder->arena, text + start,
                              (size_t)random_below(breeder->random, length - start + 1));
        end = start;
        break;
    case 2: /* another number */
        start += (int)strcspn(text + start, "0123456789");
        end = start + (int)strspn(text + start, "0123456789");
        piece = breeder_number(breeder);
        break;
    default:
        end = breeder_chance(breeder, 60) ? start : end;
        piece = piece_of_text(breeder);
    }
    g_autofree char *bent = g_utf8_make_valid(
        arena_printf(breeder->arena, "%.*s%s%s", start, text, piece, text + end), -1);
    return breeder_chance(breeder, 30) ? breeder_bend_text(breeder, bent)
                                       : arena_strdup(breeder->arena, bent);
}

static const char *text_for_type(Breeder *breeder, const char *type) {
    const TextList *known = g_hash_table_lookup(breeder->stock->literals, type);
    const char *text = known && known->count > 0 ? PICK(breeder, *known) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(EDGES); i++)
        if (type_in(type, EDGES[i].types) && (!text || breeder_chance(breeder, 60)))
            text = breeder_choice(breeder, EDGES[i].values);
    if (type_in(type, "text varchar bpchar name cstring") && breeder_chance(breeder, 25))
        return breeder_chance(breeder, 50) ? breeder_name(breeder, NULL)
                                           : text_for_type(breeder, breeder_name(breeder, "type"));
    if (!text || (type_in(type, "text varchar bpchar name") && breeder_chance(breeder, 70)))
        return breeder_text(breeder);
    return breeder_chance(breeder, 20) ? breeder_bend_text(breeder, text) : text;
}

static const char *array_of(Breeder *breeder, const char *element) {
    const char *first = breeder_value(breeder, element);
    const char *second = breeder_value(breeder, element);
    const char *const arrays[] = {
        arena_printf(breeder->arena, "ARRAY[%s]", first),
        arena_printf(breeder->arena, "ARRAY[%s, %s]", first, second),
        arena_printf(breeder->arena, "ARRAY[%s, NULL]", first),
        arena_printf(breeder->arena, "ARRAY[[%s], [%s]]", first, second),
        arena_printf(breeder->arena, "array_fill(%s, ARRAY[2], ARRAY[%s])", first,
                     breeder_number(breeder)),
        "'{}'",
    };
    return PICK_FROM(breeder, arrays);
}

const char *breeder_value(Breeder *breeder, const char *type) {
    Arena *arena = breeder->arena;
    if (!type)
        type = breeder_chance(breeder, 70) ? breeder_choice(breeder, "int4|int4|text")
                                           : breeder_name(breeder, "type");
    for (size_t i = 0; i < G_N_ELEMENTS(PSEUDO_TYPES); i++)
        if (type_in(type, PSEUDO_TYPES[i][0]))
            type = breeder_choice(breeder, PSEUDO_TYPES[i][1]);
    if (strcmp(type, "record") == 0)
        return arena_printf(arena, "ROW(%s, %s)", breeder_value(breeder, NULL),
                            breeder_value(breeder, NULL));
    const char *cast = strcmp(type, "char") == 0 ? "\"char\"" : type;
    if (breeder_chance(breeder, 6))
        return arena_printf(arena, "NULL::%s", cast);
    if (type[0] == '_')
        return arena_printf(arena, "%s::%s[]", array_of(breeder, type + 1), type + 1);
    if (type_in(type, "oid regclass") && breeder_chance(breeder, 75))
        return arena_printf(
            arena, "%s::regclass",
            psql_quote_literal(
                arena,
                breeder_name(breeder, breeder_choice(breeder, "table|table|index|sequence"))));
    if (type_in(type, "int4") && breeder_chance(breeder, 50))
        return breeder_choice(breeder, SMALL_NUMBERS);
    const char *text = type_in(type, "int2 int4 int8 oid xid xid8 cid")
                           ? breeder_number(breeder)
                           : text_for_type(breeder, type);
    return arena_printf(arena, "%s::%s", psql_quote_literal(arena, text), cast);
}

const char *breeder_call(Breeder *breeder, const Item *function) {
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
                      breeder->arena,
                      breeder_bend_text(
                          breeder, text_for_type(breeder, arena_strndup(breeder->arena,
                                                                        function->name, stem))))
                : breeder_value(breeder, arena_strdup(breeder->arena, *type));
        LIST_PUSH(breeder->arena, &arguments, argument);
    }
    return arena_printf(breeder->arena, "%s(%s)", function->name,
                        text_list_join(breeder->arena, arguments, ", "));
}

const char *breeder_setting_value(Breeder *breeder, const Item *setting) {
    g_autofree char *notable = g_strdelimit(g_strdup(setting->type), ",", '|');
    const char *value = breeder_choice(breeder, notable);
    if (breeder_chance(breeder, 25))
        value =
            breeder_chance(breeder, 50) ? breeder_bend_text(breeder, value) : breeder_text(breeder);
    else if (breeder_chance(breeder, 8))
        value = breeder_name(breeder, NULL);
    return psql_quote_literal(breeder->arena, value);
}
