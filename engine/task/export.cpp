#include "task/export.hpp"

#include "base/file.hpp"
#include "report/standalone_cuda.hpp"

namespace rootsweep {
namespace {

class EmptyReport : public Report {
public:
    using Report::Report;

    std::string text() const override { return {}; }
    void write_json(JsonWriter& /*json*/) const override {}
};

}  // namespace

Fields rows_of(ExportRequest& request) {
    return {output_field("cuda", &request.cuda, "The .cu file to write"),
            {"name", &request.name, "NAME", "The function is NAME_solve (default: the file's name)"},
            {"main", &request.main, "", "Compile the file's example main without -DNAME_MAIN"}};
}

std::shared_ptr<Report> perform(const ExportRequest& request, const Task& task) {
    if (request.cuda.empty()) throw InputError("name the file to write, as in --cuda solver.cu");
    const StandaloneOptions options{request.name.empty() ? solver_name_for(request.cuda) : request.name,
                                    request.main};
    write_file(request.cuda, standalone_cuda(task.problem, task.options.iteration, options));
    if (request.cuda != "-") task.note("wrote " + options.name + "_solve to " + request.cuda);
    return std::make_shared<EmptyReport>(task);
}

}  // namespace rootsweep
