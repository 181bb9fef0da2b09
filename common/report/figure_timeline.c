/* The messages of the worst trial, each as a bar in the three parts of its delay. */
#include <inttypes.h>

#include "report/figures.h"
#include "report/gnuplot.h"

enum { SLOWEST_ROWS = 20, SAMPLED_ROWS = 10, HOST_BYTES = 14 };

static size_t count_rows(const TracedTrial *trial)
{
    return MIN_OF(trial->count, SLOWEST_ROWS + SAMPLED_ROWS);
}

/* The slowest messages, then an even sample of the rest that ends with the fastest. */
static const Message *message_in_row(const TracedTrial *trial, size_t row)
{
    if (row < SLOWEST_ROWS || trial->count == count_rows(trial))
        return &trial->messages[row];
    size_t rest = trial->count - SLOWEST_ROWS, sample = row - SLOWEST_ROWS + 1;
    return &trial->messages[SLOWEST_ROWS - 1 + sample * rest / SAMPLED_ROWS];
}

static int64_t find_start(const TracedTrial *trial)
{
    int64_t start_ns = trial->messages[0].due_ns;
    for (size_t i = 1; i < trial->count; i++)
        start_ns = MIN_OF(start_ns, trial->messages[i].due_ns);
    return start_ns;
}

static void write_end_point(FILE *table, const Run *run, int rank)
{
    fprintf(table, "\t%d\t", rank);
    gnuplot_write_text(table, run_host_name(run, rank), HOST_BYTES);
}

/* Returns where the bar ends. */
static int64_t write_row(FILE *table, const Run *run, size_t row, const Message *message,
                         int64_t start_ns)
{
    Delay delay = message_delay(message);
    int64_t edge_ns = message->due_ns - start_ns;
    fprintf(table, "%zu", row + 1);
    write_end_point(table, run, message->source);
    write_end_point(table, run, message->destination);
    fprintf(table, "\t%" PRId64, edge_ns);
    for (Blame part = 0; part < BLAME_KINDS; part++)
        fprintf(table, "\t%" PRId64, edge_ns += delay.part_ns[part]);
    fprintf(table, "\t%s\t%s\n", blame_name(delay.blame),
            format_duration((double)delay.part_ns[delay.blame]).text);
    return edge_ns;
}

static char *describe_timeline(const Traced *traced, const TracedTrial *trial)
{
    char *caption = text_format(
        "The worst traced trial of %s. A bar starts when its message was due, and shows the wait "
        "for the sender, then for the receiver, then the rest, which is the flight.",
        traced->analysis->run->path);
    if (trial->count > count_rows(trial))
        text_append(&caption,
                    " Of its %zu %smessages, these are the slowest %d and, below the "
                    "line, an even sample of the rest.",
                    trial->count, traced->worst.partial ? "slowest " : "", SLOWEST_ROWS);
    return caption;
}

static Phrase label_elapsed(double time_ns)
{
    return time_ns == 0 ? phrase("0") : format_duration(time_ns);
}

char *write_timeline_figure(const Subject *subject, Sheet sheet)
{
    const Traced *traced = &subject->traced;
    if (traced->worst.trials.count == 0)
        return NULL;
    const TracedTrial *trial = &traced->worst.trials.items[0];
    int64_t start_ns = find_start(trial), end_ns = 0;
    fprintf(sheet.table, "row\tsource\tsource_host\tdestination\tdestination_host\tdue_ns\t"
                         "sent_ns\tawaited_ns\tcompleted_ns\tblame\tblamed_time\n");
    for (size_t row = 0; row < count_rows(trial); row++) {
        int64_t edge_ns = write_row(sheet.table, traced->analysis->run, row,
                                    message_in_row(trial, row), start_ns);
        end_ns = MAX_OF(end_ns, edge_ns);
    }
    Axis x = axis_from_zero((double)end_ns, label_elapsed);
    axis_write(sheet.settings, "x", &x);
    fprintf(sheet.settings, "rows = %zu\nslowest_rows = %zu\n", count_rows(trial),
            trial->count > count_rows(trial) ? SLOWEST_ROWS : trial->count);
    fprintf(sheet.settings, "trial = 'trial %d at %s'\n", trial->trial->trial,
            format_bytes(trial->trial->bytes).text);
    return describe_timeline(traced, trial);
}
