/*
 * A walk through the pattern that takes some branch of each choice and some count of each
 * repetition. It ignores anchors and lookarounds, so a sample is only a proposal.
 */
#include "base/random.h"
#include "reason/datagen/literals.h"

#include <stdlib.h>

enum { LONGEST_SAMPLE = 300, DEEPEST_GROUP = 20, LETTERS_TO_CHOOSE = 4 };

/* The most readable first. */
static const char LETTERS[] =
    G_CSET_a_2_z "1234567890" G_CSET_A_2_Z "_-.@:/+ #$%&*!?,;=~<>()[]{}|^'\"\\";

typedef struct {
    Random random;
    GString *out;
    int depth;
    int steps_left;
    bool is_least; /* it takes the first of each choice */
} Walk;

static int choose(Walk *walk, int count) {
    return walk->is_least ? 0 : random_below(&walk->random, count);
}

static const char *end_of_class(const char *at, const char *end) {
    at += 1 + (at[1] == '^');
    for (at += at < end && *at == ']'; at < end && *at != ']'; at++) {
        const char *named = *at == '[' && at[1] == ':' ? strstr(at, ":]") : NULL;
        at = named ? named + 1 : at + (*at == '\\' && at[1]);
    }
    return MIN(at + 1, end);
}

static const char *end_of_atom(const char *at, const char *end) {
    for (int depth = 0; at < end;) {
        depth += (*at == '(') - (*at == ')');
        at = *at == '[' ? end_of_class(at, end) : g_utf8_next_char(at + (*at == '\\' && at[1]));
        if (depth <= 0)
            break;
    }
    return MIN(at, end);
}

/* For a class, an escape or a dot, the library says which letters it takes. */
static void write_letter(Walk *walk, const char *at, const char *end) {
    g_autofree char *atom = g_strdup_printf("^%.*s$", (int)(end - at), at);
    g_autoptr(GRegex) regex = g_regex_new(atom, 0, 0, NULL);
    char found[LETTERS_TO_CHOOSE];
    int count = 0;
    for (const char *letter = LETTERS; regex && *letter && count < LETTERS_TO_CHOOSE; letter++)
        if (g_regex_match(regex, (char[]){*letter, '\0'}, 0, NULL))
            found[count++] = *letter;
    if (count > 0)
        g_string_append_c(walk->out, found[choose(walk, count)]);
    else if (*at == '[' && (at[1] & 0x80))
        g_string_append_unichar(walk->out, g_utf8_get_char(at + 1));
}

static void write_choice(Walk *walk, const char *at, const char *end);

static void write_atom(Walk *walk, const char *at, const char *end) {
    if (*at == '(' && (at[1] != '?' || at[2] == ':'))
        write_choice(walk, at + (at[1] == '?' ? 3 : 1), end - 1);
    else if (strchr("[\\.", *at))
        write_letter(walk, at, end);
    else if (!strchr("(^$", *at))
        g_string_append_len(walk->out, at, end - at);
}

/* Reads what follows an atom, and gives how often to write that. */
static int read_count(Walk *walk, const char **at) {
    long least = 1, most = 1;
    if (**at == '{' && g_ascii_isdigit((*at)[1])) {
        char *rest = NULL;
        least = most = strtol(*at + 1, &rest, 10);
        if (*rest == ',')
            most = g_ascii_isdigit(rest[1]) ? strtol(rest + 1, &rest, 10) : LONG_MAX;
        *at = strchrnul(rest, '}');
    } else if (**at && strchr("*+?", **at)) {
        least = **at == '+';
        most = **at == '?' ? 1 : LONG_MAX;
    } else {
        return 1;
    }
    *at += **at != '\0';
    *at += **at == '?';
    least = MIN(least, LONGEST_SAMPLE);
    return (int)least + choose(walk, (int)CLAMP(most - least, 0, 2) + 1);
}

static void write_choice(Walk *walk, const char *at, const char *end) {
    int branches = 1;
    for (const char *atom = at; atom < end; atom = end_of_atom(atom, end))
        branches += *atom == '|';
    for (int skipped = choose(walk, branches); skipped > 0; at = end_of_atom(at, end))
        skipped -= *at == '|';
    walk->depth++;
    while (at < end && *at != '|' && walk->depth < DEEPEST_GROUP) {
        const char *atom = at, *atom_end = at = end_of_atom(at, end);
        for (int count = read_count(walk, &at); count > 0 && walk->steps_left-- > 0; count--)
            write_atom(walk, atom, atom_end);
    }
    walk->depth--;
}

TextList regex_samples(Arena *arena, const char *pattern, int count) {
    TextList samples = {0};
    for (int i = 0; i < count; i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        Walk walk = {{(uint64_t)i}, out, .steps_left = 2 * LONGEST_SAMPLE, .is_least = i == 0};
        write_choice(&walk, pattern, pattern + strlen(pattern));
        text_list_add(arena, &samples, arena_strdup(arena, out->str));
    }
    return samples;
}
