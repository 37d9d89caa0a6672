// Checks of the data before an analysis.
#include "data/far_codes.hpp"
#include "records.hpp"

namespace loadstone::python {

RECORD(FarCodes, FarCodes, FIELD(columns), FIELD(codes), FIELD(counts), FIELD(complete));

void bind_screening(py::module_& module) {
  bind_record<FarCodes>(module);
  module.def(
      "find_far_codes",
      [](const Source& rows, bool read_all, int threads) -> std::optional<FarCodes> {
        FarCodes found = find_far_codes(rows, read_all, threads);
        // None is much quicker to make than three empty arrays.
        return found.columns.empty() ? std::nullopt : std::optional(std::move(found));
      },
      "rows"_a, "read_all"_a, "threads"_a, without_gil());
}

}  // namespace loadstone::python
