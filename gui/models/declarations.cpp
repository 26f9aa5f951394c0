#include "gui/models/declarations.hpp"

#include <QColor>
#include <algorithm>
#include <cfloat>

#include "gui/models/axis_math.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "language/editing.hpp"
#include "model/print.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

DeclarationEdit::Ends endsOf(const Range& range) {
    return {print_number(range.low), print_number(range.high)};
}

/// Empty unless the text gives this as a formula of parameters.
std::string formulaOf(const System& system, const std::string& name, Dependent::Kind kind,
                      Part part = Part::whole) {
    for (const Dependent& dependent : system.dependents) {
        if (dependent.name == name && dependent.kind == kind && dependent.part == part)
            return print_expression(system, dependent.formula);
    }
    return {};
}

/// An end that follows a parameter stays a formula.
DeclarationEdit::Ends endsOf(const System& system, const Unknown& unknown) {
    DeclarationEdit::Ends ends = endsOf(unknown.range);
    for (const auto& [end, kind] :
         {std::pair{&ends.low, Dependent::Kind::low}, {&ends.high, Dependent::Kind::high}}) {
        if (std::string formula = formulaOf(system, unknown.name, kind, unknown.part); !formula.empty())
            *end = std::move(formula);
    }
    return ends;
}

DeclarationEdit::Ends withEnd(DeclarationEdit::Ends ends, bool low, const std::string& typed) {
    (low ? ends.low : ends.high) = typed;
    return ends;
}

/// Legible on both themes.
constexpr QColor quietText(0x80, 0x88, 0x94);

/// Short for reading, and exact for editing.
QVariant cellOf(const Number& number, int role) {
    if (role == Qt::DisplayRole) return numberText(number.value, 5);
    if (role == Qt::EditRole) return toQt(print_number(number));
    if (role == Qt::ToolTipRole) return plainTip(toQt(print_number(number)));
    return {};
}

QVariant checkOf(bool checked, int role) {
    return role == Qt::CheckStateRole ? QVariant(checked ? Qt::Checked : Qt::Unchecked) : QVariant();
}

}  // namespace

void makeParameter(Document& document, const std::string& name, std::optional<double> value) {
    if (document.problem() == nullptr) return;
    const std::vector<Unknown>& unknowns = document.problem()->system().unknowns;
    const auto unknown = std::ranges::find(unknowns, name, &Unknown::name);
    if (unknown == unknowns.end()) return;

    const Axis range{unknown->range.low.value, unknown->range.high.value, unknown->range.log};
    // Zero would make most terms vanish, so 1 is the better first value wherever it fits.
    const bool takesOne = unknown->range_is_assumed || (range.low < 1 && 1 < range.high);
    if (!value) value = unknown->guess.value_or(takesOne ? 1 : valueAt(range, 0.5));
    DeclarationEdit edit{
        .keyword = DeclarationEdit::Keyword::param, .value = format_number(*value), .periodic = false};
    if (!unknown->range_is_assumed) edit.range = endsOf(document.problem()->system(), *unknown);
    document.edit(name, edit);
}

void makeUnknown(Document& document, const std::string& name) {
    document.edit(name, {.keyword = DeclarationEdit::Keyword::var});
}

DeclarationModel::DeclarationModel(Document& document, QList<Heading> headings)
    : document_(document), headings_(std::move(headings)) {
    connect(&document, &Document::textRead, this, &DeclarationModel::refresh);
    connect(&document, &Document::loaded, this, &DeclarationModel::refresh);
}

int DeclarationModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant DeclarationModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::DisplayRole) return headings_.value(section).title;
    if (role == Qt::ToolTipRole) return headings_.value(section).tip;
    return {};
}

void DeclarationModel::refresh() {
    const Problem* problem = document_.problem();
    std::vector<std::string> names =
        problem != nullptr ? namesIn(problem->system()) : std::vector<std::string>();
    const bool sameRows = names == names_;
    if (!sameRows) beginResetModel();
    problem_ = problem != nullptr ? std::optional(*problem) : std::nullopt;
    names_ = std::move(names);
    rows_ = static_cast<int>(names_.size());
    if (!sameRows) {
        endResetModel();
    } else if (rows_ > 0) {
        emit dataChanged(index(0, 0), index(rows_ - 1, columnCount() - 1));
    }
}

