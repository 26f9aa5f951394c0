#pragma once

#include <QWidget>

#include "gui/models/solution_shapes.hpp"

class QGridLayout;

namespace rootsweep::gui {

/// Several solutions over two indices, as pictures side by side with one scale of colours. They export as one
/// figure.
class SheetPlots : public QWidget {
public:
    static constexpr std::size_t most = 6;

    SheetPlots();
    /// Each has its title. `name` is that of the values.
    void setSheets(const std::vector<std::pair<QString, Sheet>>& sheets, const QString& name);

private:
    class Plot;
    class Legend;

    QGridLayout* grid_;
    std::vector<Plot*> plots_;
    Legend* legend_;
};

}  // namespace rootsweep::gui
