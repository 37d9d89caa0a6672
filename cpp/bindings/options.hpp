// Options cross from Python as tuples, which _core.pyi names, with enumerators as their numbers.
#pragma once

#include "arrays.hpp"
#include "loadstone/factor.hpp"
#include "loadstone/pca.hpp"
#include "loadstone/rotation.hpp"

namespace loadstone::python {

/// From True, False or an array.
inline Adjustment adjustment_of(const py::object& given) {
  if (py::isinstance<py::bool_>(given)) return {given.cast<bool>(), {}};
  return {true, vector_of(given.cast<Doubles>())};
}

/// From None or an array.
inline Vector weights_of(const py::object& given) {
  return given.is_none() ? Vector() : vector_of(given.cast<Doubles>());
}

inline PcaOptions pca_options(const py::tuple& given) {
  return {.preparation = {.center = adjustment_of(given[0]),
                          .scale = adjustment_of(given[1]),
                          .ddof = given[2].cast<double>(),
                          .missing = static_cast<Missing>(given[3].cast<int>()),
                          .row_weights = weights_of(given[10]),
                          .column_weights = weights_of(given[11])},
          .components = given[4].cast<Index>(),
          .variance_share = given[5].cast<double>(),
          .scores = given[6].cast<bool>(),
          .solver = static_cast<Solver>(given[7].cast<int>()),
          .threads = given[8].cast<int>(),
          .seed = given[9].cast<std::uint64_t>()};
}

inline FactorOptions factor_options(const py::tuple& given) {
  return {.factors = given[0].cast<Index>(),
          .extraction = static_cast<Extraction>(given[1].cast<int>()),
          .convention = static_cast<Convention>(given[2].cast<int>()),
          .seed = given[3].cast<std::uint64_t>(),
          .threads = given[4].cast<int>()};
}

inline RotationOptions rotation_options(const py::tuple& given) {
  return {.method = static_cast<RotationMethod>(given[0].cast<int>()),
          .parameter = given[1].cast<double>(),
          .orthogonal = given[2].cast<bool>(),
          .normalize = given[3].cast<bool>(),
          .starts = given[4].cast<int>(),
          .target = given[5].is_none() ? View<const double>{}
                                       : view_of<const double>(given[5].cast<py::array>()),
          .promax_variant = static_cast<PromaxVariant>(given[6].cast<int>()),
          .varimax_as_r = given[7].cast<bool>(),
          .sort_by_pattern = given[8].cast<bool>(),
          .seed = given[9].cast<std::uint64_t>(),
          .threads = given[10].cast<int>()};
}

}  // namespace loadstone::python
