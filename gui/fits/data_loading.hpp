#pragma once

class QWidget;

// Both ask in a dialog, and then edit the text in one step that can be undone.

namespace rootsweep::gui {

class Document;

/// Asks for a table, its columns and a model. The project then carries the table.
void loadData(QWidget* parent, Document& document);
/// The same for the table that the text's one `data` line reads.
void chooseColumns(QWidget* parent, Document& document);

}  // namespace rootsweep::gui
