// A workbook is a zip archive of XML parts (ECMA-376, SpreadsheetML), which libzip and pugixml open.
// workbook.xml lists the sheets, and its relationships give their paths. A cell holds a number, or an index
// into the shared strings. A date is a number of days, and only the cell's number format shows that it is
// one.

#include "formats/workbook.hpp"

#include <fmt/format.h>
#include <zip.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <memory>
#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"

namespace rootsweep {
namespace {

using Node = pugi::xml_node;

/// Writers choose their own prefixes for namespaces.
bool is_named(std::string_view qualified, std::string_view name) {
    return qualified.substr(qualified.find(':') + 1) == name;
}

Node child(Node node, std::string_view name) {
    return node.find_child([name](Node inner) { return is_named(inner.name(), name); });
}

/// A string is one `t`, or runs that each have one.
std::string string_in(Node item) {
    std::string text = child(item, "t").text().get();
    for (const Node run : item) text += is_named(run.name(), "r") ? child(run, "t").text().get() : "";
    return text;
}

enum class Shown { number, date, time };

Shown shown_by_code(std::string_view code) {
    // What stands in quotes or brackets, or after a backslash, is no field of a date. But [h] is elapsed
    // time.
    const std::string lower = lower_case(code);
    std::string fields;
    for (std::size_t at = 0; at < lower.size(); ++at) {
        const char letter = lower[at];
        if (letter == '"' || letter == '[') {
            const std::size_t end = std::min(lower.find(letter == '"' ? '"' : ']', at + 1), lower.size());
            if (letter == '[' && lower.find_first_not_of("hms", at + 1) == end) return Shown::time;
            at = end;
        } else if (letter == '\\' || letter == '_' || letter == '*') {
            ++at;
        } else {
            fields += letter;
        }
    }
    if (fields.find_first_of("yd") != std::string::npos) return Shown::date;
    return fields.find_first_of("hs") != std::string::npos ? Shown::time : Shown::number;
}

/// The formats that the standard numbers. Those from 27 to 36 and from 50 to 58 are East Asian.
Shown shown_by_number(int id) {
    const auto among = [id](int first, int last) { return id >= first && id <= last; };
    if (among(18, 21) || among(32, 33) || among(45, 47)) return Shown::time;
    return among(14, 22) || among(27, 36) || among(50, 58) ? Shown::date : Shown::number;
}

/// From 0, of a reference such as "AB12".
std::size_t column_of(std::string_view reference) {
    std::size_t column = 0;
    for (const char letter : reference.substr(0, 3)) {
        if (letter >= 'A' && letter <= 'Z') column = 26 * column + (letter - 'A' + 1);
    }
    return std::max<std::size_t>(column, 1) - 1;
}

std::string quoted_if_needed(const std::string& text) {
    if (text.find_first_of("\t\r\n\"") == std::string::npos) return text;
    std::string quoted = "\"";
    for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + '"';
}

class Workbook {
public:
    Workbook(std::string_view bytes, std::string path) : path_(std::move(path)) {
        zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
        archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
        if (!archive_) {
            zip_source_free(source);
            refuse("is a damaged workbook");
        }
        if (zip_name_locate(archive_.get(), "xl/workbook.xml", 0) < 0)
            refuse("is an archive, but no .xlsx workbook");
        const pugi::xml_document links = part("xl/_rels/workbook.xml.rels");
        for (const Node link : links.document_element()) {
            const std::string target = link.attribute("Target").value();
            const std::string name = target.starts_with('/') ? target.substr(1) : "xl/" + target;
            const std::string_view type = link.attribute("Type").value();
            if (type.ends_with("/sharedStrings")) read_strings(name);
            if (type.ends_with("/styles")) read_styles(name);
            if (type.ends_with("/worksheet")) sheet_parts_[link.attribute("Id").value()] = name;
        }
        book_ = part("xl/workbook.xml");
        counts_from_1904_ = child(book_.document_element(), "workbookPr").attribute("date1904").as_bool();
    }

    SheetText sheet(const std::string& wanted) const {
        std::vector<std::pair<std::string, std::string>> sheets;  // Names and parts.
        std::string names;
        for (const Node sheet : child(book_.document_element(), "sheets")) {
            const auto is_link = [](pugi::xml_attribute link) { return is_named(link.name(), "id"); };
            const auto found = sheet_parts_.find(sheet.find_attribute(is_link).value());
            if (found == sheet_parts_.end()) continue;
            const std::string name = sheet.attribute("name").value();
            names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", name);
            const bool is_visible =
                std::string_view(sheet.attribute("state").as_string("visible")) == "visible";
            if (wanted.empty() ? is_visible : name == wanted) sheets.emplace_back(name, found->second);
        }
        if (sheets.empty())
            throw InputError(fmt::format("{} has no sheet \"{}\". Its sheets are {}", path_, wanted, names));
        if (sheets.size() == 1) return {text_of(sheets.front().second).first};
        const auto chosen = [&](const std::string& name, std::string text) {
            return SheetText{
                std::move(text),
                fmt::format("{0}: the sheet \"{1}\" is read, of {2}. Name another as in \"{0}#{1}\"", path_,
                            name, names)};
        };
        for (const auto& [name, place] : sheets) {
            if (auto [text, rows] = text_of(place); rows >= 2) return chosen(name, std::move(text));
        }
        return chosen(sheets.front().first, text_of(sheets.front().second).first);
    }

private:
    [[noreturn]] void refuse(std::string_view why) const {
        throw InputError(fmt::format("{} {}. Save it as CSV", path_, why));
    }

