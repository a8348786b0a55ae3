#include "sql/plan/binder.h"

BoundQuery bind_write(Binder *binder, const AstQuery *query) {
    binder_fail(binder, ERROR_UNMODELLED, query->span, "a write is not modelled");
    return make_failed_output(binder);
}

Rel *bind_current_rows(Binder *binder, Table *table) {
    return schema_scan(binder->schema, table);
}

Expr *bind_fresh_call(G_GNUC_UNUSED Binder *binder, G_GNUC_UNUSED const AstExpr *call) {
    return NULL;
}
