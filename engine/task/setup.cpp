#include "task/setup.hpp"

#include <fmt/core.h>

namespace rootsweep {
namespace {

constexpr std::string_view method_titles[] = {
    "Automatic",           "Newton", "Damped Newton", "Powell's hybrid",
    "Levenberg-Marquardt", "Halley", "Flow in time",  "Your 'next' lines"};
constexpr std::string_view precision_titles[] = {"Automatic", "Double", "Single", "Mixed"};
constexpr std::string_view sampler_titles[] = {"Automatic", "Sobol", "Random", "Grid"};

Field in_app(std::string_view title, std::string_view automatic, Field field) {
    field.title = title;
    field.automatic = automatic;
    return field;
}

}  // namespace

Fields rows_of(Options& options) {
    Iteration& iteration = options.iteration;
    Choice method(&iteration.method, method_titles);
    method.own_name = &iteration.name;
    // clang-format off
    return {
        {"backend", Choice(&options.device.backend), "NAME", "Where to run"},
        {"device", &options.device.ordinal, "N", "Which GPU, from 0"},
        in_app("Method", "", {"method", method, "NAME",
            "Automatic draws with Newton's method and searches with a mix. A text may name more"}),
        in_app("Precision", "", {"precision", Choice(&iteration.precision, precision_titles), "NAME",
            "Mixed searches in single precision and finishes in double"}),
        in_app("Tolerance", "suits the precision", {"tolerance", &iteration.tolerance, "T",
            "A start has converged when its step is below this share of each coordinate"}),
        in_app("Iteration limit", "", {"max-iterations", &iteration.max_iterations, "N",
            "The most steps from one start"}),
        in_app("Follow until", "suits the system", {"until", &iteration.until, "T",
            "The time up to which a flow is followed, or the most steps of a map"}),
        in_app("Relaxation", "", {"relaxation", &iteration.relaxation, "R",
            "Newton's step is multiplied by this"}),
        in_app("Starts", "until no new root turns up", {"starts", &options.starts, "N",
            "Exactly this many starts, such as 1e9; by default the search decides"}),
        in_app("Sampler", "", {"sampler", Choice(&options.sampler, sampler_titles), "NAME",
            "How the starts are spread over the box"}),
        in_app("Seed", "", {"seed", &options.seed, "N", "The same seed gives the same starts"}),
        in_app("Time limit", "28 s for a search", {"time-limit", &options.time_limit, "SECONDS",
            "Stop after this many seconds, with what was found"}),
        in_app("Threads", "all", {"threads", &options.device.threads, "N",
            "How many of the CPU's cores to use; all by default"}),
        in_app("Keep iterates in the box", "", {"keep-in-box", &iteration.keep_in_box, "",
            "Keep the iterates of damped, hybrid and lm inside the box"}),
        in_app("Find the method's cycles", "", {"attractors", &iteration.attractors, "",
            "Also list the cycles that catch the starts of a solver's method"}),
        in_app("Prove after every search", "", {"prove", &options.prove, "",
            "Also try to prove that the box holds no other root, or no better minimum"}),
        in_app("Profile every fit", "", {"profile", &options.profile, "",
            "Also give each unknown of a fit the 95% interval of its profile likelihood"}),
        in_app("Start from the guesses too", "", {"guess", &options.guess, "",
            "With --guess=false, a search does not use the text's guesses"}),
    };
    // clang-format on
}

Fields rows_of(Setup& setup) {
    Fields rows = rows_of(setup.options);
    rows.insert(rows.begin(),
                {{"set", &setup.set, "NAME=VALUE", "Give a parameter or a constant another value"},
                 {"fix", &setup.fix, "NAME=VALUE", "Turn an unknown into a parameter"},
                 {"free", &setup.free, "NAME", "Turn a parameter into an unknown"}});
    rows.push_back(in_app("Find complex roots too", "",
                          {"complex", &setup.complex, "", "Look for complex roots of a real system"}));
    rows.push_back({"decimal", &setup.files.decimal, "MARK",
                    "point or comma, for a table whose numbers could be read both ways"});
    rows.push_back({"folder", &setup.files.folder, "FOLDER",
                    "Where the files of 'data' lines are; by default beside the text", Field::Role::flag});
    rows.push_back({"allow", &setup.files.allowed, "PATH",
                    "A file or folder outside a project's own that it may read", Field::Role::flag});
    rows.push_back({"reload", &setup.files.reloads, "",
                    "Read the data from their files, in place of a project's copies", Field::Role::flag});
    rows.push_back({"keep-data", &setup.files.keeps_data, "",
                    "Use a project's copies of the data, even where the files differ", Field::Role::flag});
    return rows;
}

System Setup::read(std::string source_name, std::optional<std::vector<std::string>> complex_columns) const {
    return read_system(text, {std::move(source_name), set, fix, free, complex, std::move(complex_columns)});
}

void set_option(Options& options, std::string_view name, std::string_view value) {
    Options changed = options;
    const Fields fields = fields_of(changed);
    const Field* const field = find_field(fields, name);
    if (field == nullptr) {
        std::string names;
        for (const Field& known : fields) names.append(" ").append(known.name);
        throw InputError(fmt::format("there is no option '{}'. The options are{}", name, names));
    }
    try {
        field->set(value);
        changed.validate();
    } catch (const InputError& error) {
        throw InputError(fmt::format("the option '{}' cannot be '{}': {}", name, value, error.what()));
    }
    options = changed;
}

Iteration with_method(Iteration iteration, std::string_view method) {
    const std::vector<std::string> parts = split_list(method, ':');
    if (parts.size() > 2)
        throw InputError(fmt::format("'{:.40}' is not a method, like newton or newton:single", method));
    Options options{.iteration = std::move(iteration)};
    const Fields fields = fields_of(options);
    find_field(fields, "method")->set(parts.front());
    if (parts.size() == 2) find_field(fields, "precision")->set(parts.back());
    return options.iteration;
}

std::string_view title_of(Precision precision) {
    return precision_titles[static_cast<std::size_t>(precision)];
}

std::string_view title_of(Method method) {
    return method_titles[static_cast<std::size_t>(method)];
}

}  // namespace rootsweep
