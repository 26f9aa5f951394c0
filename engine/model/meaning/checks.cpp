#include "model/meaning/checks.hpp"

#include <algorithm>
#include <array>
#include <map>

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
            } else if (!is_last && builtin && builtin->is_reserved && builtin->name == part &&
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

void check_undeclared(Names& names, Source& source) {
    std::map<std::string, std::ptrdiff_t> commas_of;
    std::string list;
    int count = 0;
    for (const Element& element : names.elements()) {
        if (element.clause || element.role != Element::Role::unknown) continue;
        if (const std::string other = other_reading(element.name, names); !other.empty()) {
            fail(element.span, "'{0}' could be one name or {1}. Write {1}, or declare it with 'var {0}'",
                 element.name, other);
        }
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
        if (element.name == "i" || element.name == "j") {
            source.note(
                "imaginary", element.span,
                fmt::format("'{}' is no imaginary unit here: that needs a 'complex' unknown", element.name));
        }
        list += (count++ == 0 ? "" : ", ") + element.name;
    }
    if (count == 1)
        source.note("undeclared", {}, list + " is not declared, so it is an unknown in [-10, 10]");
    if (count > 1)
        source.note("undeclared", {}, list + " are not declared, so they are unknowns in [-10, 10]");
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

void check_unknowns_are_used(const System& system, const Program& program, Names& names,
                             const Source& source) {
    std::vector<NodeId> residuals;
    for (const Equation& equation : system.equations) residuals.push_back(equation.residual);
    std::vector<bool> is_used(system.unknowns.size());
    for (const NodeId id : system.graph.reachable(residuals)) {
        if (system.graph[id].op != Op::unknown) continue;
        const int position = system.graph[id].immediate;
        is_used[position - (system.unknowns[position].part == Part::imaginary)] = true;
    }
    for (int position = 0; position < std::ssize(is_used); ++position) {
        const Unknown& unknown = system.unknowns[position];
        if (is_used[position] || unknown.part == Part::imaginary) continue;
        for (const Token& number : program.numbers_with_exponents()) {
            if (name_in_exponent(number) != unknown.name) continue;
            fail(number.span, "no equation uses the unknown '{}': {}", unknown.name,
                 exponent_message(number, source));
        }
        fail(names.find(unknown.name)->span,
             "no equation uses the unknown '{}', so any value would do. Use it in an equation, remove it, or "
             "give it a value with 'param'",
             unknown.name);
    }
}

/// Only a note: a system with an unknown e may well hold 1e-14 too.
void note_exponents(const Program& program, Names& names, Source& source) {
    std::string noted;
    for (const Token& number : program.numbers_with_exponents()) {
        const std::string name = name_in_exponent(number);
        if (noted.find(name.front()) != std::string::npos || !names.find(name)) continue;
        noted += name.front();
        source.note("exponent", number.span, exponent_message(number, source));
    }
}

}  // namespace

void check_system(const System& system, const Program& program, Declarer& declarer, Source& source) {
    declarer.overrides().check_all_taken(declarer.names());
    if (system.equations.empty()) fail({}, "there is no equation. Write one, such as x^2 = 2");
    if (system.unknowns.empty())
        fail({},
             "there is no unknown to solve for. Use a new name in an equation, or declare one with 'var'");
    check_undeclared(declarer.names(), source);
    check_unknowns_are_used(system, program, declarer.names(), source);
    note_exponents(program, declarer.names(), source);
}

}  // namespace rootsweep::language
