#include "cli/common_flags.hpp"

#include <fmt/core.h>

#include "io/json_fields.hpp"

namespace rootsweep::cli {
namespace {

template <class Enum>
std::string choices() {
    return list_of_choices(names_of<Enum>());
}

template <class Enum>
std::vector<Enum> listed(const Arguments& arguments, std::string_view flag, Enum otherwise) {
    std::vector<Enum> values{otherwise};
    arguments.each(flag, [&values](const std::string& list) {
        values.clear();
        for (const std::string& name : split_list(list)) values.push_back(named<Enum>(name));
    });
    return values;
}

/// Removes the changes to the name that `change` is about, and says whether there was one.
bool withdraw(std::vector<std::string>& changes, const std::string& change) {
    const auto name_in = [](const std::string& text) { return split_list(text, '=').front(); };
    return std::erase_if(changes, [&](const std::string& old) { return name_in(old) == name_in(change); }) >
           0;
}

/// The command line replaces what a project says of the same name.
void apply_changes(const Arguments& arguments, Setup& setup) {
    std::vector<std::string> fix;
    std::vector<std::string> free;
    for (const std::string& change : arguments.values("--set")) {
        withdraw(setup.set, change);
        setup.set.push_back(change);
    }
    for (const std::string& change : arguments.values("--fix")) {
        withdraw(setup.fix, change);
        (withdraw(setup.free, change) ? setup.set : fix).push_back(change);
    }
    for (const std::string& name : arguments.values("--free")) {
        withdraw(setup.free, name);
        if (!withdraw(setup.fix, name)) free.push_back(name);
    }
    setup.fix.insert(setup.fix.end(), fix.begin(), fix.end());
    setup.free.insert(setup.free.end(), free.begin(), free.end());
    if (arguments.has("--complex")) setup.complex = true;
}

}  // namespace

std::vector<Flag> common_flags() {
    return {
        {"-e", "TEXT", "A line of the system, in place of FILE; repeat it for more"},
        {"--set", "NAME=VALUE", "Give a parameter another value"},
        {"--fix", "NAME=VALUE", "Turn an unknown into a parameter"},
        {"--free", "NAME", "Turn a parameter into an unknown"},
        {"--complex", "", "Look for complex roots of a real system"},
        {"--method", "NAME", choices<Method>()},
        {"--precision", "NAME", choices<Precision>()},
        {"--tolerance", "T", "A start has converged when its relative step is below T"},
        {"--max-iterations", "N", "The most steps from one start"},
        {"--relaxation", "R", "Multiply Newton's step by R"},
        {"--keep-in-box", "", "Keep the iterates of damped, hybrid and lm inside the box"},
        {"--sampler", "NAME", choices<Sampler>()},
        {"--starts", "N", "Exactly N starts, such as 1e9; without it the search decides"},
        {"--seed", "N", "Choose other random or Sobol starts"},
        {"--time-limit", "SECONDS", "Stop then, and print what was found"},
        {"--prove", "", "Also try to prove that the box holds no other root"},
        {"--backend", "NAME", choices<Backend>()},
        {"--device", "N", "Which GPU, from 0"},
        {"--threads", "N", "CPU threads; all cores by default"},
        {"--json", "", "Print JSON in place of a table"},
        {"--csv", "FILE", "Write the results as CSV; - is standard output", true},
        {"--save", "FILE", "Save the text and these options as a .rsproj project", true},
    };
}

std::vector<Iteration> listed_iterations(const Arguments& arguments, const Iteration& base) {
    std::vector<Iteration> iterations;
    for (const Method method : listed(arguments, "--method", base.method)) {
        for (const Precision precision : listed(arguments, "--precision", base.precision)) {
            Iteration& iteration = iterations.emplace_back(base);
            iteration.method = method;
            iteration.precision = precision;
        }
    }
    return iterations;
}

void apply_common_flags(const Arguments& arguments, Setup& setup) {
    apply_changes(arguments, setup);

    Options& options = setup.options;
    options.iteration = listed_iterations(arguments, options.iteration).front();
    arguments.read("--tolerance", options.iteration.tolerance, parse_number);
    arguments.read("--max-iterations", options.iteration.max_iterations, parse_int);
    arguments.read("--relaxation", options.iteration.relaxation, parse_number);
    if (arguments.has("--keep-in-box")) options.iteration.keep_in_box = true;

    arguments.read("--sampler", options.sampler, named<Sampler>);
    arguments.read("--starts", options.starts, parse_count);
    arguments.read("--seed", options.seed, parse_count);
    arguments.read("--time-limit", options.time_limit, parse_number);
    if (arguments.has("--prove")) options.prove = true;

    arguments.read("--backend", options.device.backend, named<Backend>);
    arguments.read("--device", options.device.ordinal, parse_int);
    arguments.read("--threads", options.device.threads, parse_int);
    options.validate();
}

Flag at_flag(std::string help) {
    return {"--at", "NAME=VALUE", std::move(help)};
}

void read_at_flag(const Arguments& arguments, const System& system,
                  std::map<std::string, double>& coordinates) {
    const std::vector<std::string> names = coordinate_names(system);
    arguments.each("--at", [&](const std::string& list) {
        for (const std::string& item : split_list(list)) {
            const std::vector<std::string> sides = split_list(item, '=');
            if (sides.size() != 2)
                throw InputError(
                    fmt::format("'{}' is not like x=1.5 or x=1.5,y=2, with decimal points", list));
            coordinates[names[coordinate_named(names, sides[0])]] = parse_number(sides[1]);
        }
    });
}

}  // namespace rootsweep::cli
