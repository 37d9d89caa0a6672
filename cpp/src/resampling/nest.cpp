// The published test draws normal samples. Here they also have the data's ties, missing values and
// multivariate kurtosis, each of which would otherwise be taken for further factors.
#include "loadstone/nest.hpp"

#include <cmath>
#include <numeric>

#include "correlation/polychoric.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "resampling/engine.hpp"
#include "resampling/factor_sampler.hpp"
#include "resampling/simulated_data.hpp"

namespace loadstone {
namespace {

/// Beyond this many rows, the correlations' errors are normal enough to be rescaled by √rows.
Index rows_to_draw(Index n, Index p) { return std::min(n, std::max<Index>(2000, 50 * p)); }

/// This is all that the tests use of the data.
struct Observed {
  Index rows = 0;
  std::vector<Margin> margins = {};
  View<const double> cells = {};    ///< NaN where a value is missing; may be empty
  Matrix<double> latent = {};       ///< the correlations that the models are fitted to
  Matrix<double> pair_counts = {};  ///< each pair's sample size
  Matrix<double> products = {};     ///< the lower triangle of ZᵀZ, for the unit columns Z of scores
  Matrix<float> unit_columns = {};  ///< Z itself, unless only a matrix was given
};

/// Writes the lower triangle of P + scale·(ZᵀZ − its expectation), where P is the model's matrix.
/// For complete data and a scale of 1 that is the sample's correlation matrix. Otherwise the model
/// stands in for the missing values, so that each pair counts by its sample size.
template <class T>
void complete_by_model(View<T> products, const Population& model, const Matrix<double>& counts,
                       double scale) {
  for (Index j = 0; j < products.cols; ++j) {
    products(j, j) = 1;
    for (Index i = j + 1; i < products.rows; ++i) {
      const double implied = model.correlations(i, j);
      products(i, j) =
          static_cast<T>(implied + scale * (products(i, j) - implied * overlap(counts, i, j)));
    }
  }
}

/// These describe the residuals e that remain outside the span of some axes.
struct ResidualMoments {
  /// This is n·Σ eᵢ²·eⱼ², summed over the rows and the pairs i ≠ j. It is proportional to the
  /// sampling variance of their correlations.
  double fourth = 0;
  Vector row_squares;  ///< each row's Σ e²
};

ResidualMoments residual_moments(View<const float> z, View<const float> axes) {
  ResidualMoments result;
  Matrix<float> residuals, along;
  for_each_piece({0, z.rows}, 512, [&](Range rows) {
    copy(z.row_block(rows), residuals.reshape(rows.size(), z.cols));
    if (axes.cols > 0) {
      set_zero(along.reshape(rows.size(), axes.cols));
      multiply_add(z.row_block(rows), axes, along.view());
      scale_columns(along.view(), Vector(axes.cols, -1.0));
      multiply_add(along.view(), axes.transposed(), residuals.view());
    }
    Vector before(rows.size()), sums(rows.size());
    for (Index j = 0; j < z.cols; ++j) {
      for (Index i = 0; i < rows.size(); ++i) {
        const double square = residuals(i, j) * residuals(i, j);
        sums[i] += square * before[i], before[i] += square;
      }
    }
    result.fourth += std::reduce(sums.begin(), sums.end()) * z.rows;
    result.row_squares.insert(result.row_squares.end(), before.begin(), before.end());
  });
  return result;
}

/// This runs the test of each number of factors.
class Tests {
 public:
  Tests(const Observed& data, const NestOptions& options)
      : data_(data),
        options_(options),
        p_(std::ssize(data.margins)),
        rows_(rows_to_draw(data.rows, p_)),
        gaps_(sampled_cells().view(), p_),
        counts_(gaps_.pair_counts(rows_)) {}

  /// Tests whether k factors suffice, and adds the outcome to `result`.
  bool suffice(Index k, Nest& result) const {
    Population model(fit(k), data_.margins);
    auto matrix = Matrix<double>::copy_of(data_.products.view());
    complete_by_model(matrix.view(), model, data_.pair_counts, 1);
    const Eigenpairs observed = largest_eigenpairs(matrix.view(), k + 1);
    const double value = observed.values[k], alpha = 1 - options_.quantile;
    const auto axes = Matrix<float>::copy_of(observed.vectors.view());
    const double scale =
        std::sqrt(match_kurtosis(model, axes.view().col_block({0, k})) * rows_ / data_.rows);

    Vector draws;
    for (const Index most = options_.draws.count;;) {
      const Index done = std::ssize(draws), total = std::min(most, std::max<Index>(2 * done, 20));
      draws.resize(total);
      draw_eigenvalues(model, k, scale, done, draws);
      const double share =
          std::ranges::count_if(draws, [&](double x) { return x >= value * (1 - 1e-6); }) /
          static_cast<double>(total);
      const double errors = std::abs(share - alpha) / std::sqrt(alpha * (1 - alpha) / total);
      if (total < most && errors < 3 && !is_far_above(value, draws, alpha)) continue;
      result.p_values.push_back(share);
      result.close |= errors < 2 && !is_far_above(value, draws, alpha);
      return share >= alpha;
    }
  }