    pugi::xml_document part(const std::string& name) const {
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
            zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
        std::string xml;
        std::array<char, 1 << 16> block{};
        zip_int64_t size = -1;
        while (file && (size = zip_fread(file.get(), block.data(), block.size())) > 0) {
            xml.append(block.data(), size);
            if (xml.size() > largest_input) refuse("is too large a workbook");
        }
        pugi::xml_document document;
        if (size < 0 ||
            !document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single))
            refuse("is a damaged workbook");
        return document;
    }

    void read_strings(const std::string& name) {
        const pugi::xml_document strings = part(name);
        for (const Node item : strings.document_element()) strings_.push_back(string_in(item));
    }

    void read_styles(const std::string& name) {
        const pugi::xml_document styles = part(name);
        std::map<int, Shown> own;
        for (const Node format : child(styles.document_element(), "numFmts"))
            own[format.attribute("numFmtId").as_int()] =
                shown_by_code(format.attribute("formatCode").value());
        for (const Node style : child(styles.document_element(), "cellXfs")) {
            const int id = style.attribute("numFmtId").as_int();
            styles_.push_back(own.contains(id) ? own[id] : shown_by_number(id));
        }
    }

    std::string moment_text(double days, Shown shown) const {
        using namespace std::chrono;
        constexpr long long day = 86'400'000;
        long long milliseconds = std::llround(std::abs(days) * day);
        std::string text = days < 0 ? "-" : "";
        if (shown == Shown::date) {
            const sys_days origin = counts_from_1904_ ? 1904y / 1 / 1 : 1899y / 12 / 30;
            const year_month_day date = origin + std::chrono::days(static_cast<int>(std::floor(days)));
            text = fmt::format("{}-{:02}-{:02} ", int{date.year()}, unsigned{date.month()},
                               unsigned{date.day()});
            milliseconds = std::llround((days - std::floor(days)) * day);
        }
        text += fmt::format("{:02}:{:02}:{:02}", milliseconds / 3'600'000, milliseconds / 60'000 % 60,
                            milliseconds / 1000 % 60);
        return milliseconds % 1000 == 0 ? text : fmt::format("{}.{:03}", text, milliseconds % 1000);
    }

    /// Sets `is_number` if the cell holds one.
    std::string text_of(Node cell, bool& is_number) const {
        const std::string_view type = cell.attribute("t").as_string("n");
        const pugi::xml_text value = child(cell, "v").text();
        const std::string_view spelled = value.get();
        if (type == "inlineStr") return string_in(child(cell, "is"));
        // A formula that no spreadsheet has computed must not pass for an empty cell.
        if (spelled.empty())
            return type != "str" && !child(cell, "f").empty()
                       ? std::string("=") + child(cell, "f").text().get()
                       : "";
        if (type == "s" && value.as_uint() >= strings_.size()) refuse("is a damaged workbook");
        if (type == "s") return strings_[value.as_uint()];
        double number = 0;
        if (type != "n" ||
            std::from_chars(spelled.data(), spelled.data() + spelled.size(), number).ec != std::errc{})
            return std::string(spelled);
        is_number = true;
        constexpr double last_day = 2'958'466;  // The end of the year 9999.
        const std::size_t style = cell.attribute("s").as_uint();
        if (style < styles_.size() && styles_[style] != Shown::number && std::abs(number) < last_day)
            return moment_text(number, styles_[style]);
        // Excel saves 17 digits. The shortest that give the same double are those that were typed.
        return fmt::format("{}", number);
    }

    /// The sheet's text, and how many of its rows hold numbers.
    std::pair<std::string, std::size_t> text_of(const std::string& name) const {
        constexpr std::size_t most_rows = 1 << 20;
        const pugi::xml_document sheet = part(name);
        std::string text;
        std::size_t bytes = 0;
        std::size_t rows_with_numbers = 0;
        std::size_t widest = 0;
        std::vector<std::pair<std::string, std::size_t>> lines;  // With the number of tabs in each.
        for (const Node row : child(sheet.document_element(), "sheetData")) {
            lines.resize(
                std::max(lines.size() + 1, std::min<std::size_t>(row.attribute("r").as_uint(), most_rows)));
            auto& [line, tabs] = lines.back();
            bool has_number = false;
            std::size_t next = 0;
            for (const Node cell : row) {
                const std::size_t column = std::max(next, column_of(cell.attribute("r").value()));
                next = column + 1;
                const std::string spelled = text_of(cell, has_number);
                if (spelled.empty()) continue;
                line.append(column - tabs, '\t').append(quoted_if_needed(spelled));
                widest = std::max(widest, tabs = column);
                if (bytes + line.size() + widest * lines.size() > largest_input)
                    refuse("is too large a workbook");
            }
            bytes += line.size();
            rows_with_numbers += has_number ? 1 : 0;
        }
        // As in a spreadsheet's own export, the rows are padded, so that a last column needs no title.
        for (const auto& [line, tabs] : lines)
            text.append(line).append(line.empty() ? 0 : widest - tabs, '\t') += '\n';
        return {std::move(text), rows_with_numbers};
    }

    std::string path_;
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
    pugi::xml_document book_;
    std::map<std::string, std::string> sheet_parts_;  // By the ids of their relationships.
    std::vector<std::string> strings_;
    std::vector<Shown> styles_;
    bool counts_from_1904_ = false;
};

}  // namespace

SheetText read_sheet(std::string_view bytes, const std::string& path, const std::string& sheet) {
    return Workbook(bytes, path).sheet(sheet);
}

}  // namespace rootsweep
