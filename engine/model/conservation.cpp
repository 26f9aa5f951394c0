#include "model/conservation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "expr/algebra.hpp"
#include "expr/derivative.hpp"
#include "model/initial_values.hpp"
#include "model/print.hpp"

namespace rootsweep {
namespace {

using Rows = std::vector<int>;

/// In operations on small terms: some tenths of a second.
constexpr std::size_t most_work = 1'000'000;
/// More take seconds just to be multiplied out.
constexpr std::size_t most_equations_searched = 5000;

struct Exhausted {};

/// a times b to the given power.
Monomial product(Monomial a, const Monomial& b, int power = 1) {
    for (const auto& [atom, exponent] : b) {
        if ((a[atom] += power * exponent) == 0) a.erase(atom);
    }
    return a;
}

/// A weighted sum of equations that vanishes identically.
struct Dependence {
    int row = 0;  ///< The last of them, which has the weight 1 and so follows from the others.
    /// Linear in one atom for each equation: the unknown of a rate, and otherwise -1 - its row.
    Form weights;
};

/// Gaussian elimination on the equations, multiplied out. It divides only by numbers and by *units*:
/// parameters that the equations divide by themselves, such as a compartment's volume. So a dependence holds
/// at all values of the parameters.
class Elimination {
public:
    explicit Elimination(System& system) : system_(system) {
        std::vector<NodeId> residuals;
        for (const Equation& equation : system.equations) residuals.push_back(equation.residual);
        // Atoms are numbered as they come, and sums are printed in that order.
        for (int unknown = 0; unknown < std::ssize(system.unknowns); ++unknown) atom_of(unknown);
        equations_ = algebra_.forms_of(make_tape(system.graph, residuals));
        for (const Form& equation : equations_) {
            for (const auto& [monomial, coefficient] : equation) {
                for (const auto& [atom, power] : monomial) {
                    if (power < 0 && algebra_.node_of(atom).op == Op::parameter) units_.insert(atom);
                }
            }
        }
    }

    std::vector<Dependence> dependences(const Rows& rows);
    /// From now on, a dependence need hold only where the linear ones among these equations do.
    void assume(const Rows& rows);
    /// Whether the assumed equations fix the value of this sum of unknowns.
    bool is_fixed(const Form& sum) {
        return std::ranges::none_of(simplified(sum), [&](const auto& term) { return varies(term.first); });
    }
    /// Another basis of the same laws, with fewer minus signs and terms.
    std::vector<Form> tidied(const std::vector<Dependence>& dependences);
    ConservedQuantity quantity_of(const Form& law);

private:
    struct Pivot {
        Monomial monomial;
        Form equation;
        Form weights;
    };

    Monomial without_units(Monomial monomial) const {
        std::erase_if(monomial, [&](const auto& factor) { return units_.contains(factor.first); });
        return monomial;
    }
    int atom_of(int unknown) {
        return algebra_.atom({.op = Op::unknown, .immediate = unknown}).begin()->first.begin()->first;
    }
    bool may_vary(int atom) const {
        const Op op = algebra_.node_of(atom).op;
        return op != Op::parameter && op != Op::pi;
    }
    bool varies(const Monomial& monomial) const {
        return std::ranges::any_of(monomial, [&](const auto& factor) { return may_vary(factor.first); });
    }
    void spend(std::size_t work) {
        if ((work_ += work) > most_work) throw Exhausted();
    }
    /// sum += coefficient * monomial * addend.
    void add(Form& sum, const Form& addend, const mpq_class& coefficient, const Monomial& monomial) {
        Form scaled;
        for (const auto& [atoms, factor] : addend) {
            scaled.emplace(product(atoms, monomial), factor);
            spend(1 + mpz_size(factor.get_num_mpz_t()) * mpz_size(coefficient.get_num_mpz_t()));
        }
        sum = plus(std::move(sum), coefficient, scaled);
    }
    /// Subtracts the multiple of the pivot's equation that removes the term at `monomial`.
    void cancel(Pivot& row, const Monomial& monomial, const Pivot& pivot) {
        const mpq_class coefficient = -row.equation.at(monomial) / pivot.equation.at(pivot.monomial);
        const Monomial factor = product(monomial, pivot.monomial, -1);
        add(row.equation, pivot.equation, coefficient, factor);
        add(row.weights, pivot.weights, coefficient, factor);
    }
    Form simplified(Form form);

