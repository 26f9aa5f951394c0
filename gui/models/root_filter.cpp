#include "gui/models/root_filter.hpp"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

#include "gui/models/text.hpp"
#include "report/root_values.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {
namespace {

/// Values are the same when they differ by less than this share of themselves, or its square of the largest.
constexpr double sameValue = 1e-8;

/// The condition as one more `show` line of the text, so that it may use all that the text defines. The names
/// of `show` values mean nothing there, so each that it uses becomes a parameter.
class Condition {
public:
    Condition(Setup setup, const Problem& problem, QString condition)
        : values_(problem),
          parameters_(problem.parameter_values().begin(), problem.parameter_values().end()) {
        const System& system = problem.system();
        const std::vector<std::string> names = value_names(system);
        QString lines;
        for (std::size_t position = system.unknowns.size(); position < names.size(); ++position) {
            const QRegularExpression name(
                R"((?<![\w.]))" + QRegularExpression::escape(toQt(names[position])) + R"((?![\w(\[]))");
            if (!condition.contains(name)) continue;
            const QString standIn = QString("shown_value_%1").arg(position);
            condition.replace(name, standIn);
            lines += "\nparam " + standIn + " = 0";
            used_.push_back(position);
        }
        if (!condition.contains(QRegularExpression("[<>≤≥≠]|==|!=")) ||
            condition.contains(QRegularExpression("[;#]")))
            throw InputError("write one comparison, such as x > 0 or abs(y) <= 2");
        setup.text += (lines + "\nshow root_is_listed = (" + condition + ") ? 1 : 0").toStdString();
        try {
            const System asked = setup.read("<filter>");
            if (asked.unknowns.size() != system.unknowns.size() ||
                asked.parameters.size() != parameters_.size() + used_.size())
                throw InputError("it holds a name that the text does not");
            tape_ = make_tape(asked.graph, {&asked.shown.back().real, 1});
        } catch (const TextError& error) {
            const std::string& message = error.diagnostic().message;
            throw InputError(
                message.starts_with("no equation uses") ? "it holds a name that the text does not" : message);
        }
    }

    bool holdsAt(const Root& root) {
        std::vector<double> parameters = parameters_;
        const std::span<const double> values = used_.empty() ? std::span<const double>() : values_.at(root);
        for (const std::size_t position : used_) parameters.push_back(values[position]);
        return Evaluator(tape_)(root.x, parameters)[0] == 1;
    }

private:
    RootValues values_;
    std::vector<double> parameters_;
    std::vector<std::size_t> used_;  // Positions among the values.
    Tape tape_;
};

}  // namespace

std::vector<int> passingRoots(const Setup& setup, const Problem& problem, const std::vector<Root>& roots,
                              const RootFilter& filter, const Stop& stop) {
    std::optional<Condition> condition;
    if (!trimmed(filter.where).empty()) condition.emplace(setup, problem, toQt(filter.where));
    std::optional<StabilityAnalyser> analyse;
    if (filter.stable_only && has_dynamics(problem.system())) analyse.emplace(problem);
    std::vector<int> passing;
    for (int position = 0; position < std::ssize(roots); ++position) {
        if (stop.requested()) throw Cancelled();
        const Root& root = roots[position];
        if (analyse) {
            const std::optional<Spectrum> spectrum =
                (*analyse)(root.x, problem.parameter_values(), root.status);
            if (!spectrum || spectrum->stability != Stability::stable) continue;
        }
        if (!condition || condition->holdsAt(root)) passing.push_back(position);
    }
    return passing;
}

std::vector<RootGroup> groupRoots(const Problem& problem, const std::vector<Root>& roots,
                                  const std::string& name, std::vector<int>& order, const Stop& stop) {
    const std::vector<std::string> names = value_names(problem.system());
    const std::size_t which = std::ranges::find(names, name) - names.begin();
    if (which == names.size()) return {};
    RootValues valuesOf(problem);
    std::vector<std::pair<double, int>> rows;  // Each row's value, and the row. Undefined ones come last.
    double largest = 0;
    for (const int position : order) {
        if (stop.requested()) throw Cancelled();
        const double value = valuesOf.at(roots[position])[which];
        rows.emplace_back(std::isfinite(value) ? value : HUGE_VAL, rows.size());
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
    std::ranges::sort(rows);
    std::vector<RootGroup> groups;
    for (int row = 0; row < std::ssize(rows); ++row) {
        const double value = rows[row].first;
        const bool joins = row > 0 && (value == groups.back().value ||
                                       value - groups.back().value <=
                                           sameValue * (std::abs(groups.back().value) + sameValue * largest));
        if (!joins) groups.push_back({row, 0, value});
        ++groups.back().size;
    }
    for (const RootGroup& group : groups)
        std::ranges::sort(std::span(rows).subspan(group.firstRow, group.size), {},
                          &std::pair<double, int>::second);
    const std::vector<int> before = order;
    std::ranges::transform(rows, order.begin(), [&before](const auto& row) { return before[row.second]; });
    return groups;
}

}  // namespace rootsweep::gui
