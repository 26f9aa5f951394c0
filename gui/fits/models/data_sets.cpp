#include "gui/fits/models/data_sets.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "gui/fits/models/fit_text.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/text.hpp"
#include "report/fit_curve.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t mostPointsOfASet = 500'000;
/// A further column of the model that takes no more values than this gives a curve for each.
constexpr std::size_t mostSettings = 12;
constexpr std::size_t mostKindsOfRows = 4;
constexpr std::size_t mostLinesAtOnce = 12;
constexpr int evenSamples = 800;
constexpr int logSamples = 300;
/// A peak that is narrower than the even samples still shows at the rows.
constexpr std::size_t mostRowSamples = 3000;

using RowList = std::vector<std::size_t>;

/// Evaluates a real line, or both parts of a complex one.
class LineCurve {
public:
    LineCurve(const Problem& problem, const Minimum& minimum, std::size_t line)
        : real_(problem, minimum, line) {
        if (isComplexPair(*problem.system().objective, line)) imaginary_.emplace(problem, minimum, line + 1);
    }

    bool isComplex() const { return imaginary_.has_value(); }
    DataSet::Point pointAt(double x, const std::vector<double>& cells, std::uint64_t number) {
        const auto [real, imaginary] = at(cells);
        return {x,
                {real.data, imaginary.data},
                {real.model, imaginary.model},
                real.sigma,
                number,
                real.is_chosen};
    }
    DataSet::Sample sampleAt(double x, const std::vector<double>& cells) {
        const auto [real, imaginary] = at(cells);
        return {x, {real.model, imaginary.model}, {real.band, imaginary.band}};
    }

private:
    std::pair<FittedPoint, FittedPoint> at(const std::vector<double>& cells) {
        return {real_.at(cells), imaginary_ ? imaginary_->at(cells) : FittedPoint()};
    }

    FitCurve real_;
    std::optional<FitCurve> imaginary_;
};

/// Dense on a linear axis and on a logarithmic one, since a figure may have either.
std::vector<double> samplePlaces(const std::vector<DataSet::Point>& points) {
    std::vector<double> places;
    Axis all{HUGE_VAL, -HUGE_VAL};
    double leastPositive = HUGE_VAL;
    for (std::size_t at = 0; at < points.size(); ++at) {
        const double x = points[at].x;
        all = {std::min(all.low, x), std::max(all.high, x)};
        if (x > 0) leastPositive = std::min(leastPositive, x);
        if (at % (points.size() / mostRowSamples + 1) == 0) places.push_back(x);
    }
    for (int k = 0; k <= evenSamples; ++k) places.push_back(valueAt(all, 1.0 * k / evenSamples));
    for (int k = 0; k < logSamples && all.high > 10 * leastPositive; ++k)
        places.push_back(valueAt({leastPositive, all.high, true}, 1.0 * k / logSamples));
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
}

/// Where a term has all but vanished it would only hide the baseline, which is the first.
void trimTails(std::vector<DataSet::Term>& terms) {
    constexpr double leastShare = 2e-4;
    const std::vector<QPointF>& baseline = terms.front().curve;
    for (DataSet::Term& term : std::span(terms).subspan(1)) {
        const auto heightAt = [&](std::size_t at) { return std::abs(term.curve[at].y() - baseline[at].y()); };
        double highest = 0;
        for (std::size_t at = 0; at < baseline.size(); ++at) highest = std::fmax(highest, heightAt(at));
        // The ends alone, so that a term which passes through zero stays whole.
        std::size_t first = 0;
        std::size_t end = baseline.size();
        while (first < end && heightAt(first) < leastShare * highest) ++first;
        while (first < end && heightAt(end - 1) < leastShare * highest) --end;
        term.curve.resize(end);
        term.curve.erase(term.curve.begin(), term.curve.begin() + static_cast<std::ptrdiff_t>(first));
    }
}

/// Makes the sets of one line at one minimum.
class SetMaker {
public:
    /// `across` is a column's position, or -1 for the row's number.
    SetMaker(const FitPicture& picture, const Minimum& minimum, std::size_t line, int across)
        : problem_(picture.problem),
          minimum_(minimum),
          line_(line),
          fit_(problem_.system().objective->lines[line]),
          source_(problem_.system().objective->sources[fit_.table]),
          table_(*picture.tables[fit_.table]),
          across_(across),
          curve_(problem_, minimum, line) {}

