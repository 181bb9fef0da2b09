/* Made-up jobs, for tests that build every rank's plan in one process. */
#ifndef P2PBENCH_TESTS_JOBS_H
#define P2PBENCH_TESTS_JOBS_H

#include "base/random.h"
#include "base/text.h"
#include "expect.h"
#include "plan/benchmark.h"

typedef enum { DEAL_BLOCKS, DEAL_ROUND_ROBIN, DEAL_AT_RANDOM, DEALINGS } Dealing;

typedef struct {
    Layout layout;
    Phrase name;
} Job;

static inline int deal_rank(int rank, int ranks, int hosts, Dealing dealing, Random *random)
{
    if (dealing == DEAL_AT_RANDOM)
        return (int)random_below(random, hosts);
    return dealing == DEAL_BLOCKS ? rank / ((ranks + hosts - 1) / hosts) : rank % hosts;
}

/* Hosts are uneven where they do not divide the ranks, and some may stay empty. */
static inline Job job_create(int ranks, int hosts, Dealing dealing)
{
    static const char *const dealings[] = {"in blocks", "round-robin", "at random"};
    Random random = {(uint64_t)ranks * 1000 + hosts};
    int *leader_of = allocate(ranks, sizeof(int)), *first_on = allocate(hosts, sizeof(int));
    for (int host = 0; host < hosts; host++)
        first_on[host] = NO_RANK;
    for (int rank = 0; rank < ranks; rank++) {
        int host = deal_rank(rank, ranks, hosts, dealing, &random);
        if (first_on[host] == NO_RANK)
            first_on[host] = rank;
        leader_of[rank] = first_on[host];
    }
    Job job = {layout_create(leader_of, ranks),
               phrase("%d ranks dealt to %d hosts %s", ranks, hosts, dealings[dealing])};
    free(leader_of);
    free(first_on);
    return job;
}

/* Every job of 2 to `most_ranks` ranks on up to 6 hosts, and with a host for each rank. */
static inline void for_each_job(int most_ranks, void (*check)(const Job *job))
{
    for (int ranks = 2; ranks <= most_ranks; ranks++)
        for (int hosts = 1; hosts <= ranks;
             hosts = hosts < 6 ? hosts + 1 : MAX_OF(hosts + 1, ranks))
            for (Dealing dealing = 0; dealing < (hosts > 1 ? DEALINGS : 1); dealing++) {
                Job job = job_create(ranks, hosts, dealing);
                check(&job);
                layout_free(&job.layout);
            }
}

static inline Pattern pattern_for(const Job *job, const Benchmark *benchmark)
{
    Pattern pattern = pattern_create(benchmark);
    pattern.layout = &job->layout;
    return pattern;
}

/* As if typed. Does nothing if the benchmark has no such option. */
static inline void give_option(const Benchmark *benchmark, Pattern *pattern, const char *name,
                               const char *text)
{
    Error error;
    for (const Option *option = benchmark->options.list; option && option->name; option++)
        if (text_equal(option->name, name))
            expect(option_parse(option, text, pattern->own, &error), "%s", error.message);
}

static inline bool share_a_host(const Job *job, int first, int second)
{
    return job->layout.host_of[first] == job->layout.host_of[second];
}

#endif
