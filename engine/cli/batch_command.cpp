#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/study_report.hpp"
#include "io/study_formats.hpp"
#include "io/table_batch.hpp"

namespace rootsweep::cli {
namespace {

/// The flags laid over what the project has saved.
StudySettings::Batch chosen_settings(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments();
    StudySettings::Batch settings = read_study_settings(invocation.project().studies).batch;
    if (arguments.has("--table")) settings = {.table = arguments.text("--table")};
    if (arguments.has("--from-guess")) settings.from_guess = true;
    if (arguments.has("--decimal")) settings.decimal = arguments.text("--decimal");
    if (settings.table.empty()) throw InputError("batch needs a table of parameter values: --table FILE.csv");
    if (settings.table == "-" && arguments.file == "-")
        throw InputError("the system and the table cannot both come from standard input");
    if (arguments.has("--csv") && settings.table != "-" &&
        same_file(settings.table, arguments.text("--csv"))) {
        throw InputError(
            fmt::format("--csv would overwrite the table, '{}'. Choose another name", settings.table));
    }
    return settings;
}

void run_batch(Invocation& invocation) {
    const Arguments& arguments = invocation.arguments();
    Console& console = invocation.console();
    const StudySettings::Batch settings = chosen_settings(invocation);
    TableBatch batch(invocation.problem(), open_byte_source(settings.table), settings);
    console.notes(batch.notes());

    std::optional<PointsJson> json;
    std::optional<OutputFile> csv;
    if (invocation.wants_json()) json.emplace(invocation, batch.varied());
    if (arguments.has("--csv") || !json)
        csv.emplace(arguments.has("--csv") ? arguments.text("--csv") : "-").write(batch.csv_header());

    Engine& engine = invocation.engine();
    const Stop stop = invocation.limited_stop();
    while (batch.solve_next(engine, invocation.options(), stop)) {
        if (json) batch.write_json(json->file(), engine.threads());
        if (csv) batch.write_csv(*csv, engine.threads());
        console.progress(batch.totals().text());
    }
    console.clear_progress();
    if (json) json->finish({}, batch.finished());
    if (csv) csv->commit();

    console.notes(batch.totals().first_errors);
    console.note(batch.totals().text() +
                 (batch.finished() ? "" : ". It was stopped before the end of the table"));
}

}  // namespace

Command batch_command() {
    return {
        .name = "batch",
        .summary = "All roots, or one solve, for each row of a table of parameter values",
        .run = run_batch,
        .flags = {{"--table", "FILE",
                   "A CSV file with a column for each parameter to set; - is standard input"},
                  {"--from-guess", "", "One solve a row; a column named after an unknown is its guess"},
                  {"--decimal", "MARK", "point or comma, for a table whose numbers could be read both ways"}},
        .ignores = {"--prove"}};
}

}  // namespace rootsweep::cli
