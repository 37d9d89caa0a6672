#include "sparse/sparse_design.hpp"

#include <array>
#include <numeric>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// A row has few terms that are not 0: that of its group, and those of the basis. The loops hold
/// them side by side in pairs, which every processor multiplies at once.
using Pair = double __attribute__((vector_size(16)));
template <int Pairs>
using Terms = std::array<Pair, Pairs>;
constexpr Index widest_basis = 7;

auto with_pairs(const DesignMatrix& design, auto visit) {
  if (design.basis.cols < 2) return visit(Terms<1>{});
  return design.basis.cols < 4 ? visit(Terms<2>{}) : visit(Terms<4>{});
}

template <class T>
void add_multiple(double factor, const T& from, T& to) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

double term(const auto& terms, Index t) { return terms[t / 2][t % 2]; }

/// Returns `first`, followed by a row of `rest`, all times `factor`.
template <class T>
T terms_of(double first, View<const double> rest, Index row, double factor) {
  T terms{};
  terms[0][0] = factor * first;
  for (Index t = 1; t <= rest.cols; ++t) terms[t / 2][t % 2] = factor * rest(row, t - 1);
  return terms;
}

/// Reads lines whose standardised values are base + scale·value. As in `SparseCloud`, only a
/// column without implicit zeros is centred as it is read.
class LineReader {
 public:
  LineReader(const Compressed& matrix, const std::vector<Index>& stored, const Cloud& cloud)
      : matrix_(matrix), adjusts_(cloud.fills_missing()) {
    const Standardization& z = cloud.standardization();
    for (Index j = 0; j < std::ssize(stored); ++j) {
      shift_.push_back(stored[j] == matrix.view().rows ? z.center[j] : 0);
      const double own_base = (shift_[j] - z.center[j]) * z.multiplier[j] + z.offset[j];
      base.push_back(own_base * cloud.factor());
      scale.push_back(z.multiplier[j] * cloud.factor());
      const double fill = z.multiplier[j] == 0 ? 0 : (z.fill[j] - own_base) / z.multiplier[j];
      fill_.push_back(cloud.fills_missing() ? fill : NAN);
      adjusts_ |= shift_[j] != 0;
      is_usable &= !(cloud.fills_missing() && z.multiplier[j] == 0 && z.fill[j] != own_base);
    }
  }

  /// Calls visit(indices, values, count) for one line, and prefetches the `next`.
  void read(Index line, Index next, LineStore& store, auto visit) const {
    const Index first = matrix_.start(next), last = std::min(matrix_.start(next + 1), first + 512);
    for (Index entry = first; entry < last; entry += 16) {
      __builtin_prefetch(matrix_.view().indices.at(entry));
      __builtin_prefetch(matrix_.view().values.at(entry));
    }
    Lines lines = matrix_.read({line, line + 1}, store);
    const Index count = lines.starts[1];
    if (adjusts_) {
      double* values = store.writable_values(lines);
      for (Index e = 0; e < count; ++e) {
        const Index j = matrix_.by_row() ? lines.indices[e] : line;
        values[e] = std::isnan(values[e]) ? fill_[j] : values[e] - shift_[j];
      }
    }
    visit(lines.indices, lines.values, count);
    check_interrupt_after(100.0 * count);
  }

  Vector base, scale;
  bool is_usable = true;  ///< A column of scale 0 cannot give missing values one of their own.

 private:
  const Compressed& matrix_;
  bool adjusts_;
  Vector shift_, fill_;
};

/// Sorts the rows by group, so that a group's vector stays in the cache while its rows are read.
/// One more entry at the end gives the last row a next one.
std::vector<Index> rows_by_group(const DesignMatrix& design) {
  std::vector<Index> next(design.group_count + 1), rows(design.groups.size() + 1);
  for (Index group : design.groups) ++next[group + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index i = 0; i < std::ssize(design.groups); ++i) rows[next[design.groups[i]]++] = i;
  return rows;
}

/// Calls visit(group, piece) for the runs of the sorted rows in `range` that share a group.
void for_each_group(const DesignMatrix& design, const std::vector<Index>& rows, Range range,
                    auto visit) {
  for (Index begin = range.begin, end; begin < range.end; begin = end) {
    const Index group = design.groups[rows[begin]];
    for (end = begin; end < range.end && design.groups[rows[end]] == group;) ++end;
    visit(group, Range{begin, end});
  }
}

