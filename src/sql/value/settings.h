/* What a server's answer depends on besides the schema, the rows and the statement. */
#pragma once

#include "sql/value/calendar.h"

typedef struct {
    const char *name; /* as a witness names it */
    Collation collation;
} NamedCollation;

typedef struct {
    const NamedCollation *collation; /* of text for which the schema declares none */
    const char *time_zone;           /* of the session */
    const char *clock;               /* such as 2024-03-05T14:30:00Z */
} Settings;

/* A set of the settings. */
enum { SETTING_COLLATION = 1 << 0, SETTING_TIME_ZONE = 1 << 1, SETTING_CLOCK = 1 << 2 };

/* Among the dates that are drawn most often, so that some rows are past and some to come. */
extern const char USUAL_CLOCK[];

/* The values that each setting may have, the most usual first. */
typedef struct {
    const NamedCollation *collations;
    int collation_count;
    const char *const *time_zones;
    int time_zone_count;
} SettingsRange;

/* Where no server settles them. The time zones are a sample: the extremes, and odd offsets. */
SettingsRange settings_unknown(const Dialect *dialect);

static inline Settings settings_usual(SettingsRange range) {
    return (Settings){range.collations, range.time_zones[0], USUAL_CLOCK};
}

/* NULL names the usual value. A collation that is not modelled is never available. */
Settings settings_named(Arena *arena, const Dialect *dialect, const char *collation,
                        const char *time_zone);

/* Just these. */
SettingsRange settings_fixed(Arena *arena, Settings settings);

typedef LIST(Settings) SettingsList;

/* `base` with every combination of values for the settings in the set `varied`. */
SettingsList settings_variations(Arena *arena, SettingsRange range, Settings base, unsigned varied);

/* `base` with each of some other values for the time zone or else the clock. */
SettingsList settings_unlike(Arena *arena, const Dialect *dialect, Settings base, unsigned varied);

/* The time in UTC that a Settings' clock shows. False unless that is a whole second. */
bool clock_read(const char *clock, Moment *now);

/* For a zone such as +05:30, as MySQL reads it. */
bool zone_fixed_offset(const char *zone, int *offset);

/* The seconds by which the zone is ahead of UTC at an instant. False if that is not sure. */
bool zone_offset_at_instant(const char *zone, Moment instant, int *offset);

/* The same for a time on the zone's clocks, the later one if they show it twice. */
bool zone_offset_at_local(const char *zone, Moment local, int *offset);
