#include "gui/files/figure_dialog.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>

#include "base/errors.hpp"
#include "gui/models/text.hpp"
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
      controls_([this](const Field& field, std::string_view text) { change(field, text); }, true),
      preview_(described(new QLabel, tr("Preview"))),
      status_(described(makeLabel({}, "muted"), tr("Figure's size"))) {
    setWindowTitle(tr("Export Figure"));
    auto* form = new QFormLayout;
    form->setVerticalSpacing(4);
    for (const Field& field : fields_) controlOf_[field.name] = controls_.add(*form, field);
    controlOf_["colour-bar"]->setEnabled(plot.hasColourBar());
    controlOf_["legend"]->setEnabled(!plot.key(Palette::standard).empty());
    controls_.present();
    suggest();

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
    layout->addLayout(form, 0, 0);
    layout->addWidget(preview_, 0, 1, 1, 2);
    layout->addWidget(status_, 1, 0, 1, 2);
    layout->addWidget(buttons, 1, 2);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(0, 1);

    pause_.setSingleShot(true);
    pause_.setInterval(typingPauseMs);
    connect(&pause_, &QTimer::timeout, this, &FigureDialog::preview);
    resize(QSize(980, 600).boundedTo(screen()->availableSize()));
}

void FigureDialog::change(const Field& field, std::string_view text) {
    const double unitsBefore = typed_.unitsAnInch();
    unreadable_.erase(field.name);
    try {
        field.set(text);
    } catch (const InputError& error) {
        unreadable_[field.name] = toQt(field.title).toLower() + ": " + toQt(error.what());
    }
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
    if (!plot_) return;
    const auto [x, y] = plot_->figureRanges(typed_.exact_box);
    const auto number = [](double value) { return numberText(value, 12); };
    for (const auto& [name, text] : {std::pair{"x-label", plot_->xLabel()},
                                     {"y-label", plot_->yLabel()},
                                     {"x-low", number(x.low)},
                                     {"x-high", number(x.high)},
                                     {"y-low", number(y.low)},
                                     {"y-high", number(y.high)}})
        qobject_cast<QLineEdit*>(controlOf_[name])->setPlaceholderText(text);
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
