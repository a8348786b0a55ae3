#include "cover/campaign.h"

bool campaign_search(G_GNUC_UNUSED Campaign *campaign, G_GNUC_UNUSED Error *error) {
    return true;
}