int workers_for_pass(const Compressed& matrix, int threads) {
  const Index parts = 1 + matrix.entries() / (16 * matrix.length());
  return workers_for(100.0 * matrix.entries(), parts, threads);
}

// In both of these, a row of weight 0 is passed over, because it may have missing values.
template <class T>
void sum_rows(const Compressed& matrix, const LineReader& reader, const DesignMatrix& design,
              std::span<const double> weights, int threads, View<double> sums) {
  const std::vector<Index> rows = rows_by_group(design);
  const Index n = matrix.lines(), p = matrix.length(), d = design.basis.cols;
  const int workers = workers_for_pass(matrix, threads);
  // Each worker has sums of its own for the basis and for its first group, which it may share.
  std::vector<Matrix<double>> own(workers);
  parallel_for(workers, [&](int worker) {
    own[worker] = Matrix<double>::zeros(p, 1 + d);
    const Range assigned = share(n, worker, workers);
    LineStore store;
    std::vector<T> partial(p);
    for_each_group(design, rows, assigned, [&](Index group, Range run) {
      for (Index at = run.begin; at < run.end; ++at) {
        const Index i = rows[at];
        if (weights[i] == 0) continue;
        const T terms = terms_of<T>(1, design.basis, i, weights[i]);
        reader.read(i, rows[at + 1], store,
                    [&, to = partial.data()](auto js, auto xs, Index count) {
                      for (Index e = 0; e < count; ++e) add_multiple(xs[e], terms, to[js[e]]);
                    });
      }
      double* to = run.begin == assigned.begin ? &own[worker](0, 0) : &sums(0, group);
      for (Index j = 0; j < p; ++j) to[j] = partial[j][0][0], partial[j][0][0] = 0;
    });
    for (Index t = 1; t <= d; ++t)
      for (Index j = 0; j < p; ++j) own[worker](j, t) = term(partial[j], t);
  });
  for (int worker = 0; worker < workers; ++worker) {
    const Index group = design.groups[rows[share(n, worker, workers).begin]];
    add(own[worker].view().col_block({0, 1}), sums.col_block({group, group + 1}));
    add(own[worker].view().col_block({1, 1 + d}), sums.col_block(design.of_basis()));
  }
}

template <class T>
void sum_columns(const Compressed& matrix, const LineReader& reader, const DesignMatrix& design,
                 std::span<const double> weights, int threads, View<double> sums) {
  std::vector<T> terms;
  for (Index i = 0; i < matrix.length(); ++i)
    terms.push_back(terms_of<T>(1, design.basis, i, weights[i]));
  const int workers = workers_for(100.0 * matrix.entries(), matrix.lines(), threads);
  parallel_for(workers, [&](int worker) {
    const Range assigned = matrix.share(worker, workers);
    LineStore store;
    Vector of_groups;
    for (Index j = assigned.begin; j < assigned.end; ++j) {
      of_groups.assign(design.group_count, 0);
      reader.read(j, j, store, [&](auto is, auto xs, Index count) {
        T sum{};
        for (Index e = 0; e < count; ++e) {
          const T& own = terms[is[e]];
          if (own[0][0] == 0) continue;
          of_groups[design.groups[is[e]]] += xs[e] * own[0][0];
          add_multiple(xs[e], own, sum);
        }
        for (Index t = 0; t < design.basis.cols; ++t)
          sums(j, design.group_count + t) = term(sum, t + 1);
      });
      for (Index g = 0; g < design.group_count; ++g) sums(j, g) = of_groups[g];
    }
  });
}

