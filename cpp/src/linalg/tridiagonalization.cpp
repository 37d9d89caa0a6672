#include "linalg/tridiagonalization.hpp"

#include <cmath>
#include <optional>

#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"
#include "parallel/team.hpp"

namespace loadstone {
namespace {

/// Returns a power of two near the largest absolute entry.
template <class T>
double unit_of_entries(View<const T> lower) {
  T largest[8] = {};  // Eight separate maxima let the loop vectorise.
  for (Index j = 0; j < lower.cols; ++j) {
    const T* column = &lower(0, j);
    Index i = j;
    for (; i + 8 <= lower.rows; i += 8)
      for (int lane = 0; lane < 8; ++lane)
        largest[lane] = std::max(largest[lane], std::abs(column[i + lane]));
    for (; i < lower.rows; ++i) largest[0] = std::max(largest[0], std::abs(column[i]));
  }
  const T overall = *std::max_element(largest, largest + 8);
  return std::isnormal(overall) ? std::ldexp(1.0, std::ilogb(overall)) : 1;
}

/// Computes S in the compact WY form I + U·S·Uᵀ of a block of reflections. −S⁻¹ is the identity
/// plus the strict upper triangle of UᵀU.
void compute_wy_factor(View<const double> u, View<double> s) {
  set_zero(s);
  multiply_add(u.transposed(), u, s);
  for (Index j = 0; j < s.cols; ++j)
    for (Index i = 0; i < s.rows; ++i) s(i, j) = i < j ? -s(i, j) : i == j ? -1 : 0;
  lapack::invert_triangle(s);
}

void reduce_by_lapack(View<double> matrix, double unit, Tridiagonal& t, int threads) {
  const Index n = matrix.rows;
  for (Index j = 0; j < n; ++j)
    for (Index i = j; i < n; ++i) matrix(i, j) /= unit;
  const ThreadedBlas threaded(4.0 * n * n * n, threads);
  lapack::tridiagonalize(matrix, t.diagonal.data(), &t.off_diagonal[1]);
}

}  // namespace

template <class T>
void Tridiagonalization<T>::reduce(View<T> matrix, int threads) {
  unit_ = unit_of_entries<T>(matrix);
  tridiagonal_.diagonal.resize(matrix.rows);
  tridiagonal_.off_diagonal.assign(matrix.rows + 1, 0);
  // Our sweep writes the whole triangle at every step, and LAPACK's mostly reads it.
  constexpr Index largest_in_cache = 2600;
  if constexpr (std::is_same_v<T, double>) {
    if (matrix.rows > largest_in_cache) {
      reflections_ = matrix;
      return reduce_by_lapack(matrix, unit_, tridiagonal_, threads);
    }
  }
  reduce_in_cache(matrix, threads);
}

template <class T>
void Tridiagonalization<T>::reduce_in_cache(View<const T> matrix, int threads) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  // With fewer rows than this for each worker, synchronising costs more than a step.
  constexpr Index rows_per_worker = 128;
  const Index n = matrix.rows, padded = (n + line - 1) / line * line;
  const int parts = workers_for(1.0 * n * n * n, n / rows_per_worker, threads);
  const View<T> a = storage_.reshape(padded, padded + 3 + parts);
  set_zero(View<T>{a.data, a.col_stride, a.cols, 1, a.col_stride});
  const T factor = static_cast<T>(1 / unit_);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j / line * line; i < j; ++i) a(i, j) = a(j, i);
    const T* from = &matrix(0, j);
    T* to = &a(0, j);
    for (Index i = j; i < n; ++i) to[i] = factor * from[i];
  }
  reflections_ = a.block({0, n}, {0, n});

  kernels::Reflection<T> step{
      reflections_,      padded, &a(0, padded), &a(0, padded + 1), &a(0, padded + 2),
      &a(0, padded + 3), parts};
  const kernels::Householder<T>& kernel = kernels::householder<T>();
  Index j = 0;
  std::optional<Team> team;
  if (parts > 1) team.emplace(parts, [&](int part) { kernel.sweep(step, j, part); });
  for (; j < n; ++j) {
    T diagonal, off_diagonal;
    kernel.reflect(step, j, &diagonal, &off_diagonal);
    tridiagonal_.diagonal[j] = diagonal;
    tridiagonal_.off_diagonal[j + 1] = off_diagonal;
    if (team && n - j < rows_per_worker) team.reset(), step.parts = 1;
    team ? team->run_job() : kernel.sweep(step, j, 0);
    std::swap(step.previous, step.current);
    if (j % 32 == 31) check_interrupt_after(128.0 * (n - j) * (n - j));
  }
}

template class Tridiagonalization<float>;
template class Tridiagonalization<double>;

void apply_reflections(View<const double> reflections, View<double> z, int threads) {
  const Index n = z.rows, block_size = n < 100 ? 8 : n < 400 ? 16 : n < 1200 ? 32 : 64;
  const Index count = std::max<Index>(n - 2, 0), blocks = (count + block_size - 1) / block_size;
  const auto columns_of = [&](Index block) {
    return Range{block * block_size, std::min((block + 1) * block_size, count)};
  };
  const auto u_of = [&](Index block) {
    return reflections.block({block * block_size + 1, n}, columns_of(block));
  };
  Matrix<double> factors(block_size, count);
  const auto s_of = [&](Index block) {
    return factors.view().block({0, columns_of(block).size()}, columns_of(block));
  };
  const int wy_workers = workers_for(2.0 * block_size * n * n, blocks, threads);
  parallel_for(wy_workers, [&](int worker) {
    for (Index block = worker; block < blocks; block += wy_workers)
      compute_wy_factor(u_of(block), s_of(block));
  });

  // A few of Z's columns stay in the cache, transposed, while all the reflections are applied.
  const int workers = workers_for(2.0 * n * n * z.cols, z.cols / 8, threads);
  parallel_for(workers, [&](int worker) {
    Matrix<double> rows, overlaps, changes;
    for_each_piece(share(z.cols, worker, workers), 48, [&](Range cols) {
      const View<double> zt = rows.reshape(cols.size(), n);
      kernels::products<double>().to_column_major(z.col_block(cols).transposed(), zt);
      for (Index block = blocks - 1; block >= 0; --block) {
        const View<const double> u = u_of(block);
        const View<double> affected = zt.col_block({n - u.rows, n});
        set_zero(overlaps.reshape(zt.rows, u.cols));
        set_zero(changes.reshape(zt.rows, u.cols));
        multiply_add(affected, u, overlaps.view());
        multiply_add(overlaps.view(), s_of(block).transposed(), changes.view());
        multiply_add(changes.view(), u.transposed(), affected);
      }
      kernels::products<double>().to_column_major(zt.transposed(), z.col_block(cols));
    });
  });
}

}  // namespace loadstone
