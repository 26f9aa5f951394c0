#include "gui/fits/fit_bar.hpp"

#include <QActionGroup>
#include <QComboBox>
#include <QMenu>
#include <QToolButton>

#include "gui/fits/data_loading.hpp"
#include "gui/fits/fit_plots.hpp"
#include "gui/fits/models/model_library.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

std::vector<std::string> asItems(const QStringList& texts) {
    std::vector<std::string> items;
    for (const QString& text : texts) items.push_back(text.toStdString());
    return items;
}

}  // namespace

FitBar::FitBar(FitResults& results, FitPlots& plots) : results_(results), plots_(plots) {
    setAccessibleName(tr("Fit's controls"));
    setToolButtonStyle(Qt::ToolButtonTextOnly);
    Document& document = results.document();
    connect(addButton(tr("Load Data…"), tr("Open a table, and choose its columns and a model")),
            &QAction::triggered, this, [this, &document] { loadData(this, document); });
    QAction* columns = addButton(tr("Columns…"), tr("Fit other columns of this table"));
    connect(columns, &QAction::triggered, this, [this, &document] { chooseColumns(this, document); });
    QAction* model =
        addButton(tr("Model"), tr("Write a model from the library into the text"), makeModelMenu());
    QAction* leaveOut =
        addButton(tr("Leave Out"), tr("Drag a box about points to leave them out, or to take them back. "
                                      "A click on a point, and Ctrl+drag, do so at any time"));
    leaveOut->setCheckable(true);
    connect(leaveOut, &QAction::toggled, &plots, &FitPlots::setLeavingOut);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(gap);

    QComboBox* line = makeChoice(tr("Fit line"), tr("Which of the text's fit lines is drawn"));
    QComboBox* across = makeChoice(tr("Horizontal column"), tr("The column that runs across the plots"));
    QComboBox* complex = makeChoice(tr("Complex plot"), tr("How the complex values are drawn"),
                                    {tr("Nyquist"), tr("Bode"), tr("Parts")});
    for (QComboBox* choice : {line, across}) choice->setMaximumWidth(130);
    const std::array choices{addWidget(line), addWidget(across), addWidget(complex)};
    connect(line, &QComboBox::activated, this,
            [this](int index) { results_.change([&](FitSettings& settings) { settings.line = index; }); });
    connect(across, &QComboBox::textActivated, this, [this](const QString& name) {
        results_.change([&](FitSettings& settings) { settings.across = name.toStdString(); });
    });
    connect(complex, &QComboBox::activated, this, [this](int index) {
        results_.change([&](FitSettings& settings) { settings.complex = static_cast<ComplexPlot>(index); });
    });
    const auto addScale = [this](const QString& text, const QString& tip, FitScale FitSettings::*scale) {
        QAction* action = addButton(text, tip);
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, scale](bool isLog) {
            results_.change(
                [&](FitSettings& settings) { settings.*scale = isLog ? FitScale::log : FitScale::linear; });
        });
        return action;
    };
    QAction* logX = addScale(tr("Log x"), tr("A logarithmic horizontal axis"), &FitSettings::x_scale);
    QAction* logY = addScale(tr("Log y"), tr("A logarithmic vertical axis"), &FitSettings::y_scale);
    addButton(tr("Show"), tr("Bands, components, residuals and error bars"), makeShowMenu());

    presenters_.emplace_back([=, this, &document] {
        const std::shared_ptr<const FitPicture>& picture = results_.picture();
        const bool hasTarget =
            picture && document.problem() != nullptr && targetIn(document.problem()->system());
        columns->setEnabled(hasTarget &&
                            document.problem()->system().objective->sources.front().rows.empty());
        model->setEnabled(hasTarget && !document.problem()->system().objective->simulation);
        leaveOut->setEnabled(picture && !picture->tables.empty());
        logX->setChecked(plots_.hasLogX());
        logY->setChecked(plots_.hasLogY());
        logY->setEnabled(!plots_.isNyquist());
        if (!picture) return;
        setItems(line, asItems(QStringList(tr("All lines")) + picture->lines));
        line->setCurrentIndex(results_.settings().line < line->count() ? results_.settings().line : 0);
        setItems(across, asItems(picture->columns));
        across->setCurrentText(picture->across);
        complex->setCurrentIndex(static_cast<int>(results_.settings().complex));
        choices[0]->setVisible(picture->lines.size() > 1);
        choices[1]->setVisible(!picture->columns.isEmpty());
        choices[2]->setVisible(picture->isComplex());
    });
    for (QAction* choice : choices) choice->setVisible(false);
    connect(&results, &FitResults::pictureChanged, this, &FitBar::present);
    present();
}

QAction* FitBar::addButton(const QString& text, const QString& tip, QMenu* menu) {
    QAction* action = addAction(text);
    action->setToolTip(tip);
    action->setMenu(menu);
    auto* button = qobject_cast<QToolButton*>(widgetForAction(action));
    button->setAccessibleName(QString(text).remove("…"));
    button->setFocusPolicy(Qt::TabFocus);
    button->setPopupMode(QToolButton::InstantPopup);
    return action;
}

QMenu* FitBar::makeModelMenu() {
    auto* menu = new QMenu(this);
    QMenu* family = nullptr;
    for (const LibraryModel& model : modelLibrary()) {
        if (family == nullptr || family->title() != model.family) {
            family = menu->addMenu(model.family);
            presenters_.emplace_back([this, family, &model] {
                family->setEnabled(results_.picture() && results_.picture()->isComplex() == model.isComplex);
            });
        }
        if (model.name.startsWith("1 ")) family->addSeparator();
        family->addAction(model.name, this, [this, &model] { useModel(model); });
    }
    return menu;
}

QMenu* FitBar::makeShowMenu() {
    auto* menu = new QMenu(this);
    const auto add = [this, menu](const QString& text, auto member, auto whenChecked) {
        QAction* action = menu->addAction(text);
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [=, this](bool isChecked) {
            results_.change([&](FitSettings& settings) {
                settings.*member = isChecked ? whenChecked : decltype(whenChecked)();
            });
        });
        presenters_.emplace_back(
            [=, this] { action->setChecked(results_.settings().*member == whenChecked); });
        return action;
    };
    add(tr("95% &Band"), &FitSettings::band, true);
    add(tr("&Components of a Sum"), &FitSettings::components, true);
    add(tr("&Residuals"), &FitSettings::residuals, true);
    menu->addSeparator();
    auto* replicates = new QActionGroup(this);
    replicates->addAction(
        add(tr("Replicates as Mean and &SD"), &FitSettings::replicates, Replicates::deviation));
    replicates->addAction(
        add(tr("Replicates as Mean and SE&M"), &FitSettings::replicates, Replicates::error));
    replicates->addAction(add(tr("&Each Replicate"), &FitSettings::replicates, Replicates::each));
    menu->addSeparator();
    menu->addAction(tr("&Take All Points Back"), &results_, &FitResults::includeAll);
    return menu;
}

void FitBar::present() {
    for (const auto& presenter : presenters_) presenter();
}

void FitBar::useModel(const LibraryModel& model) {
    Document& document = results_.document();
    const std::optional<ModelTarget> target = targetIn(results_.picture()->problem.system());
    if (!target) return;
    try {
        document.replaceText(withModel(document.text(),
                                       model.textFor(*target, *results_.picture()->tables.front()),
                                       target->left + target->options));
    } catch (const InputError& error) {
        emit results_.refused(tr("Mend the text first. %1").arg(sentenceOf(toQt(error.what()))));
    }
}

}  // namespace rootsweep::gui