// In both of these, the results are the products with the entries alone.
template <class T>
void multiply_rows(const Compressed& matrix, const LineReader& reader, const DesignMatrix& design,
                   View<const double> vectors, int threads, Vector& products) {
  const std::vector<Index> rows = rows_by_group(design);
  const int workers = workers_for_pass(matrix, threads);
  parallel_for(workers, [&](int worker) {
    LineStore store;
    std::vector<T> scaled;
    for (Index j = 0; j < vectors.rows; ++j)
      scaled.push_back(terms_of<T>(0, vectors.col_block(design.of_basis()), j, reader.scale[j]));
    for_each_group(design, rows, share(matrix.lines(), worker, workers), [&](Index g, Range run) {
      for (Index j = 0; j < vectors.rows; ++j) scaled[j][0][0] = reader.scale[j] * vectors(j, g);
      for (Index at = run.begin; at < run.end; ++at) {
        const Index i = rows[at];
        reader.read(i, rows[at + 1], store, [&](auto js, auto xs, Index count) {
          T even{}, odd{};  // Two sums do not wait for each other.
          for (Index e = 1; e < count; e += 2) {
            add_multiple(xs[e - 1], scaled[js[e - 1]], even);
            add_multiple(xs[e], scaled[js[e]], odd);
          }
          if (count % 2) add_multiple(xs[count - 1], scaled[js[count - 1]], even);
          add_multiple(1, odd, even);
          products[i] = term(even, 0);
          for (Index t = 0; t < design.basis.cols; ++t)
            products[i] += design.basis(i, t) * term(even, t + 1);
        });
      }
    });
  });
}

template <class T>
void multiply_columns(const Compressed& matrix, const LineReader& reader,
                      const DesignMatrix& design, View<const double> vectors, int threads,
                      Vector& products) {
  const int workers = workers_for_pass(matrix, threads);
  std::vector<std::vector<T>> parts(workers);
  parallel_for(workers, [&](int worker) {
    parts[worker].resize(matrix.length());
    const Range assigned = matrix.share(worker, workers);
    LineStore store;
    Vector of_groups(design.group_count);
    for (Index j = assigned.begin; j < assigned.end; ++j) {
      for (Index g = 0; g < design.group_count; ++g) of_groups[g] = reader.scale[j] * vectors(j, g);
      T terms = terms_of<T>(0, vectors.col_block(design.of_basis()), j, reader.scale[j]);
      reader.read(j, j, store, [&, to = parts[worker].data()](auto is, auto xs, Index count) {
        for (Index e = 0; e < count; ++e) {
          terms[0][0] = of_groups[design.groups[is[e]]];
          add_multiple(xs[e], terms, to[is[e]]);
        }
      });
    }
  });
  for (const std::vector<T>& part : parts) {
    for (Index i = 0; i < matrix.length(); ++i) {
      products[i] += term(part[i], 0);
      for (Index t = 0; t < design.basis.cols; ++t)
        products[i] += design.basis(i, t) * term(part[i], t + 1);
    }
  }
}

}  // namespace

std::optional<Matrix<double>> sparse_design_sums(const Compressed& matrix,
                                                 const std::vector<Index>& stored,
                                                 const Cloud& cloud, const DesignMatrix& design,
                                                 std::span<const double> weights, int threads) {
  const LineReader reader(matrix, stored, cloud);
  const Index n = matrix.view().rows, p = matrix.view().cols;
  if (design.basis.cols > widest_basis || !reader.is_usable || n == 0) return {};
  auto sums = Matrix<double>::zeros(p, design.terms());
  with_pairs(design, [&]<class T>(T) {
    (matrix.by_row() ? sum_rows<T> : sum_columns<T>)(matrix, reader, design, weights, threads,
                                                     sums.view());
  });
  const Matrix<double> totals = design.sums({weights.data(), n, 1, 1, n}, {});
  for (Index t = 0; t < design.terms(); ++t)
    for (Index j = 0; j < p; ++j)
      sums(j, t) = reader.scale[j] * sums(j, t) + reader.base[j] * totals(t, 0);
  return sums;
}

std::optional<Vector> sparse_design_products(const Compressed& matrix,
                                             const std::vector<Index>& stored, const Cloud& cloud,
                                             const DesignMatrix& design, View<const double> vectors,
                                             int threads) {
  const LineReader reader(matrix, stored, cloud);
  if (design.basis.cols > widest_basis || !reader.is_usable) return {};
  const Index n = matrix.view().rows;
  Vector products(n), of_bases(design.terms());
  with_pairs(design, [&]<class T>(T) {
    (matrix.by_row() ? multiply_rows<T> : multiply_columns<T>)(matrix, reader, design, vectors,
                                                               threads, products);
  });
  for (Index t = 0; t < design.terms(); ++t)
    for (Index j = 0; j < vectors.rows; ++j) of_bases[t] -= reader.base[j] * vectors(j, t);
  design.subtract({of_bases.data(), design.terms(), 1, 1, design.terms()}, {},
                  {products.data(), n, 1, 1, n});
  return products;
}

}  // namespace loadstone
