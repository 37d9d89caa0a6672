// This file is compiled once for each instruction set, which LOADSTONE_VARIANT names.
//
// Everything here has internal linkage and calls no inline function from elsewhere, not even
// std::min or a member of View: the linker could keep this file's AVX-512 copy for everyone.
#include "kernels/cells.hpp"
#include "kernels/householder.hpp"
#include "kernels/influence.hpp"
#include "kernels/kernels.hpp"
#include "kernels/product_by_columns.hpp"
#include "kernels/product_by_dots.hpp"
#include "kernels/residuals.hpp"
#include "kernels/sparse.hpp"
#include "kernels/transpose.hpp"
#include "kernels/tridiagonal.hpp"
#include "kernels/widen.hpp"

#define LOADSTONE_QUOTE(name) #name
#define LOADSTONE_NAME_OF(variant) LOADSTONE_QUOTE(variant)

namespace loadstone::kernels {

extern const Table LOADSTONE_VARIANT;
const Table LOADSTONE_VARIANT = {
    LOADSTONE_NAME_OF(LOADSTONE_VARIANT),
    vector_bytes,
    {product_by_columns<double>, product_by_dots<double>, to_column_major<double>},
    {product_by_columns<float>, product_by_dots<float>, to_column_major<float>},
    {standardize<double, double>, standardize<double, float>, tally<double>,
     add_row_squares<double>, scale<double>},
    {standardize<float, double>, standardize_floats, tally<float>, add_row_squares<float>,
     scale<float>},
    copy_finite,
    widen,
    sparse_table<double, std::int32_t>,
    sparse_table<float, std::int32_t>,
    sparse_table<float, std::int64_t>,
    {reflect<double>, sweep<double>},
    {reflect<float>, sweep<float>},
    bisect,
    eigenvectors,
    pearson_influence,
    add_residual_squares,
};

}  // namespace loadstone::kernels
