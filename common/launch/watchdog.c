#include "launch/watchdog.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "launch/hang_report.h"
#include "system/environment.h"

#define TICK_NS (200 * MILLISECOND)
/* The first exit ends the job, so wait for the other hosts to have their say. */
#define LINGER_NS SECOND
/* Rank 0 analyses on its own, at a pace that has nothing to do with the network. */
#define DECIDING_NS (60 * SECOND)

typedef struct {
    atomic_bool ending; /* whoever sets it speaks for the host */
    RankState ranks[];
} Board;

struct Watchdog {
    const Job *job;
    int64_t timeout_ns;
    Board *board;
    size_t board_bytes;
    int first, count; /* the host's ranks that are on this board: all, or only this one */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool running;
};

/* The name goes as soon as all have opened it, so a killed job leaves nothing behind. */
static Board *map_shared_board(const Job *job, size_t bytes)
{
    Phrase name = phrase("/p2pbench-%ld-%llx", (long)getpid(), (unsigned long long)clock_now());
    int file = -1;
    if (job->host_rank == 0) {
        file = shm_open(name.text, O_RDWR | O_CREAT | O_EXCL, 0600);
        if (file < 0 || posix_fallocate(file, 0, (off_t)bytes) != 0) {
            shm_unlink(name.text);
            name.text[0] = '\0';
        }
    }
    MPI_Bcast(&name, sizeof name, MPI_BYTE, 0, job->host);
    if (job->host_rank > 0 && name.text[0])
        file = shm_open(name.text, O_RDWR, 0);
    void *board = name.text[0] && file >= 0
                      ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    MPI_Barrier(job->host);
    if (file >= 0)
        close(file);
    if (job->host_rank == 0 && name.text[0])
        shm_unlink(name.text);
    return board == MAP_FAILED ? NULL : board;
}

