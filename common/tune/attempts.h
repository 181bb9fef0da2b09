/* What a search has tried so far, and the race of one candidate within the budget. search.c decides
 * what is tried. */
#ifndef P2PBENCH_TUNE_ATTEMPTS_H
#define P2PBENCH_TUNE_ATTEMPTS_H

#include "tune/search_setup.h"

enum { RACE_LAUNCHES = 12 }; /* of one candidate, at most */

/* One candidate's race. */
typedef struct {
    Change step;
    CandidateSource source;
    Arm *base, *arm; /* the arm's change is the base's, and then the step */
    RaceRules rules;
    size_t base_launches; /* when the race ended */
    Estimate estimate;    /* likewise */
    bool won;
} Attempt;

typedef struct {
    const SearchSetup *setup;
    LaunchSource launches;
    Tuning *tuning;
    ARRAY(Arm *) arms; /* one for each change */
    Arm *plain, *best; /* the command as it is, and with all that has won */
    ARRAY(Attempt *) attempts;
    int since_base; /* launches since the last of a base */
    bool pruning;
} FixSearch;

void search_free(FixSearch *search);

/* That of the two changes joined, which is made if it is new. `step` may be NULL. */
Arm *search_arm_for(FixSearch *search, const Change *base, const Change *step);

/* After which a launch is ended. */
int64_t search_limit_ns(const FixSearch *search);

/* As arm_launch, with the time that the launch is expected to take filled in. */
bool search_launch(FixSearch *search, Arm *arm, LaunchOrder order);

/* Of the candidates on top of the best change that are ahead but unproven, the one that is furthest
 * ahead and has had under so many launches; or NULL. */
Attempt *search_find_leader(const FixSearch *search, size_t launches);

/* The best so far, or a leader: the confirmation can still prove what a race could not. */
Arm *search_arm_to_confirm(const FixSearch *search);

/* It leans to faster, but has not won. */
bool attempt_is_ahead(const Attempt *attempt);

/* Launches the arm from `fewest` to `most` times: until the `wanted` verdict is proven or out of
 * reach. What the user typed goes on until any verdict. */
void attempt_race(FixSearch *search, Attempt *attempt, Verdict wanted, int fewest, int most);

/* For the report, once the search has ended. */
Tried attempt_sum_up(const FixSearch *search, const Attempt *attempt);

#endif
