#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "backend/device.hpp"

namespace rootsweep::testing {

/// Compiles `body`, which reads `in[]` and writes `out[]`, after `prelude`, and runs it on one CPU thread or
/// one warp.
inline std::vector<double> run_on_device(Device& device, const std::string& prelude, const std::string& body,
                                         const std::vector<double>& in, std::size_t out_count) {
    const auto program = device.compile(prelude +
                                            "struct Arrays { double* in; double* out; };\n"
                                            "RS_ENTRY(Arrays, arrays) {\n"
                                            "using namespace rootsweep::kernel;\n"
                                            "double* in = arrays.in; double* out = arrays.out;\n" +
                                            body + "\n}\n",
                                        {});
    const auto input = device.allocate(in.size() * sizeof(double));
    const auto output = device.allocate(out_count * sizeof(double));
    std::copy(in.begin(), in.end(), input->host<double>());
    const struct {
        double* in;
        double* out;
    } arrays{input->device<double>(), output->device<double>()};
    const auto queue = device.make_queue();
    queue->upload(*input, input->size());
    queue->zero(*output, output->size());
    queue->launch(*program, &arrays, {.workers = 1, .block_size = 32});
    queue->download(*output, output->size());
    queue->wait();
    return {output->host<double>(), output->host<double>() + out_count};
}

}  // namespace rootsweep::testing
