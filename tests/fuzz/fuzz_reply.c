/* What a model wrote: as cases for `cover`, and as the agent's answer, with the checks on it. */
#include "diagnose/agent/audit.h"
#include "diagnose/agent/fit.h"
#include "fuzz.h"
#include "pgcover/llm_rounds/reply.h"

enum { FEW_TOKENS = 60 };

static void audit(Arena *arena, const Opinion *opinion) {
    const Source *query = source_from_text(arena, "query", "SELECT a, 'é' FROM t WHERE b = NULL");
    Baseline baseline = {
        .task = {dialect_get(SQLITE),
                 source_from_text(arena, "schema", "CREATE TABLE t (a int, b text)"), query,
                 .deadline = deadline_after(JOB_SECONDS, NULL), .quick = true},
        .rules = {STANDING_UNCHECKED, "Nothing was found.", .query = query},
    };
    Calls calls = {arena};
    ToolCall *call = calls_start(&calls, "execute_sql", json_pack("{ss}", "sql", "TABLE t"));
    calls_finish(&calls, call,
                 json_pack("{s[ss] s[[fs] [in]]}", "columns", "a", "b", "rows", 1.25, "x", 7),
                 NULL);
    Card card;
    Error error = {0};
    if (audit_opinion(&baseline, &calls, opinion, &card, &error))
        fuzz_check_json(card_to_json(&card));
}

static void read_answer(Arena *arena, const char *text) {
    json_auto_t *object = model_find_object(text);
    if (!object)
        return;
    g_assert_true(g_utf8_validate(fit_json(arena, object, FEW_TOKENS), -1, NULL));
    Opinion opinion;
    Error error = {0};
    fuzz_check_outcome(opinion_read(arena, object, &opinion, &error), &error);
    if (error.kind != ERROR_NONE)
        return;
    fuzz_check_json(opinion_to_json(&opinion));
    audit(arena, &opinion);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const char *text = fuzz_text(arena, bytes, size);
    if (!g_utf8_validate(text, -1, NULL))
        return 0;
    TextList cases = reply_cases(arena, text);
    LIST_FOREACH (sql, cases)
        g_assert_true(**sql && g_utf8_validate(*sql, -1, NULL));
    g_assert_true(g_utf8_validate(fit_fence(arena, text, FEW_TOKENS), -1, NULL));
    read_answer(arena, text);
    return 0;
}
