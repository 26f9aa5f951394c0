#pragma once

#include <QWidget>

#include <vector>

class QGridLayout;
class QLabel;

namespace rootsweep::gui {

class PlotWidget;

/// Small plots in rows and columns, which scroll if they are many and make one figure, with a line of words
/// below. It is drawn only while it shows.
class PaneGrid : public QWidget {
public:
    explicit PaneGrid(const QString& title);

protected:
    /// Has `present` called now, or else when it is next shown.
    void refresh();
    virtual void present() = 0;

    /// So many, of which those that exist are kept.
    const std::vector<PlotWidget*>& panes(std::size_t count);
    void setWords(const QString& text);
    void addBesideWords(QWidget* control);

    void showEvent(QShowEvent* event) override;

private:
    QGridLayout* grid_;
    QLabel* words_;
    std::vector<PlotWidget*> panes_;
};

}  // namespace rootsweep::gui
