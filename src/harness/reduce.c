#include "harness/reduce.h"

#include "lab/case.h"

TextList reduce_to_prefix(TextList parts, const Property *property) {
    for (int too_few = 0; parts.count - too_few > 1 && !deadline_passed(property->deadline);) {
        TextList prefix = {parts.items, (too_few + parts.count) / 2};
        if (property->holds(property->context, prefix))
            parts = prefix;
        else
            too_few = prefix.count;
    }
    return parts;
}

TextList reduce_parts(Arena *arena, TextList parts, const Property *property) {
    for (int size = parts.count; size > 0;
         size = size == 1 ? 0 : (MIN(size, parts.count) + 1) / 2) {
        for (int end = parts.count; end > 0 && !deadline_passed(property->deadline); end -= size) {
            int start = MAX(end - size, 0);
            TextList fewer = statements_replace(arena, parts, start, end - start, (TextList){0});
            if (property->holds(property->context, fewer))
                parts = fewer;
        }
    }
    return parts;
}
