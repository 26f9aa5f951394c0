// Json to and from text. This is the only file that includes the JSON library.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "io/csv.hpp"
#include "io/json.hpp"

namespace rootsweep {

class JsonWriter {
public:
    std::string text;

    /// A negative `depth` keeps the value on one line.
    void write(const Json& json, int depth) {
        if (depth > 0 && fits_one_line(json)) depth = -1;
        std::visit([this, depth](const auto& value) { put(value, depth); }, json.value_);
    }

private:
    static bool is_numeric(const Json& json) {
        if (json.is_array()) return std::all_of(json.as_array().begin(), json.as_array().end(), is_numeric);
        return !json.is_object() && !json.is_string();
    }

    /// Roughly what is left of `room` characters after the value; it stops counting below zero.
    static long room_after(const Json& json, long room) {
        if (json.is_string()) return room - std::ssize(json.as_string()) - 4;
        if (json.is_array()) {
            for (auto item = json.as_array().begin(); item != json.as_array().end() && room >= 0; ++item)
                room = room_after(*item, room);
        } else if (json.is_object()) {
            for (auto item = json.as_object().begin(); item != json.as_object().end() && room >= 0; ++item)
                room = room_after(item->second, room - std::ssize(item->first) - 4);
        }
        return room - 10;
    }

    static bool fits_one_line(const Json& json) {
        constexpr std::size_t longest_list_of_lists = 4;
        if (!json.is_array()) return room_after(json, 100) >= 0;
        const Json::Array& items = json.as_array();
        if (items.empty()) return true;
        if (is_numeric(json)) return !items.front().is_array() || items.size() <= longest_list_of_lists;
        return items.front().is_string() && room_after(json, 40) >= 0;
    }

    void new_line(int depth) {
        text += '\n';
        text.append(2 * static_cast<std::size_t>(depth), ' ');
    }

    template <class Items>
    void put_all(const Items& items, int depth, char open, char close) {
        text += open;
        for (const auto& item : items) {
            if (&item != &items.front()) text += depth < 0 ? ", " : ",";
            if (depth >= 0) new_line(depth + 1);
            put_item(item, depth < 0 ? depth : depth + 1);
        }
        if (depth >= 0 && !items.empty()) new_line(depth);
        text += close;
    }

    void put_item(const Json& item, int depth) { write(item, depth); }
    void put_item(const Json::Object::value_type& member, int depth) {
        put(member.first, depth);
        text += ": ";
        write(member.second, depth);
    }

    void put(const Json::Array& items, int depth) { put_all(items, depth, '[', ']'); }
    void put(const Json::Object& members, int depth) { put_all(members, depth, '{', '}'); }
    void put(std::monostate, int) { text += "null"; }
    void put(bool value, int) { text += value ? "true" : "false"; }
    void put(std::int64_t value, int) { text += std::to_string(value); }
    void put(std::uint64_t value, int) { text += std::to_string(value); }
    void put(const std::string& value, int) {
        text += nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    void put(double value, int) {
        const std::string digits = std::isfinite(value) ? exact_text(value) : "null";
        text += digits;
        if (digits.find_first_of(".en") == std::string::npos) text += ".0";
    }
};

namespace {

/// Receives the parser's events.
class JsonBuilder {
public:
    Json result;

    bool null() { return add({}); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(std::int64_t value) { return add(value); }
    bool number_unsigned(std::uint64_t value) { return add(value); }
    bool number_float(double value, const std::string&) { return add(value); }
    bool string(std::string& value) { return add(std::move(value)); }
    bool binary(nlohmann::json::binary_t&) { return false; }
    bool start_object(std::size_t) { return open(); }
    bool start_array(std::size_t) { return open(); }
    bool end_object() { return close(std::move(open_.back().members)); }
    bool end_array() { return close(std::move(open_.back().items)); }
    bool key(std::string& name) {
        open_.back().members.emplace_back(std::move(name), Json());
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        // It begins with the library's own code for the error, in brackets.
        throw InputError(fmt::format("{:.200}", message.substr(message.find("] ") + 2)));
    }

private:
    struct Open {
        Json::Array items;
        Json::Object members;
    };

    bool add(Json value) {
        if (open_.empty()) {
            result = std::move(value);
        } else if (open_.back().members.empty()) {
            open_.back().items.push_back(std::move(value));
        } else {
            open_.back().members.back().second = std::move(value);
        }
        return true;
    }

    bool open() {
        // Copying and destroying a Json recurse.
        constexpr std::size_t deepest = 100;
        if (open_.size() == deepest) throw InputError(fmt::format("values are nested over {} deep", deepest));
        open_.emplace_back();
        return true;
    }

    bool close(Json value) {
        open_.pop_back();
        return add(std::move(value));
    }

    std::vector<Open> open_;
};

std::string text_of(const Json& json, int depth) {
    JsonWriter writer;
    writer.write(json, depth);
    return std::move(writer.text);
}

}  // namespace

Json Json::parse(std::string_view text) {
    JsonBuilder builder;
    nlohmann::json::sax_parse(text, &builder);
    return std::move(builder.result);
}

std::string Json::dump() const {
    return text_of(*this, 0);
}

std::string Json::dump_on_one_line() const {
    return text_of(*this, -1);
}

}  // namespace rootsweep
