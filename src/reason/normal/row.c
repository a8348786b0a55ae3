/* Rows of tables. A key makes a row a function of its values; a foreign key makes that total. */
#include "reason/normal/form.h"

Form *form_column(Algebra *algebra, const Table *table, int column, Form *row) {
    if (row == algebra->null)
        return row;
    Form *plain =
        form_intern(algebra, &(Form){FORM_COLUMN, column, .table = table, .args = FORMS(row)});
    return form_key(algebra, COLLATION_BINARY, plain);
}

FormList row_key_values(Algebra *algebra, const RowKey *key, const Table *table, IntList columns,
                        Form *row) {
    FormList values = {0};
    for (int i = 0; i < columns.count; i++)
        LIST_PUSH(algebra->arena, &values,
                  form_key(algebra, row_key_collation(key, i),
                           form_column(algebra, table, columns.items[i], row)));
    return values;
}

Form *row_key_column(Form *value) {
    Form *column = value->kind == FORM_KEY ? value->args.items[0] : value;
    return column->kind == FORM_COLUMN ? column : NULL;
}

Form *form_lookup(Algebra *algebra, const RowKey *key, FormList values) {
    if (LIST_HAS(values, algebra->null))
        return algebra->null;
    return form_intern(algebra, &(Form){FORM_LOOKUP, key->premise.index, .key = key,
                                        .table = key->premise.table, .args = values});
}

Form *form_tuple(Algebra *algebra, int tag, FormList parts) {
    return form_intern(algebra, &(Form){FORM_TUPLE, tag, .args = parts});
}
