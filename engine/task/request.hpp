#pragma once

#include <variant>

#include "task/arguments.hpp"
#include "task/basins.hpp"
#include "task/batch.hpp"
#include "task/check.hpp"
#include "task/diagram.hpp"
#include "task/export.hpp"
#include "task/map.hpp"
#include "task/project.hpp"
#include "task/solve.hpp"
#include "task/trace.hpp"

// The one path from every front end to every result:
//
//     arguments.apply(project.setup);
//     const Problem problem(project.setup.read("reactor.eqs"));
//     const Request request = read_request("scan", arguments, project, problem, note);
//     run(request, {open_engine, problem, project.setup.options, observer, stop})->write_json(json);
//
// A kind of request is a struct with the `goals` that it serves, and `perform(request, task)`. One that is
// offered as a command also has a `command`, the `key` under which projects keep it, and `rows_of(request)`.
// These members are optional:
//
//     static bool suits(arguments, project)       which of a command's kinds is meant; the first that suits
//     void complete(arguments, project, problem)  after the project's settings and then the flags are applied
//     void save_in(project) const                 in place of keeping its rows under its key

namespace rootsweep {

/// Commands come in the order of the help.
using Request = std::variant<SolveRequest, BasinsRequest, TraceRequest, MapRequest, DiagramRequest,
                             BatchRequest, CheckRequest, ExportRequest, ProveRequest, ArrayBatchRequest>;

/// Throws InputError, MachineError and DiskError. A stop gives a report of what was found, or throws
/// Cancelled where nothing was.
std::shared_ptr<const Report> run(const Request& request, const Task& given);

/// Each kind that has a command, with its defaults.
std::vector<Request> offered_requests();
/// Of such a kind.
const Command& command_of(const Request& request);
Fields rows_of(Request& request);

/// The project's settings for this command, with its own flags laid over them. Throws InputError.
Request read_request(std::string_view command, const Arguments& arguments, const Project& project,
                     const Problem& problem, const std::function<void(const std::string&)>& note);

/// Makes the project's settings for its command those of the request.
void save_in(Project& project, const Request& request);

/// The flag and the path of each file that a request writes.
using Outputs = std::vector<std::pair<std::string, std::string>>;
Outputs outputs_of(Request request);
/// The files of the tables that it reads.
std::vector<std::string> tables_of(const Request& request, const System& system, const DataFiles& files);
/// Refuses outputs that would destroy the `document`, a table or each other, and tries each before any long
/// work.
void check_outputs(const Outputs& outputs, const std::string& document,
                   const std::vector<std::string>& tables);

}  // namespace rootsweep
