#include "gui/basins/slice_bar.hpp"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/sweeps/playable_slider.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr int slidersPerLine = 3;
constexpr int mostVisibleLines = 2;

}  // namespace

SliceBar::SliceBar(Workspace& workspace) : workspace_(workspace) {
    setAccessibleName(tr("Sliders of the slice"));
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    hide();
    connect(&workspace.document, &Document::problemChanged, this, &SliceBar::refresh);
    connect(&workspace.document, &Document::viewChanged, this, &SliceBar::refresh);
}

void SliceBar::refresh() {
    const std::optional<Scene> scene = workspace_.scene({1, 1});
    if (!scene) return;
    const std::vector<std::string> all = coordinate_names(scene->problem.system());
    std::vector<int> positions;
    std::vector<std::string> names;
    for (int position = 0; position < std::ssize(all); ++position) {
        if (position == scene->plane.x_axis || position == scene->plane.y_axis) continue;
        positions.push_back(position);
        names.push_back(all[position]);
    }
    if (!std::ranges::equal(names, rows_, {}, {}, &Row::name)) rebuild(names);

    const std::vector<Axis> box = search_box(scene->problem);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const double value = scene->plane.box[positions[row]].low;
        rows_[row].slider->present(box[positions[row]], value);
        rows_[row].number->setText(numberText(value));
        rows_[row].number->setCursorPosition(0);
    }
}

void SliceBar::rebuild(const std::vector<std::string>& names) {
    rows_.clear();
    auto* sheet = new QWidget;
    auto* grid = new QGridLayout(sheet);
    grid->setContentsMargins(12, 2, 12, 2);
    grid->setVerticalSpacing(2);
    for (const std::string& name : names) {
        auto* slider = new NumberSlider(tr("Slice at %1").arg(toQt(name)));
        slider->setToolTip(tr("Where this unknown starts, at every pixel of the picture"));
        auto* number = described(new QLineEdit, tr("Start of %1").arg(toQt(name)));
        number->setFixedWidth(fontMetrics().horizontalAdvance("-0.0000000"));
        connect(slider, &NumberSlider::numberChosen, this,
                [this, name](double value) { choose(name, value); });
        connect(number, &QLineEdit::editingFinished, this, [this, name, number] {
            bool valid = false;
            const double value = number->text().toDouble(&valid);
            if (number->isModified() && valid && std::isfinite(value)) choose(name, value);
            refresh();
        });

        const int line = static_cast<int>(rows_.size()) / slidersPerLine;
        const int column = static_cast<int>(rows_.size()) % slidersPerLine * 3;
        grid->addWidget(makeLabel(toQt(name)), line, column);
        grid->addWidget(new PlayableSlider(slider, workspace_), line, column + 1);
        grid->addWidget(number, line, column + 2);
        grid->setColumnStretch(column + 1, 1);
        rows_.push_back({name, slider, number});
    }
    // The old controls may be in the middle of a signal.
    if (QWidget* old = takeWidget()) old->deleteLater();
    setWidget(sheet);
    const int lines = (static_cast<int>(names.size()) + slidersPerLine - 1) / slidersPerLine;
    if (lines > 0) setFixedHeight(sheet->sizeHint().height() * std::min(lines, mostVisibleLines) / lines);
    setVisible(lines > 0);
}

void SliceBar::choose(const std::string& name, double value) {
    View view = workspace_.document.view();
    view.slice[name] = value;
    workspace_.document.setView(view);
}

}  // namespace rootsweep::gui
