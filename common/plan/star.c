#include "plan/star.h"

#include "base/text.h"

enum { ROOT_ROTATES = -2 };
enum { BLOCK_BOTH, BLOCK_SENDS, BLOCK_RECEIVES, BLOCK_NONE };

static bool parse_root(const Option *option, const char *text, void *value, Error *error)
{
    *(int *)value = ROOT_ROTATES;
    if (text_equal(text, "rotate") || int_value.parse(option, text, value, error))
        return true;
    Error cause = *error;
    return refuse(error, "%s, or rotate", cause.message);
}

static char *spell_root(const Option *option, const void *value)
{
    return *(const int *)value == ROOT_ROTATES ? text_copy("rotate")
                                               : int_value.spell(option, value);
}

static const ValueType root_value = {parse_root, spell_root};

const StarOptions star_initial;

const Option star_option_list[] = {
    {"root", "R", "the root's rank, or rotate to give each rank a turn", &root_value,
     offsetof(StarOptions, root), "0", .most = 1e9, .traits = OPTION_SAVED},
    {"blocking", NULL, "use Send and Recv in place of Isend and Irecv; alone, it means both",
     &choice_value, offsetof(StarOptions, blocking), "none",
     .choices = CHOICES("both", "sends", "receives", "none"),
     .traits = OPTION_SAVED | OPTION_VALUE_OPTIONAL},
    {0},
};

bool star_configure(Pattern *pattern, Error *error)
{
    static const char *const calls[] = {"blocking calls", "blocking sends", "blocking receives",
                                        "nonblocking calls"};
    const StarOptions *star = pattern->own;
    int ranks = pattern->layout->ranks;
    if (star->root >= ranks)
        return refuse(error, "--root %d: this job has ranks 0 to %d", star->root, ranks - 1);
    if (star->root == ROOT_ROTATES) {
        pattern->rounds = ranks;
        pattern->description = phrase("each rank is root in turn, %s", calls[star->blocking]);
    } else {
        pattern->description = phrase("root %d, %s", star->root, calls[star->blocking]);
    }
    return true;
}

void star_build(const Pattern *pattern, int rank, int round, OperationKind at_root, Plan *plan)
{
    const StarOptions *star = pattern->own;
    int root = plan->root = star->root == ROOT_ROTATES ? round : star->root;
    bool sends = (rank == root) == (at_root == OP_SEND);
    bool blocks =
        star->blocking == BLOCK_BOTH || star->blocking == (sends ? BLOCK_SENDS : BLOCK_RECEIVES);
    void (*add)(Plan *, int, int) = sends ? plan_send : plan_receive;

    plan_begin_step(plan, blocks ? BLOCKING : NONBLOCKING);
    if (rank != root)
        add(plan, root, pattern->messages);
    else
        for (int peer = 0; peer < pattern->layout->ranks; peer++)
            if (peer != root)
                add(plan, peer, pattern->messages);
}
