#include "formats/json.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/parallel.hpp"

namespace rootsweep {
namespace {

/// Without the library's own code for the error, which comes first in brackets.
std::string message_of(const Json::exception& error) {
    const std::string_view message = error.what();
    return fmt::format("{:.200}", message.substr(message.find("] ") + 2));
}

/// Copying and printing a Json recurse, and an object finds a member by looking at each.
class SizeCheck : public nlohmann::json_sax<Json> {
public:
    bool start_object(std::size_t) override { return start_array(0); }
    bool end_object() override { return end_array(); }
    bool start_array(std::size_t) override {
        if (members_.size() == deepest)
            throw InputError(fmt::format("values are nested over {} deep", deepest));
        members_.push_back(0);
        return true;
    }
    bool end_array() override {
        members_.pop_back();
        return true;
    }
    bool key(std::string&) override {
        if (++members_.back() <= most_members) return true;
        throw InputError(fmt::format("an object has over {} members", most_members));
    }
    bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
        throw InputError(message_of(error));
    }
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(std::int64_t) override { return true; }
    bool number_unsigned(std::uint64_t) override { return true; }
    bool number_float(double, const std::string&) override { return true; }
    bool string(std::string&) override { return true; }
    bool binary(Json::binary_t&) override { return true; }

private:
    static constexpr std::size_t deepest = 100;
    static constexpr int most_members = 5000;
    std::vector<int> members_;  // Of each open value.
};

}  // namespace

Json parse_json(std::string_view text) {
    SizeCheck check;
    Json::sax_parse(text, &check);
    return Json::parse(text);
}

std::string one_line(const Json& json) {
    std::string text = json.dump(0, ' ', false, Json::error_handler_t::replace);
    // No string holds a line end, so each is the layout's.
    for (std::size_t end = 0; (end = text.find(",\n", end)) != std::string::npos;) text[++end] = ' ';
    std::erase(text, '\n');
    return text;
}

Json roomy_object() {
    constexpr std::size_t most_members = 16;
    Json json = Json::object();
    json.get_ref<Json::object_t&>().reserve(most_members);
    return json;
}

std::string scalar_text(const Json& json) {
    if (json.is_structured())
        throw InputError(fmt::format("expected one value, not an {}", json.type_name()));
    return json.is_string() ? json.get<std::string>() : json.is_null() ? "" : json.dump();
}

void with_member(const Json& object, std::string_view key, const std::function<void(const Json&)>& read) {
    if (!object.is_object() && !object.is_null())
        throw InputError(fmt::format("expected an object, but found {}", object.type_name()));
    const auto member = object.find(key);
    try {
        if (member != object.end() && !member->is_null()) read(*member);
    } catch (const InputError& error) {
        throw InputError(fmt::format("in \"{}\": {}", key, error.what()));
    } catch (const Json::exception&) {
        throw InputError(fmt::format("in \"{}\": {:.40} is of the wrong type", key, one_line(*member)));
    }
}

void JsonWriter::end_list() {
    if (std::exchange(in_list_, false)) sink_(has_items_ ? "\n  ]" : "]");
}

void JsonWriter::begin_list(std::string_view key) {
    end_list();
    sink_(fmt::format("{}\n  \"{}\": [", std::exchange(has_members_, true) ? ',' : '{', key));
    in_list_ = true;
    has_items_ = false;
}

void JsonWriter::members(const Json& object) {
    for (const auto& member : object.items()) {
        const Json& value = member.value();
        if (value.is_array() && !value.empty() && value.front().is_structured()) {
            begin_list(member.key());
            items(value.size(), 1,
                  [&](auto... /*block*/) { return [&](std::size_t item) { return value[item]; }; });
        } else {
            end_list();
            sink_(fmt::format("{}\n  \"{}\": {}", std::exchange(has_members_, true) ? ',' : '{', member.key(),
                              one_line(value)));
        }
    }
}

void JsonWriter::items(
    std::size_t count, int threads,
    const std::function<std::function<Json(std::size_t)>(std::size_t, std::size_t)>& start_block) {
    write_in_order(sink_, count, threads, [&](std::string& text, std::size_t first, std::size_t last) {
        const std::function<Json(std::size_t)> make = start_block(first, last);
        for (std::size_t item = first; item < last; ++item)
            text.append(has_items_ || item > 0 ? ",\n    " : "\n    ").append(one_line(make(item)));
    });
    has_items_ = has_items_ || count > 0;
}

void JsonWriter::finish() {
    end_list();
    if (has_members_) sink_("\n}\n");
}

}  // namespace rootsweep
