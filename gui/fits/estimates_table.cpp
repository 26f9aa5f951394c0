#include "gui/fits/estimates_table.hpp"

#include <QHeaderView>

#include "formats/numbers.hpp"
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
};

class EstimatesModel : public QAbstractTableModel {
public:
    using Kind = EstimateRow::Kind;
    enum Column { nameColumn, valueColumn, fixColumn };

    explicit EstimatesModel(FitResults& results) : QAbstractTableModel(&results), results_(results) {}

    void refresh() {
        beginResetModel();
        rows_.clear();
        if (const Minimum* minimum = results_.minimum(); minimum != nullptr) {
            quantile_ = minimum->quantile;
            addEstimates(results_.found()->problem, *minimum);
            addGoodness(*results_.found()->problem.system().objective, *minimum);
        }
        endResetModel();
    }

    TextRows texts(const std::vector<int>& chosen, bool exact) const {
        TextRows texts{{"name", "value"}};
        if (exact) texts.front().insert(texts.front().end(), {"error", "low_95", "high_95"});
        const auto digits = [](double value) { return std::isnan(value) ? "" : exact_text(value); };
        for (const int at : chosen) {
            const EstimateRow& row = rows_[at];
            if (row.kind == Kind::heading) continue;
            const double reach = quantile_ * row.error;
            texts.push_back(exact ? std::vector{row.name, digits(row.value), digits(row.error),
                                                digits(row.value - reach), digits(row.value + reach)}
                                  : std::vector{row.name, row.text});
        }
        return texts;
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : fixColumn + 1; }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal) return {};
        if (role == Qt::ToolTipRole && section == fixColumn)
            return tr("Hold it at this value, and fit the others again");
        return role == Qt::DisplayRole ? QStringList{tr("Unknown"), tr("Estimate"), tr("Fix")}[section]
                                       : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const EstimateRow& row = rows_[index.row()];
        if (index.column() == fixColumn) {
            if (role != Qt::CheckStateRole || !row.mayToggle) return {};
            return row.kind == Kind::parameter ? Qt::Checked : Qt::Unchecked;
        }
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
    EstimateRow estimate(Kind kind, const std::string& name, double value, double error) const {
        const double reach = quantile_ * error;
        const QString tip = reach > 0 ? tr("95% interval: %1 to %2")
                                            .arg(toQt(known_digits(value - reach, error)),
                                                 toQt(known_digits(value + reach, error)))
                                      : QString();
        return {kind, name, value, error, with_error(value, error), tip};
    }

    void addEstimates(const Problem& problem, const Minimum& minimum) {
        const System& system = problem.system();
        const std::vector<std::string> names = coordinate_names(system);
        for (std::size_t i = 0; i < minimum.x.size(); ++i) {
            EstimateRow& row = rows_.emplace_back(estimate(Kind::unknown, names[i], minimum.x[i],
                                                           minimum.errors.empty() ? NAN : minimum.errors[i]));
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
                    estimate(Kind::parameter, system.parameters[k].name, problem.parameter_values()[k], NAN))
                .mayToggle = true;
        const std::vector<std::string> shown = ResultTable{0, {shown_column(system, {})}}.titles();
        if (!minimum.shown.empty()) rows_.push_back({.name = tr("Derived").toStdString()});
        for (std::size_t k = 0; k < minimum.shown.size(); ++k)
            rows_.push_back(estimate(Kind::shown, shown[k], minimum.shown[k],
                                     k < minimum.shown_errors.size() ? minimum.shown_errors[k] : NAN));
    }

    void addGoodness(const Objective& objective, const Minimum& minimum) {
        if (minimum.points == 0) return;
        rows_.push_back({.name = tr("Goodness").toStdString()});
        const auto add = [this](const char* name, double value, const Format& format, const QString& tip) {
            if (!std::isnan(value)) rows_.push_back({Kind::figure, name, value, NAN, format(value), tip});
        };
        const Goodness& goodness = minimum.goodness;
        const bool isChiSquared = objective.is_least_squares && !objective.scales_errors;
        add("R²", goodness.r_squared, r_squared_text,
            tr("The share of the data's scatter that the model explains"));
        if (!objective.is_least_squares)
            add("loss", minimum.value, significant(5), tr("The deviance, or Huber's loss"));
        add(isChiSquared ? "χ²" : "rss", minimum.rss, significant(5),
            tr("The sum of the squared residuals, each over its sigma"));
        add("dof", static_cast<double>(minimum.dof), significant(10),
            tr("Degrees of freedom: %1 points less the unknowns that they determine").arg(minimum.points));
        add("AIC", goodness.aic, printed("{:.2f}"),
            tr("Akaike's criterion. Among models of the same data, lower is better"));
        add("BIC", goodness.bic, printed("{:.2f}"),
            tr("Schwarz's criterion, which charges more for each unknown"));
    }

    FitResults& results_;
    std::vector<EstimateRow> rows_;
    double quantile_ = NAN;
};

}  // namespace

Table* makeEstimatesTable(FitResults& results) {
    auto* model = new EstimatesModel(results);
    auto* table = new Table(QObject::tr("Estimates"), model);
    table->horizontalHeader()->setSectionResizeMode(EstimatesModel::valueColumn, QHeaderView::Stretch);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 5);
    table->setSource([model](const std::vector<int>& rows) {
        return [all = model->texts(rows, true), rounded = model->texts(rows, false)](
                   bool exact, const Stop& /*stop*/) { return exact ? all : rounded; };
    });
    QObject::connect(&results, &FitResults::choiceChanged, table, [model, table] {
        model->refresh();
        for (const int column : {EstimatesModel::nameColumn, EstimatesModel::fixColumn})
            table->setColumnWidth(column, table->widthFor(column));
    });
    // A box whose edit was refused must spring back.
    QObject::connect(
        &results.document(), &Document::editRefused, model, [model] { model->refresh(); },
        Qt::QueuedConnection);
    return table;
}

}  // namespace rootsweep::gui
