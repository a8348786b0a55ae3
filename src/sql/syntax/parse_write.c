/* INSERT, UPDATE, DELETE and MERGE. */
#include "sql/syntax/parser.h"

bool parser_sees_upsert(const Parser *parser) {
    return parser_sees_any(parser, "ON CONFLICT (|ON CONFLICT DO|ON CONFLICT ON|ON DUPLICATE KEY");
}
