#include "llm/sse.h"

Sse sse_start(void (*deliver)(void *context, const char *data, size_t size), void *context) {
    return (Sse){deliver, context, g_string_new(NULL), g_string_new(NULL)};
}

void sse_clear(Sse *sse) {
    g_string_free(sse->line, true);
    g_string_free(sse->data, true);
}

static void end_event(Sse *sse) {
    if (sse->data->len > 1) {
        g_string_truncate(sse->data, sse->data->len - 1);
        sse->deliver(sse->context, sse->data->str, sse->data->len);
    }
    g_string_truncate(sse->data, 0);
}

/* Comments, and the fields `event`, `id` and `retry`, mean nothing to a chat. */
static void end_line(Sse *sse) {
    static const char MARK[] = "\xEF\xBB\xBF";
    if (!sse->past_first_line && g_str_has_prefix(sse->line->str, MARK))
        g_string_erase(sse->line, 0, strlen(MARK));
    sse->past_first_line = true;

    const char *line = sse->line->str;
    if (sse->line->len == 0) {
        end_event(sse);
    } else if (g_str_has_prefix(line, "data:")) {
        size_t skipped = strlen("data:") + g_str_has_prefix(line, "data: ");
        g_string_append_len(sse->data, line + skipped, (gssize)(sse->line->len - skipped));
        g_string_append_c(sse->data, '\n');
    }
    g_string_truncate(sse->line, 0);
}

bool sse_feed(Sse *sse, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = bytes[i];
        if (byte == '\r' || (byte == '\n' && !sse->after_cr))
            end_line(sse);
        else if (byte != '\n')
            g_string_append_c(sse->line, byte);
        sse->after_cr = byte == '\r';
        if (sse->line->len + sse->data->len > SSE_MOST_BYTES)
            return false;
    }
    return true;
}

void sse_finish(Sse *sse) {
    if (sse->line->len > 0)
        end_line(sse);
    end_event(sse);
}