 private:
  /// By Cantelli's inequality, at most α of any distribution is √(1/α − 1) standard deviations
  /// above its mean. Half as much again allows for the error in estimating those from few draws.
  static bool is_far_above(double value, const Vector& draws, double alpha) {
    const double mean = std::reduce(draws.begin(), draws.end()) / draws.size();
    double squares = 0;
    for (double x : draws) squares += (x - mean) * (x - mean);
    return value > mean + 1.5 * std::sqrt((1 / alpha - 1) * squares / (draws.size() - 1));
  }

  /// Returns the data's row that a draw's row i copies. The golden ratio spreads them evenly,
  /// without falling in step with a pattern that repeats.
  Index source_row(Index i) const {
    if (rows_ == data_.rows) return i;
    return static_cast<Index>(std::fmod(i * std::numbers::phi, 1.0) * data_.rows);
  }

  Matrix<double> sampled_cells() const {
    if (data_.cells.rows == 0) return {};
    Matrix<double> cells(rows_, p_);
    for (Index i = 0; i < rows_; ++i) {
      const Index row = source_row(i);
      for (Index j = 0; j < p_; ++j) cells(i, j) = data_.cells(row, j);
    }
    return cells;
  }

  Matrix<double> fit(Index k) const {
    if (k == 0) return Matrix<double>(p_, 0);
    const FactorOptions options{
        .factors = k, .threads = 1, .pair_counts = data_.pair_counts.view()};
    return factor_analysis(data_.latent.view(), options).loadings;
  }

  /// If some rows are extreme throughout, this gives the model's rows such scales too. It returns
  /// how many times as variable the data's residual correlations still are as the draws', or 1.
  double match_kurtosis(Population& model, View<const float> axes) const {
    if (data_.unit_columns.rows() == 0) return 1;
    const ResidualMoments observed = residual_moments(data_.unit_columns.view(), axes);
    const double ratio = kurtosis_ratio(observed.fourth, model, axes);
    if (ratio < 1.05) return ratio;  // So small an excess changes only the eigenvalues' scale.
    model.row_scales = row_scales(observed.row_squares, ratio - 1);
    return kurtosis_ratio(observed.fourth, model, axes);
  }

  double kurtosis_ratio(double observed, const Population& model, View<const float> axes) const {
    constexpr int samples = 4;
    FactorSampler sampler(model, data_.margins, gaps_, rows_);
    Random random(options_.draws.seed, -1);
    double simulated = 0;
    for (int sample = 0; sample < samples; ++sample)
      simulated += residual_moments(sampler.draw(random), axes).fourth / samples;
    return observed > simulated && simulated > 0 ? observed / simulated : 1;
  }

  /// Returns scales w that follow the rows' mean squares. They are shrunk until w² has mean 1 and
  /// at most this variance, because they multiply the fourth moments by 1 + var(w²).
  std::vector<float> row_scales(const Vector& row_squares, double variance) const {
    Vector squares(rows_, p_);
    for (const std::vector<int>& rows : gaps_.rows)
      for (int row : rows) --squares[row];
    for (Index i = 0; i < rows_; ++i)
      squares[i] = row_squares[source_row(i)] / std::max(squares[i], 1.0);
    const double mean = std::reduce(squares.begin(), squares.end()) / rows_;
    if (mean == 0) return {};
    double spread = 0;
    for (double square : squares) spread += std::pow(square / mean - 1, 2) / rows_;
    const double kept = std::sqrt(variance / std::max(spread, variance));
    std::vector<float> scales;
    for (double square : squares)
      scales.push_back(static_cast<float>(std::sqrt(std::lerp(1.0, square / mean, kept))));
    return scales;
  }

