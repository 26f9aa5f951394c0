#include "gui/fits/models/data_import.hpp"

#include <fmt/format.h>
#include <QRegularExpression>

#include <algorithm>

#include "formats/table_file.hpp"
#include "gui/fits/models/fit_text.hpp"
#include "gui/models/document.hpp"
#include "report/data_reader.hpp"

namespace rootsweep::gui {
namespace {

std::vector<std::string> firstLines(std::string_view text) {
    constexpr std::size_t mostBytes = 4096;
    std::vector<std::string> lines;
    for (const QString& line : QString::fromUtf8(text.substr(0, mostBytes))
                                   .split(QRegularExpression("[\r\n]+"), Qt::SkipEmptyParts))
        lines.push_back(line.toStdString());
    if (text.size() > mostBytes && !lines.empty()) lines.pop_back();
    return lines;
}

/// How many cells the line has, if all are numbers or empty; otherwise 0.
int numbersIn(const std::string& line, char separator) {
    const QStringList cells = QString::fromStdString(line).split(separator);
    const auto isNumber = [](const QString& cell) {
        return cell.trimmed().isEmpty() || may_be_number(cell.toStdString());
    };
    return std::ranges::all_of(cells, isNumber) ? static_cast<int>(cells.size()) : 0;
}

std::string withHeader(std::string text) {
    const std::vector<std::string> lines = firstLines(text);
    for (const char separator : {'\t', ';', ','}) {
        const int count = lines.empty() ? 0 : numbersIn(lines.front(), separator);
        if (count < 2) continue;
        std::string header = fmt::format("x{}y", separator);
        for (int column = 3; column <= count; ++column) header += fmt::format("{}y{}", separator, column - 1);
        return fmt::format("{}\n{}", header, text);
    }
    return text;
}

std::string textOf(const std::string& name, std::string_view bytes) {
    std::optional<std::string> text = table_text(std::string(bytes), name);
    if (!text) throw InputError(name + " is too long for a project. Name it in a 'data' line of a .eqs file");
    return std::move(*text);
}

}  // namespace

TablePreview::TablePreview(ByteSource bytes, const std::string& name, const TableQuery& query) {
    constexpr std::size_t mostRows = 2000;
    TableReader reader(std::move(bytes), name, query);
    titles = reader.titles();
    for (const TableRow& row : reader.next(mostRows)) {
        rows.emplace_back();
        for (std::size_t column = 0; column < titles.size(); ++column)
            rows.back().emplace_back(trimmed_cell(row[column]));
    }
    for (std::size_t column = 0; column < titles.size(); ++column) {
        const std::string& title = titles[column];
        const auto hasValue = [column](const auto& row) {
            return kind_of_cell(row[column]) == CellKind::value;
        };
        if (!title.empty() && title.find('\n') == std::string::npos &&
            std::ranges::count(numeric, title) == 0 && std::ranges::any_of(rows, hasValue))
            numeric.push_back(title);
    }
}

ImportedTable::ImportedTable(std::string name, std::string_view bytes)
    : name_(std::move(name)),
      text_(std::make_shared<const std::string>(withHeader(textOf(name_, bytes)))),
      titles_(numeric_titles(text_)) {
    std::erase_if(titles_, [](const std::string& title) { return title.find('\n') != std::string::npos; });
    if (titles_.empty()) throw InputError(name_ + " has no column of numbers");
}

bool ImportedTable::isSpreadsheet(std::string_view text) {
    const std::vector<std::string> lines = firstLines(text);
    const auto numeric =
        std::ranges::count_if(lines, [](const std::string& line) { return numbersIn(line, '\t') > 1; });
    return numeric >= 2 && 2 * numeric > std::ssize(lines) && text.find('=') == std::string_view::npos;
}

std::vector<std::string> ImportedTable::names() const {
    return namesForColumns(titles_, {"slope", "intercept"});
}

std::string ImportedTable::dataLine() const {
    return dataLineOf({.names = names(),
                       .titles = titles_,
                       .path = name_,
                       .numbers = std::vector<int>(titles_.size())}) +
           '\n';
}

std::string ImportedTable::firstFit() const {
    const std::vector<std::string> columns = names();
    if (columns.size() == 1)
        return dataLine() + fmt::format("var intercept\nfit {} = intercept\n", columns[0]);
    return dataLine() +
           fmt::format("var intercept, slope\nfit {} = intercept + slope*{}\n", columns[1], columns[0]);
}

void ImportedTable::giveTo(Document& document) {
    const std::string stem = name_;
    const DataFiles& files = document.setup().files;
    const auto isTaken = [&] {
        return files.carried.contains(name_) ? *files.carried.at(name_) != *text_ : files.carries(name_);
    };
    for (int number = 2; isTaken(); ++number) name_ = fmt::format("{} ({})", stem, number);
    document.carry(name_, text_);
}

bool ImportedTable::replaceDataOf(Document& document) {
    const Objective* objective =
        document.problem() != nullptr ? document.problem()->system().objective.get() : nullptr;
    if (objective == nullptr || objective->sources.size() != 1) return false;
    const DataSource source = objective->sources.front();
    const auto isHere = [this](const std::string& title) { return std::ranges::count(titles_, title) > 0; };
    if (source.path.empty() || !std::ranges::all_of(source.titles, isHere)) return false;
    giveTo(document);
    try {
        document.replaceText(withPath(document.text(), name_));
    } catch (const InputError&) {
        return false;  // The text is in the middle of an edit.
    }
    return true;
}

}  // namespace rootsweep::gui
