#include "support/recipes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void add_pair(struct strmap *map, char *word)
{
    char *equals = strchrnul(word, '=');
    const char *value = *equals ? equals + 1 : "";

    *equals = '\0';
    strmap_set(map, word, value);
}

static void make_goal(struct variant_goal *goal, const char *name, const char *text)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf append = {0};

    goal->name = text_copy(name);
    strlist_split(&words, text, " ");
    for (size_t i = 0; i < words.count; i++) {
        char *word = words.items[i];

        if (*word == '+')
            buf_printf(&append, "%s%s", append.size ? " " : "", word + 1);
        else if (*word == '^')
            text_assign(&goal->kernel, word + 1);
        else if (*word == '%')
            add_pair(&goal->extras, word + 1);
        else if (*word == '?' || *word == '@')
            add_pair(*word == '?' ? &goal->expect : &goal->knobs, word + 1);
        else
            add_pair(&goal->set, word);
    }
    goal->append = text_copy(append.data);
}

bool pair_plan(struct pair *pair, unsigned offered, const char *first, const char *second)
{
    const struct variant_goal *const goals[] = {&pair->goals[0], &pair->goals[1]};

    make_goal(&pair->goals[0], "a", first);
    make_goal(&pair->goals[1], "b", second);
    return recipes_resolve(&pair->machine, goals, 2, VIA_ANY, offered, pair->recipes, &pair->notes,
                           &pair->err);
}

bool pair_boot(struct pair *pair)
{
    const char *append = pair->recipes[1].append;

    strmap_setf(&pair->machine.files, PATH_CMDLINE, "ro quiet %s", append ? append : "");
    proofs_release(&pair->proofs);
    return recipe_verify_machine(&pair->recipes[1], &pair->machine, &pair->proofs, &pair->err);
}

const char *pair_proof(const struct pair *pair, const char *subject)
{
    static char text[1024];

    for (size_t i = 0; i < pair->proofs.count; i++) {
        const struct proof *proof = &pair->proofs.items[i];

        if (text_equal(proof->subject, subject)) {
            snprintf(text, sizeof text, "%s: %s", proof->verified ? "verified" : "unverified",
                     proof->evidence);
            return text;
        }
    }
    return "no proof";
}

void pair_release(struct pair *pair)
{
    for (size_t i = 0; i < COUNT_OF(pair->goals); i++) {
        struct variant_goal *goal = &pair->goals[i];

        recipe_release(&pair->recipes[i]);
        strmap_release(&goal->set);
        strmap_release(&goal->knobs);
        strmap_release(&goal->expect);
        strmap_release(&goal->extras);
        free(goal->name);
        free(goal->append);
        free(goal->kernel);
    }
    snapshot_release(&pair->machine);
    notes_release(&pair->notes);
    proofs_release(&pair->proofs);
}
