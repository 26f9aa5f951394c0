#include "task/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/json.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep {
namespace {

/// Removes the changes to the name that `change` is about, and says whether there was one.
bool withdraw(std::vector<std::string>& changes, const std::string& change) {
    return std::erase_if(changes, [&](const std::string& old) { return name_in(old) == name_in(change); }) >
           0;
}

/// A list is an option given several times, and {"a": 1} is a=1.
std::vector<std::string> texts_of(const Json& value) {
    std::vector<std::string> texts;
    for (const auto& item : value.items())
        texts.push_back((value.is_object() ? item.key() + '=' : "") + scalar_text(item.value()));
    return texts;
}

}  // namespace

void Arguments::each(std::string_view name, const std::function<void(const std::string&)>& use) const {
    try {
        if (has(name)) std::ranges::for_each(values_.find(name)->second, use);
    } catch (const InputError& error) {
        throw InputError(fmt::format("--{}: {}", name, error.what()));
    }
}

void Arguments::apply(const Field& field) const {
    if (field.is_list() && has(field.name)) std::get<std::vector<std::string>*>(field.target)->clear();
    each(field.name, [&field](const std::string& value) {
        if (field.role == Field::Role::output && value.empty())
            throw InputError("it needs the name of a file");
        field.set(std::holds_alternative<Choice>(field.target) ? split_list(value).front() : value);
    });
}

void Arguments::apply(Setup& setup) const {
    apply_changes(setup);
    each("allow", [&](const std::string& place) { setup.files.allowed.push_back(place); });
    for (const Field& field : fields_of(setup)) {
        if (!field.is_list()) apply(field);
    }
    if (Iteration& iteration = setup.options.iteration; iteration.name.find(':') != std::string::npos)
        iteration = with_method(iteration, std::string(iteration.name));
    setup.options.validate();
}

void Arguments::require_common() const {
    Setup setup;
    const Fields common = rows_of(setup);
    for (const auto& [name, values] : values_) {
        if (find_field(common, name) == nullptr)
            throw InputError(fmt::format(
                "'{}' is not among the common options. 'rootsweep solve --help' lists them", name));
    }
}

/// Each replaces what a project says of the same name, and leaves the rest.
void Arguments::apply_changes(Setup& setup) const {
    std::vector<std::string> fix;
    std::vector<std::string> free;
    each("set", [&](const std::string& change) {
        withdraw(setup.set, change);
        setup.set.push_back(change);
    });
    each("fix", [&](const std::string& change) {
        withdraw(setup.fix, change);
        (withdraw(setup.free, change) ? setup.set : fix).push_back(change);
    });
    each("free", [&](const std::string& name) {
        withdraw(setup.free, name);
        if (!withdraw(setup.fix, name)) free.push_back(name);
    });
    setup.fix.insert(setup.fix.end(), fix.begin(), fix.end());
    setup.free.insert(setup.free.end(), free.begin(), free.end());
}

std::pair<std::string, Arguments> read_json_request(std::string_view text) {
    std::string command;
    Arguments arguments;
    try {
        const Json json = parse_json(text);
        read_member(json, "command", command);
        if (command.empty()) throw InputError(R"(it names no command. Write it like {"command": "solve"})");
        for (const auto& member : json.items()) {
            std::string name = member.key() == "color" ? "colour" : member.key();
            std::ranges::replace(name, '_', '-');
            if (name == "command" || name == "json") continue;
            with_member(json, member.key(), [&](const Json& value) {
                std::vector<std::string> texts = texts_of(value);
                // The command line writes these lists with commas, and lets a repeat replace them.
                if (name == "method" || name == "precision" || name == "axes")
                    texts = {fmt::to_string(fmt::join(texts, ","))};
                for (std::string& item : texts) arguments.add(name, std::move(item));
            });
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("bad request: {}", error.what()));
    }
    return {command, arguments};
}

}  // namespace rootsweep
