// What the core needs from its host: LAPACK, the limit on memory, signals, and a way to report bad
// input.
#include <pybind11/functional.h>

#include <cmath>

#include "data/memory.hpp"
#include "kernels/kernels.hpp"
#include "linalg/failed_allocation.hpp"
#include "linalg/lapack_routines.hpp"
#include "loadstone/errors.hpp"
#include "parallel/cgroups.hpp"
#include "parallel/parallel_for.hpp"
#include "records.hpp"

namespace loadstone::python {
namespace {

std::optional<lapack::Routines> installed;
py::handle host_memory_limit, core_error;

void install_lapack(const std::map<std::string, py::capsule>& capsules,
                    const std::function<std::uintptr_t(std::string)>& address_of) {
  const auto find = [&](const std::string& name) -> void* {
    return capsules.contains(name) ? capsules.at(name).get_pointer() : nullptr;
  };
  const auto find_symbol = [&](const std::string& name) {
    return reinterpret_cast<void*>(address_of(name));
  };
  installed = lapack::find_routines(find, lapack::find_thread_control(find_symbol));
  thread_limit(0);  // This reads the environment, while the GIL keeps Python from changing it.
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

void set_memory_error(const std::string& what) {
  const std::string text =
      message("the process ran out of memory for ", what,
              "; take fewer rows, columns, components or threads, or allow it more memory");
  py::set_error(PyExc_MemoryError, text.c_str());
}

/// Python's `call_core` turns this into an InputError, with labels for the columns.
struct Refusal {
  std::string message, option;
  std::vector<Index> columns;
  InputError::Cause cause;
};

}  // namespace

RECORD(Refusal, Refusal, FIELD(message), FIELD(option), FIELD(columns), FIELD(cause));
RECORD(CgroupLimits, CgroupLimits, FIELD(cpus), FIELD(bytes));

void bind_runtime(py::module_& module) {
  before_each_pass = check_signals;
  module.def("install_lapack", &install_lapack, "capsules"_a, "address_of"_a);
  module.def("install_memory_limit", &install_memory_limit, "limit"_a);
  module.def("check_memory", &check_memory, "size"_a, "request"_a, "remedy"_a);
  module.attr("ALWAYS_AVAILABLE_BYTES") = always_available_bytes;
  module.def("usable_cpus", &usable_cpus);
  module.def("default_threads", [] { return thread_limit(0); });
  bind_record<CgroupLimits>(module);
  module.def("cgroup_limits", &cgroup_limits, "root"_a);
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
    } catch (const FailedAllocation& error) {
      set_memory_error(
          message("a matrix of ", static_cast<Index>(std::ceil(error.bytes / 1e6)), " MB"));
    } catch (const std::bad_alloc&) {
      set_memory_error("the working space");
    }
  });
}

}  // namespace loadstone::python

const loadstone::lapack::Routines& loadstone::lapack::routines() {
  return python::installed.value();
}
