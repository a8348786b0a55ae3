/* The containers of arena.h as JSON. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

json_t *text_list_to_json(TextList list);
