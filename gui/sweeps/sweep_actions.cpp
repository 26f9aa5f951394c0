#include "gui/sweeps/sweep_actions.hpp"

#include <QApplication>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QProgressDialog>
#include <QPushButton>
#include <QSpinBox>
#include <QStatusBar>

#include "gui/files/file_dialog.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/sweeps/playable_slider.hpp"
#include "gui/widgets/controls.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep::gui {
namespace {

constexpr int mostFrames = 9999;
constexpr int usualFrames = 60;
constexpr QSize usualFrameSize(1280, 720);

/// Asks which slider, how far, in how many frames and how large.
class FramesDialog : public QDialog {
public:
    FramesDialog(QWidget* parent, const QList<NumberSlider*>& sliders, int first, const QString& figure)
        : QDialog(parent), sliders_(sliders) {
        setWindowTitle(SweepActions::tr("Export Frames"));
        auto* form = new QFormLayout(this);
        form->addRow(makeLabel(
            SweepActions::tr("One PNG file of the figure \"%1\" for each step.").arg(figure), "muted"));
        const auto add = [form](auto* control, const QString& name) {
            form->addRow(name, described(control, name));
            return control;
        };
        const auto addCount = [&](const QString& name, int least, int most, int usual) {
            QSpinBox* box = add(new QSpinBox, name);
            box->setRange(least, most);
            box->setValue(usual);
            return box;
        };
        slider_ = add(new QComboBox, SweepActions::tr("Slider"));
        from_ = add(new QLineEdit, SweepActions::tr("From"));
        to_ = add(new QLineEdit, SweepActions::tr("To"));
        count_ = addCount(SweepActions::tr("Frames"), 2, mostFrames, usualFrames);
        width_ = addCount(SweepActions::tr("Pixels across"), 160, 8192, usualFrameSize.width());
        height_ = addCount(SweepActions::tr("Pixels up"), 120, 8192, usualFrameSize.height());
        form->addRow(fault_ = makeLabel({}, "error"));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        buttons->button(QDialogButtonBox::Ok)->setText(SweepActions::tr("Export…"));
        form->addRow(buttons);

        connect(slider_, &QComboBox::currentIndexChanged, this, [this] {
            from_->setText(numberText(slider().range().low, 12));
            to_->setText(numberText(slider().range().high, 12));
        });
        for (const NumberSlider* one : sliders) slider_->addItem(one->accessibleName());
        slider_->setCurrentIndex(first);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this] {
            try {
                order();
                accept();
            } catch (const InputError& error) {
                fault_->setText(sentenceOf(toQt(error.what())));
            }
        });
    }

    NumberSlider& slider() const { return *sliders_[slider_->currentIndex()]; }

    /// With no path yet. Throws InputError.
    FrameOrder order() const {
        const Axis range{read_constant(from_->text().toStdString()), read_constant(to_->text().toStdString()),
                         slider().range().log};
        if (range.low == range.high) throw InputError("the two ends must differ");
        if (range.log && !(range.low * range.high > 0))
            throw InputError("this slider goes by decades, so it cannot reach 0");
        return {range, count_->value(), {width_->value(), height_->value()}};
    }

private:
    QList<NumberSlider*> sliders_;
    QComboBox* slider_;
    QLineEdit* from_;
    QLineEdit* to_;
    QSpinBox* count_;
    QSpinBox* width_;
    QSpinBox* height_;
    QLabel* fault_;
};

}  // namespace

QString FrameOrder::pathOf(int frame) const {
    return path.chopped(4) + QString("-%1.png").arg(frame + 1, 4, 10, QChar('0'));
}

double FrameOrder::valueAt(int frame) const {
    if (frame == 0 || frame == count - 1) return frame == 0 ? range.low : range.high;
    const double value = gui::valueAt(range, 1.0 * frame / (count - 1));
    const double step = std::abs(gui::valueAt(range, (frame + 1.0) / (count - 1)) - value);
    if (std::abs(value) < 1e-9 * step) return 0;
    const double digits = std::clamp(std::ceil(std::log10(std::abs(value) / step)) + 4, 1.0, 17.0);
    return QString::number(value, 'g', static_cast<int>(digits)).toDouble();
}

SweepActions::SweepActions(Workbench& workbench, Workspace& workspace)
    : QObject(&workbench), workbench_(workbench), workspace_(workspace), exporter_(workspace.compute) {
    workbench.addPlotAction(
        workbench.addCommand(Workbench::Menu::file, "exportFrames", tr("Export &Frames…"),
                             tr("Save the figure at each step of a slider, as numbered pictures"), {},
                             [this] { exportFrames(nullptr); }));
    connect(&exporter_, &Exporter::failed, this, [this](const QString& message) { failure_ = message; });
}

