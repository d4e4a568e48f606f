/* What becomes of each line of a production server's file on a private server. */
#pragma once

enum setting_fate {
    SETTING_KEPT,
    SETTING_SHAPES_DATA, /* kept, and in force while the data is loaded too */
    /* The rest are left out, each for a reason of its own. */
    SETTING_OURS,
    SETTING_TLS,
    SETTING_NEEDS_OTHERS,
    SETTING_FIXED,
    SETTING_NO_HUGE_PAGES, /* kept, unless it is `on` and the target has none */
    SETTING_OTHER_GROUP,
    SETTING_UNREAD,
    SETTING_FATE_COUNT
};

/* The first row that matches counts. A table ends with a row of zeros. */
struct setting_rule {
    const char *names; /* shell patterns, with spaces between */
    enum setting_fate fate;
    const char *displaces; /* the one of ktoll's defaults that would undo or contradict it */
    const char *becomes;   /* the line in its place */
};

extern const struct setting_rule innodb_setting_rules[], postgres_setting_rules[];
