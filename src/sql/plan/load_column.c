/* From a column's declaration to its type and its collation. */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/loader.h"
#include "sql/syntax/parse.h"
#include "sql/value/opaque.h"
#include "sql/value/structure.h"

/* NULL for utf8mb4, whose default differs between MariaDB and MySQL and so is the server's. */
static const char *collation_of_charset(Arena *arena, const char *charset) {
    static const struct {
        const char *charsets;
        const char *suffix;
    } DEFAULTS[] = {
        {"binary", ""},
        {"latin1 dec8 swe7", "_swedish_ci"},
        {"big5 gb2312 gbk gb18030", "_chinese_ci"},
        {"sjis ujis cp932 eucjpms", "_japanese_ci"},
        {"euckr", "_korean_ci"},
        {"latin5", "_turkish_ci"},
        {"tis620", "_thai_ci"},
        {"hp8", "_english_ci"},
    };
    if (keyword_in(charset, "utf8mb4 default"))
        return NULL;
    const __typeof__(*DEFAULTS) *known =
        TABLE_FIND(each, DEFAULTS, keyword_in(charset, each->charsets));
    return arena_printf(arena, "%s%s", charset, known ? known->suffix : "_general_ci");
}

const char *resolve_collation(Arena *arena, AstTextRules rules, const char *outer) {
    if (rules.collation.text && g_ascii_strcasecmp(rules.collation.text, "default") != 0)
        return rules.collation.text;
    const char *name = rules.charset.text ? collation_of_charset(arena, rules.charset.text) : outer;
    if (!rules.binary || (name && keyword_in(name, "binary")))
        return name;
    return name ? arena_printf(arena, "%.*s_bin", (int)strcspn(name, "_"), name) : "utf8mb4_bin";
}

CatalogColumn column_declare(Loader *loader, const CatalogTable *table, AstColumn syntax) {
    const char *type = syntax.type.name;
    if (dialect_has(loader->catalog->dialect, SCHEMAS_ARE_DATABASES) && !syntax.text.charset.text &&
        word_in(type, "nchar nvarchar"))
        syntax.text.charset.text = "utf8mb3";
    /* To SQLite it is a name like any other. */
    if (loader->catalog->dialect->typing != TYPING_AFFINITY)
        syntax.not_null |=
            g_str_has_suffix(type, "serial") || word_in(type, "serial2 serial4 serial8");
    return (CatalogColumn){.name = syntax.name.text,
                           .syntax = syntax,
                           .user_type = loader_type_of(loader, &syntax),
                           .collation =
                               resolve_collation(loader->arena, syntax.text, table->collation)};
}

void column_change(AstColumn *column, const AstChange *change) {
    ChangeKind kind = change->kind;
    if (kind == CHANGE_SET_NOT_NULL || kind == CHANGE_DROP_NOT_NULL)
        column->not_null = kind == CHANGE_SET_NOT_NULL;
    if (kind == CHANGE_SET_VISIBLE || kind == CHANGE_SET_INVISIBLE)
        column->invisible = kind == CHANGE_SET_INVISIBLE;
    if (kind == CHANGE_DROP_DEFAULT)
        column->has_default = column->numbers_itself;
    if (kind == CHANGE_DROP_DEFAULT || !span_is_empty(change->column.default_value))
        column->default_value = change->column.default_value;
    column->has_default |= change->column.has_default;
    column->identity_always |= change->column.identity_always;
}

static bool is_array(const AstType *type) {
    return g_str_has_suffix(type->name, "[]");
}

