#include "base/spelling.h"

#include <glib.h>
#include <stdbool.h>

/* PostgreSQL's longest name. It lets the table of distances live on the stack. */
enum { LONGEST_NAME = 63 };

static bool same_letter(char a, char b) {
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Insertions, deletions, replacements and swaps of neighbours count one each; case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void spelling_offer(Spelling *spelling, const char *candidate) {
    int written_length = (int)strlen(spelling->written);
    int candidate_length = (int)strlen(candidate);
    if (written_length > LONGEST_NAME || candidate_length > LONGEST_NAME)
        return;
    int distance = edit_distance(spelling->written, written_length, candidate, candidate_length);
    int tolerated = MIN(3, (written_length + 1) / 3);
    if (distance <= tolerated && (!spelling->best || distance < spelling->distance)) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}
