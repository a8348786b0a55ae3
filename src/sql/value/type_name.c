/* What the names of types mean in each dialect. */
#include "base/words.h"
#include "sql/value/calendar.h"
#include "sql/value/opaque.h"
#include "sql/value/structure.h"

typedef struct {
    const char *names; /* separated by commas */
    unsigned dialects;
    TypeKind kind;
    int bits;   /* of an integer, with its sign; 32 for a four-byte float */
    int length; /* if the name comes with no size */
    bool padded;
} TypeName;

enum { SERVERS = POSTGRES | MYSQL };

/* Where each value must be written out to the declared size, a larger one is not modelled. */
enum { LONGEST_FILLED = 65535 };

/* Its functions round any further ones, each version in its own way. */
enum { SQLITE_SECOND_PLACES = 3 };

static const TypeName TYPE_NAMES[] = {
    {"boolean,bool", ANY_DIALECT, TYPE_BOOLEAN},
    {"tinyint,int1", MYSQL, TYPE_INTEGER, .bits = 8},
    {"smallint,int2,smallserial,serial2", SERVERS, TYPE_INTEGER, .bits = 16},
    {"mediumint,middleint,int3", MYSQL, TYPE_INTEGER, .bits = 24},
    {"int,integer,int4", SERVERS, TYPE_INTEGER, .bits = 32},
    {"serial,serial4", POSTGRES, TYPE_INTEGER, .bits = 32},
    {"bigint,int8,bigserial,serial8,serial", SERVERS, TYPE_INTEGER, .bits = 64},
    {"numeric,decimal,dec", POSTGRES, TYPE_DECIMAL},
    {"numeric,decimal,dec,fixed", MYSQL, TYPE_DECIMAL, .length = 10},
    {"real,float4", POSTGRES, TYPE_REAL, .bits = 32},
    {"float,float4", MYSQL, TYPE_REAL, .bits = 32},
    {"double precision,double,float,float8,real", SERVERS, TYPE_REAL},
    {"char,character,nchar,national char,national character", SERVERS, TYPE_TEXT, .length = 1,
     .padded = true},
    {"bpchar", POSTGRES, TYPE_TEXT, .padded = true},
    {"varchar,character varying,char varying,nvarchar,nchar varying,national varchar,"
     "national character varying,national char varying,text",
     SERVERS, TYPE_TEXT},
    {"citext", POSTGRES, TYPE_TEXT},
    {"name", POSTGRES, TYPE_TEXT, .length = 63},
    {"tinytext", MYSQL, TYPE_TEXT, .length = 255},
    {"mediumtext,longtext,long,long varchar,enum", MYSQL, TYPE_TEXT},
    {"date", ANY_DIALECT, TYPE_DATE},
    {"datetime", SQLITE | MYSQL, TYPE_DATETIME},
    {"timestamp,timestamptz,timestamp with time zone,timestamp without time zone", ANY_DIALECT,
     TYPE_DATETIME},
    {"time,time without time zone", ANY_DIALECT, TYPE_TIME},
    {"timetz,time with time zone", SQLITE, TYPE_TIME},
    {"bytea", POSTGRES, TYPE_BLOB},
    {"binary", MYSQL, TYPE_BLOB, .length = 1, .padded = true},
    {"tinyblob", MYSQL, TYPE_BLOB, .length = 255},
    {"blob,mediumblob,longblob,varbinary,long varbinary", MYSQL, TYPE_BLOB},
    /* These have numeric affinity, but nobody declares them to hold numbers. */
    {"any,string,enum,uuid,guid,uniqueidentifier,json,jsonb,xml,binary,varbinary", SQLITE,
     TYPE_ANY},
};

/* A name may have spaces, so commas separate. */
static bool is_among(const char *names, const char *name) {
    return words_have(names, ',', strncmp, name, strlen(name));
}

static const TypeName *find_name(const Dialect *dialect, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_NAMES); i++)
        if ((TYPE_NAMES[i].dialects & dialect->id) && is_among(TYPE_NAMES[i].names, name))
            return &TYPE_NAMES[i];
    return NULL;
}

