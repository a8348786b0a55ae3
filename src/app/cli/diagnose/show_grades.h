/* The marks of a class, for its teacher. */
#pragma once

#include "app/cli/show.h"
#include "diagnose/course/gradebook.h"

/* Each exercise with its answers grouped by mistake, each student's points, and the notes. */
void show_grades(const Screen *screen, const Gradebook *book);
