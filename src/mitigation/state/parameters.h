/* What boot parameters ask for, and why a kernel may not do as they ask. */
#pragma once

#include "mitigation/state/state.h"
#include "model/notes.h"

/* The state that a parameter asks of a row; STATE_UNKNOWN if it does not speak of that row. */
enum state parameter_asks(const char *word, const struct mitigation *row, enum arch arch);
/* Of the word that decides, which is mostly the last; its index goes to *index (or NULL). */
enum state parameters_ask(const struct strlist *words, const struct mitigation *row, enum arch arch,
                          size_t *index);
/* No parameter overrides it, in either order. */
bool parameter_is_final(const char *word);
/* One of noibrs and its like, which mainline never had, on a kernel that does not know it. */
bool parameter_is_foreign(const struct snapshot *snapshot, const struct machine_state *state,
                          const char *word);
/* The known parameter that `word` may be a slip for; new, or NULL. */
char *parameter_nearest(const char *word);

/* Whether the finding is in the state, and the mode, that `word` asks for. */
bool parameter_followed(const char *word, const struct finding *finding, enum arch arch);
/* Appends a line for each likely reason why the finding is not `wanted`. */
void parameters_explain(const struct snapshot *snapshot, const struct machine_state *state,
                        const struct finding *finding, enum state wanted, struct buf *out);
/* Notes the parameters on the command line that this kernel did not follow. */
void parameters_review(const struct snapshot *snapshot, const struct machine_state *state,
                       struct notes *notes);
