#pragma once

#include <QScrollArea>

#include <string>
#include <vector>

class QLineEdit;

namespace rootsweep::gui {

class NumberSlider;
class Workspace;

/// A slider for each unknown that is on neither axis. It hides when there is none.
class SliceBar : public QScrollArea {
    Q_OBJECT

public:
    explicit SliceBar(Workspace& workspace);

private:
    struct Row {
        std::string name;
        NumberSlider* slider = nullptr;
        QLineEdit* number = nullptr;
    };

    void refresh();
    void rebuild(const std::vector<std::string>& names);
    void choose(const std::string& name, double value);

    Workspace& workspace_;
    std::vector<Row> rows_;
};

}  // namespace rootsweep::gui
