#include "sql/value/settings.h"

static const NamedCollation BY_BYTES[] = {{"BINARY", COLLATION_BINARY}};

static const NamedCollation POSTGRES_COLLATIONS[] = {
    {"C", COLLATION_BINARY},
    {"en-US", COLLATION_LINGUISTIC},
    {"en_US.utf8", COLLATION_LINGUISTIC | COLLATION_SHIFTED},
};

/* The defaults of MariaDB up to 11.4, of MySQL from 8, and of later MariaDBs. */
static const NamedCollation MYSQL_COLLATIONS[] = {
    {"utf8mb4_general_ci", COLLATION_GENERAL | COLLATION_PADS},
    {"utf8mb4_0900_ai_ci", COLLATION_UNICODE},
    {"utf8mb4_uca1400_ai_ci", COLLATION_UNICODE | COLLATION_PADS},
};

static const char *const TIME_ZONES[] = {"UTC", "America/New_York", "Asia/Kolkata",
                                         "Pacific/Kiritimati", "Etc/GMT+12"};

/* MySQL knows no zone by name unless it was told. */
static const char *const OFFSETS[] = {"+00:00", "+05:30", "+13:00", "-12:00"};

const char USUAL_CLOCK[] = "2024-01-03T12:00:00Z";

/* MySQL's clock ends in 2038. */
static const char *const CLOCKS[] = {USUAL_CLOCK, "1971-06-30T01:02:03Z", "2037-11-20T22:58:57Z"};

SettingsRange settings_unknown(const Dialect *dialect) {
    switch (dialect->id) {
    case SQLITE:
        return (SettingsRange){BY_BYTES, 1, TIME_ZONES, 1};
    case POSTGRES:
        return (SettingsRange){POSTGRES_COLLATIONS, G_N_ELEMENTS(POSTGRES_COLLATIONS), TIME_ZONES,
                               G_N_ELEMENTS(TIME_ZONES)};
    case MYSQL:
        return (SettingsRange){MYSQL_COLLATIONS, G_N_ELEMENTS(MYSQL_COLLATIONS), OFFSETS,
                               G_N_ELEMENTS(OFFSETS)};
    }
    g_assert_not_reached();
}

Settings settings_named(Arena *arena, const Dialect *dialect, const char *collation,
                        const char *time_zone) {
    Settings settings = settings_usual(settings_unknown(dialect));
    if (collation) {
        NamedCollation *named =
            ARENA_MAKE(arena, NamedCollation, arena_strdup(arena, collation), COLLATION_SETTING);
        collation_find(dialect, collation, &named->collation);
        settings.collation = named;
    }
    if (time_zone)
        settings.time_zone = arena_strdup(arena, time_zone);
    return settings;
}

SettingsRange settings_fixed(Arena *arena, Settings settings) {
    const char **time_zone = ARENA_ARRAY(arena, const char *, 1);
    *time_zone = settings.time_zone;
    return (SettingsRange){settings.collation, 1, time_zone, 1};
}

SettingsList settings_variations(Arena *arena, SettingsRange range, Settings base,
                                 unsigned varied) {
    bool collations = varied & SETTING_COLLATION, zones = varied & SETTING_TIME_ZONE;
    bool clocks = varied & SETTING_CLOCK;
    SettingsList list = {0};
    for (int c = 0; c < (collations ? range.collation_count : 1); c++)
        for (int z = 0; z < (zones ? range.time_zone_count : 1); z++)
            for (size_t t = 0; t < (clocks ? G_N_ELEMENTS(CLOCKS) : 1); t++)
                LIST_PUSH(arena, &list,
                          (Settings){collations ? &range.collations[c] : base.collation,
                                     zones ? range.time_zones[z] : base.time_zone,
                                     clocks ? CLOCKS[t] : base.clock});
    return list;
}

SettingsList settings_unlike(Arena *arena, const Dialect *dialect, Settings base, unsigned varied) {
    SettingsList list = settings_variations(arena, settings_unknown(dialect), base, varied);
    LIST_REMOVE_IF(other, &list,
                   strcmp(other->time_zone, base.time_zone) == 0 &&
                       g_strcmp0(other->clock, base.clock) == 0);
    return list;
}

bool clock_read(const char *clock, Moment *now) {
    g_autoptr(GDateTime) instant = g_date_time_new_from_iso8601(clock, NULL);
    if (!instant || g_date_time_get_microsecond(instant) != 0)
        return false;
    *now = moment_at(g_date_time_to_unix(instant));
    return true;
}

bool zone_fixed_offset(const char *zone, int *offset) {
    Moment time = {0};
    g_autofree char *text = g_strconcat(*zone ? zone + 1 : "", ":00", NULL);
    if ((*zone != '+' && *zone != '-') || !calendar_parse_time(value_text(text), &time))
        return false;
    *offset = *zone == '-' ? -time.second : time.second;
    return true;
}

static bool is_utc(const char *zone) {
    return strcmp(zone, "UTC") == 0 || strcmp(zone, "Etc/UTC") == 0 ||
           strcmp(zone, OFFSETS[0]) == 0;
}

static bool find_offset(const char *name, GTimeType type, Moment moment, int *offset) {
    *offset = 0;
    if (is_utc(name))
        return true;
    /* An offset such as +03:00 points west in PostgreSQL, and `localtime` is the server's own. */
    if (!g_ascii_isupper(*name))
        return false;
    /* Versions of the zones' data agree only on the years since 1970. */
    int64_t seconds = moment_seconds(moment);
    g_autoptr(GTimeZone) zone = seconds > 0 ? g_time_zone_new_identifier(name) : NULL;
    int interval = zone ? g_time_zone_find_interval(zone, type, seconds) : -1;
    if (interval >= 0)
        *offset = g_time_zone_get_offset(zone, interval);
    return interval >= 0;
}

bool zone_offset_at_instant(const char *zone, Moment instant, int *offset) {
    return find_offset(zone, G_TIME_TYPE_UNIVERSAL, instant, offset);
}

bool zone_offset_at_local(const char *zone, Moment local, int *offset) {
    return find_offset(zone, G_TIME_TYPE_STANDARD, local, offset);
}
