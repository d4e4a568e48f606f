#include "rounds/forecast.h"

#include <math.h>
#include <unistd.h>

#include "analysis/estimate.h"
#include "base/text.h"
#include "rounds/stopping.h"
#include "rounds/visit/counting.h"
#include "rounds/visit/measure.h"

/* Guesses for boots that a dry run cannot time, with the wait for rest after them. */
static const double guest_boot_s = 5, kexec_boot_s = 30, firmware_boot_s = 120;
/* ktoll's own work around each trial and each visit. */
static const double around_trial_s = 0.001, around_emulated_trial_s = 0.1, around_visit_s = 0.005;

static bool is_guest(const struct forecast_ground *ground)
{
    return text_equal(ground->address, "qemu");
}

static enum basis basis_of(const struct forecast_ground *ground)
{
    const enum accel accel = is_guest(ground) ? ground->spec->target.accel : ACCEL_KVM;

    return accel == ACCEL_KVM   ? BASIS_HARDWARE
           : accel == ACCEL_TCG ? BASIS_EMULATED
                                : BASIS_INSTRUCTIONS;
}

static bool boots(const struct forecast_ground *ground)
{
    return !ground->switching || ground->switching->boots;
}

static bool may_take_turns(const struct forecast_ground *ground)
{
    const struct spec *spec = ground->spec;

    if (spec->variants.count == 1 || spec->slice_s < 0)
        return false;
    if (boots(ground))
        return is_guest(ground) && basis_of(ground) != BASIS_INSTRUCTIONS && !spec->target.network;
    return ground->switching->can_coexist;
}

static struct workload_pace pace_of(const struct forecast_ground *ground,
                                    const struct fixture_plan *fixture, size_t index)
{
    const struct workload_ops *ops = fixture->workload->ops;
    const struct pace_ground known = {basis_of(ground), ground->spec->slice_s,
                                      may_take_turns(ground)};
    struct workload_pace pace = {.trials = ops->trials};

    if (ops->pace)
        ops->pace(&ground->plan->cases.items[fixture->first + index], &known, &pace);
    return pace;
}

/* Of trials on one host: those of each visit, and those that a run has only once. */
struct load {
    double visit_s, once_s;
};

static double trials_of(const struct forecast_ground *ground, const struct workload_spec *workload,
                        const struct workload_pace *pace, double trial_s, double longest_s)
{
    const uint32_t warmup =
        workload->warmup < 0 ? workload->ops->warmup : (uint32_t)workload->warmup;

    if (ground->spec->trials || pace->trials)
        return ground->spec->trials ? ground->spec->trials : pace->trials;
    if (pace->count_trials)
        return pace->count_trials(longest_s);
    /* It is a warm-up that finds a trial to be short. */
    return warmup && basis_of(ground) != BASIS_INSTRUCTIONS
               ? measure_trials_fitting(trial_s, boots(ground))
               : 1;
}

static void add_untimed_trials(const struct forecast_ground *ground,
                               const struct workload_spec *workload, double trial_s,
                               struct load *load)
{
    const struct spec *spec = ground->spec;
    const bool has_server = workload->ops->slicing == SLICING_WITH_SERVICE;
    const double warmup = workload->warmup < 0 ? workload->ops->warmup : (uint32_t)workload->warmup;
    const double variants = (double)spec->variants.count;

    if (boots(ground) || has_server)
        load->visit_s += warmup * trial_s;
    else
        load->once_s += warmup * trial_s * (workload->warmup < 0 ? 1 : variants);
    if (spec->count == COUNT_OFF || workload->ops->slicing == SLICING_PACED)
        return;
    if (spec->count == COUNT_ALWAYS ||
        (basis_of(ground) == BASIS_HARDWARE && workload->warmup != 0 &&
         counting_is_early(trial_s, has_server)))
        load->once_s += variants * trial_s * (has_server ? 2 : 1);
}

static void add_fixture(const struct forecast_ground *ground, const struct fixture_plan *fixture,
                        double open_trial_s, struct load *load, struct forecast *out)
{
    const bool is_sampled = ground->spec->target.profile && basis_of(ground) != BASIS_INSTRUCTIONS;
    const double around_s =
        basis_of(ground) == BASIS_HARDWARE ? around_trial_s : around_emulated_trial_s;
    double longest_s = 0;

    for (size_t i = 0; i < fixture->count; i++)
        longest_s = fmax(longest_s, pace_of(ground, fixture, i).trial_s);
    load->visit_s += pace_of(ground, fixture, 0).open_s;
    for (size_t i = 0; i < fixture->count; i++) {
        const struct workload_pace pace = pace_of(ground, fixture, i);
        const double trial_s = around_s + (pace.trial_s > 0 ? pace.trial_s : open_trial_s);
        const double trials = trials_of(ground, fixture->workload, &pace, trial_s,
                                        longest_s > 0 ? longest_s : open_trial_s);

        out->has_known_trials |= pace.trial_s > 0;
        out->has_open_trials |= pace.trial_s <= 0;
        load->visit_s += trials * trial_s + (is_sampled ? trial_s : 0);
        add_untimed_trials(ground, fixture->workload, trial_s, load);
    }
}

