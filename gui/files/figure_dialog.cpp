#include "gui/files/figure_dialog.hpp"

#include <QColorDialog>
#include <QComboBox>
#include <QCompleter>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>
#include <QTabWidget>

#include "base/errors.hpp"
#include "gui/files/figure_layout.hpp"
#include "gui/models/text.hpp"
#include "gui/plot/chart.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr int typingPauseMs = 120;

}  // namespace

FigureDialog::FigureDialog(QWidget* parent, PlotWidget& plot, FigureSettings settings)
    : QDialog(parent),
      plot_(&plot),
      typed_(settings),
      valid_(std::move(settings)),
      paneChoice_(makeChoice(tr("Pane"), tr("The pane whose axes are set below"))),
      seriesChoice_(makeChoice(tr("Series"), tr("The entry of the legend that is set below"))),
      controls_([this](const Field& field, std::string_view text) { change(field, text); }, true),
      preview_(described(new QLabel, tr("Preview"))),
      status_(described(makeLabel({}, "muted"), tr("Figure's size"))) {
    setWindowTitle(tr("Export Figure"));
    QWidget* pages = makePages();
    choosePart();

    preview_->setAlignment(Qt::AlignCenter);
    preview_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    preview_->setMinimumSize(320, 240);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    for (const auto& [text, answer] : {std::pair{tr("&Export…"), exported}, {tr("Co&py"), copied}}) {
        QPushButton* button = buttons->addButton(text, QDialogButtonBox::ActionRole);
        button->setDefault(answer == exported);
        connect(button, &QPushButton::clicked, this, [this, answer = answer] {
            // What was typed last may not have been checked yet.
            if (pause_.isActive()) preview();
            if (outputs_.front()->isEnabled()) done(answer);
        });
        outputs_ << button;
    }
    connect(buttons, &QDialogButtonBox::rejected, this, [this] {
        if (pause_.isActive()) preview();
        reject();
    });
    auto* layout = new QGridLayout(this);
    layout->addWidget(pages, 0, 0);
    layout->addWidget(preview_, 0, 1, 1, 2);
    layout->addWidget(status_, 1, 0, 1, 2);
    layout->addWidget(buttons, 1, 2);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(0, 1);

    pause_.setSingleShot(true);
    pause_.setInterval(typingPauseMs);
    connect(&pause_, &QTimer::timeout, this, &FigureDialog::preview);
    resize(QSize(1020, 620).boundedTo(screen()->availableSize()));
}

QWidget* FigureDialog::makePages() {
    bool hasBar = false;
    bool hasLegend = false;
    for (const PlotWidget* pane : plot_->panes()) {
        paneChoice_->addItem(pane->paneName().isEmpty() ? pane->accessibleName() : pane->paneName());
        hasBar = hasBar || pane->hasColourBar();
        hasLegend = hasLegend || !pane->key(Palette::standard).empty();
        for (const Series& series : pane->series()) {
            const LightPaper paper;
            if (!series.name.isEmpty() && seriesChoice_->findText(series.name) < 0)
                seriesChoice_->addItem(series.name, inTheme(series.colour));
        }
    }
    auto* pages = described(new QTabWidget, tr("Settings"));
    pages->setFixedWidth(fontMetrics().averageCharWidth() * 50);
    const auto addPage = [pages](const QString& title) -> QFormLayout& {
        auto* form = new QFormLayout(pages->widget(pages->addTab(new QWidget, title)));
        form->setVerticalSpacing(6);
        return *form;
    };
    addRows(addPage(tr("Figure")), fields_, "title", "exact-box");
    QFormLayout& axes = addPage(tr("Axes"));
    axes.addRow(tr("Pane"), paneChoice_);
    addRows(axes, paneFields_, "heading", "y-high");
    addRows(addPage(tr("Style")), fields_, "font", "legend-place");
    QFormLayout& series = addPage(tr("Series"));
    series.addRow(tr("Series"), seriesChoice_);
    addRows(series, seriesFields_, "label", "marker");
    addColourButton();

    pages->setTabEnabled(pages->count() - 1, seriesChoice_->count() > 0);
    for (QComboBox* choice : {paneChoice_, seriesChoice_}) {
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(choice, &QComboBox::activated, this, &FigureDialog::choosePart);
    }
    for (const char* name : {"arrangement", "share-axes"})
        controlOf_[name]->setEnabled(paneChoice_->count() > 1);
    for (const char* name : {"legend", "legend-place"}) controlOf_[name]->setEnabled(hasLegend);
    controlOf_["colour-bar"]->setEnabled(hasBar);
    auto* families = new QCompleter(fontFamilies(), this);
    families->setCaseSensitivity(Qt::CaseInsensitive);
    families->setFilterMode(Qt::MatchContains);
    qobject_cast<QLineEdit*>(controlOf_["font"])->setCompleter(families);
    connect(families, qOverload<const QString&>(&QCompleter::activated), this,
            [this](const QString& family) { change(*find_field(fields_, "font"), family.toStdString()); });
    return pages;
}

