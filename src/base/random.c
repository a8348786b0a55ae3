#include "base/random.h"

#include <assert.h>

uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

int random_below(Random *random, int count) {
    assert(count > 0);
    return (int)(((random_next(random) >> 32) * (uint64_t)count) >> 32);
}

int random_between(Random *random, int low, int high) {
    return low + random_below(random, high - low + 1);
}

bool random_percent(Random *random, int percent) {
    return random_below(random, 100) < percent;
}
