#include "language/meaning/checks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "model/constants.hpp"
#include "model/events.hpp"

namespace rootsweep::language {
namespace {

/// `name` as a product of other names, "x*y" for xy, or as a call, "sin(x)" for sinx. Empty if it is neither.
std::string other_reading(const std::string& name, Names& names) {
    std::vector<std::string> from(name.size() + 1);  // How the rest reads from each position on.
    for (std::size_t begin = name.size(); begin-- > 0;) {
        for (std::size_t end = name.size() - (begin == 0); end > begin && from[begin].empty(); --end) {
            const bool is_last = end == name.size();
            if (!is_last && from[end].empty()) continue;
            const std::string part = name.substr(begin, end - begin);
            const Builtin* builtin = find_builtin(part);
            if (names.find(part) || part == "pi") {
                from[begin] = is_last ? part : part + "*" + from[end];
            } else if (!is_last && builtin && builtin->name == part &&
                       builtin->form == Builtin::Form::primitive && builtin->most_arguments == 1) {
                from[begin] = part + "(" + from[end] + ")";
            }
        }
    }
    return from.front();
}

/// Another name that prints the same as `name`, or nearly so. Empty if there is none.
std::string look_alike(const std::string& name, Names& names) {
    // Micro and mu, ohm and omega, the two phis and the two epsilons: keyboards and papers differ in these.
    constexpr std::array<std::string_view, 8> twins{"\u00B5", "\u03BC", "\u2126", "\u03A9",
                                                    "\u03D5", "\u03C6", "\u03F5", "\u03B5"};
    for (std::size_t twin = 0; twin < twins.size(); ++twin) {
        const std::size_t at = name.find(twins[twin]);
        if (at == std::string::npos) continue;
        std::string other = name;
        if (names.find(other.replace(at, twins[twin].size(), twins[twin ^ 1U]))) return other;
    }
    return "";
}

bool is_constant(const System& system, const Element& element) {
    return element.role != Element::Role::unknown ||
           constant_of(system, system.graph[element.value.re].immediate);
}

/// `xy` beside x and y is refused, unless a line defines it. But `xy = 2` by itself defines nothing that is
/// used.
void check_is_one_name(const System& system, const Element& element, Names& names, const Settings& settings,
                       Source& source) {
    const std::string other = other_reading(element.name, names);
    if (other.empty()) return;
    const auto setting = std::ranges::find_if(settings.all(), [&](const Setting& candidate) {
        return candidate.name == &element && candidate.is_left;
    });
    if (setting != settings.all().end()) {
        const bool has_unknown_part = std::ranges::any_of(tokenize(other), [&](const Token& part) {
            const Element* factor = names.find(std::string(part.text));
            return factor && !is_constant(system, *factor);
        });
        if (!has_unknown_part || system.equations[setting->equation].text == element.name + " = " + other)
            return;
        if (element.uses > 1) {
            return source.note(
                "one name", element.span,
                fmt::format("'{}' is read as one name, since a line defines it. Write {} if that is meant",
                            element.name, other));
        }
    }
    fail(element.span, "'{0}' could be one name or {1}. Write {1}, or declare it with 'var {0}'",
         element.name, other);
}

/// What an undeclared name most likely stands for, if it is not meant as an unknown. Empty for most names.
std::string_view other_meaning(const std::string& name, const System& system) {
    if (name == "E") return "Euler's number, as in Mathematica and SymPy. For that, write e";
    if (name == "I" || name == "i" || name == "j")
        return "the imaginary unit. For that, write 1i, and declare each complex unknown with 'complex'";
    if (name == "Degree") return "Mathematica's degree. For that, write (pi/180)";
    const auto is_rate = [](const Equation& equation) { return equation.rate_of.has_value(); };
    if (name == "t" && std::ranges::any_of(system.equations, is_rate))
        return "the time. For that, write 'time t' on a line of its own";
    return "";
}

/// A fit or a minimum has any number of unknowns, so there a name's use must show that it is none.
bool is_used_as_constant(const Element& element, const System& system, const Program& program) {
    const Graph& graph = system.graph;
    if (element.name == "E") {
        for (NodeId id = 0; id < graph.size(); ++id) {
            if (graph[id].op == Op::pow && graph[id].args[0] == element.value.re) return true;
        }
        return false;
    }
    return element.name == "Degree" || program.declarations().has_complex;
}

/// Refuses the undeclared name that is likely to blame for an unknown too many.
void check_spare_unknowns(const System& system, const Program& program, Names& names,
                          const Settings& settings, bool asks_for_minima) {
    if (!asks_for_minima && system.equations.size() >= system.unknowns.size()) return;
    const auto is_doubtful = [&](const Element& element) {
        return !element.clause && !is_constant(system, element) &&
               !program.declarations().values.contains(element.name);
    };
    for (const Element& element : names.elements()) {
        if (!is_doubtful(element)) continue;
        const std::string_view meaning = other_meaning(element.name, system);
        const bool has_rate = std::ranges::any_of(system.equations, [&](const Equation& equation) {
            return equation.rate_of == system.graph[element.value.re].immediate;
        });
        if (meaning.empty() || has_rate ||
            (asks_for_minima && !is_used_as_constant(element, system, program)))
            continue;
        fail(element.span, "'{0}' could be one more unknown, or {1}. For an unknown, add the line: var {0}",
             element.name, meaning);
    }
    // A program computes F[1] = ... for its solver to make zero. But y = x^2 is a curve.
    for (const Setting& setting : settings.all()) {
        const Element& element = *setting.name;
        const bool is_coordinate = element.name == "x" || element.name == "y" || element.name == "z";
        if (asks_for_minima || !setting.is_left || element.uses > 1 || is_coordinate || !is_doubtful(element))
            continue;
        const std::string& text = system.equations[setting.equation].text;
        fail(element.span,
             "'{0}' is used nowhere else, so it would be an unknown that can take any value. If it is one, "
             "declare it with 'var'. A rate is written x' = ... If it names a residual, write: {1} = 0",
             element.name, shortened(text.substr(std::min(text.find('=') + 2, text.size())), 200));
    }
}

void check_undeclared(const System& system, Names& names, const Settings& settings, Source& source) {
    std::map<std::string, std::ptrdiff_t> commas_of;
    std::string list;
    std::string set_names;
    constexpr int most_listed = 16;
    int count = 0;
    for (const Element& element : names.elements()) {
        if (element.clause || element.role != Element::Role::unknown) continue;
        // A reaction or an initial value says what a name is, as a declaration does: ES is no product.
        const Unknown& unknown = system.unknowns[system.graph[element.value.re].immediate];
        if (unknown.is_species || unknown.has_initial_value) continue;
        check_is_one_name(system, element, names, settings, source);
        const std::string family = element.name.substr(0, element.name.find('['));
        const auto commas = std::count(element.name.begin(), element.name.end(), ',');
        if (family != element.name && commas_of.try_emplace(family, commas).first->second != commas) {
            fail(element.span,
                 "'{}' is used with different numbers of indices. Give each the same, or rename one", family);
        }
        if (family != element.name && names.find(family)) {
            fail(element.span,
                 "'{0}' is used both with and without an index. Rename one, or for a product write {0}*(...)",
                 family);
        }
        if (const std::string other = look_alike(element.name, names); !other.empty()) {
            fail(element.span,
                 "'{0}' looks like '{1}', but is typed with another character. Copy one over the other, or "
                 "declare it with 'var {0}'",
                 element.name, other);
        }
        if (is_constant(system, element)) {
            set_names += (set_names.empty() ? "" : ", ") + element.name;
            continue;
        }
        if (count++ < most_listed) list += (list.empty() ? "" : ", ") + element.name;
    }
    if (count > most_listed) list += fmt::format(" and {} more", count - most_listed);
    if (count == 1)
        source.note("undeclared", {}, list + " is not declared, so it is an unknown with any value");
    if (count > 1)
        source.note("undeclared", {}, list + " are not declared, so they are unknowns with any values");
    if (!set_names.empty())
        source.note("set", {},
                    "set by the text, and listed among the unknowns with that value: " + set_names);
}

/// The name that a number's exponent could be: e in 2e-3, and d3 in 2d3.
std::string name_in_exponent(const Token& number) {
    const std::string_view exponent = number.text.substr(number.text.find_first_of("eEdD"));
    const bool is_signed = exponent[1] < '0' || exponent[1] > '9';
    return std::string(is_signed ? exponent.substr(0, 1) : exponent);
}

std::string exponent_message(const Token& number, const Source& source) {
    const std::size_t mark = number.text.find_first_of("eEdD");
    return fmt::format(
        "'{}' is read as one number, with an exponent, although '{}' is also a name. For a product write "
        "{}*{}",
        source.quote(number.span), name_in_exponent(number), shortened(number.text.substr(0, mark)),
        shortened(number.text.substr(mark)));
}

void check_unknowns_are_used(const System& system, const Program& program, Names& names, const Source& source,
                             std::span<const NodeId> others) {
    std::vector<NodeId> residuals;
    for (const Equation& equation : system.equations) residuals.push_back(equation.residual);
    if (std::ranges::any_of(program.statements(), &Statement::asks_for_minima)) {
        std::ranges::copy(event_values(system), back_inserter(residuals));
        std::ranges::remove_copy(system.start, back_inserter(residuals), no_node);
    }
    residuals.insert(residuals.end(), others.begin(), others.end());
    std::vector<bool> is_used(system.unknowns.size());
    for (const Equation& equation : system.equations) {
        if (equation.rate_of) is_used[*equation.rate_of] = true;  // As an angle that only turns.
    }
    for (const NodeId id : system.graph.reachable(residuals)) {
        if (system.graph[id].op != Op::unknown) continue;
        const int position = system.graph[id].immediate;
        is_used[position - (system.unknowns[position].part == Part::imaginary)] = true;
    }
    for (int position = 0; position < std::ssize(is_used); ++position) {
        const Unknown& unknown = system.unknowns[position];
        if (is_used[position] || unknown.part == Part::imaginary || is_placed(unknown.name)) continue;
        for (const Token& number : program.numbers_with_exponents()) {
            if (name_in_exponent(number) != unknown.name) continue;
            fail(number.span, "no equation uses the unknown '{}': {}", unknown.name,
                 exponent_message(number, source));
        }
        if (unknown.name == "t" && !unknown.declared && !system.time && !system.events.empty())
            fail(names.find("t")->span,
                 "'t' is not declared. For the time, write 'time t' on a line of its own");
        fail(names.find(unknown.name)->span,
             "no equation uses the unknown '{}', so any value would do. Use it in an equation, remove it, or "
             "give it a value with 'param'",
             unknown.name);
    }
}

}  // namespace

void check_system(const System& system, const Program& program, Declarer& declarer, const Settings& settings,
                  Source& source, std::span<const NodeId> others) {
    declarer.overrides().check_all_taken(declarer.names());
    if (program.unused_definition() && system.equations.size() == system.constants.size())
        throw Fault(*program.unused_definition());
    if (system.equations.empty()) fail({}, "there is no equation. Write one, such as x^2 = 2");
    if (system.unknowns.empty())
        fail({},
             "there is no unknown to solve for. Use a new name in an equation, or declare one with 'var'");
    check_undeclared(system, declarer.names(), settings, source);
    check_unknowns_are_used(system, program, declarer.names(), source, others);
    const bool asks_for_minima = std::ranges::any_of(program.statements(), &Statement::asks_for_minima);
    if (program.doubtful_break() && (asks_for_minima || system.equations.size() > system.unknowns.size()))
        throw Fault(*program.doubtful_break());
    check_spare_unknowns(system, program, declarer.names(), settings, asks_for_minima);
}

}  // namespace rootsweep::language