  /// Fills `values`, from `first` on, with eigenvalue k + 1 of samples from the model.
  void draw_eigenvalues(const Population& model, Index k, double scale, Index first,
                        Vector& values) const {
    Draws draws = options_.draws;
    draws.count = std::ssize(values) - first;
    draws.seed = Random(draws.seed, first * p_ + k).bits();
    if (draws.progress) {
      options_.draws.progress(first);  // A short batch ends before the engine would call it.
      draws.progress = [&](Index done) { options_.draws.progress(first + done); };
    }
    const double cost = 1.0 * rows_ * p_ * (p_ / 2 + k + 300) + (3.0 * p_ + 1500) * p_ * p_;
    for_each_draw(draws, cost, [&] {
      return [&, sampler = FactorSampler(model, data_.margins, gaps_, rows_),
              matrix = Matrix<float>::aligned(p_, p_),
              eigenvalues = Eigenvalues<float>()](Index draw, Random& random) mutable {
        set_zero(matrix.view());
        add_outer_square(sampler.draw(random).transposed(), matrix.view());
        complete_by_model(matrix.view(), model, counts_, scale);
        values[first + draw] = eigenvalues(matrix.view())[k];
      };
    });
  }

  const Observed& data_;
  const NestOptions& options_;
  Index p_, rows_;
  Gaps gaps_;
  Matrix<double> counts_;
};

void check(const NestOptions& options, Index n, Index p, double bytes_per_cell) {
  if (!(options.quantile > 0 && options.quantile < 1))
    throw InputError("the quantile must be between 0 and 1");
  if (options.draws.count < 1) throw InputError("at least one draw is needed");
  if (p < 2 || n <= p)
    throw InputError("NEST needs at least two variables, and more rows than variables");
  const double per_thread = 4.0 * p * (rows_to_draw(n, p) + 2 * p);
  require_memory(bytes_per_cell * n * p + 80.0 * p * p +
                     per_thread * (thread_limit(options.draws.threads) + 2),
                 "use parallel analysis", "NEST of ", n, " rows and ", p, " variables");
}

Nest run_tests(const Observed& data, const NestOptions& options) {
  const Tests tests(data, options);
  const Index p = std::ssize(data.margins);
  Nest result;
  // A model with no degrees of freedom cannot be rejected.
  for (Index& k = result.factors; (p - k) * (p - k) > p + k && !tests.suffice(k, result);) ++k;
  return result;
}

}  // namespace

Nest nest(const Source& source, const NestOptions& options) {
  const SerialBlas serial;
  const PreparedData prepared = prepare_for_correlations(source, options.missing, 1);
  const Index n = prepared.source->rows(), p = source.cols();
  check(options, n, p, 32);
  Matrix<double> scores = raw_columns(prepared, false);
  Observed data{.rows = n, .margins = to_normal_scores(scores.view()), .cells = scores.view()};
  Correlation of_scores =
      correlation(DenseSource({scores.view()}), CorrelationMethod::pearson, Missing::pairwise, 1);
  data.latent = std::move(of_scores.unblended.rows() > 0 ? of_scores.unblended : of_scores.matrix);
  for_each_pair(p, 0, 1, [&](Index i, Index j) {
    data.latent(i, j) = latent_correlation(data.margins[i], data.margins[j], data.latent(i, j));
  });
  mirror_lower_triangle(data.latent.view());

  const Gaps gaps(data.cells, p);
  data.pair_counts = gaps.pair_counts(n);
  data.unit_columns = Matrix<float>::copy_of(scores.view());
  to_unit_columns(data.unit_columns.view(), gaps);
  data.products = Matrix<double>::zeros(p, p);
  for_each_piece({0, n}, 4096, [&](Range rows) {
    const auto block = Matrix<double>::copy_of(data.unit_columns.view().row_block(rows));
    add_outer_square(block.view().transposed(), data.products.view());
  });
  return run_tests(data, options);
}

Nest nest(View<const double> r, const Design& design, const NestOptions& options) {
  check_shape(r);
  check_correlations(r);
  const Index p = r.cols;
  if (design.cols != p) throw InputError("the design must have the matrix's variables");
  check(options, design.rows, p, design.cells.rows > 0 ? 8 : 0);
  check_design(design, false);
  const SerialBlas serial;
  Observed data{.rows = design.rows, .latent = Matrix<double>::copy_of(r)};
  // Filling in means shrinks each variable's loadings, and leaves the errors of complete data.
  if (design.missing != Missing::mean) data.cells = design.cells;
  for (Index j = 0; j < p; ++j)
    data.margins.emplace_back(design.thresholds.empty() ? Vector() : design.thresholds[j]);
  data.pair_counts = Gaps(data.cells, p).pair_counts(design.rows);
  data.products = Matrix<double>::zeros(p, p);
  for_each_pair(p, 0, 1, [&](Index i, Index j) {
    data.products(i, j) = overlap(data.pair_counts, i, j) *
                          score_correlation(data.margins[i], data.margins[j], r(i, j));
  });
  return run_tests(data, options);
}

}  // namespace loadstone
