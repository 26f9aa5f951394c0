#pragma once

#include <QScrollArea>

#include "gui/models/example_model.hpp"

class QLabel;
class QLineEdit;
class QVBoxLayout;

namespace rootsweep::gui {

class CardList;
class Workspace;

/// The examples as cards, by kind of work, with a search. While the window has no text it is the start page,
/// and offers the kinds of work and the recent files first. Thumbnails are drawn only while it is in view.
class GalleryView : public QScrollArea {
    Q_OBJECT

public:
    explicit GalleryView(Workspace& workspace);

signals:
    /// `compares` if it is to open on the comparison of its methods.
    void chosen(const rootsweep::Project& example, bool compares);
    void fileChosen(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    class Shelf;

    CardList* addCards(QVBoxLayout& layout, const QString& name, Shelf* shelf);
    QWidget* makeStart();
    void listRecentFiles();
    void search(const QString& words);

    ExampleModel examples_;
    QWidget* start_ = nullptr;
    QLabel* recent_;
    QLineEdit* search_;
    QLabel* nothing_;
    struct Section {
        QLabel* heading;
        Shelf* shelf;
        CardList* cards;
    };
    std::vector<Section> sections_;
};

}  // namespace rootsweep::gui