/* Enums and domains stand for their base type. A domain's CHECK joins the table's. */
static void expand_type(Loader *loader, CatalogTable *table, CatalogColumn *column) {
    AstColumn *syntax = &column->syntax;
    for (const CatalogType *type = column->user_type; type && !is_array(&syntax->type);
         type = type->base) {
        syntax->type = type->value.type;
        if (span_is_empty(syntax->default_value))
            syntax->default_value = type->value.default_value;
        syntax->has_default |= type->value.has_default;
        syntax->not_null |= type->value.not_null;
        if (!syntax->text.collation.text)
            column->collation = column->collation ?: type->value.text.collation.text;
        LIST_FOREACH (rule, type->checks) {
            AstConstraint check = *rule;
            LIST_PUSH(loader->arena, &check.parts, (AstKeyPart){syntax->name});
            LIST_PUSH(loader->arena, &table->constraints, check);
        }
    }
}

/* An array of a domain, or with a collation of its own, is only stored. */
static Type array_type(Loader *loader, const CatalogColumn *column) {
    const Dialect *dialect = loader->catalog->dialect;
    const AstType *type = &column->syntax.type;
    const char *name = arena_strndup(loader->arena, type->name, strcspn(type->name, "["));
    Type element = type_of_column(dialect, name, type->size, type->scale);
    if (column->user_type && column->user_type->value.type.labels.count > 0) {
        element = type_plain(TYPE_TEXT);
        element.labels = column->user_type->value.type.labels;
    }
    element.collation = collation_default(dialect);
    Type array = type_array_of(loader->arena, element);
    if (column->collation || type->scale_is_negative)
        array.structure = STRUCTURE_NONE;
    return array;
}

static void settle_type(Loader *loader, CatalogColumn *column) {
    const Dialect *dialect = loader->catalog->dialect;
    const AstType *type = &column->syntax.type;
    column->type = type_of_column(dialect, type->name, type->size, type->scale);
    bool has_labels = word_in(type->name, "enum set") && type->labels.count > 0;
    if (has_labels) {
        column->type = type_plain(TYPE_TEXT);
        column->type.labels = type->labels;
    }
    if (is_array(type))
        column->type = array_type(loader, column);
    if (column->not_null)
        column->filler = opaque_shape(loader->arena, dialect, type->name, column->syntax.srid);
    if (!value_is_null(column->filler))
        column->type = type_plain(TYPE_BLOB);
    if (type->scale_is_negative)
        column->unmodelled = _("a negative scale");
    /* MySQL rounds to those places in comparisons and in arithmetic too. */
    if (column->type.kind == TYPE_REAL && column->type.scale >= 0 &&
        dialect_has(dialect, SINGLES_SHOW_SIX_DIGITS))
        column->unmodelled = arena_printf(loader->arena, _("the type %s(%d,%d)"), type->name,
                                          type->size, type->scale);
    /* A SET holds any of its labels together, and only those with one label are known. */
    if (strcmp(type->name, "set") == 0 || column->type.caseless || !value_is_null(column->filler))
        column->unmodelled = arena_printf(loader->arena, _("the type %s"), type->name);
}

static void settle_collation(Loader *loader, CatalogColumn *column) {
    const Catalog *catalog = loader->catalog;
    column->type.collation = collation_default(catalog->dialect);
    if (column->type.kind != TYPE_TEXT && column->type.kind != TYPE_ANY)
        column->collation = NULL;
    if (column->collation &&
        !collation_find(catalog->dialect, column->collation, &column->type.collation))
        column->unmodelled = arena_printf(loader->arena, _("the collation %s"), column->collation);
}

void table_settle_columns(Loader *loader, CatalogTable *table) {
    LIST_FOREACH (column, table->columns) {
        expand_type(loader, table, column);
        column->not_null = column->syntax.not_null;
        settle_type(loader, column);
        settle_collation(loader, column);
        table->unmodelled = table->unmodelled ?: type_unmodelled(column->user_type);
        /* A type of which nothing is known may be a domain, with rules of its own. */
        if (!table->unmodelled && column->type.kind == TYPE_OPAQUE && !column->type.prefix)
            table->unmodelled = catalog_find_maker(loader->catalog, column->syntax.type.name);
    }
}
