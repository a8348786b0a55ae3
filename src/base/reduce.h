/* Delta debugging: making a list shorter while something still holds of it. */
#pragma once

#include <stdbool.h>

enum { REDUCE_STOP = -1 };

/*
 * Tries the list without `count` items from `first`, and keeps it so if that serves. Gives the
 * length that the list then has, which may have lost other items too, or REDUCE_STOP to give up.
 */
typedef int DropRun(void *context, int first, int count);

/*
 * Offers runs of `longest` items, then of half as many, down to single ones. Each pass starts at
 * the end of the list, since later items depend on earlier ones. True if the list became shorter.
 */
bool reduce_list(int length, int longest, DropRun *drop, void *context);
