#include "formats/text_table.hpp"

#include <algorithm>

#include "formats/csv.hpp"
#include "formats/table_number.hpp"

namespace rootsweep {
namespace {

std::string latex_cell(std::string_view text) {
    if (is_plain_number(text)) {
        const std::size_t mark = text.find_first_of("eE");
        std::string number = "$" + std::string(text.substr(0, mark));
        if (mark != std::string_view::npos)
            number +=
                " \\times 10^{" + std::to_string(std::atoi(std::string(text.substr(mark + 1)).c_str())) + "}";
        return number + "$";
    }
    // After the end of a row, LaTeX would take these two for its options.
    std::string cell = text.starts_with('[') || text.starts_with('*') ? "{}" : "";
    for (const char character : text) {
        constexpr std::pair<char, const char*> commands[] = {{'\\', "\\textbackslash{}"},
                                                             {'~', "\\textasciitilde{}"},
                                                             {'^', "\\textasciicircum{}"},
                                                             {'<', "\\textless{}"},
                                                             {'>', "\\textgreater{}"},
                                                             {'|', "\\textbar{}"},
                                                             {'\n', " "},
                                                             {'\r', " "}};
        const auto* const command =
            std::ranges::find(commands, character, &std::pair<char, const char*>::first);
        if (command != std::end(commands)) {
            cell += command->second;
            continue;
        }
        if (std::string_view("#$%&_{}").find(character) != std::string_view::npos) cell += '\\';
        cell += character;
    }
    return cell;
}

}  // namespace

std::string separated_table(const TextRows& rows, char separator) {
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (const std::string& cell : row) {
            if (&cell != row.data()) text += separator;
            append_cell(text, cell, separator);
        }
        text += '\n';
    }
    return text;
}

std::string latex_table(const TextRows& rows, const std::string& note) {
    std::string text = note;
    std::ranges::replace_if(
        text, [](char character) { return character == '\n' || character == '\r'; }, ' ');
    if (!text.empty()) text = "% " + text + '\n';
    text += "\\begin{tabular}{";
    for (std::size_t column = 0; column < rows.front().size(); ++column) {
        const bool holds_numbers = std::all_of(rows.begin() + 1, rows.end(), [column](const auto& row) {
            return column >= row.size() || row[column].find_first_of("-0123456789") == 0 ||
                   row[column].empty();
        });
        text += holds_numbers ? 'r' : 'l';
    }
    text += "}\n\\hline\n";
    for (const std::vector<std::string>& row : rows) {
        for (const std::string& cell : row) text += (&cell == row.data() ? "" : " & ") + latex_cell(cell);
        text += &row == rows.data() ? " \\\\\n\\hline\n" : " \\\\\n";
    }
    return text + "\\hline\n\\end{tabular}\n";
}

}  // namespace rootsweep
