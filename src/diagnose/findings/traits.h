/* How the dialects differ in what a fix may say; see sql/syntax/dialect.h. */
#pragma once

#include "sql/syntax/dialect.h"

enum {
    DATES_ARE_TEXT = SQLITE, /* with strftime and its kin for all that is done to them */
    HAS_GLOB = SQLITE,
    HAS_ROWID = SQLITE,
    HAS_SCHEMAS = POSTGRES | MYSQL, /* a table keeps the qualifier of its definition */
    HAS_NULLS_LAST = SQLITE | POSTGRES,
    HAS_DATE_FUNCTION = SQLITE | MYSQL, /* DATE(x) is the usual way to drop the time of day */
    CASTS_TO_SIGNED = MYSQL,            /* and to DOUBLE, in place of INTEGER and REAL */
    CONCAT_IS_STRICT = MYSQL,           /* it is NULL if any argument is */
};
