/* A run's trials, in the order run, to be gone through as often as needed. They are packed into a
 * few bytes each, and all but the latest megabytes go to a temporary file, so memory does not grow
 * with their number. Where that file cannot be written they stay in memory. */
#ifndef P2PBENCH_RUN_TRIAL_LOG_H
#define P2PBENCH_RUN_TRIAL_LOG_H

#include "run/records.h"

/* What a trial takes at the least, in the log and so in the temporary file. */
enum { PACKED_TRIAL_BYTES = 6 };

/* All zero is empty. */
typedef struct {
    size_t count;
    Integers count_of; /* by experiment, as far as the highest seen */
    Trial last;
    int file; /* open once `file_bytes` is not 0 */
    size_t file_bytes;
    bool file_failed;
    ARRAY(unsigned char) latest;
} TrialLog;

void trial_log_add(TrialLog *log, const Trial *trial);
void trial_log_free(TrialLog *log);

/* Lets a loop stop at the last trial of an experiment. One of -1 has none. */
int64_t trial_log_count_of(const TrialLog *log, int experiment);

/* A loop in which `trial` points to each in turn. It is valid until the next. */
#define trials_each(trial, trial_log)                                                              \
    for (const Trial *trial = trial_log_next(&(TrialCursor){.log = &(trial_log)}); trial;          \
         trial = trial_log_next((TrialCursor *)trial))

/* The inside of trials_each. */
typedef struct {
    Trial trial; /* first, so that a pointer to it is one to the cursor */
    const TrialLog *log;
    size_t trials_read, bytes_fetched;
    size_t next, filled;
    unsigned char buffer[16384];
} TrialCursor;

const Trial *trial_log_next(TrialCursor *cursor);

#endif
