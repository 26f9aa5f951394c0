#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "formats/table_reader.hpp"

namespace rootsweep::gui {

class Document;

/// The start of a table, for choosing its columns.
struct TablePreview {
    /// Throws InputError.
    TablePreview(ByteSource bytes, const std::string& name, const TableQuery& query = {});

    std::vector<std::string> titles;
    std::vector<std::string> numeric;  ///< The titles of the columns of numbers, each once.
    TextRows rows;
};

/// A table that was dropped or pasted, which the project will carry.
class ImportedTable {
public:
    /// A table with no header gets one. Throws InputError if it has no column of numbers.
    ImportedTable(std::string name, std::string_view bytes);

    /// Whether pasted text is cells of a spreadsheet, and no equations.
    static bool isSpreadsheet(std::string_view text);

    const std::string& name() const { return name_; }
    const std::shared_ptr<const std::string>& text() const { return text_; }

    /// Its `data` line.
    std::string dataLine() const;
    /// That, with a straight line fitted to its first two columns.
    std::string firstFit() const;

    /// Makes the document carry it, under a name that no other table of the document has.
    void giveTo(Document& document);
    /// If the document fits one table whose columns this has too, points its `data` line here.
    bool replaceDataOf(Document& document);

private:
    std::vector<std::string> names() const;

    std::string name_;
    std::shared_ptr<const std::string> text_;
    std::vector<std::string> titles_;
};

}  // namespace rootsweep::gui