    System& system_;
    Algebra algebra_;
    std::vector<Form> equations_;
    std::set<int> units_;
    std::vector<Pivot> assumed_;
    std::size_t work_ = 0;
};

/// With one unknown of each assumed equation replaced by the rest of it.
Form Elimination::simplified(Form form) {
    Pivot row{.equation = std::move(form)};
    for (const Pivot& total : assumed_) {
        const int unknown = without_units(total.monomial).begin()->first;
        const auto holds_it = [&](const auto& term) {
            return std::ranges::any_of(term.first,
                                       [&](auto f) { return f.first == unknown && f.second > 0; });
        };
        for (auto term = row.equation.begin();
             (term = std::ranges::find_if(row.equation, holds_it)) != row.equation.end();) {
            cancel(row, Monomial(term->first), total);
        }
    }
    return std::move(row.equation);
}

void Elimination::assume(const Rows& rows) {
    for (const int row : rows) {
        Pivot total{.equation = simplified(equations_[row])};
        std::map<int, int> terms_with;
        bool is_linear = true;
        for (const auto& [monomial, coefficient] : total.equation) {
            int degree = 0;
            for (const auto& [atom, power] : monomial) {
                if (!may_vary(atom)) continue;
                degree += algebra_.node_of(atom).op == Op::unknown && power == 1 ? 1 : 2;
                ++terms_with[atom];
            }
            is_linear = is_linear && degree <= 1;
        }
        for (const auto& [monomial, coefficient] : total.equation) {
            const Monomial rest = without_units(monomial);
            if (rest.size() == 1 && terms_with[rest.begin()->first] == 1) total.monomial = monomial;
        }
        if (is_linear && !total.monomial.empty()) assumed_.push_back(std::move(total));
    }
}

std::vector<Dependence> Elimination::dependences(const Rows& rows) {
    std::map<Monomial, int> occurrences;
    for (const int row : rows) {
        for (const auto& term : equations_[row]) ++occurrences[without_units(term.first)];
    }
    std::vector<Pivot> pivots;
    // A pivot cancels the terms that differ from it by units, unless its own equation has several such.
    std::map<Monomial, std::size_t> loose, exact;
    std::vector<Dependence> found;
    for (const int position : rows) {
        const std::optional<int> unknown = system_.equations[position].rate_of;
        Pivot row{.equation = simplified(equations_[position]),
                  .weights = {{Monomial{{unknown ? atom_of(*unknown) : -1 - position, 1}}, 1}}};
        for (std::size_t next = 0; next < pivots.size();) {
            std::pair<std::size_t, Monomial> first{pivots.size(), {}};
            const auto consider = [&](const auto& index, const Monomial& key, const Monomial& monomial) {
                const auto entry = index.find(key);
                if (entry != index.end() && entry->second >= next && entry->second < first.first)
                    first = {entry->second, monomial};
            };
            for (const auto& term : row.equation) {
                consider(loose, without_units(term.first), term.first);
                consider(exact, term.first, term.first);
            }
            spend(row.equation.size());
            if ((next = first.first) < pivots.size()) cancel(row, first.second, pivots[next]);
        }
        if (row.equation.empty()) {
            found.push_back({position, std::move(row.weights)});
            continue;
        }
        // The rarest term keeps the other equations sparse.
        std::map<Monomial, int> alike;
        for (const auto& term : row.equation) ++alike[without_units(term.first)];
        row.monomial = std::ranges::min_element(row.equation, {}, [&](const auto& term) {
                           const Monomial key = without_units(term.first);
                           return std::pair(alike[key] > 1, occurrences[key]);
                       })->first;
        const Monomial key = without_units(row.monomial);
        (alike[key] == 1 ? loose[key] : exact[row.monomial]) = pivots.size();
        pivots.push_back(std::move(row));
    }
    return found;
}

std::vector<Form> Elimination::tidied(const std::vector<Dependence>& dependences) {
    constexpr std::size_t most_tidied = 24;
    const auto negatives = [](const Form& law) -> std::size_t {
        return std::ranges::count_if(law, [](const auto& term) { return term.second < 0; });
    };
    const auto clumsiness = [&](const Form& law) {
        return std::pair(std::min(negatives(law), law.size() - negatives(law)), law.size());
    };
    std::vector<Form> laws;
    laws.reserve(dependences.size());
    for (const Dependence& dependence : dependences) laws.push_back(dependence.weights);
    const auto improve = [&](Form& law, const Form& other) {
        for (const auto& [monomial, coefficient] : other) {
            const Monomial unknown = without_units(monomial);
            const auto shared =
                std::ranges::find(law, unknown, [&](const auto& term) { return without_units(term.first); });
            if (shared == law.end()) continue;
            Form sum = law;
            add(sum, other, -shared->second / coefficient, product(shared->first, monomial, -1));
            if (clumsiness(sum) >= clumsiness(law)) continue;
            law = std::move(sum);
            return true;
        }
        return false;
    };
    for (bool improved = laws.size() <= most_tidied; std::exchange(improved, false);) {
        for (Form& law : laws) {
            for (const Form& other : laws) improved = (&law != &other && improve(law, other)) || improved;
        }
    }
    for (Form& law : laws) {
        mpq_class least = abs(law.begin()->second);
        Monomial denominator;
        for (const auto& [monomial, weight] : law) {
            least = std::min<mpq_class>(least, abs(weight));
            for (const auto& [atom, power] : monomial) {
                if (power < 0) denominator[atom] = std::max(denominator[atom], -power);
            }
        }
        const mpq_class factor = (2 * negatives(law) > law.size() ? -1 : 1) / least;
        add(law, std::exchange(law, {}), factor, denominator);
    }
    return laws;
}

ConservedQuantity Elimination::quantity_of(const Form& law) {
    Graph& graph = system_.graph;
    std::vector<std::pair<Monomial, mpq_class>> terms(law.begin(), law.end());
    std::stable_partition(terms.begin(), terms.end(), [](const auto& term) { return term.second > 0; });
    ConservedQuantity quantity;
    NodeId sum = graph.number(0);
    for (const auto& [monomial, weight] : terms) {
        const mpq_class size = abs(weight);
        NodeId term = graph.apply(Op::divide, graph.decimal(weight.get_num().get_str()),
                                  graph.decimal(weight.get_den().get_str()));
        std::vector<std::string> factors(size == 1 ? 0 : 1, size.get_str());
        // The unknown has the lowest number, and is written last.
        for (auto factor = monomial.rbegin(); factor != monomial.rend(); ++factor) {
            const NodeId node =
                graph.integer_power(graph.add(algebra_.node_of(factor->first)), factor->second);
            term = graph.apply(Op::multiply, term, node);
            factors.push_back(print_expression(system_, node));
        }
        sum = graph.apply(Op::add, sum, term);
        quantity.text += weight < 0 ? " - " : quantity.text.empty() ? "" : " + ";
        quantity.text += fmt::format("{}", fmt::join(factors, "*"));
    }
    for (const NodeId id : graph.reachable({&sum, 1})) {
        if (graph[id].op != Op::unknown) continue;
        const int unknown = graph[id].immediate;
        quantity.weights.emplace_back(unknown, derivative(graph, sum, id));
    }
    return quantity;
}

/// Whether each complex equation stays or goes as a whole.
bool keeps_pairs(const System& system, const std::set<int>& dropped) {
    return std::ranges::all_of(dropped, [&](int row) {
        const Part part = system.equations[row].part;
        return part == Part::whole || dropped.contains(part == Part::real ? row + 1 : row - 1);
    });
}

/// An equation that goes may be undefined where those that stay are not. One of them then takes on its
/// domain, so that no root is gained.
void drop(System& system, const std::set<int>& dropped) {
    Graph& graph = system.graph;
    system.written_equations = std::exchange(system.equations, {});
    std::vector<NodeId> residuals;
    for (int row = 0; row < std::ssize(system.written_equations); ++row) {
        if (dropped.contains(row)) continue;
        residuals.push_back(system.equations.emplace_back(system.written_equations[row]).residual);
    }
    const std::vector<NodeId> kept = graph.reachable(residuals);
    const auto may_narrow_domain = [&](NodeId id) {
        return graph[id].args[0] != no_node && !is_total(graph[id]) && !std::ranges::binary_search(kept, id);
    };
    for (const int row : dropped) {
        const NodeId residual = system.written_equations[row].residual;
        if (std::ranges::none_of(graph.reachable({&residual, 1}), may_narrow_domain)) continue;
        NodeId& host = system.equations.front().residual;
        host = graph.apply(Op::where_defined, host, residual);
    }
}

/// The totals are the equations that hold only unknowns with rates.
void match_totals(System& system) {
    std::vector<bool> has_rate(system.unknowns.size());
    for (const Equation& equation : system.written_equations) {
        if (equation.rate_of) has_rate[*equation.rate_of] = true;
    }
    const auto lacks_rate = [&](NodeId id) {
        return system.graph[id].op == Op::unknown && !has_rate[system.graph[id].immediate];
    };
    Rows totals;
    for (int row = 0; row < std::ssize(system.equations); ++row) {
        const Equation& equation = system.equations[row];
        if (!equation.rate_of &&
            std::ranges::none_of(system.graph.reachable({&equation.residual, 1}), lacks_rate))
            totals.push_back(row);
    }
    for (std::size_t k = 0; k < totals.size() && totals.size() == system.conserved.size(); ++k)
        system.conserved[k].total = totals[k];
}

std::string conserved_text(const System& system) {
    constexpr std::size_t most_named = 12;
    const std::size_t count = system.conserved.size();
    std::string text = "the rates conserve ";
    for (std::size_t k = 0; k < std::min(count, most_named); ++k)
        text += (k == 0 ? "" : k + 1 == count ? " and " : ", ") + system.conserved[k].text;
    return count > most_named ? text + fmt::format(" and {} more sums", count - most_named) : text;
}

std::string reduction_note(const System& system, const std::set<int>& dropped) {
    std::set<int> lines;
    for (const int row : dropped) lines.insert(system.written_equations[row].line);
    const std::string place = fmt::format("line{} {}", lines.size() > 1 ? "s" : "", fmt::join(lines, ", "));
    std::string left_out =
        dropped.size() == 1 ? fmt::format("an equation in {} follows from the others, and is left out", place)
                            : fmt::format("{} equations in {} follow from the others, and are left out",
                                          dropped.size(), place);
    if (system.conserved.empty()) return left_out;
    return fmt::format("{}. So {}. Stability is that at fixed totals", conserved_text(system), left_out);
}

std::string missing_totals_note(const System& system, std::size_t missing) {
    const std::size_t count = system.conserved.size();
    if (missing < count) {
        return fmt::format(
            "{}. Steady states are isolated only when all {} totals are given, and {} {} missing",
            conserved_text(system), count, missing, missing == 1 ? "is" : "are");
    }
    if (has_initial_values(system))
        return conserved_text(system) +
               ", so steady states come in families. To pick one, give each of these an initial value";
    return fmt::format("{}, so steady states come in families. To pick one, give {}, as in: {} = 1",
                       conserved_text(system), count == 1 ? "the total" : "each total",
                       system.conserved.front().text);
}

/// Without rates, only the same pattern is reduced: balances that depend on each other, and as many further
/// equations. Other systems with equations to spare keep their least-squares minima.
bool has_totals(const std::vector<Dependence>& repeats, std::size_t equations) {
    std::set<int> involved;
    for (const Dependence& repeat : repeats) {
        for (const auto& term : repeat.weights) involved.insert(term.first.begin()->first);
    }
    return equations - involved.size() >= repeats.size();
}

/// The totals are the last equations.
void apply_implied_totals(System& system, const std::set<int>& dropped) {
    drop(system, dropped);
    int row = static_cast<int>(system.equations.size() - system.conserved.size());
    for (ConservedQuantity& quantity : system.conserved) quantity.total = row++;
    bound_species_by_totals(system);
    constexpr std::size_t longest_list = 200;
    std::string sums = conserved_text(system);
    if (sums.size() > longest_list) sums = "the rates conserve " + counted(system.conserved.size(), "sum");
    system.notes.push_back(
        sums + ". Steady states and their stability are those at the totals of the initial values");
}

void find_and_apply(System& system, const Rows& rates, const Rows& others, int spare) {
    Elimination elimination(system);
    const std::vector<Dependence> repeats = elimination.dependences(spare > 0 ? others : Rows());
    std::vector<Dependence> laws = elimination.dependences(rates);
    const int totals = spare - static_cast<int>(repeats.size());
    if (totals > std::ssize(laws) && !rates.empty()) {
        // With births and deaths, or in replicator equations, the rates balance only at the given total.
        elimination.assume(others);
        std::vector<Dependence> more = elimination.dependences(rates);
        const auto is_fixed = [&](const Dependence& law) { return elimination.is_fixed(law.weights); };
        if (std::ssize(more) == totals && std::ranges::all_of(more, is_fixed)) laws = std::move(more);
    }
    if (!rates.empty() && laws.size() == rates.size() && !has_initial_values(system)) return;
    for (const Form& law : elimination.tidied(laws)) system.conserved.push_back(elimination.quantity_of(law));
    std::set<int> dropped;
    for (const Dependence& law : laws) dropped.insert(law.row);
    if (spare == 0 && !laws.empty() && keeps_pairs(system, dropped) && add_implied_totals(system))
        return apply_implied_totals(system, dropped);
    if (totals < std::ssize(laws) && !laws.empty())
        system.notes.push_back(missing_totals_note(system, laws.size() - std::max(totals, 0)));

    for (const Dependence& repeat : repeats) dropped.insert(repeat.row);
    if (spare <= 0 || std::ssize(dropped) != spare || !keeps_pairs(system, dropped)) return;
    if (rates.empty() && !has_totals(repeats, others.size())) return;
    drop(system, dropped);
    match_totals(system);
    system.notes.push_back(reduction_note(system, dropped));
}

}  // namespace

void apply_conservation_laws(System& system) {
    Rows rates, others;
    for (int row = 0; row < std::ssize(system.equations); ++row)
        (system.equations[row].rate_of ? rates : others).push_back(row);
    const int spare = static_cast<int>(std::ssize(system.equations) - std::ssize(system.unknowns));
    // Each equation that goes needs a total, so there can be no more to spare than there are unknowns.
    if (rates.size() < 2 && (spare <= 0 || spare > std::ssize(system.unknowns))) return;
    try {
        if (system.equations.size() > most_equations_searched) throw Exhausted();
        find_and_apply(system, rates, others, spare);
    } catch (const Exhausted&) {
        if ((spare > 0 || has_initial_values(system)) && !rates.empty())
            system.notes.emplace_back("the rates are too long to be searched for conservation laws");
    }
}

}  // namespace rootsweep
