#include "passes/design_products.hpp"

#include "data/storage_passes.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/projection.hpp"

namespace loadstone {
namespace {

/// One pass multiplies the data by at most this many terms.
constexpr Index terms_per_pass = 64;

}  // namespace

Matrix<double> design_sums(const Cloud& cloud, const DesignMatrix& design,
                           std::span<const double> weights, int threads) {
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    if (auto sums = passes->design_sums(cloud, design, weights, threads)) return std::move(*sums);
  }
  Matrix<double> sums(cloud.dimension(), design.terms());
  // A few groups go with the basis, which saves a pass.
  const Index apart = design.group_count > 8 ? design.group_count : 0;
  if (apart > 0)
    copy(group_sums(cloud, design.groups, weights, apart, threads).view(),
         sums.view().col_block({0, apart}));
  const Cloud columns(cloud.source(), cloud.standardization(), cloud.fills_missing(),
                      cloud.factor(), Points::columns);
  for_each_piece({apart, design.terms()}, terms_per_pass, [&](Range terms) {
    Matrix<double> weighted(cloud.count(), terms.size());
    for (Index t = terms.begin; t < terms.end; ++t)
      for (Index i = 0; i < cloud.count(); ++i)
        weighted(i, t - terms.begin) = weights[i] * design(i, t);
    copy(coordinates(columns, weighted.view(), threads).view(), sums.view().col_block(terms));
  });
  return sums;
}

Vector design_products(const Cloud& cloud, const DesignMatrix& design, View<const double> vectors,
                       int threads) {
  std::optional<Vector> products;
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    if (auto all = passes->design_products(cloud, design, vectors, threads)) return std::move(*all);
    products = passes->design_products(cloud, design.groups_alone(),
                                       vectors.col_block({0, design.group_count}), threads);
  }
  const Range remaining = products ? design.of_basis() : Range{0, design.terms()};
  if (!products) products.emplace(cloud.count());
  for_each_piece(remaining, terms_per_pass, [&](Range terms) {
    const Matrix<double> all = coordinates(cloud, vectors.col_block(terms), threads);
    for (Index t = terms.begin; t < terms.end; ++t)
      for (Index i = 0; i < cloud.count(); ++i)
        (*products)[i] += design(i, t) * all(i, t - terms.begin);
  });
  return std::move(*products);
}

}  // namespace loadstone
