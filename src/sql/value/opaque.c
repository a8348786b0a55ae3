#include "sql/value/opaque.h"

#include "base/words.h"

#define UUID_PREFIX "00000000-0000-0000-0000-"

/* Each value is spelt as the engine prints it. With no suffix, the prefix is the only one. */
typedef struct {
    const char *names; /* separated by commas */
    const char *prefix;
    const char *suffix;
    int length;
    int highest;
} OpaqueName;

static const OpaqueName OPAQUE_NAMES[] = {
    {"uuid", UUID_PREFIX, "", 36, INT32_MAX},
    {"json,jsonb", "{\"n\": ", "}", 0, INT32_MAX},
    {"jsonpath", "$[", "]", 0, INT32_MAX},
    {"xml", "<n>", "</n>", 0, INT32_MAX},
    {"inet,inet4", "192.0.2.", "", 0, 254},
    {"inet6", "2001:db8::", "", 0, 9999},
    {"cidr", "10.0.", ".0/24", 0, 255},
    {"macaddr", "00:00:5e:00:53:", "", 17, 99},
    {"macaddr8", "00:00:5e:ef:10:00:00:", "", 23, 99},
    {"interval", "00:00:", "", 8, 59},
    {"interval of units", "00:00:00"},
    {"money", "$", ".00", 0, 999},
    {"oid,xid,xid8", "", "", 0, INT32_MAX},
    {"pg_lsn", "0/", "", 0, 9999},
    {"tsvector,tsquery", "'w", "'", 0, INT32_MAX},
    {"hstore", "\"n\"=>\"", "\"", 0, INT32_MAX},
    {"ltree", "n", "", 0, INT32_MAX},
    {"point", "(0,", ")", 0, INT32_MAX},
    {"line", "{1,1,", "}", 0, INT32_MAX},
    {"lseg,path", "[(0,0),(1,", ")]", 0, INT32_MAX},
    {"box", "(1,", "),(0,0)", 0, INT32_MAX},
    {"polygon", "((0,0),(1,0),(0,", "))", 0, INT32_MAX},
    {"circle", "<(0,0),", ">", 0, INT32_MAX},
    {"int4range,int8range,numrange", "[0,", ")", 0, INT32_MAX},
    {"daterange", "[2024-01-", ",)", 13, 31},
    {"tsrange", "[\"2024-01-", " 00:00:00\",)", 24, 31},
    {"tstzrange", "(,)"}, /* any bound would be shown in the session's time zone */
    {"int4multirange,int8multirange,nummultirange", "{[0,", ")}", 0, INT32_MAX},
    {"datemultirange,tsmultirange,tstzmultirange", "{(,)}"},
};

Type opaque_type(const char *name) {
    static const OpaqueName ANY_ARRAY = {.prefix = "{}"};
    const OpaqueName *known =
        TABLE_FIND(each, OPAQUE_NAMES, words_have(each->names, ',', strncmp, name, strlen(name)));
    if (!known && g_str_has_suffix(name, "[]"))
        known = &ANY_ARRAY;
    Type type = type_plain(TYPE_OPAQUE);
    if (known) {
        type.prefix = known->prefix;
        type.suffix = known->suffix;
        type.length = known->length;
        type.lowest = 1;
        type.highest = known->highest;
    }
    return type;
}

bool opaque_is_uuid(const Type *type) {
    return g_strcmp0(type->prefix, UUID_PREFIX) == 0;
}

bool opaque_is_ordered(const Type *type) {
    return opaque_is_uuid(type);
}

/* Well-known binary, little-endian: a shape is 01 and its code, and a list starts with its size. */
#define ZERO "0000000000000000"
#define ONE "000000000000f03f"
#define POINT "0101000000" ZERO ZERO
#define LINE     \
    "0102000000" \
    "02000000" ZERO ZERO ONE ONE
#define POLYGON  \
    "0103000000" \
    "01000000"   \
    "04000000" ZERO ZERO ONE ZERO ZERO ONE ZERO ZERO

Value opaque_shape(Arena *arena, const Dialect *dialect, const char *name, unsigned srid) {
    static const struct {
        const char *names;
        const char *hex;
    } SHAPES[] = {
        {"point geometry", POINT},
        {"linestring", LINE},
        {"polygon", POLYGON},
        {"multipoint", "010400000001000000" POINT},
        {"multilinestring", "010500000001000000" LINE},
        {"multipolygon", "010600000001000000" POLYGON},
        {"geometrycollection geomcollection", "010700000001000000" POINT},
    };
    const __typeof__(*SHAPES) *shape = TABLE_FIND(each, SHAPES, word_in(name, each->names));
    if (!shape || !dialect_has(dialect, SHAPES_ARE_BLOBS))
        return value_null();
    const char *hex = arena_printf(arena, "%08x%s", GUINT32_SWAP_LE_BE(srid), shape->hex);
    return value_from_hex(arena, hex);
}