    void add(std::vector<DataSet>& sets, std::uint32_t group, const QStringList& names) {
        std::vector<int> others = columns_in(problem_.system(), fit_.right);
        std::erase(others, across_);
        RowList all;
        for (std::size_t row = 0; row < table_.groups.size(); ++row) {
            if (table_.groups[row] == group) all.push_back(row);
        }
        std::map<std::vector<double>, RowList> settings;
        for (auto row = all.begin(); row != all.end() && settings.size() <= mostSettings; ++row) {
            std::vector<double> setting;
            setting.reserve(others.size());
            for (const int column : others) setting.push_back(table_.columns[column][*row]);
            settings[setting].push_back(*row);
        }
        const bool hasCurves = fit_.has_residual() && across_ >= 0 && settings.size() <= mostSettings &&
                               2 * settings.size() <= all.size() + 1;
        // Columns with few values, such as one that marks censored rows, tell the rows of a likelihood apart.
        const bool hasKinds = !fit_.has_residual() && settings.size() <= mostKindsOfRows;
        if (!hasCurves && !hasKinds) return sets.push_back(setOf(all, names));
        for (const auto& [setting, rows] : settings) {
            QStringList parts = names;
            for (std::size_t at = 0; at < others.size() && settings.size() > 1; ++at)
                parts << toQt(source_.names[others[at]]) + " = " + numberText(setting[at]);
            sets.push_back(setOf(rows, parts));
            if (hasCurves) addCurves(sets.back(), cellsOf(rows.front()));
        }
    }

private:
    std::vector<double> cellsOf(std::size_t row) const {
        std::vector<double> cells;
        for (const Column& column : table_.columns) cells.push_back(column[row]);
        return cells;
    }

    DataSet setOf(const RowList& rows, const QStringList& names) {
        const std::string left = leftSideOf(*problem_.system().objective, line_);
        const auto column = std::ranges::find(source_.names, left);
        DataSet set{
            .name = names.join(", "),
            .title =
                toQt(column == source_.names.end() ? left : source_.titles[column - source_.names.begin()]),
            .table = fit_.table,
            .isComplex = curve_.isComplex(),
            .hasSigma = fit_.sigma != no_node,
            .statesNoise = fit_.states_noise(),
            .isWeighted = fit_.weight != no_node,
            .isLikelihood = !fit_.has_residual(),
            .isThinned = rows.size() >= mostPointsOfASet};
        for (std::size_t at = 0; at < rows.size(); at += rows.size() / mostPointsOfASet + 1) {
            checkpoint();
            const std::vector<double> cells = cellsOf(rows[at]);
            const std::uint64_t number = table_.numbers[rows[at]];
            set.points.push_back(
                curve_.pointAt(across_ < 0 ? static_cast<double>(number) : cells[across_], cells, number));
            if (set.isLikelihood) set.points.back().data = std::exchange(set.points.back().model, NAN);
        }
        return set;
    }

    void addCurves(DataSet& set, std::vector<double> cells) {
        const std::vector<Component> components =
            set.isComplex ? std::vector<Component>() : components_of(problem_.system(), line_);
        const std::vector<std::string> unknowns = coordinate_names(problem_.system());
        std::vector<Evaluator> evaluators;
        for (const Component& component : components) {
            QStringList names;
            for (const int unknown : component.unknowns) names << toQt(unknowns[unknown]);
            const QString name = component.is_baseline ? QObject::tr("baseline")
                                 : names.isEmpty()     ? QObject::tr("term %1").arg(set.terms.size() + 1)
                                                       : names.front();
            set.terms.push_back({name, {}, component.is_baseline});
            evaluators.emplace_back(component.tape);
        }
        for (const double x : samplePlaces(set.points)) {
            checkpoint();
            cells[across_] = x;
            set.curve.push_back(curve_.sampleAt(x, cells));
            std::vector<double> inputs = minimum_.x;
            inputs.insert(inputs.end(), cells.begin(), cells.end());
            double baseline = 0;
            for (std::size_t k = 0; k < components.size(); ++k) {
                const std::span<const double> parts = evaluators[k](inputs, problem_.parameter_values());
                const double value =
                    std::inner_product(parts.begin(), parts.end(), components[k].signs.begin(), baseline);
                set.terms[k].curve.emplace_back(x, value);
                if (components[k].is_baseline) baseline = value;
            }
        }
        if (!components.empty() && components.front().is_baseline) trimTails(set.terms);
    }

    const Problem& problem_;
    const Minimum& minimum_;
    std::size_t line_;
    const FitLine& fit_;
    const DataSource& source_;
    const TablePoints& table_;
    int across_;
    LineCurve curve_;
};