UnknownModel::UnknownModel(Document& document)
    : DeclarationModel(document, {{tr("Unknown"), {}},
                                  {tr("From"), tr("The low end of the search range")},
                                  {tr("To"), tr("The high end of the search range")},
                                  {tr("Guess"), tr("Where a single solve starts")},
                                  {tr("Log"), tr("Spread the starts over the decades")},
                                  {tr("Wrap"), tr("The range is one period, as of an angle")}}) {
    connect(&document, &Document::loaded, this, [this] { loneEnds_.clear(); });
}

std::vector<std::string> UnknownModel::namesIn(const System& system) const {
    return coordinate_names(system);
}

QVariant UnknownModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Unknown& row = unknown(index.row());
    switch (index.column()) {
        case name:
            return role == Qt::DisplayRole ? nameAt(index.row()) : QVariant();
        case low:
        case high:
            return endOf(index, role);
        case guess:
            if (role == Qt::EditRole) return row.guess ? toQt(format_number(*row.guess)) : QString();
            return row.guess && role == Qt::DisplayRole ? numberText(*row.guess, 5) : QVariant();
        default:
            if (row.part != Part::whole || row.range_is_assumed) return {};
            return checkOf(index.column() == log ? row.range.log : row.declared_periodic, role);
    }
}

QVariant UnknownModel::endOf(const QModelIndex& index, int role) const {
    const Unknown& row = unknown(index.row());
    const bool isLow = index.column() == low;
    if (row.range_is_assumed) {
        const auto lone = loneEnds_.find({nameAt(index.row()), index.column()});
        const QString typed = lone != loneEnds_.end() ? toQt(lone->second) : QString();
        if (role == Qt::EditRole) return typed;
        if (role == Qt::DisplayRole) return typed.isEmpty() ? tr("any") : typed;
        if (role == Qt::ForegroundRole) return quietText;
        if (role != Qt::ToolTipRole) return {};
        return tr("The text gives no range, so it may take any value. Enter both ends to give it one");
    }
    const std::string formula =
        formulaOf(system(), row.name, isLow ? Dependent::Kind::low : Dependent::Kind::high, row.part);
    const Number& end = isLow ? row.range.low : row.range.high;
    if (formula.empty()) return cellOf(end, role);
    if (role == Qt::DisplayRole) return toQt(formula) + " = " + numberText(end.value, 5);
    return role == Qt::EditRole ? toQt(formula) : cellOf(end, role);
}

bool UnknownModel::setEnd(const QModelIndex& index, const std::string& typed) {
    const Unknown& row = unknown(index.row());
    const bool isLow = index.column() == low;
    DeclarationEdit::Ends ends = withEnd(endsOf(system(), row), isLow, typed);
    if (row.range_is_assumed) {
        const auto other = loneEnds_.extract({nameAt(index.row()), isLow ? high : low});
        if (!other) {
            loneEnds_[{nameAt(index.row()), index.column()}] = typed;
            emit dataChanged(index, index);
            return true;
        }
        ends = withEnd(ends, !isLow, other.mapped());
    }
    DeclarationEdit edit;
    (row.part == Part::imaginary ? edit.imaginary_range : edit.range) = ends;
    // A complex unknown has both of its ranges or neither.
    if (row.range_is_assumed && row.part != Part::whole) edit.range = edit.imaginary_range = ends;
    return document_.edit(row.name, edit);
}

