#include "report/standalone_cuda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "codegen/device_formulas.hpp"
#include "codegen/kernel_text.hpp"
#include "codegen/methods.hpp"
#include "codegen/special_text.hpp"
#include "report/standalone_cuda_text.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

/// Operations in one iteration. A thread holds the whole system, and nvcc needs minutes beyond this.
constexpr double largest_system = 1e5;

bool is_letter(char symbol) {
    return (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z');
}
bool is_name_part(char symbol) {
    return is_letter(symbol) || (symbol >= '0' && symbol <= '9') || symbol == '_';
}

/// The user's text as one line of a comment, which it can neither end nor continue.
std::string commented(std::string text) {
    constexpr std::size_t longest = 400;
    if (text.size() > longest) text.replace(std::min(text.rfind(' ', longest), longest), text.npos, " ...");
    std::replace_if(
        text.begin(), text.end(),
        [](char symbol) { return symbol == '\\' || static_cast<unsigned char>(symbol) < ' '; }, ' ');
    while (text.ends_with("?\?/")) text.pop_back();  // In strict modes, a trigraph for a backslash.
    return "//   " + text + '\n';
}

std::string description(const Problem& problem) {
    const System& system = problem.system();
    std::string text;
    for (const Equation& equation : system.equations) {
        if (equation.part != Part::imaginary) text += commented(equation.text);
    }
    text += "//\n";
    for (std::size_t index = 0; index < system.unknowns.size(); ++index) {
        const Unknown& unknown = system.unknowns[index];
        const char* part = unknown.part == Part::whole ? "" : (unknown.part == Part::real ? "re " : "im ");
        text += commented(fmt::format("x[{}] is {}{}, in [{}, {}]", index, part, unknown.name,
                                      unknown.range.low.value, unknown.range.high.value));
    }
    for (std::size_t index = 0; index < system.parameters.size(); ++index) {
        text += commented(fmt::format("parameters[{}] is {}, by default {}", index,
                                      system.parameters[index].name, problem.parameter_values()[index]));
    }
    return text;
}

std::string spans_text(const Problem& problem) {
    const auto scales = scales_of(problem, {.tolerance = 1}, false);
    std::string text;
    for (std::size_t index = 0; index < scales.size(); ++index) {
        const Unknown& unknown = problem.system().unknowns[index];
        text += fmt::format("        {{{}, {}, {}, {}, {}}},\n", number_text(unknown.range.low.value),
                            number_text(unknown.range.high.value), unknown.range.log, unknown.periodic,
                            number_text(scales[index].negligible_step));
    }
    return text;
}

/// An array needs one element even where there is no parameter.
std::string defaults_text(const Problem& problem) {
    std::string text;
    for (const double value : problem.parameter_values()) {
        text += (text.empty() ? "real(" : ", real(") + number_text(value) + ")";
    }
    return text.empty() ? "0" : text;
}

/// Removes the solver's macros again, so that the user's code and other exported files never meet them.
std::string undefinitions(std::string_view source) {
    constexpr std::string_view directive = "\n#define ";
    std::set<std::string_view> names;
    for (std::size_t at = 0; (at = source.find(directive, at)) != source.npos;) {
        at += directive.size();
        names.insert(source.substr(at, source.find_first_of("( \n", at) - at));
    }
    std::string text;
    for (const std::string_view name : names) text += fmt::format("#undef {}\n", name);
    return text;
}

}  // namespace

std::string solver_name_for(const std::string& path) {
    const std::string file = path.substr(path.rfind('/') + 1);
    std::string name;
    for (const char symbol : file.substr(0, file.rfind('.'))) {
        const char kept = is_name_part(symbol) ? symbol : '_';
        if (name.empty() ? is_letter(kept) : kept != '_' || name.back() != '_') name += kept;
    }
    if (name.ends_with('_')) name.pop_back();
    return name.empty() ? StandaloneOptions().name : name;
}

std::string standalone_cuda(const Problem& problem, const Iteration& iteration,
                            const StandaloneOptions& options) {
    const std::string& name = options.name;
    if (name.empty() || !is_letter(name.front()) || !std::all_of(name.begin(), name.end(), is_name_part)) {
        throw InputError(
            fmt::format("'{}' cannot start a C++ name. Use a letter, then letters, digits or _", name));
    }
    const Method method = with_method_chosen(iteration, problem, Method::newton).method;
    if (method == Method::flow) throw InputError("a flow cannot be exported. Choose a solver's method");
    const Lowered lowered = lower(problem, method, iteration.name);
    if (iteration_cost(lowered, method) > largest_system) {
        throw InputError(
            "this system is too large to solve in one CUDA thread. Call it through the library instead");
    }
    const bool single = iteration.precision == Precision::single;
    const bool mixed = iteration.precision == Precision::mixed;
    const int unknowns = problem.unknown_count();
    const int parameters = static_cast<int>(problem.parameters().size());
    const std::string solver =
        kernel_source_for(problem.system().graph, {traits_of(method).header, "kernel/standalone.hpp"});

    return fmt::format(
        fmt::runtime(standalone_cuda_text), fmt::arg("name", name),
        fmt::arg("description", description(problem)), fmt::arg("method", name_of(method)),
        fmt::arg("method_class", traits_of(method).class_name),
        fmt::arg("precision", name_of(single || mixed ? iteration.precision : Precision::double_)),
        fmt::arg("real", single ? "float" : "double"),
        fmt::arg("iterate", mixed ? "iterate_mixed" : "iterate"), fmt::arg("unknowns", unknowns),
        fmt::arg("parameters", parameters), fmt::arg("defaults", defaults_text(problem)),
        fmt::arg("conditions", problem.conditions().outputs.size()), fmt::arg("spans", spans_text(problem)),
        fmt::arg("tolerance", number_text(tolerance_of(iteration, single))),
        fmt::arg("max_iterations", iteration.max_iterations),
        fmt::arg("relaxation", number_text(iteration.relaxation)),
        fmt::arg("keep_in_box", iteration.keep_in_box), fmt::arg("solver", solver),
        fmt::arg("equations", equations_text(lowered, method)),
        fmt::arg("uniforms_function",
                 tape_function("compute_uniforms", lowered.uniforms, unknowns, parameters)),
        fmt::arg("conditions_function",
                 tape_function("compute_conditions", problem.conditions(), unknowns, parameters)),
        fmt::arg("undefinitions", undefinitions(solver)),
        fmt::arg("main_switch",
                 options.with_main ? "#ifndef " + name + "_NO_MAIN" : "#ifdef " + name + "_MAIN"));
}

}  // namespace rootsweep