/// Of a text whose values stand in its lines: one point for each.
DataSet setOfLines(const Problem& problem, const Minimum& minimum) {
    const std::vector<FitLine>& lines = problem.system().objective->lines;
    const bool isLikelihood = !problem.system().objective->has_residuals;
    DataSet set{.title = isLikelihood ? QObject::tr("log-likelihood") : QObject::tr("value"),
                .statesNoise = std::ranges::all_of(lines, &FitLine::states_noise),
                .isLikelihood = isLikelihood};
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const FittedPoint point = FitCurve(problem, minimum, line).at({});
        const auto number = static_cast<double>(line + 1);
        if (isLikelihood) set.points.push_back({number, point.model, NAN});
        if (lines[line].has_residual()) set.points.push_back({number, point.data, point.model, point.sigma});
    }
    return set;
}

/// The position of the column that runs across for a line, or -1 for the row's number.
int acrossFor(const System& system, const FitLine& line, const std::string& wanted) {
    const std::vector<std::string>& names = system.objective->sources[line.table].names;
    if (const auto named = std::ranges::find(names, wanted); named != names.end())
        return static_cast<int>(named - names.begin());
    const std::vector<int> used = columns_in(system, line.right);
    return used.empty() || wanted == DataChoice::rowNumber ? -1 : used.front();
}

}  // namespace

FitPicture::FitPicture(Problem fitted, PointTables read, const DataChoice& choice)
    : problem(std::move(fitted)), tables(std::move(read)) {
    const System& system = problem.system();
    const Objective& objective = *system.objective;
    const Minimum unfitted{.x = std::vector<double>(objective.unknowns, NAN)};
    std::vector<std::size_t> drawn;
    for (std::size_t line = 0; line < objective.lines.size();
         line += isComplexPair(objective, line) ? 2 : 1) {
        const int table = objective.lines[line].table;
        if (table == no_table ||
            (objective.grouped() != nullptr && objective.grouped() != &objective.sources[table]))
            continue;
        drawn.push_back(line);
        lines << toQt(leftSideOf(objective, line));
    }
    if (drawn.empty()) {
        if (choice.fits.empty()) return;
        xTitle = QObject::tr("line");
        sets.push_back(setOfLines(problem, choice.fits.front().second.value_or(unfitted)));
        return;
    }
    if (choice.line > 0 && choice.line <= std::ssize(drawn)) drawn = {drawn[choice.line - 1]};
    // A row's log-likelihood does not belong on the axis of the data.
    const auto hasNoData = [&](std::size_t line) { return !objective.lines[line].has_residual(); };
    if (!std::ranges::all_of(drawn, hasNoData)) std::erase_if(drawn, hasNoData);
    drawn.resize(std::min(drawn.size(), mostLinesAtOnce));

    const DataSource& first = objective.sources[objective.lines[drawn.front()].table];
    const int column = acrossFor(system, objective.lines[drawn.front()], choice.across);
    for (const std::string& name : first.names) columns << toQt(name);
    columns << DataChoice::rowNumber;
    across = column < 0 ? columns.back() : columns[column];
    xTitle = column < 0 ? QObject::tr("row") : toQt(first.titles[column]);
    for (const auto& [group, found] : choice.fits) {
        const Minimum minimum = found.value_or(unfitted);
        const std::size_t before = sets.size();
        for (const std::size_t line : drawn) {
            const FitLine& fit = objective.lines[line];
            const std::vector<std::string>& keys = tables[fit.table]->keys;
            if (group >= std::ssize(keys)) continue;
            QStringList names;
            if (objective.grouped() != nullptr) names << toQt(keys[group]);
            if (drawn.size() > 1) names << toQt(leftSideOf(objective, line));
            SetMaker(*this, minimum, line, acrossFor(system, fit, choice.across)).add(sets, group, names);
        }
        // A group keeps its colour whichever others are drawn.
        for (std::size_t at = before; at < sets.size(); ++at)
            sets[at].slot = sets.size() == before + 1 ? group : static_cast<int>(at);
    }
}

bool FitPicture::suitsLogAxis() const {
    constexpr double leastRatioForLog = 100;
    std::vector<double> places;
    for (const DataSet& set : sets) {
        for (const DataSet::Point& point : set.points) {
            if (point.x < 0) return false;
            if (point.x > 0) places.push_back(point.x);
        }
    }
    std::ranges::sort(places);
    return !places.empty() && places.back() > leastRatioForLog * places.front() &&
           places[places.size() / 2] < places.back() / 10;
}

}  // namespace rootsweep::gui
