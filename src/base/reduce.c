#include "base/reduce.h"

bool reduce_list(int length, int longest, DropRun *drop, void *context) {
    const int original = length;
    for (int run = longest; run > 0; run /= 2) {
        for (int first = length - run; first >= 0; first -= run) {
            int left = first + run <= length ? drop(context, first, run) : length;
            if (left == REDUCE_STOP)
                return length < original;
            length = left;
        }
    }
    return length < original;
}