static Type sized_type(const TypeName *known, int size, int scale) {
    if (scale > LONGEST_FILLED ||
        (known->kind == TYPE_BLOB && known->padded && size > LONGEST_FILLED))
        return type_plain(TYPE_OPAQUE);
    Type type = type_plain(known->kind);
    if (type.kind == TYPE_INTEGER)
        return type_integer(known->bits);
    if (type.kind == TYPE_REAL && scale < 0) {
        /* A lone size counts the bits of the mantissa. */
        type.bits = (size > 0 ? size <= 24 : known->bits == 32) ? 32 : 64;
    } else if (type.kind == TYPE_REAL || type.kind == TYPE_DECIMAL) {
        type.bits = known->bits ?: type.bits;
        type.length = size > 0 ? size : known->length;
        type.scale = type.length > 0 ? MAX(scale, 0) : -1;
    } else if (type.kind == TYPE_TEXT || type.kind == TYPE_BLOB) {
        type.length = size > 0 ? size : known->length;
        type.padded = known->padded;
    } else if (type.kind == TYPE_DATETIME || type.kind == TYPE_TIME) {
        type.scale = size;
    }
    return type;
}

static Affinity affinity_of(const char *name) {
    if (strstr(name, "int"))
        return AFFINITY_INTEGER;
    if (strstr(name, "char") || strstr(name, "clob") || strstr(name, "text"))
        return AFFINITY_TEXT;
    if (strstr(name, "blob") || *name == '\0')
        return AFFINITY_BLOB;
    if (strstr(name, "real") || strstr(name, "floa") || strstr(name, "doub"))
        return AFFINITY_REAL;
    return AFFINITY_NUMERIC;
}

static Type affinity_type(Affinity affinity) {
    static const TypeKind KINDS[] = {
        [AFFINITY_BLOB] = TYPE_BLOB,      [AFFINITY_TEXT] = TYPE_TEXT,
        [AFFINITY_NUMERIC] = TYPE_NUMBER, [AFFINITY_INTEGER] = TYPE_INTEGER,
        [AFFINITY_REAL] = TYPE_REAL,
    };
    Type type = type_plain(KINDS[affinity]);
    type.affinity = affinity;
    return type;
}

/* SQLite ignores the precision of a number, so a column may hold what exceeds it. */
static Type sqlite_column(const Dialect *dialect, const char *name, int size) {
    Affinity affinity = affinity_of(name);
    const TypeName *known = find_name(dialect, name);
    Type type =
        !known && *name ? affinity_type(affinity) : type_plain(known ? known->kind : TYPE_ANY);
    type.affinity = affinity;
    /* It enforces no length either, but longer text is not what the schema means. */
    type.length = type.kind == TYPE_TEXT ? MAX(size, 0) : 0;
    if (type.kind == TYPE_DATETIME || type.kind == TYPE_TIME)
        type.scale = SQLITE_SECOND_PLACES;
    if (type.kind == TYPE_REAL || type.kind == TYPE_NUMBER || type.kind == TYPE_ANY)
        type.specials = HOLDS_INFINITY;
    return type;
}

/* The interval that has a size rounds its seconds. */
static Type postgres_opaque(const char *name, int size) {
    static const char *const NAMES[] = {[STRUCTURE_UUID] = "uuid",
                                        [STRUCTURE_INTERVAL] = "interval",
                                        [STRUCTURE_JSON] = "json",
                                        [STRUCTURE_JSONB] = "jsonb"};
    const char *const *known = TABLE_FIND(each, NAMES, size < 0 && g_strcmp0(*each, name) == 0);
    return known ? type_structured((Structure)(known - NAMES)) : opaque_type(name);
}

static Type postgres_column(const Dialect *dialect, const char *name, int size, int scale) {
    /* pg_dump qualifies the types of extensions with their schema. */
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    if (is_among("bit,bit varying,varbit", name) && size <= LONGEST_FILLED)
        return (Type){.kind = TYPE_OPAQUE,
                      .length = MAX(size, 1),
                      .highest = 1,
                      .prefix = "",
                      .suffix = "",
                      .structure = strcmp(name, "bit") == 0 ? STRUCTURE_BITS : STRUCTURE_NONE};
    const TypeName *known = find_name(dialect, name);
    if (!known)
        return postgres_opaque(name, size);
    Type type = sized_type(known, size, scale);
    type.caseless = strcmp(name, "citext") == 0;
    type.zoned = g_str_has_suffix(name, "tz") || g_str_has_suffix(name, " with time zone");
    type.varying = strstr(name, "var") != NULL;
    if (type.kind == TYPE_DECIMAL || type.kind == TYPE_REAL)
        type.specials = HOLDS_NAN | (type.length == 0 ? HOLDS_INFINITY : 0);
    if (type_is_calendar(type.kind))
        type.specials = HOLDS_INFINITY;
    return type;
}

