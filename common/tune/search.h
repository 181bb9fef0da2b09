/* The search for a fix: race candidates on top of the best change so far, take out of the result
 * what it does not need, and confirm that on fresh launches.
 *
 * It starts no process and reads no clock, and the same answers lead it the same way. So a test can
 * simulate it, and a second call can go over the launches of a first and on from there. */
#ifndef P2PBENCH_TUNE_SEARCH_H
#define P2PBENCH_TUNE_SEARCH_H

#include "tune/search_setup.h"

/* Sets what the launches show: all but the subject, the totals and the bare transport's name. The
 * first launch that it orders is of the command as it is, and must succeed. */
void search_for_fix(const SearchSetup *setup, Tuning *tuning);

#endif