SweepActions* SweepActions::of(QWidget* widget) {
    const Workbench* workbench = Workbench::of(widget);
    return workbench != nullptr ? workbench->findChild<SweepActions*>() : nullptr;
}

void SweepActions::exportFrames(NumberSlider* slider) {
    QList<NumberSlider*> sliders;
    for (PlayableSlider* playable : workbench_.findChildren<PlayableSlider*>()) {
        playable->pause();
        if (playable->isVisible()) sliders << &playable->slider();
    }
    // A text that is still being read may yet replace the sliders.
    if (workspace_.document.diagnostic() || workspace_.document.isReading())
        return workbench_.notify(tr("Frames need a text with no error."));
    if (sliders.isEmpty())
        return workbench_.notify(tr("Frames need a slider. Add a line such as: param a = 1 in [0, 2]"));
    const QPointer<PlotWidget> plot = workbench_.currentPlot();
    if (!plot) return workbench_.notify(tr("Choose the tab whose plot you want first."));

    FramesDialog dialog(&workbench_, sliders,
                        static_cast<int>(std::max<qsizetype>(sliders.indexOf(slider), 0)),
                        plot->figureName());
    if (dialog.exec() != QDialog::Accepted) return;
    FrameOrder order = dialog.order();
    const QPointer<NumberSlider> chosen = &dialog.slider();
    order.path = askWhereToWrite(&workbench_, tr("Export Frames"), slugOf(chosen->accessibleName()),
                                 {{tr("Pictures"), "png"}});
    if (order.path.isEmpty() || !mayWrite(order) || !plot || !chosen) return;

    const int written = writeFrames(*chosen, *plot, order);
    if (written == order.count)
        return workbench_.statusBar()->showMessage(
            tr("Wrote %1 frames, from %2 on").arg(written).arg(order.pathOf(0)), 6000);
    workbench_.notify(
        tr("%1 of %2 frames were written: %3").arg(written).arg(order.count).arg(sentenceOf(failure_)));
}

bool SweepActions::mayWrite(const FrameOrder& order) const {
    for (int frame = 0; frame < order.count; ++frame) {
        if (!QFileInfo::exists(order.pathOf(frame))) continue;
        QMessageBox box(
            QMessageBox::Question, tr("Export Frames"),
            tr("%1 exists. Replace the frames of that name?").arg(QFileInfo(order.pathOf(frame)).fileName()),
            QMessageBox::Yes | QMessageBox::Cancel, &workbench_);
        box.setTextFormat(Qt::PlainText);
        return box.exec() == QMessageBox::Yes;
    }
    return true;
}

int SweepActions::writeFrames(NumberSlider& slider, PlotWidget& plot, const FrameOrder& order) {
    Document& document = workspace_.document;
    const QPointer<NumberSlider> mover = &slider;
    const QPointer<PlotWidget> source = &plot;
    const std::string text = document.text();
    const View view = document.view();
    const auto settings = document.studies().get<FigureSettings>(figureKey(plot.figureName()));

    // It is modal, so that nothing else changes the document.
    QProgressDialog progress(tr("Writing the frames…"), tr("Stop"), 0, order.count, &workbench_);
    progress.setWindowModality(Qt::WindowModal);
    progress.setAutoReset(false);
    progress.setObjectName("frames-progress");
    progress.show();
    failure_.clear();
    connect(&progress, &QProgressDialog::canceled, &progress, [this] {
        failure_ = tr("it was stopped");
        workspace_.compute.stopAll();
    });
    const auto waitUntil = [](const auto& done) {
        while (!done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    };

    document.beginGesture();
    int written = 0;
    while (written < order.count && failure_.isEmpty() && mover) {
        emit mover->numberChosen(order.valueAt(written));
        waitUntil([&] { return !document.isReading(); });
        if (document.diagnostic()) failure_ = toQt(document.diagnostic()->message);
        workspace_.search.hurry();
        waitUntil([&] { return workspace_.compute.isIdle() && workspace_.search.isSettled(); });
        if (!source) failure_ = tr("the plot was closed");
        if (!failure_.isEmpty()) break;
        exporter_.writePlot(*source, order.pathOf(written), settings, order.pixels);
        waitUntil([this] { return !exporter_.isBusy(); });
        if (failure_.isEmpty()) progress.setValue(++written);
    }
    document.replaceText(text);
    document.endGesture();
    document.setView(view);
    progress.disconnect(&progress);
    return written;
}

}  // namespace rootsweep::gui