void FigureDialog::addRows(QFormLayout& form, const Fields& fields, std::string_view first,
                           std::string_view last) {
    for (const Field& field : std::span(find_field(fields, first), find_field(fields, last) + 1))
        controlOf_[field.name] = controls_.add(form, field);
}

void FigureDialog::addColourButton() {
    auto* line = qobject_cast<QLineEdit*>(controlOf_["colour"]);
    QAction* pick = line->addAction(QIcon(), QLineEdit::TrailingPosition);
    pick->setToolTip(tr("Pick a colour"));
    connect(pick, &QAction::triggered, this, [this, line, pick] {
        const QColor colour = QColorDialog::getColor(pick->data().value<QColor>(), this);
        if (!colour.isValid()) return;
        line->setText(colour.name());
        change(*find_field(seriesFields_, "colour"), colour.name().toStdString());
    });
}

void FigureDialog::choosePart() {
    pane_ = typed_.pane(paneChoice_->currentIndex());
    series_ = typed_.series(seriesChoice_->currentText());
    unreadable_.clear();
    controls_.present();
    suggest();
    pause_.start();
}

void FigureDialog::change(const Field& field, std::string_view text) {
    const double unitsBefore = typed_.unitsAnInch();
    unreadable_.erase(field.name);
    try {
        field.set(text);
    } catch (const InputError& error) {
        unreadable_[field.name] = toQt(field.title).toLower() + ": " + toQt(error.what());
    }
    typed_.setPane(paneChoice_->currentIndex(), pane_);
    if (seriesChoice_->count() > 0) typed_.setSeries(seriesChoice_->currentText(), series_);
    if (typed_.unitsAnInch() != unitsBefore) {
        for (double* side : {&typed_.width, &typed_.height})
            *side = std::round(100 * *side * typed_.unitsAnInch() / unitsBefore) / 100;
        unreadable_.clear();
        controls_.present();
    }
    suggest();
    pause_.start();
}

/// An empty line shows what it stands for.
void FigureDialog::suggest() {
    const QList<PlotWidget*> panes = plot_ ? plot_->panes() : QList<PlotWidget*>();
    const int position = paneChoice_->currentIndex();
    if (position >= panes.size()) return;
    const auto offer = [this](const char* name, const QString& text) {
        qobject_cast<QLineEdit*>(controlOf_[name])->setPlaceholderText(text);
    };
    const auto own = seriesChoice_->currentData().value<QColor>();
    offer("heading", panes[position]->paneName().isEmpty() ? tr("none") : panes[position]->paneName());
    offer("label", seriesChoice_->currentText());
    offer("colour", own.name());
    const QColor typed(toQt(trimmed(series_.colour)));
    QPixmap swatch(16, 16);
    swatch.fill(typed.isValid() ? typed : own);
    QAction* pick = controlOf_["colour"]->actions().front();
    pick->setData(typed.isValid() ? typed : own);
    pick->setIcon(swatch);

    FigureSettings untyped = typed_;
    untyped.setPane(position, {.x_scale = pane_.x_scale, .y_scale = pane_.y_scale});
    try {
        const PaneAxes axes = paneAxes(panes, position, untyped);
        offer("x-label", axes.xLabel);
        offer("y-label", axes.yLabel);
        for (const auto& [name, limit] : {std::pair{"x-low", axes.x.low},
                                          {"x-high", axes.x.high},
                                          {"y-low", axes.y.low},
                                          {"y-high", axes.y.high}})
            offer(name, numberText(limit, 12));
    } catch (const InputError&) {
        return;  // The preview says what is wrong.
    }
}

void FigureDialog::preview() {
    pause_.stop();
    if (!plot_) return reject();
    const int number = ++previews_;
    if (!unreadable_.empty()) return showFault(unreadable_.begin()->second);
    const QSizeF room = QSizeF(preview_->size()) * devicePixelRatioF();
    const QSize pixels = typed_.inches().scaled(room, Qt::KeepAspectRatio).toSize().expandedTo({1, 1});
    showFault({});
    composeFigure(*plot_, typed_, pixels, [self = QPointer(this), number](const Figure& figure) {
        if (!self || number != self->previews_) return;
        if (!figure.error.isEmpty()) return self->showFault(figure.error);
        QPixmap picture = QPixmap::fromImage(figure.image());
        picture.setDevicePixelRatio(self->devicePixelRatioF());
        self->preview_->setPixmap(picture);
    });
    if (outputs_.front()->isEnabled()) valid_ = typed_;
}

void FigureDialog::showFault(const QString& fault) {
    for (QWidget* button : outputs_) button->setEnabled(fault.isEmpty());
    preview_->setEnabled(fault.isEmpty());
    setRole(status_, fault.isEmpty() ? "muted" : "error");
    if (!fault.isEmpty()) return status_->setText(sentenceOf(fault));
    const QSizeF pixels = typed_.inches() * typed_.resolution;
    status_->setText(tr("%1 × %2 pixels as a PNG. The project keeps these settings.")
                         .arg(std::round(pixels.width()))
                         .arg(std::round(pixels.height())));
}

void FigureDialog::resizeEvent(QResizeEvent* /*event*/) {
    pause_.start();
}

}  // namespace rootsweep::gui
