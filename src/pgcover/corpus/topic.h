/*
 * What a change is about, as weighted words, and how much of that a piece of SQL has. It steers the
 * search where distances cannot: many fixes are to lines that every statement runs.
 */
#pragma once

#include "base/arena.h"

/* The words that can mean something in SQL, and the statements that have each. */
typedef struct Vocabulary Vocabulary;

Vocabulary *vocabulary_new(Arena *arena);

/* Admits each word of the text. Do so before any statement is noted. */
void vocabulary_admit(Vocabulary *vocabulary, const char *text);

/* Numbers must rise from call to call. */
void vocabulary_note(Vocabulary *vocabulary, int statement, const char *text);

typedef struct Topic Topic;

Topic *topic_new(Arena *arena, const Vocabulary *vocabulary);

/* Prose or C. A word counts by this weight and by its rarity, and more if it is in capitals. */
void topic_add(Topic *topic, const char *text, double weight);

/* 0 for a text with none of the words, and about 1 for one with the leading ones. May be NULL. */
double topic_affinity(const Topic *topic, const char *text);

/* The statements with the most affinity, the best first. */
IntList topic_statements(Arena *arena, const Topic *topic, int most);

/* Sorts indexes into `scores`, and keeps the order of equal ones. */
void sort_by_falling_score(IntList indexes, const double *scores);
