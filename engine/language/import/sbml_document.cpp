// libSBML's parser recurses, resolves entities and is slow on annotations. So pugixml, which does none of
// that, reads the file first, and libSBML gets only what has been checked.

#include "language/import/sbml_document.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <sstream>
#include <vector>

#include "base/text.hpp"
#include "formats/decode.hpp"
#include "language/import/sbml.hpp"

namespace rootsweep::sbml {
namespace {

constexpr std::size_t most_megabytes = 32;
constexpr int deepest_element = 250;
/// libSBML may nest the operands of a sum in pairs, so they count along each path as depth does.
constexpr std::ptrdiff_t most_operands = 2000;

std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
}

void refuse_packages(const pugi::xml_node& root) {
    for (const pugi::xml_attribute& attribute : root.attributes()) {
        const std::string_view name = attribute.name();
        if (local_name(name) != "required") continue;
        const std::string prefix(name.substr(0, name.find(':')));
        const std::string_view address = root.attribute(("xmlns:" + prefix).c_str()).value();
        // Flux balance calls itself optional, but such a model has no rates without it.
        if (attribute.as_bool() || address.find("/fbc/") != std::string_view::npos)
            refuse("it needs the SBML package '{}', which is not read. Export the model as plain SBML",
                   shortened(prefix));
    }
}

/// A function may be a stand-in for a random number, which only its annotation tells.
void refuse_distribution(const pugi::xml_node& annotation) {
    if (local_name(annotation.parent().name()) != "functionDefinition") return;
    for (const pugi::xml_node& child : annotation.children()) {
        if (local_name(child.name()) == "distribution")
            refuse("the function '{}' draws from a random distribution, and models here are deterministic",
                   shortened(annotation.parent().attribute("id").value()));
    }
}

void prune(pugi::xml_node element, int depth, std::ptrdiff_t operands) {
    if (depth > deepest_element) refuse("its elements are nested more than {} deep", deepest_element);
    const std::string_view own = local_name(element.name());
    if (own == "apply" || own == "piecewise") operands += std::distance(element.begin(), element.end());
    if (operands > most_operands)
        refuse("a formula has more than {} operands, with those around it. Split it with rules",
               most_operands);
    for (pugi::xml_node child = element.first_child(); !child.empty();) {
        const pugi::xml_node next = child.next_sibling();
        const std::string_view name = local_name(child.name());
        if (name == "annotation") refuse_distribution(child);
        if (name == "annotation" || name == "notes" || name == "message") {
            element.remove_child(child);
        } else {
            prune(child, depth + 1, operands);
        }
        child = next;
    }
}

std::string checked_xml(std::string_view bytes) {
    if (bytes.size() > most_megabytes << 20) refuse("an SBML file may have at most {} MB", most_megabytes);
    const std::string text = decode_text(bytes);
    pugi::xml_document xml;
    const pugi::xml_parse_result result = xml.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
    if (result.status != pugi::status_ok) {
        const std::string_view before = std::string_view(text).substr(0, result.offset);
        refuse("this is not well-formed XML, in line {}: {}", std::ranges::count(before, '\n') + 1,
               lower_case(result.description()));
    }
    for (const pugi::xml_node& node : xml.children()) {
        if (node.type() == pugi::node_doctype)
            refuse("it has a DOCTYPE, whose entities are never expanded. SBML needs none: remove it");
    }
    const pugi::xml_node root = xml.document_element();
    if (local_name(root.name()) != "sbml")
        refuse("this XML holds '{}', and not SBML. Export the model as SBML", shortened(root.name()));
    if (const int level = root.attribute("level").as_int(); level != 2 && level != 3)
        refuse("it is SBML Level {}, and only Levels 2 and 3 are read. Export it at one of those", level);
    refuse_packages(root);
    prune(root, 0, 0);
    std::ostringstream pruned;
    pruned << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    root.print(pruned, "", pugi::format_raw, pugi::encoding_utf8);
    return std::move(pruned).str();
}

std::string on_one_line(const std::string& message) {
    std::string line;
    std::istringstream words(message);
    for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
    return line;
}

}  // namespace

bool recognises(std::string_view bytes) {
    constexpr std::size_t opening = 4096;
    const std::string text = decode_text(bytes.substr(0, opening));
    const std::size_t first = text.find_first_not_of(" \t\n");
    return first != std::string::npos && text[first] == '<' && text.find("<sbml") != std::string::npos;
}

std::unique_ptr<Document> parse_document(std::string_view bytes) {
    std::unique_ptr<Document> document(
        LIBSBML_CPP_NAMESPACE::SBMLReader().readSBMLFromString(checked_xml(bytes)));
    for (unsigned k = 0; k < document->getNumErrors(); ++k) {
        const auto& error = *document->getError(k);
        if (!error.isError() && !error.isFatal()) continue;
        // The message states the rule, and then after its reference what broke it.
        const std::string& message = error.getMessage();
        const std::size_t detail = message.find('\n', std::min(message.find("Reference:"), message.size()));
        refuse("this is not valid SBML. {}. {}", error.getShortMessage(),
               shortened(on_one_line(message.substr(detail == std::string::npos ? 0 : detail)), 400));
    }
    if (document->getModel() == nullptr) refuse("this SBML holds no model");
    return document;
}

}  // namespace rootsweep::sbml
