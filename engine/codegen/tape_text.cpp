#include "codegen/tape_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "codegen/tape_program.hpp"

namespace rootsweep {
namespace {

/// Adds the array's definition to `text`, and returns its name.
template <class Values>
std::string define_array(std::string& text, std::string_view type, const Values& values) {
    std::string name = fmt::format("array{}", text.size());
    text += fmt::format("constexpr {} {}[] = {{{}{}{{}}}};\n", type, name, fmt::join(values, ","),
                        values.empty() ? "" : ",");
    return name;
}

/// Hexadecimal keeps a large whole number from being read as an integer.
std::string define_numbers(std::string& text, const std::vector<double>& values, bool in_floats) {
    std::vector<std::string> spelled;
    spelled.reserve(values.size());
    for (const double value : values) spelled.push_back(fmt::format("{:a}{}", value, in_floats ? "f" : ""));
    return define_array(text, in_floats ? "float" : "double", spelled);
}

std::string define_routine(std::string& text, const TapeProgram::Routine& routine, bool in_floats) {
    std::vector<std::string> instructions;
    instructions.reserve(routine.instructions.size());
    for (const auto& [target, a, b, c] : routine.instructions)
        instructions.push_back(fmt::format("{{{},{},{},{}}}", target, a, b, c));
    const std::array members{define_array(text, "Instruction", instructions),
                             define_numbers(text, routine.immediates, in_floats),
                             define_array(text, "int", routine.level_ends),
                             std::to_string(routine.level_ends.size()),
                             define_numbers(text, routine.weights, in_floats),
                             define_array(text, "u32", routine.sources),
                             std::to_string(routine.entry_terms)};
    return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

std::string taped_equations_text(const Lowered& lowered, bool in_floats) {
    // The workspace is on the stack, at up to 64 bytes a place.
    constexpr int largest_workspace = 24'000;
    constexpr std::size_t most_instructions = 100'000;
    const TapeProgram tape =
        make_tape_program(lowered.without_repeated_columns(), Method::newton, MatrixOrder::by_columns);
    const kernel::WorkspaceMap& map = tape.map;
    if (map.free > largest_workspace || tape.main.instructions.size() > most_instructions) return "";
    std::string text;
    const std::string residuals = define_routine(text, tape.residuals, in_floats);
    const std::string main = define_routine(text, tape.main, in_floats);
    const std::string constants = define_numbers(text, tape.constants, in_floats);
    const std::array places{map.unknowns, map.equations, map.stride,         map.outputs, map.inputs,
                            map.uniforms, map.constants, map.constant_count, map.free,    map.size};
    text += fmt::format(R"(struct Data {{
    static constexpr bool is_complex = {};
    static constexpr TapeData<{}> tape{{.map = {{{}}}, .residuals = {}, .main = {}, .constants = {}}};
}};
using Equations = TapedEquations<Data>;
)",
                        lowered.is_analytic, in_floats ? "float" : "double", fmt::join(places, ", "),
                        residuals, main, constants);
    return text;
}

}  // namespace rootsweep