static void find_boot(const struct forecast_ground *ground, struct forecast *out)
{
    const struct target_options *options = &ground->spec->target;

    if (!boots(ground))
        return;
    if (is_guest(ground)) {
        out->boot_source = ground->survey ? BOOTS_MEASURED : BOOTS_ASSUMED;
        out->boot_s = ground->survey ? ground->survey->enter_s : guest_boot_s;
    } else if (options->boot == BOOT_MANUAL) {
        out->boot_source = BOOTS_BY_HAND;
    } else {
        out->boot_source = BOOTS_ASSUMED;
        out->boot_s = options->boot == BOOT_UNSET || options->boot == BOOT_KEXEC ? kexec_boot_s
                                                                                 : firmware_boot_s;
    }
}

/* Guests that take turns boot side by side. */
static double entry_seconds(const struct forecast_ground *ground, const struct forecast *forecast)
{
    const double variants = (double)ground->spec->variants.count;
    const double at_once = may_take_turns(ground) ? (double)sysconf(_SC_NPROCESSORS_ONLN) : 1;

    if (!boots(ground))
        return 0;
    return forecast->boot_s * ceil(variants / at_once) / variants + ground->spec->target.settle_s;
}

/* As stopping_decide would, with rounds that all take as long and a precision that is never met. */
static void count_rounds(const struct spec *spec, double once_s, struct forecast *out)
{
    const double least = fmax(spec->layouts, ESTIMATE_LEAST_ROUNDS);
    const double most = spec->rounds        ? spec->rounds
                        : spec->most_rounds ? spec->most_rounds
                                            : UINT32_MAX;
    const double fitting =
        spec->budget_s > 0 ? floor((spec->budget_s - once_s) / out->round_s) : most;

    out->rounds = (uint32_t)fmin(most, fmax(fitting, least));
    out->exceeds_budget = spec->budget_s > 0 && fitting < out->rounds;
    out->fills_budget = !out->exceeds_budget && fitting < most;
}

struct forecast forecast_make(const struct forecast_ground *ground, double open_trial_s)
{
    const struct spec *spec = ground->spec;
    const double earliest = fmax(spec->layouts, STOPPING_FIRST_CHECK) + STOPPING_EXTRA_ROUNDS;
    const size_t visits = 2 * spec->variants.count;
    struct load load = {around_visit_s};
    struct forecast out = {0};

    for (size_t i = 0; i < ground->plan->fixtures.count; i++)
        add_fixture(ground, &ground->plan->fixtures.items[i], open_trial_s, &load, &out);
    find_boot(ground, &out);
    out.round_s = (double)visits * (load.visit_s + entry_seconds(ground, &out));
    count_rounds(spec, load.once_s, &out);
    out.boots = boots(ground) ? visits * out.rounds : 0;

    /* Reaching the target; and for a host that was rebooted, putting it back. */
    const bool is_put_back = out.boot_source == BOOTS_ASSUMED && !is_guest(ground);
    const double fixed_s = load.once_s + (ground->survey ? ground->survey->enter_s : out.boot_s) +
                           (is_put_back ? firmware_boot_s : 0);
    out.seconds = fixed_s + out.rounds * out.round_s;
    out.soonest_s = spec->rounds ? out.seconds : fixed_s + fmin(out.rounds, earliest) * out.round_s;
    return out;
}

void forecast_omissions(const struct forecast_ground *ground, struct strlist *out)
{
    if (!ground->survey)
        strlist_add(out, "building the kernels");
    if (boots(ground) && !is_guest(ground) && ground->spec->target.boot == BOOT_MANUAL)
        strlist_add(out, "the reboots that you make");
    if (text_starts(ground->address, "ssh:"))
        strlist_add(out, "the network's delay");
    for (size_t i = 0; i < ground->plan->fixtures.count; i++) {
        const struct fixture_plan *fixture = &ground->plan->fixtures.items[i];
        const struct workload_spec *workload = fixture->workload;
        const char *own = pace_of(ground, fixture, 0).omitted;

        if (own)
            strlist_intern(out, own);
        else if (!workload->ops->pace && workload->ops->set_up)
            strlist_intern(out, workload->server ? "starting the server in each visit"
                                                 : "setting the workloads up");
        if (workload->prepare || workload->cleanup || workload->setup || workload->teardown)
            strlist_intern(out, "your steps around trials and visits");
    }
}
