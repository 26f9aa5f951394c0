#include "gui/panels/sheet_plots.hpp"

#include <QGridLayout>
#include <QPainter>
#include <cmath>

#include "gui/models/text.hpp"
#include "gui/plot/key.hpp"
#include "gui/plot/markers.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

/// What the colours stand for.
struct ColourScale {
    QString name;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    ColourBar bar(Palette palette) const {
        constexpr int stops = 8;
        ColourBar made{name};
        for (int stop = 0; stop <= stops; ++stop) {
            const double share = static_cast<double>(stop) / stops;
            made.stops.append({QColor(ramp_colour(share, palette)),
                               stop % 2 == 0 ? numberText(std::lerp(low, high, share), 4) : QString()});
        }
        return made;
    }
};

}  // namespace

class SheetPlots::Plot : public NavigablePlot {
public:
    Plot() : NavigablePlot(SheetPlots::tr("Solution over two indices")) {
        setGridVisible(false);
        setLabels(SheetPlots::tr("first index"), SheetPlots::tr("second index"));
        connect(this, &NavigablePlot::hovered, this, [this](QPointF point) { pointAt(point.toPoint()); });
        connect(this, &NavigablePlot::hoverEnded, this, [this] { pointAt(std::nullopt); });
    }

    void setSheet(const QString& title, const Sheet& sheet, const ColourScale& scale) {
        setPaneName(title);
        sheet_ = sheet;
        scale_ = scale;
        image_ = sheet.image(scale.low, scale.high, Palette::standard);
        across_ = {sheet.extent.left() - 0.5, sheet.extent.right() + 0.5};
        up_ = {sheet.extent.top() - 0.5, sheet.extent.bottom() + 0.5};
        setPlaceholder(image_.isNull() ? SheetPlots::tr("The indices lie too far apart for a picture")
                                       : QString());
        setHome(across_, up_);
        update();
    }

    bool hasColourBar() const override { return true; }
    void print(const PlotLayout& layout, const std::function<void(Printed)>& done) override {
        Printed printed = record(layout, {});
        printed.bar = scale_.bar(layout.palette);
        done(std::move(printed));
    }

protected:
    void paintBelow(QPainter& painter, const PlotMap& map) override {
        if (sheet_)
            drawPicture(
                painter, map,
                figure() != nullptr ? sheet_->image(scale_.low, scale_.high, figure()->palette) : image_,
                across_, up_);
    }

    void paintTransient(QPainter& painter, const PlotMap& map) override {
        NavigablePlot::paintTransient(painter, map);
        drawBadge(painter, map.rect, Qt::AlignLeft | Qt::AlignTop, paneName() + readout_,
                  Theme::current().text);
    }

private:
    void pointAt(std::optional<QPoint> place) {
        readout_.clear();
        for (std::size_t k = 0; place && sheet_ && k < sheet_->places.size(); ++k) {
            if (sheet_->places[k] == *place)
                readout_ = QString(": %1[%2,%3] = %4")
                               .arg(scale_.name)
                               .arg(place->x())
                               .arg(place->y())
                               .arg(numberText(sheet_->heights[k]));
        }
        update();
    }

    std::optional<Sheet> sheet_;
    ColourScale scale_;
    QImage image_;
    Axis across_;
    Axis up_;
    QString readout_;
};

class SheetPlots::Legend : public QWidget {
public:
    ColourScale scale;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(Theme::current().text);
        drawColourBar(painter, scale.bar(Palette::standard), QRectF(rect()).adjusted(4, 24, -4, -48));
    }
};

SheetPlots::SheetPlots() : grid_(new QGridLayout), legend_(new Legend) {
    PlotWidget::groupPanes(this, tr("Profile"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(grid_, 1);
    layout->addWidget(legend_);
    legend_->setFixedWidth(14 * fontMetrics().averageCharWidth() + 24);
    while (plots_.size() < most) {
        plots_.push_back(new Plot);
        plots_.back()->setParent(this);
    }
}

void SheetPlots::setSheets(const std::vector<std::pair<QString, Sheet>>& sheets, const QString& name) {
    ColourScale& scale = legend_->scale = {name};
    for (const auto& [title, sheet] : sheets) {
        for (const double height : sheet.heights)
            std::tie(scale.low, scale.high) =
                std::pair(std::fmin(scale.low, height), std::fmax(scale.high, height));
    }
    const int columns = sheets.size() > 4 ? 3 : 2;
    for (int k = 0; k < std::ssize(plots_); ++k) {
        grid_->removeWidget(plots_[k]);
        plots_[k]->setVisible(k < std::ssize(sheets));
        if (k >= std::ssize(sheets)) continue;
        grid_->addWidget(plots_[k], k / columns, k % columns);
        plots_[k]->setSheet(sheets[k].first, sheets[k].second, scale);
    }
    legend_->update();
}

}  // namespace rootsweep::gui
