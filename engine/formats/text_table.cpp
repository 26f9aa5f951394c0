#include "formats/text_table.hpp"

#include <algorithm>
#include <optional>

#include "formats/csv.hpp"
#include "formats/table_number.hpp"
#include "formats/tex_symbols.hpp"

namespace rootsweep {
namespace {

// The text of an article in 10 points, which is the narrowest in common use. Widths are in points.
constexpr std::size_t page_width = 345;
constexpr std::size_t column_gap = 12;
constexpr std::size_t page_lines = 42;
/// Wider words are set as a paragraph.
constexpr std::size_t widest_column = 140;

/// A number, or "1.5 ± 0.2" or "(1.5 ± 0.2)e-9", as mathematics. Nothing for other text.
std::optional<std::string> latex_number(std::string_view text) {
    const std::size_t mark = text.find_first_of("eE");
    std::string digits(text.substr(0, mark));
    constexpr std::string_view sign = " ± ";
    if (const std::size_t at = digits.find(sign); at != std::string::npos) {
        std::string value(text);
        std::erase_if(value, [](char character) { return character == '(' || character == ')'; });
        const std::size_t gap = value.find(sign);
        if (!is_plain_number(value.substr(0, gap)) || !is_plain_number(value.substr(gap + sign.size())))
            return std::nullopt;
        digits.replace(at, sign.size(), " \\pm ");
    } else if (!is_plain_number(text)) {
        return std::nullopt;
    }
    if (mark != std::string_view::npos)
        digits +=
            " \\times 10^{" + std::to_string(std::atoi(std::string(text.substr(mark + 1)).c_str())) + "}";
    return "$" + digits + "$";
}

/// Plain LaTeX takes no Greek letter as it is.
std::string with_tex_symbols(std::string text) {
    const auto replace = [&text](std::string_view symbol, const std::string& mathematics) {
        for (std::size_t at = 0; (at = text.find(symbol, at)) != std::string::npos;)
            text.replace(at, symbol.size(), "$" + mathematics + "$");
    };
    for (const auto& [name, symbol] : tex_symbols) replace(symbol, "\\" + std::string(name));
    replace("²", "^2");
    replace("−", "-");
    return text;
}

std::string latex_cell(std::string_view text) {
    if (const std::optional<std::string> number = latex_number(text)) return *number;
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
    return with_tex_symbols(cell);
}

/// An estimate from above of how wide a cell is set.
std::size_t width_of(std::string_view text) {
    constexpr std::size_t power_of_ten = 14;  // What " x 10" takes beyond the characters that it replaces.
    std::size_t width =
        latex_number(text) && text.find_first_of("eE") != std::string_view::npos ? power_of_ten : 0;
    for (const char byte : text) {
        const bool is_wide = (byte >= 'A' && byte <= 'Z') || (byte & 0xC0) == 0xC0 ||
                             std::string_view("mw%#&+-=<>").find(byte) != std::string_view::npos;
        width += (byte & 0xC0) == 0x80 ? 0 : is_wide ? 8 : byte == '.' || byte == ' ' ? 3 : 5;
    }
    return width;
}

struct LatexColumn {
    std::size_t position = 0;
    std::size_t width = 0;
    std::string alignment;

    LatexColumn(const TextRows& rows, std::size_t at) : position(at) {
        bool holds_numbers = true;
        for (const std::vector<std::string>& row : rows) {
            const std::string_view cell = of(row);
            width = std::max(width, width_of(cell));
            holds_numbers = holds_numbers && (&row == rows.data() || cell.empty() ||
                                              cell.find_first_of("-0123456789") == 0 || latex_number(cell));
        }
        alignment = holds_numbers           ? "r"
                    : width > widest_column ? "p{" + std::to_string(widest_column) + "pt}"
                                            : "l";
        if (!holds_numbers) width = std::min(width, widest_column);
    }

    std::string_view of(const std::vector<std::string>& row) const {
        return position < row.size() ? std::string_view(row[position]) : std::string_view();
    }
};

/// As many tables as a page's length needs, each under the titles.
std::string tabulars(const TextRows& rows, const std::vector<LatexColumn>& columns,
                     std::string_view between) {
    const auto line_of = [&](const std::vector<std::string>& row) {
        std::string line;
        for (const LatexColumn& column : columns)
            line += (&column == columns.data() ? "" : " & ") + latex_cell(column.of(row));
        return line + " \\\\\n";
    };
    std::string head = "\\begin{tabular}{";
    for (const LatexColumn& column : columns) head += column.alignment;
    head += "}\n\\hline\n" + line_of(rows.front()) + "\\hline\n";
    const std::string foot = "\\hline\n\\end{tabular}\n";
    std::string text = head;
    for (std::size_t at = 1, lines = 0; at < rows.size(); ++at) {
        std::size_t height = 1;
        for (const LatexColumn& column : columns) {
            const std::size_t width = width_of(column.of(rows[at]));
            if (width > column.width) height = std::max(height, width / column.width + 1);
        }
        if (lines > 0 && lines + height > page_lines) {
            text.append(foot).append(between).append(head);
            lines = 0;
        }
        lines += height;
        text += line_of(rows[at]);
    }
    return text + foot;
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
    constexpr std::string_view between = "\n\\medskip\\noindent\n";
    const auto width = [](const std::vector<LatexColumn>& columns) {
        std::size_t total = 0;
        for (const LatexColumn& column : columns) total += column.width + column_gap;
        return total;
    };
    // Each part of a wide table repeats the first column, which names the rows.
    std::vector<std::vector<LatexColumn>> parts(1);
    for (std::size_t at = 0; at < rows.front().size(); ++at) {
        const LatexColumn column(rows, at);
        if (parts.back().size() > 1 && width(parts.back()) + column.width + column_gap > page_width)
            parts.push_back({parts.front().front()});
        parts.back().push_back(column);
    }
    constexpr std::size_t indent = 15;
    if (width(parts.front()) + indent > page_width) text += "\\noindent\n";
    for (const std::vector<LatexColumn>& columns : parts)
        text.append(&columns == parts.data() ? "" : between).append(tabulars(rows, columns, between));
    return text;
}

}  // namespace rootsweep
