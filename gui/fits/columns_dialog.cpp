#include "gui/fits/columns_dialog.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"

namespace rootsweep::gui {
namespace {

struct ColumnRole {
    std::string ColumnRoles::*title;
    const char* name;
    const char* tip;
};

constexpr ColumnRole columnRoles[] = {
    {&ColumnRoles::x, "X", "What the model depends on, such as the time"},
    {&ColumnRoles::y, "Y", "What was measured. Columns with the same title are replicates"},
    {&ColumnRoles::imaginary, "Imaginary part", "Of a complex Y, such as an impedance"},
    {&ColumnRoles::sigma, "Error of Y", "Each value's standard deviation"},
    {&ColumnRoles::group, "Group", "Each of its values gets a fit of its own"}};
constexpr int requiredRoles = 2;
constexpr int ownModel = -1;

}  // namespace

ColumnsDialog::ColumnsDialog(QWidget* parent, const QString& name, const TablePreview& table,
                             const std::optional<ColumnRoles>& present)
    : QDialog(parent),
      present_(present),
      model_(makeChoice(tr("Model"), tr("It is written into the text, where you can change it"))),
      fault_(makeLabel({}, "error")) {
    setWindowTitle(tr("Columns of %1").arg(name));
    QStringList titles;
    for (const std::string& title : table.titles) titles << toQt(title);
    auto* cells = new TextTableModel(this);
    cells->setTable(titles, static_cast<int>(table.rows.size()),
                    [rows = table.rows](int row, int column) { return toQt(rows[row][column]); });
    auto* preview = new Table(tr("Table"), cells);
    preview->fitColumns();

    auto* form = new QFormLayout;
    form->setHorizontalSpacing(12);
    for (int at = 0; const ColumnRole& role : columnRoles) {
        QComboBox* choice = choices_[at] = makeChoice(tr(role.name), tr(role.tip));
        if (at >= requiredRoles) choice->addItem(tr("none"));
        for (const std::string& title : role.title == &ColumnRoles::group ? table.titles : table.numeric) {
            if (!title.empty() && choice->findData(toQt(title)) < 0)
                choice->addItem(toQt(title), toQt(title));
        }
        const int kept = present ? choice->findData(toQt(*present.*role.title)) : -1;
        choice->setCurrentIndex(kept >= 0            ? kept
                                : at < requiredRoles ? std::min(at, choice->count() - 1)
                                                     : 0);
        form->addRow(tr(role.name), choice);
        connect(choice, &QComboBox::activated, this, &ColumnsDialog::offerModels);
        ++at;
    }
    form->addRow(tr("Model"), model_);
    form->addRow(fault_);
    model_->setMaxVisibleItems(24);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    accept_ = buttons->addButton(tr("&Fit"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QGridLayout(this);
    layout->setHorizontalSpacing(14);
    layout->addWidget(preview, 0, 0);
    layout->addLayout(form, 0, 1);
    layout->addWidget(buttons, 1, 0, 1, 2);
    layout->setColumnStretch(0, 1);
    offerModels();
    resize(860, 440);
}

ColumnRoles ColumnsDialog::roles() const {
    ColumnRoles chosen;
    for (std::size_t at = 0; at < choices_.size(); ++at)
        chosen.*columnRoles[at].title = choices_[at]->currentData().toString().toStdString();
    return chosen;
}

const LibraryModel* ColumnsDialog::model() const {
    const int position = model_->currentData().toInt();
    return position == ownModel ? nullptr : &modelLibrary()[position];
}

void ColumnsDialog::offerModels() {
    const bool isComplex = !roles().imaginary.empty();
    const QVariant before = model_->currentData();
    model_->clear();
    if (present_ && present_->imaginary.empty() != isComplex)
        model_->addItem(tr("The one in the text"), ownModel);
    for (int at = 0; at < std::ssize(modelLibrary()); ++at) {
        const LibraryModel& one = modelLibrary()[at];
        if (one.isComplex == isComplex) model_->addItem(one.family + ": " + one.name, at);
    }
    model_->setCurrentIndex(std::max(model_->findData(before), 0));
    check();
}

void ColumnsDialog::check() {
    QStringList titles;
    for (const QComboBox* choice : choices_) titles << choice->currentData().toString();
    titles.removeAll(QString());
    const bool isRepeated = titles.removeDuplicates() > 0;
    fault_->setText(isRepeated ? tr("Give each column one role only.") : QString());
    accept_->setEnabled(!isRepeated && titles.size() >= requiredRoles);
}

}  // namespace rootsweep::gui
