#include "pgcover/patch/mime.h"

#include "base/library.h"
#include "base/regex.h"
#include "base/source.h"
#include "pgcover/patch/text.h"

#include <gmime/gmime.h>

#define FUNCTIONS(X)                            \
    X(Api, g_mime_content_type_get_parameter)   \
    X(Api, g_mime_content_type_is_type)         \
    X(Api, g_mime_data_wrapper_write_to_stream) \
    X(Api, g_mime_init)                         \
    X(Api, g_mime_message_part_get_type)        \
    X(Api, g_mime_multipart_foreach)            \
    X(Api, g_mime_multipart_get_type)           \
    X(Api, g_mime_object_get_header)            \
    X(Api, g_mime_object_to_string)             \
    X(Api, g_mime_parser_construct_part)        \
    X(Api, g_mime_parser_new_with_stream)       \
    X(Api, g_mime_part_get_type)                \
    X(Api, g_mime_stream_mem_new)               \
    X(Api, g_mime_stream_mem_new_with_buffer)   \
    X(Api, g_object_unref)                      \
    X(Api, g_type_check_instance_is_a)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libgmime-3.0.so.0", "libgmime-3.0-0", SYMBOLS,
                                G_N_ELEMENTS(SYMBOLS)};

typedef struct {
    Arena *arena;
    MimeMessage *message;
    Api api;
} Reader;

/* Mailers label an attachment without reading it, so its bytes count for more than its charset. */
static const char *text_of(Arena *arena, const char *bytes, size_t size, const char *charset) {
    const Source *source = source_decode(arena, "", bytes, size, &(Error){0});
    if (source)
        return source->text;
    size_t length = 0;
    g_autofree char *text =
        charset ? g_convert(bytes, (gssize)size, "UTF-8", charset, NULL, &length, NULL) : NULL;
    return text_without_zeros(arena, text ?: bytes, text ? length : size);
}

static bool is_a(const Api *api, GMimeObject *object, GType type) {
    return api->g_type_check_instance_is_a((GTypeInstance *)object, type);
}

static void add_part(GMimeObject *parent, GMimeObject *part, void *context) {
    Reader *reader = context;
    const Api *api = &reader->api;
    GMimeContentType *type = part->content_type;
    MimePart found = {.is_mail = api->g_mime_content_type_is_type(type, "message", "rfc822")};
    if (is_a(api, part, api->g_mime_message_part_get_type())) {
        /* An attached mail becomes text again, since it may be a whole mailbox. */
        g_autofree char *whole = api->g_mime_object_to_string(part, NULL);
        found.text = regex_replace_all(reader->arena, whole, "\\A(?:[^\n]+\n)*+\n", "");
    } else if (is_a(api, part, api->g_mime_part_get_type()) && ((GMimePart *)part)->content &&
               !api->g_mime_content_type_is_type(type, "text", "html") &&
               !api->g_mime_content_type_is_type(type, "image", "*")) {
        GMimeStream *decoded = api->g_mime_stream_mem_new();
        api->g_mime_data_wrapper_write_to_stream(((GMimePart *)part)->content, decoded);
        const GByteArray *bytes = ((GMimeStreamMem *)decoded)->buffer;
        found.text = text_of(reader->arena, (const char *)bytes->data ?: "", bytes->len,
                             api->g_mime_content_type_get_parameter(type, "charset"));
        api->g_object_unref(decoded);
        /* MIME gives the line end before a boundary to the boundary, but a hunk may need it. */
        if (parent && ((GMimePart *)part)->encoding != GMIME_CONTENT_ENCODING_BASE64)
            found.text = arena_printf(reader->arena, "%s\n", found.text);
    }
    if (found.text)
        LIST_PUSH(reader->arena, &reader->message->parts, found);
}

bool mime_parse(Arena *arena, const char *text, MimeMessage *message, Error *error) {
    Reader reader = {arena, message};
    const Api *api = &reader.api;
    if (!library_load(&LIBRARY, &reader.api, error))
        return false;
    api->g_mime_init();
    GMimeStream *stream = api->g_mime_stream_mem_new_with_buffer(text, strlen(text));
    GMimeParser *parser = api->g_mime_parser_new_with_stream(stream);
    GMimeObject *top = api->g_mime_parser_construct_part(parser, NULL);
    api->g_object_unref(parser);
    api->g_object_unref(stream);
    *message = (MimeMessage){""};
    if (!top)
        return true;
    const char *subject = api->g_mime_object_get_header(top, "Subject") ?: "";
    message->subject = text_on_one_line(arena, subject, strlen(subject));
    if (is_a(api, top, api->g_mime_multipart_get_type())) {
        const char *boundary =
            api->g_mime_content_type_get_parameter(top->content_type, "boundary");
        message->boundary = boundary ? arena_strdup(arena, boundary) : NULL;
        api->g_mime_multipart_foreach((GMimeMultipart *)top, add_part, &reader);
    } else {
        add_part(NULL, top, &reader);
    }
    api->g_object_unref(top);
    return true;
}
