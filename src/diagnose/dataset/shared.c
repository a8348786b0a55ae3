#include "diagnose/dataset/shared.h"

#include "base/json.h"
#include "diagnose/dataset/load.h"
#include "diagnose/dataset/server.h"

bool data_can_share(const DataSet *data) {
    return data->is_served && data->server && data->catalog && !data->live && !data->loader.load;
}

json_t *data_share(DataSet *data, Deadline deadline, Error *error) {
    g_assert(data_can_share(data));
    json_t *record = whole_share(data->server, deadline, error);
    if (record)
        json_object_update_new(
            record, json_pack("{s:o, s:o, s:b, s:o}", "name", text_to_json(data->schema->name),
                              "ddl", text_to_json(data->schema->text), "has_rows", data->has_rows,
                              "notes", text_list_to_json(data->notes)));
    return record;
}

DataSet *data_open_shared(Arena *arena, const DataSetup *setup, const json_t *record,
                          DataLoader loader, Error *error) {
    g_autoptr(DataSet) data = data_new(arena, setup->dialect);
    data->throwaways = setup->throwaways;
    data->cancelled = setup->deadline.cancelled;
    data->is_served = true;
    data->loader = loader;
    data->has_rows = member_is_true(record, "has_rows");
    data->notes = member_texts(arena, record, "notes");
    data->schema = source_from_text(arena, member_text(record, "name"), member_text(record, "ddl"));
    data->catalog = catalog_load(arena, data->dialect, data->schema, error);
    if (!data->catalog || !load_foreign_tables(data, error))
        return NULL;
    EngineOptions options = {.is_confined = true, .shared = member_text(record, "space")};
    Engine *engine =
        throwaways_open(data->throwaways, data->dialect, options, data->cancelled, error);
    data->server =
        engine ? whole_open_shared(arena, data->catalog, engine, record, setup->deadline, error)
               : NULL;
    return data->server ? g_steal_pointer(&data) : NULL;
}

DataSet *shared_copy(DataSet *data) {
    if (!data->copy && data->copy_problem.kind == ERROR_NONE)
        data->copy = data->loader.load(data->loader.context, data->arena, &data->copy_problem);
    return data->copy;
}
