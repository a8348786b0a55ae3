/* The classes that come from what a write does. */
#include "reason/classes/classifier.h"

bool classify_write(G_GNUC_UNUSED Classifier *classifier, G_GNUC_UNUSED const Query *query) {
    return false;
}
