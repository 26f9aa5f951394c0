#include "api/named_options.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/errors.hpp"

namespace rootsweep::api {
namespace {

template <class Number>
bool read_all(std::string_view text, Number& value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size();
}

void read(std::string_view text, double& value) {
    if (!read_all(text, value) || !std::isfinite(value)) throw InputError("give a number, such as 1e-8");
}

void read(std::string_view text, bool& value) {
    value = text == "true" || text == "1";
    if (!value && text != "false" && text != "0") throw InputError("give 'true' or 'false'");
}

template <std::integral Whole>
void read(std::string_view text, Whole& value) {
    if (read_all(text, value)) return;
    double real = -1;
    if (!read_all(text, real) || real < 0 || real != std::trunc(real) ||
        real >= static_cast<double>(std::numeric_limits<Whole>::max())) {
        throw InputError("give a whole number, such as 100 or 1e6");
    }
    value = static_cast<Whole>(real);
}

template <class Enum>
requires std::is_enum_v<Enum>
void read(std::string_view text, Enum& value) {
    if (const auto named = from_name<Enum>(text)) {
        value = *named;
        return;
    }
    std::string choices;
    for (const std::string_view name : names_of<Enum>()) choices += fmt::format(" {}", name);
    throw InputError("give one of" + choices);
}

template <class Value>
void read(std::string_view text, std::optional<Value>& value) {
    value.reset();
    if (text != "auto") read(text, value.emplace());
}

struct NamedOption {
    std::string_view name;
    void (*set)(Options&, std::string_view);
};

#define FIELD(member) [](Options& options, std::string_view text) { read(text, options.member); }
constexpr auto table = std::to_array<NamedOption>({
    {"backend", FIELD(device.backend)},
    {"device", FIELD(device.ordinal)},
    {"threads", FIELD(device.threads)},
    {"method", FIELD(iteration.method)},
    {"precision", FIELD(iteration.precision)},
    {"tolerance", FIELD(iteration.tolerance)},
    {"max-iterations", FIELD(iteration.max_iterations)},
    {"relaxation", FIELD(iteration.relaxation)},
    {"keep-in-box", FIELD(iteration.keep_in_box)},
    {"sampler", FIELD(sampler)},
    {"starts", FIELD(starts)},
    {"seed", FIELD(seed)},
    {"time-limit", FIELD(time_limit)},
    {"prove", FIELD(prove)},
});
#undef FIELD

}  // namespace

Options with_option(Options options, std::string_view name, std::string_view value) {
    std::string names;
    for (const NamedOption& option : table) {
        names += fmt::format(" {}", option.name);
        if (option.name != name) continue;
        try {
            option.set(options, value);
            options.validate();
        } catch (const InputError& error) {
            throw InputError(fmt::format("the option '{}' cannot be '{}': {}", name, value, error.what()));
        }
        return options;
    }
    throw InputError(fmt::format("there is no option '{}'. The options are{}", name, names));
}

}  // namespace rootsweep::api
