/* The names of built-in functions that are not modelled. A final * stands for any ending. */
#include "function/builtin.h"

static const char SQLITE_NAMES[] =
    "acosh asinh atanh bm25 changes coalesce cosh current_date current_time current_timestamp "
    "format fts* highlight if ifnull iif json* last_insert_rowid load_extension match matchinfo "
    "median nullif offsets optimize percentile* printf quote random randomblob regexp rtree* sinh "
    "snippet soundex sqlite_* subtype tanh timediff total_changes unhex unistr* zeroblob";

static const char POSTGRES_NAMES[] =
    "abbrev acl* acosd acosh age any_value area array* asind asinh atan2d atand atanh bit "
    "bit_count bool bound_box box bpchar brin_* broadcast cardinality casefold cash_words center "
    "char cidr "
    "circle clock_timestamp coalesce col_description convert* corr cosd cosh cot cotd covar_* "
    "crc32* current_* currval cursor_to_* database_to_* date_* daterange datemultirange decode "
    "diagonal diameter encode enum_* erf erfc extract factorial family float4* float8* format* "
    "gamma gcd gen_random_uuid generate_* get* gin_* has_* height host hostmask icu_* inet_* "
    "int2* int4* int8* interval is_normalized isclosed isempty isfinite ishorizontal isopen "
    "isparallel isperp isvertical json* justify_* "
    "lastval lcm lgamma like line lo_* localtime* lower_inc lower_inf lseg macaddr* make* masklen "
    "merge_action min_scale mode money multirange mxid_age name netmask network nextval normalize "
    "now npoints nullif numeric* nummultirange numnode numrange obj_description oid overlaps "
    "overlay parse_ident path pclose percentile_* pg_* phraseto_tsquery plainto_tsquery point "
    "polygon popen query_to_* querytree quote_* radius random* range_* regclass regexp_* regr_* "
    "row row_* scale schema_to_* session_user set_* setseed setval setweight sha* "
    "shobj_description sind sinh slope statement_timestamp string_to_* strip system_user "
    "table_to_* tand tanh text* time* to_* transaction_timestamp trim_array trim_scale trunc ts* "
    "txid_* unicode_* unistr unnest upper_inc upper_inf uuid* varbit varchar version "
    "websearch_to_tsquery width width_bucket xml* xpath*";

static const char MYSQL_NAMES[] =
    "add_months adddate addtime aes_* any_value benchmark bin bin_to_uuid binlog_* char charset "
    "chr coalesce coercibility collation column_* compress connection_id conv convert convert_tz "
    "cot crc32* curdate current_* curtime database date_add date_sub decode* default des_* elt "
    "encode encrypt export_set extract extractvalue field find_in_set format* found_rows from_* "
    "geom* get_format get_lock gtid_* icu_version if ifnull inet* insert interval is_* isnull "
    "json_* last_insert_id lastval lengthb linestring load_file localtime* make_set makedate "
    "maketime master_* match mbr* median microsecond multi* name_const natural_sort_key nextval "
    "now nullif nvl nvl2 oct old_password ord password percentile_* period_* pi point polygon ps_* "
    "quote rand random_bytes regexp_* release_* roles_graphml row row_count schema sec_to_time "
    "session_user setval sformat sha* sleep soundex source_* st_* statement_digest* subdate "
    "subtime sys_guid sysdate system_user time* to_* uncompress* unhex unix_timestamp updatexml "
    "user utc_* uuid* validate_password_strength value values vec* version wait_* weight_string";

bool catalog_has(const Dialect *dialect, const char *name) {
    const char *at = dialect->id == SQLITE     ? SQLITE_NAMES
                     : dialect->id == POSTGRES ? POSTGRES_NAMES
                                               : MYSQL_NAMES;
    while (*at != '\0') {
        size_t length = strcspn(at, "* ");
        if (strncmp(at, name, length) == 0 && (at[length] == '*' || name[length] == '\0'))
            return true;
        at += length + strspn(at + length, "* ");
    }
    return false;
}
