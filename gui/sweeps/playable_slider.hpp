#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QToolButton;

namespace rootsweep::gui {

class NumberSlider;
class Workspace;

/// A slider with a button that moves it to and fro, no faster than the results come. One playing is one step
/// of the undo history. Its menu exports the sweep.
class PlayableSlider : public QWidget {
    Q_OBJECT

public:
    /// It takes the slider.
    PlayableSlider(NumberSlider* slider, Workspace& workspace);
    ~PlayableSlider() override { pause(); }

    NumberSlider& slider() const { return *slider_; }
    void pause();

private:
    void setPlaying(bool playing);
    bool hasAnswer();
    void advance();

    NumberSlider* slider_;
    Workspace& workspace_;
    QToolButton* button_;
    QTimer ticks_;
    QElapsedTimer sinceStep_;
    int direction_ = 1;
};

}  // namespace rootsweep::gui
