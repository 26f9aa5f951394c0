#include "gui/fits/estimates_table.hpp"

#include <QHeaderView>

#include "formats/numbers.hpp"
#include "gui/fits/models/interval_text.hpp"
#include "gui/models/declarations.hpp"
#include "gui/models/document.hpp"
#include "gui/models/root_search.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"
#include "language/editing.hpp"
#include "report/minima_tables.hpp"
#include "report/rounding.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

struct EstimateRow {
    enum class Kind { unknown, parameter, shown, heading, figure };

    Kind kind = Kind::heading;
    std::string name;
    double value = NAN;
    double error = NAN;
    std::string text;  ///< For reading.
    QString tip;
    bool mayToggle = false;
    Bounds interval{NAN, NAN};
};

class EstimatesModel : public QAbstractTableModel {
public:
    using Kind = EstimateRow::Kind;
    enum Column { nameColumn, valueColumn, fixColumn, intervalColumn };

    explicit EstimatesModel(FitResults& results) : QAbstractTableModel(&results), results_(results) {}

    void refresh() {
        beginResetModel();
        rows_.clear();
        if (const Minimum* minimum = results_.minimum(); minimum != nullptr) {
            addEstimates(results_.found()->problem, *minimum);
            addGoodness(*results_.found()->problem.system().objective,
                        results_.whole() != nullptr ? *results_.whole() : *minimum);
        }
        endResetModel();
    }

    TextRows texts(const std::vector<int>& chosen, bool exact) const {
        TextRows texts{{"name", "value"}};
        if (exact) texts.front().insert(texts.front().end(), {"error", "low_95", "high_95"});
        if (!exact) texts.front().emplace_back("95% interval");
        const auto digits = [](double value) { return std::isnan(value) ? "" : exact_text(value); };
        for (const int at : chosen) {
            const EstimateRow& row = rows_[at];
            if (row.kind == Kind::heading) continue;
            texts.push_back(
                exact ? std::vector{row.name, digits(row.value), digits(row.error), digits(row.interval.low),
                                    digits(row.interval.high)}
                      : std::vector{row.name, row.text,
                                    intervalText(row.interval, row.value, row.error).toStdString()});
        }
        return texts;
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : intervalColumn + 1;
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal) return {};
        if (role == Qt::ToolTipRole && section == fixColumn)
            return tr("Hold it at this value, and fit the others again");
        return role == Qt::DisplayRole
                   ? QStringList{tr("Unknown"), tr("Estimate"), tr("Fix"), tr("95% interval")}[section]
                   : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const EstimateRow& row = rows_[index.row()];
        if (index.column() == fixColumn) {
            if (role != Qt::CheckStateRole || !row.mayToggle) return {};
            return row.kind == Kind::parameter ? Qt::Checked : Qt::Unchecked;
        }
        if (role == Qt::DisplayRole && index.column() == intervalColumn)
            return intervalText(row.interval, row.value, row.error);
        if (role == Qt::DisplayRole) return toQt(index.column() == nameColumn ? row.name : row.text);
        if (role == Qt::EditRole) return toQt(exact_text(row.value));
        if (role == Qt::ToolTipRole && !row.tip.isEmpty()) return plainTip(row.tip);
        return role == Qt::ForegroundRole && row.kind == Kind::heading ? Theme::current().muted : QVariant();
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override {
        if (!index.isValid()) return {};
        const EstimateRow& row = rows_[index.row()];
        Qt::ItemFlags flags = QAbstractTableModel::flags(index);
        flags.setFlag(Qt::ItemIsUserCheckable, row.mayToggle && index.column() == fixColumn);
        flags.setFlag(Qt::ItemIsEditable, row.kind == Kind::parameter && index.column() == valueColumn);
        return flags;
    }

    bool setData(const QModelIndex& index, const QVariant& entry, int role) override {
        EstimateRow& row = rows_[index.row()];
        Document& document = results_.document();
        if (role == Qt::EditRole)
            return document.edit(row.name, {.value = entry.toString().trimmed().toStdString()});
        // The box answers at once, and the fit follows.
        row.kind = entry.toInt() == Qt::Checked ? Kind::parameter : Kind::unknown;
        emit dataChanged(index, index);
        row.kind == Kind::parameter ? makeParameter(document, row.name, row.value)
                                    : makeUnknown(document, row.name);
        return true;
    }

private:
    static EstimateRow estimate(Kind kind, const std::string& name, double value, double error = NAN) {
        return {kind, name, value, error, with_error(value, error)};
    }

    /// The profile's interval as soon as it is known, and until then that of the error.
    static void addInterval(EstimateRow& row, const Minimum& minimum, std::size_t i) {
        if (minimum.errors.empty()) return;
        const Bounds profiled = minimum.profiles.empty() ? Bounds{NAN, NAN} : minimum.profiles[i].interval;
        const bool isProfiled = !std::isnan(profiled.low) && !std::isnan(profiled.high);
        row.interval = isProfiled ? profiled : minimum.intervals.unknowns[i];
        if (isProfiled || !std::isnan(row.interval.low))
            row.tip = isProfiled ? tr("The interval is from the profile likelihood")
                                 : tr("The interval is from the standard error");
    }

