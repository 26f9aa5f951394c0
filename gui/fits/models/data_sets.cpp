#include "gui/fits/models/data_sets.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "gui/fits/models/fit_text.hpp"
#include "gui/models/text.hpp"
#include "model/simulation.hpp"
#include "report/fit_curve.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t mostPointsOfASet = 500'000;
/// A further column of the model that takes no more values than this gives a curve for each.
constexpr std::size_t mostSettings = 12;
constexpr std::size_t mostKindsOfRows = 4;
constexpr std::size_t mostLinesAtOnce = 12;
constexpr std::size_t mostExperiments = 32;
constexpr int evenSamples = 800;
/// Each is a step of an integration, with all its slopes.
constexpr int simulatedSamples = 240;

using RowList = std::vector<std::size_t>;

/// Evaluates a real line, or both parts of a complex one.
class LineCurve {
public:
    LineCurve(const Problem& problem, const Minimum& minimum, std::size_t line)
        : real_(problem, minimum, line) {
        if (isComplexPair(*problem.system().objective, line)) imaginary_.emplace(problem, minimum, line + 1);
    }

    bool isComplex() const { return imaginary_.has_value(); }
    /// The real and the imaginary part at each row. A model in time is integrated once for all of them.
    std::pair<std::vector<FittedPoint>, std::vector<FittedPoint>> at(
        const std::vector<std::vector<double>>& rows) {
        return {real_.at_each(rows),
                imaginary_ ? imaginary_->at_each(rows) : std::vector<FittedPoint>(rows.size())};
    }

private:
    FitCurve real_;
    std::optional<FitCurve> imaginary_;
};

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
    SetMaker(const Problem& problem, const PointTables& tables, const Minimum& minimum, std::size_t line,
             int across)
        : problem_(problem),
          minimum_(minimum),
          line_(line),
          fit_(problem_.system().objective->lines[line]),
          source_(problem_.system().objective->sources[fit_.table]),
          table_(*tables[fit_.table]),
          across_(across),
          curve_(problem_, minimum, line) {}

    void add(std::vector<DataSet>& sets, std::uint32_t group, const QStringList& names,
             const QString& lineName) {
        lineName_ = lineName;
        std::vector<int> others = columns_in(problem_.system(), fit_.right);
        std::erase(others, across_);
        RowList all;
        for (std::size_t row = 0; row < table_.groups.size(); ++row) {
            if (table_.groups[row] == group && table_.is_whole(row)) all.push_back(row);
        }
        const std::size_t most = isSimulated() ? mostExperiments : mostSettings;
        std::map<std::vector<double>, RowList> settings;
        for (auto row = all.begin(); row != all.end() && settings.size() <= most; ++row) {
            std::vector<double> setting;
            setting.reserve(others.size());
            for (const int column : others) setting.push_back(table_.columns[column][*row]);
            settings[setting].push_back(*row);
        }
        const bool hasCurves = fit_.has_residual() && across_ >= 0 && settings.size() <= most &&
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
    bool isSimulated() const { return problem_.system().objective->simulation != nullptr; }

    std::vector<double> cellsOf(std::size_t row) const {
        std::vector<double> cells;
        for (const Column& column : table_.columns) cells.push_back(column[row]);
        return cells;
    }

    DataSet setOf(const RowList& rows, const QStringList& names) {
        const std::string left = leftSideOf(*problem_.system().objective, line_);
        const auto column = std::ranges::find(source_.names, left);
        DataSet set{
            .name = (lineName_.isEmpty() ? names : QStringList(lineName_) + names).join(", "),
            .title =
                toQt(column == source_.names.end() ? left : source_.titles[column - source_.names.begin()]),
            .experiment = names.join(", "),
            .line = line_,
            .table = fit_.table,
            .isComplex = curve_.isComplex(),
            .hasSigma = fit_.sigma != no_node,
            .statesNoise = fit_.states_noise(),
            .isWeighted = fit_.weight != no_node,
            .isLikelihood = !fit_.has_residual(),
            .isThinned = rows.size() >= mostPointsOfASet};
        constexpr std::size_t rowsAtOnce = 8192;
        const std::size_t stride = rows.size() / mostPointsOfASet + 1;
        for (std::size_t first = 0; first < rows.size(); first += rowsAtOnce * stride) {
            checkpoint();
            std::vector<std::vector<double>> cells;
            for (std::size_t at = first; at < rows.size() && cells.size() < rowsAtOnce; at += stride)
                cells.push_back(cellsOf(rows[at]));
            const auto [real, imaginary] = curve_.at(cells);
            for (std::size_t k = 0; k < cells.size(); ++k) {
                const std::uint64_t number = table_.numbers[rows[first + k * stride]];
                set.points.push_back({across_ < 0 ? static_cast<double>(number) : cells[k][across_],
                                      {real[k].data, imaginary[k].data},
                                      {real[k].model, imaginary[k].model},
                                      real[k].sigma,
                                      number,
                                      real[k].is_chosen});
                if (set.isLikelihood) set.points.back().data = std::exchange(set.points.back().model, NAN);
            }
        }
        return set;
    }

    void addCurves(DataSet& set, const std::vector<double>& cells) {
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
        std::vector<double> places;
        for (const DataSet::Point& point : set.points) places.push_back(point.x);
        // A model in time is drawn from its start.
        const Simulation* simulation = problem_.system().objective->simulation.get();
        if (isSimulated() && across_ == simulation->tables[fit_.table].time)
            places.push_back(simulation->model.start_time);
        std::vector<std::vector<double>> rows;
        for (const double x : placesAcross(std::move(places), isSimulated() ? simulatedSamples : evenSamples))
            rows.emplace_back(cells)[across_] = x;
        const auto [real, imaginary] = curve_.at(rows);
        for (std::size_t at = 0; at < rows.size(); ++at) {
            checkpoint();
            const double x = rows[at][across_];
            set.curve.push_back(
                {x, {real[at].model, imaginary[at].model}, {real[at].band, imaginary[at].band}});
            std::vector<double> inputs = minimum_.x;
            inputs.insert(inputs.end(), rows[at].begin(), rows[at].end());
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
    QString lineName_;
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
    drawn.resize(std::min(drawn.size(), (objective.simulation ? 3 : 1) * mostLinesAtOnce));

    const DataSource& first = objective.sources[objective.lines[drawn.front()].table];
    const int column = acrossFor(system, objective.lines[drawn.front()], choice.across);
    for (const std::string& name : first.names) columns << toQt(name);
    columns << DataChoice::rowNumber;
    across = column < 0 ? columns.back() : columns[column];
    xTitle = column < 0 ? QObject::tr("row") : toQt(first.titles[column]);
    for (const auto& [group, found] : choice.fits) {
        const Problem own = with_rows_of_group(problem, tables, group);
        if (objective.simulation && found && group == choice.fits.front().first)
            states = stateCoursesOf(own, tables, group, found->x);
        const Minimum minimum = found.value_or(unfitted);
        const std::size_t before = sets.size();
        for (const std::size_t line : drawn) {
            const FitLine& fit = objective.lines[line];
            const std::vector<std::string>& keys = tables[fit.table]->keys;
            if (group >= std::ssize(keys)) continue;
            QStringList names;
            if (objective.grouped() != nullptr) names << toQt(keys[group]);
            SetMaker(own, tables, minimum, line, acrossFor(system, fit, choice.across))
                .add(sets, group, names, drawn.size() > 1 ? toQt(leftSideOf(objective, line)) : QString());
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
