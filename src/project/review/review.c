#include "project/review/steps.h"

static Span span_in_file(const PlacedFinding *placed) {
    Span span = placed->finding.span;
    source_origin(placed->source, &span);
    return span;
}

static bool is_silenced(Arena *arena, const ReviewOptions *options, Version version,
                        const PlacedFinding *placed) {
    const char *rule = placed->finding.rule ?: "";
    return LIST_ANY(ignored, options->project->ignored, g_ascii_strcasecmp(*ignored, rule) == 0) ||
           statement_silencer(arena, version.package->dialect, version.statement, rule,
                              span_in_file(placed).start);
}

/* Its place may have moved, and a parameter in it may have another name. */
static const char *identity_of(Arena *arena, const Dialect *dialect, const PlacedFinding *placed) {
    TokenList tokens = lex_tolerantly(arena, dialect, placed->source, placed->finding.span);
    TextList words = {0};
    LIST_PUSH(arena, &words, placed->finding.rule ?: "");
    LIST_FOREACH (token, tokens)
        LIST_PUSH(arena, &words,
                  token->kind == TOKEN_PARAMETER
                      ? "?"
                      : arena_take(arena, g_ascii_strdown(token->text, -1)));
    return text_list_join(arena, words, " ");
}

/* In a faithful rewrite, it may have other words too. */
static const char *rule_of(G_GNUC_UNUSED Arena *arena, G_GNUC_UNUSED const Dialect *dialect,
                           const PlacedFinding *placed) {
    return placed->finding.rule ?: "";
}

typedef const char *FindingKey(Arena *arena, const Dialect *dialect, const PlacedFinding *placed);

/* Takes each pair out of both lists. */
static void drop_old_findings(Arena *arena, StatementReview *review, PlacedFindings *olds,
                              FindingKey *key_of) {
    const Dialect *dialect = review->item->new.package->dialect;
    PlacedFindings unpaired = {0};
    LIST_FOREACH (old, *olds) {
        const char *key = key_of(arena, dialect, old);
        const PlacedFinding *same =
            LIST_FIND(each, review->findings, strcmp(key_of(arena, dialect, each), key) == 0);
        if (!same)
            LIST_PUSH(arena, &unpaired, *old);
        LIST_REMOVE_IF(each, &review->findings, each == same);
    }
    *olds = unpaired;
}

static bool leave_unchanged(StatementReview *review) {
    *review = (StatementReview){review->item, .change = "unchanged"};
    return true;
}

static bool compare_with_old(Arena *arena, const ReviewOptions *options, StatementReview *review,
                             Error *error) {
    const ReviewItem *item = review->item;
    StatementReview old = {item};
    if (review->findings.count > 0 && !version_examine(arena, options, item->old, &old, error))
        return false;
    drop_old_findings(arena, review, &old.findings, identity_of);
    if (item->is_unchanged && review->findings.count == 0)
        return leave_unchanged(review);
    if (review->validity == IS_REFUSED) {
        review->change = "error";
        return true;
    }
    if (!versions_compare(arena, options, review, error))
        return false;
    review->change = verdict_name(review->diff->verdict);
    if (review->diff->verdict == VERDICT_SAME)
        drop_old_findings(arena, review, &old.findings, rule_of);
    /* A comment that is left behind must not accept the next change too. */
    const char *comment = statement_silencer(arena, item->new.package->dialect, item->new.statement,
                                             review->change, -1);
    review->is_accepted =
        comment &&
        g_strcmp0(comment, statement_silencer(arena, item->old.package->dialect,
                                              item->old.statement, review->change, -1)) != 0;
    return true;
}

bool review_is_settled(const ReviewItem *item, StatementReview *review) {
    *review = (StatementReview){item, .change = !item->has_base       ? NULL
                                                : item->is_unchanged  ? "unchanged"
                                                : item->new.statement ? "added"
                                                                      : "removed"};
    return (item->is_unchanged && !item->may_have_broken) || !item->new.statement;
}

bool review_statement(Arena *arena, const ReviewOptions *options, const ReviewItem *item,
                      StatementReview *review, Error *error) {
    if (review_is_settled(item, review))
        return true;
    if (!version_examine(arena, options, item->new, review, error))
        return false;
    if (item->is_unchanged && review->validity != IS_REFUSED)
        return leave_unchanged(review);
    int found = review->findings.count;
    LIST_REMOVE_IF(placed, &review->findings, is_silenced(arena, options, item->new, placed));
    review->silenced = found - review->findings.count;
    return !item->old.statement || compare_with_old(arena, options, review, error);
}

/* JSON */

void finding_place_json(json_t *finding, const Dialect *dialect, const NamedStatement *statement,
                        const Source *source) {
    g_autoptr(Arena) arena = arena_new();
    Span span = {(int)member_integer(finding, "start"), (int)member_integer(finding, "end")};
    const Source *file = source_origin(source, &span);
    Position start = source_position(file, span.start), end = source_position(file, span.end);
    json_object_update_new(
        finding,
        json_pack(
            "{s:i, s:i, s:o, s:i, s:i, s:i, s:i}", "start", span.start, "end", span.end, "fragment",
            text_to_json(arena_strndup(arena, file->text + span.start, span.end - span.start)),
            "line", start.line, "column", start.column, "end_line", end.line, "end_column",
            end.column));
    const char *fix = member_text(finding, "fix");
    if (fix)
        json_object_set_new(finding, "fix",
                            statement->model
                                ? json_null()
                                : text_to_json(statement_respell(arena, dialect, statement, fix)));
}

static json_t *findings_of(const StatementReview *review) {
    json_t *all = json_array();
    LIST_FOREACH (placed, review->findings) {
        json_t *finding = finding_to_json(&placed->finding);
        finding_place_json(finding, review->item->new.package->dialect, review->item->new.statement,
                           placed->source);
        json_array_append_new(all, finding);
    }
    return all;
}

json_t *review_to_json(const StatementReview *review) {
    const ReviewItem *item = review->item;
    Version version = item->new.statement ? item->new : item->old;
    bool was_examined = item->new.statement &&g_strcmp0(review->change, "unchanged") != 0;
    json_t *json = json_pack("{s:o, s:o, s:i, s:s, s:b, s:o, s:i, s:o, s:s*}", "name",
                             text_to_json(version.statement->name), "file",
                             text_to_json(version.statement->file->name), "line",
                             version.statement->line, "dialect", version.package->dialect->name,
                             "checked", was_examined && review->validity != IS_UNCHECKED,
                             "findings", findings_of(review), "silenced", review->silenced,
                             "limits", text_list_to_json(review->limits), "change", review->change);
    if (review->diff)
        json_object_update_new(json, json_pack("{s:o, s:o, s:o, s:b}", "diff",
                                               diff_to_json(review->diff), "added_columns",
                                               text_list_to_json(review->diff->added_columns),
                                               "notes", text_list_to_json(review->notes),
                                               "accepted", review->is_accepted));
    return json;
}