    void addEstimates(const Problem& problem, const Minimum& minimum) {
        const System& system = problem.system();
        const std::vector<std::string> names = coordinate_names(system);
        const auto shared =
            static_cast<std::size_t>(results_.whole() != nullptr ? system.objective->shared : 0);
        for (std::size_t i = 0; i < minimum.x.size(); ++i) {
            if (shared > 0 && (i == 0 || i == shared))
                rows_.push_back({.name = i == 0 ? tr("Shared").toStdString() : tr("Its own").toStdString()});
            EstimateRow& row = rows_.emplace_back(estimate(Kind::unknown, names[i], minimum.x[i],
                                                           minimum.errors.empty() ? NAN : minimum.errors[i]));
            addInterval(row, minimum, i);
            // A fit needs an unknown, and half of a complex one cannot be a parameter.
            row.mayToggle = minimum.x.size() > 1 && system.unknowns[i].part == Part::whole;
            if (std::ranges::count(minimum.undetermined, static_cast<int>(i)) > 0) {
                row.text = tr("undetermined").toStdString();
            } else if (minimum.on_boundary && !minimum.errors.empty() && std::isnan(row.error)) {
                row.text += tr(", at its limit").toStdString();
            }
        }
        for (std::size_t k = 0; k < system.parameters.size(); ++k)
            rows_
                .emplace_back(
                    estimate(Kind::parameter, system.parameters[k].name, problem.parameter_values()[k]))
                .mayToggle = true;
        const std::vector<std::string> shown = ResultTable{0, {shown_column(system, {})}}.titles();
        if (!minimum.shown.empty()) rows_.push_back({.name = tr("Derived").toStdString()});
        for (std::size_t k = 0; k < minimum.shown.size(); ++k) {
            const bool hasError = k < minimum.shown_errors.size();
            rows_.push_back(
                estimate(Kind::shown, shown[k], minimum.shown[k], hasError ? minimum.shown_errors[k] : NAN));
            if (hasError) rows_.back().interval = minimum.intervals.shown[k];
        }
    }

    void addGoodness(const Objective& objective, const Minimum& minimum) {
        if (minimum.points == 0) return;
        rows_.push_back(
            {.name = (results_.whole() != nullptr ? tr("All groups") : tr("Goodness")).toStdString()});
        const auto add = [this](const char* name, double value, const Format& format, const QString& tip) {
            if (!std::isnan(value)) rows_.push_back({Kind::figure, name, value, NAN, format(value), tip});
        };
        const Goodness& goodness = minimum.goodness;
        const bool isChiSquared = objective.is_least_squares && !objective.scales_errors;
        add("R²", goodness.r_squared, r_squared_text,
            tr("The share of the data's scatter that the model explains"));
        if (objective.is_likelihood) {
            add("−log L", minimum.value, printed("{:.3f}"), tr("The negative log-likelihood"));
        } else if (!objective.is_least_squares) {
            add("loss", minimum.value, significant(5), tr("The deviance, or Huber's loss"));
        }
        add(isChiSquared ? "χ²" : "rss", objective.is_likelihood ? NAN : minimum.rss, significant(5),
            tr("The sum of the squared residuals, each over its sigma or times its weight"));
        add("dof", static_cast<double>(minimum.dof), significant(10),
            tr("Degrees of freedom: %1 points less the unknowns that they determine").arg(minimum.points));
        add("AIC", goodness.aic, printed("{:.2f}"),
            tr("Akaike's criterion. Among models of the same data, lower is better"));
        add("BIC", goodness.bic, printed("{:.2f}"),
            tr("Schwarz's criterion, which charges more for each unknown"));
    }

    FitResults& results_;
    std::vector<EstimateRow> rows_;
};

}  // namespace

Table* makeEstimatesTable(FitResults& results) {
    auto* model = new EstimatesModel(results);
    auto* table = new Table(QObject::tr("Estimates"), model);
    table->horizontalHeader()->setSectionResizeMode(EstimatesModel::intervalColumn, QHeaderView::Stretch);
    table->horizontalHeader()->moveSection(EstimatesModel::intervalColumn, EstimatesModel::fixColumn);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 5);
    table->setSource([model](const std::vector<int>& rows) {
        return [all = model->texts(rows, true), rounded = model->texts(rows, false)](
                   bool exact, const Stop& /*stop*/) { return exact ? all : rounded; };
    });
    QObject::connect(&results, &FitResults::choiceChanged, table, [model, table] {
        model->refresh();
        for (const int column :
             {EstimatesModel::nameColumn, EstimatesModel::valueColumn, EstimatesModel::fixColumn})
            table->setColumnWidth(column, table->widthFor(column));
    });
    // A box whose edit was refused must spring back.
    QObject::connect(
        &results.document(), &Document::editRefused, model, [model] { model->refresh(); },
        Qt::QueuedConnection);
    return table;
}

}  // namespace rootsweep::gui
