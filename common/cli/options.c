#include "cli/options.h"

#include <getopt.h>

#include "cli/commands.h"
#include "cli/option_table.h"
#include "report/text/results.h"

/* getopt_long returns this plus the row's number for a long option. */
enum { FIRST_ROW = 256 };

typedef struct {
    ARRAY(struct option) longs;
    char *letters;
} Getopt;

static Getopt build_getopt(Command command)
{
    Getopt spec = {.letters = text_copy(":")};
    for (const Option *option = option_table; option->name; option++) {
        if (!(option->commands & command))
            continue;
        int argument = option->type == VALUE_FLAG         ? no_argument
                       : option->traits & OPTION_OPTIONAL ? optional_argument
                                                          : required_argument;
        array_push(spec.longs, (struct option){option->name, argument, NULL,
                                               FIRST_ROW + (int)(option - option_table)});
        if (option->letter)
            text_append(&spec.letters, "%c%s", option->letter, argument ? ":" : "");
    }
    array_push(spec.longs, (struct option){0});
    return spec;
}

static const Option *find_row(Command command, int code)
{
    if (code >= FIRST_ROW)
        return &option_table[code - FIRST_ROW];
    for (const Option *option = option_table; code && option->name; option++)
        if (option->letter == code && (option->commands & command))
            return option;
    return NULL;
}

static bool accept_option(const Option *option, const char *text, const char *command_name,
                          Options *options, Error *error)
{
    if (!option_applies(option, options->command, options->benchmark))
        return refuse(error, "--%s does not apply to %s; see p2pbench %s --help", option->name,
                      command_name, command_name);
    text = text ? text : option->traits & OPTION_OPTIONAL ? option->choices[0] : "";
    settings_set(&options->given, option->name, text);
    if (option_store(option, text, options, error))
        return true;
    if (option->letter)
        error_add_context(error, "-%c (--%s)", option->letter, option->name);
    else
        error_add_context(error, "--%s", option->name);
    return false;
}

static bool refuse_argument(Command command, int code, char **argv, Error *error)
{
    const Option *option = find_row(command, optopt);
    if (option)
        return refuse(error, "--%s %s", option->name,
                      code == ':' ? "needs a value" : "takes no value");
    Phrase typed = optopt ? phrase("-%c", optopt) : phrase("%s", argv[optind - 1]);
    int matches = 0;
    for (option = option_table; !optopt && option->name; option++)
        matches += (option->commands & command) && text_starts_with(option->name, typed.text + 2);
    return refuse(error, "%s option '%s'; see p2pbench %s --help",
                  matches > 1 ? "ambiguous" : "unknown", typed.text, argv[0]);
}

static bool read_arguments(int argc, char **argv, Options *options, Error *error)
{
    Getopt spec = build_getopt(options->command);
    bool ok = true;
    optind = opterr = 0;
    for (int code;
         ok && (code = getopt_long(argc, argv, spec.letters, spec.longs.items, NULL)) != -1;) {
        const Option *option = find_row(options->command, code);
        ok = option ? accept_option(option, optarg, argv[0], options, error)
                    : refuse_argument(options->command, code, argv, error);
    }
    options->paths = argv + optind;
    options->path_count = argc - optind;
    array_free(spec.longs);
    free(spec.letters);
    return ok;
}

static bool check_paths(const Options *options, const char *name, Error *error)
{
    const CommandInfo *command = command_named(name);
    if (options->path_count > 0 && settings_get(&options->given, "blocking"))
        return refuse(error,
                      "unexpected argument '%s'; a value for --blocking follows an '=', as in "
                      "--blocking=sends",
                      options->paths[0]);
    if (!command)
        return options->path_count == 0 ||
               refuse(error, "unexpected argument '%s'; see p2pbench %s --help", options->paths[0],
                      name);
    bool lacks_output = options->command == COMMAND_PLOT && !options->output;
    return (options->path_count >= command->fewest_paths &&
            options->path_count <= command->most_paths && !lacks_output) ||
           refuse(error, "usage: p2pbench %s %s", name, command->arguments);
}

static bool check_nccl(const Options *options, Error *error)
{
    const EngineConfig *engine = &options->engine;
    if (engine->per_message)
        return refuse(error, "NCCL cannot give --per-message times: a group's messages complete "
                             "together, out of the host's sight");
    if (!lives_on_gpu(engine->buffer[0]) || !lives_on_gpu(engine->buffer[1]) || engine->stage)
        return refuse(error, "NCCL cannot move host buffers, only GPU memory; use --buffer device, "
                             "without --stage");
    return options->filter.in_flight == 0 ||
           refuse(error, "NCCL cannot pace with --in-flight: a group's sends start together");
}

static bool check_collective(const Options *options, Error *error)
{
    const Filter *filter = &options->filter;
    const char *name = options->benchmark->name;
    if (options->engine.transport == TRANSPORT_UCX)
        return refuse(error, "UCX has no collectives, so %s needs --transport mpi or nccl", name);
    return !(options->engine.per_message || filter->only || filter->ranks_per_host ||
             filter->in_flight || filter->one_pair) ||
           refuse(error,
                  "%s hides its messages inside the library, so they cannot be timed, chosen "
                  "or paced one by one; all_to_all and ring show theirs",
                  name);
}

static bool check_combination(const Options *options, Error *error)
{
    const EngineConfig *engine = &options->engine;
    const Benchmark *benchmark = options->benchmark;
    if (engine->stage && !lives_on_gpu(engine->buffer[0]) && !lives_on_gpu(engine->buffer[1]))
        return refuse(error, "--stage copies GPU buffers; add --buffer device");
    if (options->format == FORMAT_OSU && benchmark->round_trip && options->pattern.messages > 1)
        return refuse(error, "OSU's latency is that of one message; leave out -n or --format osu");
    if (options->filter.one_pair && benchmark->round_trip)
        return refuse(error, "--one-pair does not apply to a ping-pong; run %s on two ranks",
                      benchmark->name);
    return (engine->transport != TRANSPORT_NCCL || check_nccl(options, error)) &&
           (!benchmark->collective || check_collective(options, error)) &&
           (options->format != FORMAT_OSU || check_osu_layout(benchmark->name, error));
}

bool options_parse(Command command, const Benchmark *benchmark, int argc, char **argv,
                   Options *options, Error *error)
{
    *options = (Options){
        .command = command,
        .benchmark = benchmark,
        .pattern = {.messages = AUTOMATIC,
                    .start = AUTOMATIC,
                    .neighbors = AUTOMATIC,
                    .remote = AUTOMATIC},
        .engine = {.trials = AUTOMATIC,
                   .warmup = AUTOMATIC,
                   .passes = AUTOMATIC,
                   .seed = AUTOMATIC,
                   .headroom = AUTOMATIC},
        .stall_rule = {-1, -1},
    };
    for (const Option *option = option_table; option->name; option++)
        if (option->fallback && (option->commands & command))
            option_store(option, option->fallback, options, error);
    if (!read_arguments(argc, argv, options, error))
        return false;
    return options->help || options->version ||
           (check_paths(options, argv[0], error) &&
            (!benchmark || check_combination(options, error)));
}

void options_free(Options *options)
{
    array_free(options->sizes);
    array_free(options->pattern.graph.edges);
    settings_free(&options->given);
}
