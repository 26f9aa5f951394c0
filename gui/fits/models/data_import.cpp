#include "gui/fits/models/data_import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <QRegularExpression>

#include <algorithm>

#include "formats/table_file.hpp"
#include "gui/models/document.hpp"
#include "language/syntax/builtins.hpp"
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

std::string inQuotes(const std::string& text) {
    return text.find('"') == std::string::npos ? '"' + text + '"' : "“" + text + "”";
}

}  // namespace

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
    std::vector<std::string> names;
    for (const std::string& title : titles_) {
        const QRegularExpression word("^[A-Za-z][A-Za-z0-9_]*");
        std::string name = word.match(QString::fromStdString(title)).captured().toStdString();
        if (name.empty()) name = "c";
        const std::string stem = name;
        const auto isTaken = [&] {
            return std::ranges::count(names, name) > 0 || language::find_builtin(name) != nullptr ||
                   std::ranges::count(
                       split_list("in,pi,e,and,or,from,by,sigma,robust,poisson,slope,intercept"),
                       lower_case(name)) > 0;
        };
        for (int number = 1; isTaken(); ++number) name = stem + "_" + std::to_string(number);
        names.push_back(name);
    }
    return names;
}

std::string ImportedTable::dataLine() const {
    std::vector<std::string> columns = names();
    for (std::size_t at = 0; at < columns.size(); ++at) {
        if (columns[at] != titles_[at]) columns[at] += " = " + inQuotes(titles_[at]);
    }
    return fmt::format("data {} from {}\n", fmt::join(columns, ", "), inQuotes(name_));
}

std::string ImportedTable::firstFit() const {
    const std::vector<std::string> columns = names();
    if (columns.size() == 1)
        return dataLine() + fmt::format("var intercept in [-1e12, 1e12]\nfit {} = intercept\n", columns[0]);
    return dataLine() + fmt::format("var intercept, slope in [-1e12, 1e12]\nfit {} = intercept + slope*{}\n",
                                    columns[1], columns[0]);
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
    std::string text = document.text();
    const std::size_t place = text.find(inQuotes(source.path));
    const auto isHere = [this](const std::string& title) { return std::ranges::count(titles_, title) > 0; };
    if (place == std::string::npos || !std::ranges::all_of(source.titles, isHere)) return false;
    giveTo(document);
    document.replaceText(text.replace(place, inQuotes(source.path).size(), inQuotes(name_)));
    return true;
}

}  // namespace rootsweep::gui
