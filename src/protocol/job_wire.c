#include "protocol/job_wire.h"

#include <stddef.h>
#include <string.h>

#include "base/text.h"

enum member_type { TEXT, LIST, REAL, U32, U64 };

struct member {
    const char *name;
    enum member_type type;
    size_t offset;
};

#define MEMBER(owner, path, type)                 \
    {                                             \
#path, type, offsetof(struct owner, path) \
    }

_Static_assert(sizeof(enum job_end) == sizeof(uint32_t), "enumerations travel as U32");

static const struct member job_members[] = {
    MEMBER(job, argv, LIST),
    MEMBER(job, env, LIST),
    MEMBER(job, dir, TEXT),
    MEMBER(job, input, TEXT),
    MEMBER(job, output, TEXT),
    MEMBER(job, cpus, TEXT),
    MEMBER(job, uid, U32),
    MEMBER(job, gid, U32),
    MEMBER(job, open_files, U64),
    MEMBER(job, timeout_s, REAL),
    MEMBER(job, output_is_read, U32),
    MEMBER(job, service, TEXT),
    MEMBER(job, starts_at, TEXT),
    MEMBER(job, switches[SWITCH_STORE_BYPASS], U32),
    MEMBER(job, switches[SWITCH_INDIRECT_BRANCH], U32),
    MEMBER(job, switches[SWITCH_SECCOMP], U32),
    MEMBER(job, switches[SWITCH_SECCOMP_ARGS], U32),
    MEMBER(job, switches[SWITCH_LANDLOCK], U32),
    MEMBER(job, switches[SWITCH_CORE_SCHED], U32),
    MEMBER(job, switches[SWITCH_SHADOW_STACK], U32),
    MEMBER(job, filter, TEXT),
    MEMBER(job, fixed_layout, U32),
};

static const struct member result_members[] = {
    MEMBER(job_result, end, U32),
    MEMBER(job_result, status, U32),
    MEMBER(job_result, wall_s, REAL),
    MEMBER(job_result, units, REAL),
    MEMBER(job_result, usage.user_s, REAL),
    MEMBER(job_result, usage.sys_s, REAL),
    MEMBER(job_result, usage.max_rss_bytes, U64),
    MEMBER(job_result, usage.voluntary_switches, U64),
    MEMBER(job_result, usage.involuntary_switches, U64),
    MEMBER(job_result, usage.minor_faults, U64),
    MEMBER(job_result, usage.major_faults, U64),
    MEMBER(job_result, usage.read_bytes, U64),
    MEMBER(job_result, usage.bytes_in, U64),
    MEMBER(job_result, usage.bytes_out, U64),
    MEMBER(job_result, usage.output_bytes, U64),
    MEMBER(job_result, outsiders, U32),
    MEMBER(job_result, leftovers, U32),
    MEMBER(job_result, waiting, REAL),
    MEMBER(job_result, overlapping, REAL),
    MEMBER(job_result, task_state, TEXT),
};

static const struct member turns_members[] = {
    MEMBER(turns, style, U32), MEMBER(turns, slice_s, REAL), MEMBER(turns, freezer, U32),
    MEMBER(turns, count, U32), MEMBER(turns, seed, U64),
};

/* A zero is left out: a missing field reads as one. */
static void add_members(struct message *message, const struct member *members, size_t count,
                        const void *object)
{
    for (const struct member *m = members; m < members + count; m++) {
        const void *at = (const char *)object + m->offset;

        if (m->type == TEXT)
            message_add(message, m->name, *(char *const *)at);
        else if (m->type == LIST)
            message_add_list(message, m->name, at);
        else if (m->type == REAL && *(const double *)at != 0)
            message_add_real(message, m->name, *(const double *)at);
        else if (m->type == U32 && *(const uint32_t *)at)
            message_add_int(message, m->name, *(const uint32_t *)at);
        else if (m->type == U64 && *(const uint64_t *)at)
            message_add_int(message, m->name, (int64_t) * (const uint64_t *)at);
    }
}

static void take_members(const struct message *message, const struct member *members, size_t count,
                         void *object)
{
    for (const struct member *m = members; m < members + count; m++) {
        void *at = (char *)object + m->offset;

        if (m->type == TEXT)
            *(char **)at = text_copy(message_text(message, m->name));
        else if (m->type == LIST)
            message_list(message, m->name, at);
        else if (m->type == REAL)
            *(double *)at = message_real(message, m->name);
        else if (m->type == U32)
            *(uint32_t *)at = (uint32_t)message_int(message, m->name);
        else
            *(uint64_t *)at = (uint64_t)message_int(message, m->name);
    }
}

static void add_nested(struct message *message, const char *name, const struct member *members,
                       size_t count, const void *object)
{
    SCOPED(message_release) struct message inner = {0};

    add_members(&inner, members, count, object);
    message_add_nested(message, name, &inner);
}

static bool take_nested(const struct field *field, const struct member *members, size_t count,
                        void *object)
{
    SCOPED(message_release) struct message inner = {0};

    if (!field || !message_decode(field->value, field->size, &inner))
        return false;
    take_members(&inner, members, count, object);
    return true;
}

void wire_add_job(struct message *message, const char *name, const struct job *job)
{
    add_nested(message, name, job_members, COUNT_OF(job_members), job);
}

bool wire_take_job(const struct field *field, struct job *out)
{
    *out = (struct job){0};
    return take_nested(field, job_members, COUNT_OF(job_members), out) && out->argv.count > 0;
}

void wire_copy_job(const struct job *job, struct job *out)
{
    SCOPED(message_release) struct message message = {0};

    *out = (struct job){0};
    add_members(&message, job_members, COUNT_OF(job_members), job);
    take_members(&message, job_members, COUNT_OF(job_members), out);
}

void wire_add_result(struct message *message, const char *name, const struct job_result *result)
{
    add_nested(message, name, result_members, COUNT_OF(result_members), result);
}

bool wire_take_result(const struct field *field, struct job_result *out)
{
    *out = (struct job_result){0};
    return take_nested(field, result_members, COUNT_OF(result_members), out);
}

void wire_add_turns(struct message *message, const struct turns *turns)
{
    add_members(message, turns_members, COUNT_OF(turns_members), turns);
}

struct turns wire_take_turns(const struct message *message)
{
    struct turns turns = {0};

    take_members(message, turns_members, COUNT_OF(turns_members), &turns);
    return turns;
}
