# Sums up one row of bench/turns. A line is an experiment:
#   SIDE (new, old, whole or a turn's length)  COST  LOW  HIGH  ROUNDS  IN-TURNS (0 or 1)  TRUE-COST (or -)  SECONDS
# `target` is width, coverage, full, agreement, alarms or length.

# Student's two-sided 95% point, to 1% from 2 degrees of freedom up.
function t95(df) { return 1.96 + 2.372 / df + 2.823 / df ^ 2 + 2.556 / df ^ 3 + 1.6 / df ^ 4 }
function mean(sums, side) { return sums[side] / n[side] }
function variance(side) { return squares[side] / n[side] ^ 2 }
function verdict(is_met) { return is_met ? "met" : "MISSED" }

function describe(side, title) {
    if (!(side in n)) return
    printf "  %s: mean cost %+.2f%% ± %.2f, intervals of ±%.2f%% from %.1f rounds in %.0f s, %d of %d in turns",
           title, mean(cost, side), t95(freedom[side]) * sqrt(variance(side)), mean(reach, side),
           mean(rounds, side), mean(seconds, side), turns[side], n[side]
    if (is_known)
        printf "; %d cover the true %.2f%%, RMS error %.2f", covered[side], mean(truth, side),
               sqrt(mean(errors, side))
    printf "\n"
}

{
    n[$1]++
    cost[$1] += $2
    reach[$1] += ($4 - $3) / 2
    squares[$1] += (($4 - $3) / 2 / t95($5 - 1)) ^ 2
    rounds[$1] += $5
    freedom[$1] += $5 - 1
    turns[$1] += $6
    is_known = $7 != "-"
    truth[$1] += $7
    covered[$1] += $3 <= $7 && $7 <= $4
    errors[$1] += ($2 - $7) ^ 2
    seconds[$1] += $8
}

END {
    if (target == "length") {
        for (ms = 1; ms <= 100; ms++) describe(ms "ms", "turns of " ms " ms")
        exit
    }
    describe("new", "this build")
    describe("old", "0.1.0")
    describe("whole", "--slice off")
    printf "%s: ", row
    if (!("old" in n) && (target == "width" || !is_known && target == "full")) {
        print "no verdict without 0.1.0"
    } else if (target == "width") {
        # An interval narrows with the root of the time, so time beyond 0.1.0's is charged for.
        longer = seconds["new"] / seconds["old"]
        ratio = reach["new"] / reach["old"] * (longer > 1 ? sqrt(longer) : 1)
        printf "%.2f of 0.1.0's width in equal time, target 0.25: %s\n", ratio, verdict(ratio <= 0.25)
    } else if (target == "coverage") {
        printf "covered by %d of %d, target 18 of 20: %s\n", covered["new"], n["new"],
               n["new"] < 20 ? "too few to say" : verdict(covered["new"] >= 0.9 * n["new"])
    } else if (target == "alarms") {
        alarms = n["new"] - covered["new"]
        printf "%d false alarms in %d, target at most 10 in 100: %s\n", alarms, n["new"],
               n["new"] < 100 ? "too few to say" : verdict(alarms <= 0.1 * n["new"])
    } else if (target == "full") {
        whole = is_known ? mean(truth, "new") : mean(cost, "old")
        if (!is_known && whole <= t95(freedom["old"]) * sqrt(variance("old")))
            print "no verdict, since 0.1.0's whole runs do not show the wait either"
        else
            printf "shows %.0f%% of %s, target at least 90%%: %s\n", 100 * mean(cost, "new") / whole,
                   is_known ? "what was planted" : "what 0.1.0's whole runs show",
                   verdict(mean(cost, "new") >= 0.9 * whole)
    } else {
        bias = mean(cost, "new") - mean(cost, "whole")
        least = freedom["new"] < freedom["whole"] ? freedom["new"] : freedom["whole"]
        margin = t95(least) * sqrt(variance("new") + variance("whole"))
        printf "turns less whole runs is %+.2f points ± %.2f, target an interval around 0: %s\n", bias,
               margin, turns["new"] < n["new"] ? "no verdict, since not all took turns" : verdict(bias ^ 2 <= margin ^ 2)
    }
}