bool UnknownModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || value == data(index, role)) return false;
    const Unknown& row = unknown(index.row());
    const std::string typed = value.toString().trimmed().toStdString();
    DeclarationEdit edit;
    if (role == Qt::CheckStateRole) {
        (index.column() == log ? edit.log : edit.periodic) = value.toInt() == Qt::Checked;
    } else if (index.column() == guess) {
        edit.value = typed;
        if (row.part != Part::whole && !typed.empty()) {
            const bool real = row.part == Part::real;
            const std::string other = format_number(unknown(index.row() + (real ? 1 : -1)).guess.value_or(0));
            edit.value = (real ? typed : other) + " + (" + (real ? other : typed) + ")*i";
        }
    } else {
        return !typed.empty() && setEnd(index, typed);
    }
    return document_.edit(row.name, edit);
}

Qt::ItemFlags UnknownModel::flags(const QModelIndex& index) const {
    const Qt::ItemFlags basic = DeclarationModel::flags(index);
    if (!index.isValid() || index.column() == name) return basic;
    if (index.column() < log) return basic | Qt::ItemIsEditable;
    const Unknown& row = unknown(index.row());
    return row.part == Part::whole && !row.range_is_assumed ? basic | Qt::ItemIsUserCheckable : basic;
}

ParameterModel::ParameterModel(Document& document)
    : DeclarationModel(document, {{tr("Parameter"), {}},
                                  {{}, {}},
                                  {tr("Value"), tr("A number, or an expression such as pi/4")},
                                  {tr("From"), tr("The low end of the slider")},
                                  {tr("To"), tr("The high end of the slider")}}) {
    connect(&document, &Document::loaded, this, [this] { impliedRanges_.clear(); });
}

std::vector<std::string> ParameterModel::namesIn(const System& system) const {
    std::vector<std::string> names;
    names.reserve(system.parameters.size());
    for (const Parameter& parameter : system.parameters) names.push_back(parameter.name);
    return names;
}

Range ParameterModel::rangeOf(int row) const {
    const Parameter& declared = parameter(row);
    if (declared.range) return *declared.range;
    const double now = declared.value.value;
    Axis& implied = impliedRanges_[declared.name];
    if (implied.low == implied.high || now < implied.low || now > implied.high)
        implied = now == 0 ? Axis{-1, 1}
                           : Axis{std::clamp(2 * now, -DBL_MAX, 0.0), std::clamp(2 * now, 0.0, DBL_MAX)};
    return {Number::from_decimal(format_number(implied.low)),
            Number::from_decimal(format_number(implied.high))};
}

std::string ParameterModel::formula(int row) const {
    return formulaOf(system(), parameter(row).name, Dependent::Kind::value);
}

Axis ParameterModel::sliderRange(int row) const {
    const Range range = rangeOf(row);
    return {range.low.value, range.high.value, range.log};
}

QVariant ParameterModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (const QString follows = toQt(formula(index.row())); !follows.isEmpty()) {
        if (index.column() == slider && role == Qt::DisplayRole) return "= " + follows;
        if (index.column() == slider && role == Qt::ForegroundRole) return quietText;
        if (index.column() == value && role == Qt::EditRole) return follows;
        if (index.column() > value) return {};
    }
    switch (index.column()) {
        case name:
            return role == Qt::DisplayRole ? nameAt(index.row()) : QVariant();
        case value:
            return cellOf(parameter(index.row()).value, role);
        case low:
            return cellOf(rangeOf(index.row()).low, role);
        case high:
            return cellOf(rangeOf(index.row()).high, role);
        default:
            return {};
    }
}

bool ParameterModel::setData(const QModelIndex& index, const QVariant& entry, int role) {
    const std::string typed = entry.toString().trimmed().toStdString();
    if (!index.isValid() || typed.empty() || entry == data(index, role)) return false;
    const std::string& declared = parameter(index.row()).name;
    if (index.column() == value) return document_.edit(declared, {.value = typed});
    return document_.edit(declared,
                          {.range = withEnd(endsOf(rangeOf(index.row())), index.column() == low, typed)});
}

Qt::ItemFlags ParameterModel::flags(const QModelIndex& index) const {
    const Qt::ItemFlags basic = DeclarationModel::flags(index);
    const bool isEditable =
        index.column() == value || (index.column() > value && formula(index.row()).empty());
    return isEditable ? basic | Qt::ItemIsEditable : basic;
}

}  // namespace rootsweep::gui