static void open_board(Watchdog *watchdog)
{
    const Job *job = watchdog->job;
    watchdog->board_bytes = sizeof(Board) + job->host_ranks * sizeof(RankState);
    watchdog->board = map_shared_board(job, watchdog->board_bytes);
    watchdog->count = job->host_ranks;
    if (watchdog->board)
        return;
    void *own = mmap(NULL, watchdog->board_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    watchdog->board = must_have(own == MAP_FAILED ? NULL : own);
    watchdog->first = job->host_rank;
    watchdog->count = 1;
}

RankState *watchdog_state(Watchdog *watchdog)
{
    return &watchdog->board->ranks[watchdog->job->host_rank];
}

static int64_t host_progress(const Watchdog *watchdog)
{
    int64_t sum = 0;
    for (int i = watchdog->first; i < watchdog->first + watchdog->count; i++)
        sum += state_get(watchdog->board->ranks[i].progress);
    return sum;
}

static int64_t patience(Watchdog *watchdog)
{
    RankState *own = watchdog_state(watchdog);
    int64_t limit = watchdog->timeout_ns + state_get(own->extra_time_ns);
    if (state_get(own->phase) == PHASE_DECIDING)
        return limit + DECIDING_NS;
    /* A host that has finished its share cannot see whether the others still progress. If they do
     * not, they will say so first. */
    bool finished = state_get(own->may_finish_early) && watchdog->count < watchdog->job->ranks;
    for (int i = watchdog->first; finished && i < watchdog->first + watchdog->count; i++)
        finished = state_get(watchdog->board->ranks[i].phase) == PHASE_BATCH_END;
    return finished ? 5 * limit : limit;
}

static void speak(const Watchdog *watchdog, int64_t idle_ns)
{
    const Job *job = watchdog->job;
    RankState *states = watchdog->board->ranks + watchdog->first;
    RankSnapshot *ranks = allocate(watchdog->count, sizeof *ranks);
    int64_t *heartbeats = allocate(watchdog->count, sizeof *heartbeats);
    for (int i = 0; i < watchdog->count; i++)
        heartbeats[i] = state_get(states[i].heartbeat);
    clock_sleep(3 * TICK_NS);
    for (int i = 0; i < watchdog->count; i++) {
        int rank =
            layout_rank_at(&job->layout, job->layout.host_of[job->rank], watchdog->first + i);
        ranks[i] = (RankSnapshot){
            .rank = rank,
            .stopped = rank != job->rank && heartbeats[i] == state_get(states[i].heartbeat),
            .phase = state_get(states[i].phase),
            .awaited = state_get(states[i].awaited),
            .bytes = state_get(states[i].bytes),
            .trial = state_get(states[i].progress) + state_get(states[i].trial_offset),
        };
    }
    /* Not through stdio, whose lock the main thread may hold. */
    char *report = hang_report(ranks, watchdog->count, &job->layout, &job->host_names, idle_ns);
    (void)!write(STDERR_FILENO, report, strlen(report));
    free(report);
    free(ranks);
    free(heartbeats);
}

static _Noreturn void end_job(Watchdog *watchdog, int64_t idle_ns)
{
    RankState *own = watchdog_state(watchdog);
    int64_t deadline = clock_now() + 3 * TICK_NS + LINGER_NS;
    if (!atomic_exchange(&watchdog->board->ending, true))
        speak(watchdog, idle_ns);
    for (; clock_now() < deadline; clock_sleep(TICK_NS / 2))
        atomic_fetch_add(&own->heartbeat, 1);
    launcher_exit(STATUS_HANG);
}

/* False once the watchdog is to stop. */
static bool wait_a_tick(Watchdog *watchdog)
{
    int64_t until = clock_now() + TICK_NS;
    struct timespec deadline = {until / SECOND, until % SECOND};
    pthread_mutex_lock(&watchdog->lock);
    while (watchdog->running &&
           pthread_cond_timedwait(&watchdog->wake, &watchdog->lock, &deadline) == 0)
        continue;
    bool running = watchdog->running;
    pthread_mutex_unlock(&watchdog->lock);
    return running;
}

/* Idle time is counted in ticks, so a job that was suspended as a whole has not hung. */
static void *watch(void *argument)
{
    Watchdog *watchdog = argument;
    RankState *own = watchdog_state(watchdog);
    int64_t own_seen = -1, host_seen = -1, idle_ns = 0;
    while (wait_a_tick(watchdog)) {
        atomic_fetch_add(&own->heartbeat, 1);
        int64_t own_now = state_get(own->progress);
        /* Reading other ranks' lines disturbs them, so look only when this rank stands still. */
        int64_t host_now = own_now != own_seen ? -1 : host_progress(watchdog);
        bool moved = own_now != own_seen || (host_seen >= 0 && host_now != host_seen);
        idle_ns = moved ? 0 : idle_ns + TICK_NS;
        own_seen = own_now;
        host_seen = host_now;
        if (atomic_load(&watchdog->board->ending) ||
            (idle_ns >= watchdog->timeout_ns && idle_ns >= patience(watchdog)))
            end_job(watchdog, idle_ns);
    }
    return NULL;
}

static void start_thread(Watchdog *watchdog)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&watchdog->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&watchdog->lock, NULL);
    watchdog->running = true;
    int problem = pthread_create(&watchdog->thread, NULL, watch, watchdog);
    if (problem) {
        watchdog->running = false;
        warn_user("rank %d has no watchdog: %s", watchdog->job->rank, strerror(problem));
    }
}

Watchdog *watchdog_start(const Job *job, int64_t timeout_ns)
{
    Watchdog *watchdog = allocate(1, sizeof *watchdog);
    watchdog->job = job;
    watchdog->timeout_ns = timeout_ns;
    open_board(watchdog);
    state_set(watchdog_state(watchdog)->bytes, -1);
    state_enter(watchdog_state(watchdog), PHASE_SETTING_UP);
    if (timeout_ns > 0)
        start_thread(watchdog);
    return watchdog;
}

void watchdog_stop(Watchdog *watchdog)
{
    if (watchdog->running) {
        pthread_mutex_lock(&watchdog->lock);
        watchdog->running = false;
        pthread_cond_signal(&watchdog->wake);
        pthread_mutex_unlock(&watchdog->lock);
        pthread_join(watchdog->thread, NULL);
    }
    munmap(watchdog->board, watchdog->board_bytes);
    free(watchdog);
}

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGABRT};

static struct {
    Board *board;
    const char *message;
    struct sigaction replaced[COUNT_OF(crash_signals)];
} last_words;

static void say_last_words(int signal_number)
{
    (void)signal_number;
    if (!atomic_exchange(&last_words.board->ending, true))
        (void)!write(STDERR_FILENO, last_words.message, strlen(last_words.message));
    else
        sleep(1);
    launcher_exit(STATUS_FAILED);
}

void watchdog_set_last_words(Watchdog *watchdog, const char *message)
{
    struct sigaction speaker = {.sa_handler = say_last_words};
    last_words.board = watchdog->board;
    last_words.message = message ? message : last_words.message;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], message ? &speaker : &last_words.replaced[i],
                  message ? &last_words.replaced[i] : NULL);
}
