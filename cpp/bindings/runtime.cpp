// What the core needs from its host: LAPACK, the limit on memory, signals, and a way to report bad
// input.
#include <pybind11/functional.h>

#include "data/memory.hpp"
#include "kernels/kernels.hpp"
#include "linalg/lapack_routines.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "records.hpp"

namespace loadstone::python {
namespace {

std::optional<lapack::Routines> installed;
py::handle host_memory_limit, core_error;

void install_lapack(const std::map<std::string, py::capsule>& capsules, std::uintptr_t get_threads,
                    std::uintptr_t set_threads) {
  const auto find = [&](const std::string& name) -> void* {
    return capsules.contains(name) ? capsules.at(name).get_pointer() : nullptr;
  };
  installed = lapack::find_routines(find, {reinterpret_cast<int (*)()>(get_threads),
                                           reinterpret_cast<void (*)(int)>(set_threads)});
}

void install_memory_limit(py::typing::Callable<double()> limit) {
  host_memory_limit = limit.release();
  memory_limit = [] {
    const py::gil_scoped_acquire acquired;
    return host_memory_limit().cast<double>();
  };
}

void check_signals() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_signal_check) return;
  next_signal_check = now + signal_check_interval;
  const py::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Python's `call_core` turns this into an InputError, with labels for the columns.
struct Refusal {
  std::string message, option;
  std::vector<Index> columns;
  InputError::Cause cause;
};

}  // namespace

RECORD(Refusal, Refusal, FIELD(message), FIELD(option), FIELD(columns), FIELD(cause));

void bind_runtime(py::module_& module) {
  before_each_pass = check_signals;
  module.def("install_lapack", &install_lapack, "capsules"_a, "get_threads"_a, "set_threads"_a);
  module.def("install_memory_limit", &install_memory_limit, "limit"_a);
  module.def("check_memory", &check_memory, "size"_a, "request"_a, "remedy"_a);
  module.attr("ALWAYS_AVAILABLE_BYTES") = always_available_bytes;
  module.def("usable_cpus", [] { return thread_limit(0); });
  module.def("kernels", [] { return kernels::active().name; });

  using enum InputError::Cause;
  bind_enum<InputError::Cause>(module, "Cause",
                               {MEMBER(other), MEMBER(missing_cells), MEMBER(constant_columns),
                                MEMBER(too_wide_for_pairwise)});
  bind_record<Refusal>(module);
  core_error = py::exception<InputError>(module, "CoreError", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      py::set_error(core_error, py::make_tuple(Refusal{error.what(), error.option(),
                                                       error.columns(), error.cause()}));
    }
  });
}

}  // namespace loadstone::python

const loadstone::lapack::Routines& loadstone::lapack::routines() {
  return python::installed.value();
}
