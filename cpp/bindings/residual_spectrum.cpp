// The eigenvalues that a PCA did not keep.
#include "loadstone/residual_spectrum.hpp"

#include "options.hpp"

namespace loadstone::python {

RECORD(ResidualSpectrum, ResidualSpectrum, FIELD(variances), FIELD(sum), FIELD(norm));

void bind_residual_spectrum(py::module_& module) {
  bind_record<ResidualSpectrum>(module);
  module.def("residual_spectrum", &residual_spectrum, "rows"_a, "preparation"_a, "eigenvectors"_a,
             "threads"_a, without_gil());
}

}  // namespace loadstone::python
