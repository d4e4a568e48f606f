#include "workload/db/params.h"

#include "base/text.h"
#include "base/units.h"
#include "workload/db/address.h"
#include "workload/db/config_file.h"
#include "workload/db/kind.h"
#include "workload/db/room.h"

#define LEAST_TIME_S 0.01
#define MOST_TIME_S 86400.0

const char *db_param(const struct workload_case *a_case, const char *name)
{
    return strmap_get(&a_case->params, name);
}

bool db_param_count(const struct workload_case *a_case, const char *name, uint64_t least,
                    uint64_t most, uint64_t *out, struct error *err)
{
    return parse_count(db_param(a_case, name), least, most, out, err) ||
           error_wrap(err, "%s", name);
}

bool db_param_choice(const struct workload_case *a_case, const char *name, const char *choices,
                     struct error *err)
{
    SCOPED(strlist_release) struct strlist list = {0};
    SCOPED(buf_release) struct buf shown = {0};

    strlist_split(&list, choices, " ");
    if (strlist_find(&list, db_param(a_case, name), NULL))
        return true;
    strlist_join(&shown, &list, ", ");
    return error_set(err, ERROR_USAGE, "%s: '%s' is not one of %s", name, db_param(a_case, name),
                     buf_str(&shown));
}

bool db_param_time(const struct workload_case *a_case, double *seconds, struct error *err)
{
    if (!parse_duration(db_param(a_case, "time"), seconds, err))
        return error_wrap(err, "time");
    if (*seconds < LEAST_TIME_S || *seconds > MOST_TIME_S)
        return error_set(err, ERROR_USAGE, "time: '%s' is not from 10ms to 24h",
                         db_param(a_case, "time"));
    return true;
}

static bool parse_existing_server(const struct workload_case *a_case, struct db_params *out,
                                  struct error *err)
{
    const char *const private_only[] = {out->cache_param, "server-config", "transport"};
    SCOPED(mem_free) char *password = NULL;

    if (!db_address_parse(out->server, &out->address, err))
        return false;
    if (out->kind && out->kind != out->address.kind)
        return error_set(err, ERROR_USAGE, "db=%s, but 'server' names a %s server: leave db out",
                         out->kind->name, out->address.kind->name);
    out->kind = out->address.kind;
    for (size_t i = 0; i < COUNT_OF(private_only); i++) {
        if (strmap_get(&a_case->shown, private_only[i]))
            return error_set(err, ERROR_USAGE,
                             "%s cannot be set for an existing server: leave it or 'server' out",
                             private_only[i]);
    }
    return db_password_read(out->password_file, &password, err);
}

bool db_params_parse(const struct workload_case *a_case, const char *cache_param,
                     struct db_params *out, struct error *err)
{
    const char *kind = db_param(a_case, "db"), *cpus = db_param(a_case, "client-cpus");
    SCOPED(config_file_release) struct config_file settings = {0};

    *out = (struct db_params){.server = db_param(a_case, "server"),
                              .password_file = db_param(a_case, "password-file"),
                              .config_file = db_param(a_case, "server-config"),
                              .cache_param = cache_param};
    if ((kind && !db_kind_find(kind, &out->kind, err)) ||
        (out->server && !parse_existing_server(a_case, out, err)))
        return false;
    if (!out->server && out->password_file)
        return error_set(
            err, ERROR_USAGE,
            "password-file needs 'server': a private server gets a password of its own");
    if (!db_cache_parse(db_param(a_case, cache_param), &out->cache, err))
        return error_wrap(err, "%s", cache_param);
    return (!cpus || placement_parse(cpus, &out->client_cpus, err)) &&
           (!out->config_file || config_file_read(out->config_file, &settings, err));
}