static bool strip_suffix(char *name, const char *suffix) {
    if (!g_str_has_suffix(name, suffix))
        return false;
    name[strlen(name) - strlen(suffix)] = '\0';
    return true;
}

static Type mysql_year(void) {
    Type type = type_unsigned(16);
    type.numeral = NUMERAL_YEAR;
    type.length = 4;
    type.lowest = 1901;
    type.highest = 2155;
    return type;
}

static Type mysql_bits(int size) {
    Type type = type_unsigned(CLAMP(size, 1, 64));
    type.numeral = NUMERAL_BITS;
    type.length = type.bits;
    return type;
}

static Type without_sign(Type type, bool zero_filled, int size) {
    if (type.kind == TYPE_INTEGER) {
        type = type_unsigned(type.bits);
        type.length = !zero_filled ? 0 : size > 0 ? size : wide_length(type_largest(&type));
    }
    type.lowest = 0;
    type.numeral = zero_filled ? NUMERAL_ZERO_FILLED : NUMERAL_PLAIN;
    return type;
}

static Type mysql_column(const Dialect *dialect, const char *declared, int size, int scale) {
    g_autofree char *name = g_strdup(declared);
    bool zero_filled = strip_suffix(name, " zerofill");
    bool is_unsigned = strip_suffix(name, " unsigned") || strcmp(name, "serial") == 0;
    strip_suffix(name, " signed");
    if (strcmp(name, "year") == 0)
        return mysql_year();
    if (strcmp(name, "bit") == 0)
        return mysql_bits(size);
    if (strcmp(name, "json") == 0)
        return type_structured(STRUCTURE_PLAIN_JSON);
    const TypeName *known = find_name(dialect, name);
    if (!known)
        return is_among("uuid,inet4,inet6", name) ? opaque_type(name) : type_plain(TYPE_OPAQUE);
    Type type = sized_type(known, size, scale);
    if (is_unsigned || zero_filled)
        type = without_sign(type, zero_filled, size);
    if (type.kind == TYPE_DATETIME || type.kind == TYPE_TIME)
        type.scale = MAX(size, 0);
    if (type_is_calendar(type.kind))
        type.specials = HOLDS_ZERO_DATE;
    if (strcmp(name, "timestamp") == 0) {
        /* The whole days of a positive 32-bit count of seconds. */
        type.lowest = 1;
        type.highest = INT32_MAX / SECONDS_A_DAY - 1;
    }
    return type;
}

Type type_of_column(const Dialect *dialect, const char *name, int size, int scale) {
    switch (dialect->id) {
    case SQLITE:
        return sqlite_column(dialect, name, size);
    case POSTGRES:
        return postgres_column(dialect, name, size, scale);
    case MYSQL:
        return mysql_column(dialect, name, size, scale);
    }
    g_assert_not_reached();
}

static bool mysql_cast(const Dialect *dialect, const char *name, int size, int scale, Type *type) {
    if (is_among("signed,signed int,signed integer,int,integer", name)) {
        *type = type_plain(TYPE_INTEGER);
    } else if (is_among("unsigned,unsigned int,unsigned integer", name)) {
        *type = type_unsigned(64);
    } else if (is_among("char,character,nchar,varchar", name)) {
        *type = type_plain(TYPE_TEXT);
        type->length = MAX(size, 0);
        return size != 0;
    } else if (strcmp(name, "binary") == 0 && size < 0) {
        *type = type_plain(TYPE_BLOB);
    } else if (is_among("decimal,dec,double,double precision,real,float,date,datetime,time",
                        name)) {
        *type = mysql_column(dialect, name, size, scale);
        /* MariaDB's DOUBLE(m, d) is not modelled. */
        return type->kind != TYPE_REAL || size <= 0;
    } else {
        return false;
    }
    return true;
}

bool type_of_cast(const Dialect *dialect, const char *name, int size, int scale, Type *type) {
    switch (dialect->id) {
    case SQLITE:
        *type = affinity_type(*name == '\0' ? AFFINITY_NUMERIC : affinity_of(name));
        return true;
    case POSTGRES:
        *type = postgres_column(dialect, name, size, scale);
        return (type->kind != TYPE_OPAQUE || type->structure) && !type->caseless &&
               !strstr(name, "serial");
    case MYSQL:
        return mysql_cast(dialect, name, size, scale, type);
    }
    g_assert_not_reached();
}
