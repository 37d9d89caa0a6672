#include "correlation/influence.hpp"

#include <cmath>
#include <numeric>

#include "correlation/normal.hpp"
#include "correlation/polychoric.hpp"
#include "correlation/spearman.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"

namespace loadstone {
namespace {

/// Returns the share of an item's observed values at or below each threshold.
Vector cumulative_shares(const Vector& thresholds) {
  Vector shares;
  for (double threshold : thresholds) shares.push_back(normal_cdf(threshold));
  return shares;
}

/// The thresholds of the item in the table's rows are estimated too. This subtracts their effect on
/// the score: Σ_t (1[level ≤ t] − its mean)·E[the score's step across threshold t], times `weight`.
void subtract_threshold_terms(View<const double> scores, const Vector& own, const Vector& other,
                              double rho, double weight, View<double> table) {
  const Vector shares = cumulative_shares(own);
  for (Index t = 0; t < std::ssize(own); ++t) {
    double step = 0, below = 0;
    for (Index b = 0; b < scores.cols; ++b) {
      const double up_to = b + 1 == scores.cols
                               ? 1
                               : normal_cdf((other[b] - rho * own[t]) / std::sqrt(1 - rho * rho));
      step += (scores(t, b) - scores(t + 1, b)) * (up_to - std::exchange(below, up_to));
    }
    for (Index a = 0; a < scores.rows; ++a)
      for (Index b = 0; b < table.cols; ++b) table(a, b) -= weight * step * ((a <= t) - shares[t]);
  }
}

/// Returns D for each cell of two items' table, with a last row and column for missing values. It
/// is the score of ρ over its information (Olsson, 1979).
Matrix<double> polychoric_table(const Levels& x, const Vector& x_thresholds, const Levels& y,
                                const Vector& y_thresholds, double rho, double pair_count) {
  rho = std::clamp(rho, -0.999, 0.999);
  double information = 0;
  const Matrix<double> scores =
      Polychoric().scores(x, x_thresholds, y, y_thresholds, rho, information);
  auto table = Matrix<double>::zeros(x.size() + 1, y.size() + 1);
  add(scores.view(), table.view());
  subtract_threshold_terms(scores.view(), x_thresholds, y_thresholds, rho, pair_count / x.observed,
                           table.view());
  subtract_threshold_terms(scores.view().transposed(), y_thresholds, x_thresholds, rho,
                           pair_count / y.observed, table.view().transposed());
  scale_columns(table.view(), Vector(table.cols(), information > 0 ? 1 / information : 0));
  return table;
}

/// Returns an item's ranks by level, with mean 0 and variance 1.
Vector standardized_ranks(const Levels& levels) {
  Vector ranks = levels.counts;
  counts_to_ranks(ranks);
  double squares = 0;
  for (Index a = 0; a < levels.size(); ++a) {
    ranks[a] -= (levels.observed + 1) / 2.0;
    squares += levels.counts[a] * ranks[a] * ranks[a];
  }
  for (double& rank : ranks) rank /= std::sqrt(squares / (levels.observed - 1));
  return ranks;
}

}  // namespace

RowInfluence::RowInfluence(const PreparedData& data, const CorrelationSettings& options,
                           View<const double> rho, Matrix<double> scale)
    : data_(data),
      rho_(rho),
      scale_(std::move(scale)),
      level_scores_(rho.rows),
      cloud_(*data.source, data.standardization, false, 1, Points::rows),
      cloud_reader_(cloud_),
      sums_{Vector(rho.rows), Vector(rho.rows)},
      threads_(options.threads) {
  const Index n = data.source->rows(), p = rho.rows;
  for (Index l = 0; l < options.pair_counts.cols; ++l)
    for (Index j = 0; j < p; ++j) scale_(j, l) *= n / std::max(options.pair_counts(j, l), 1.0);
  if (options.method == CorrelationMethod::pearson) return;

  recoded_ = raw_columns(data, false);
  const std::vector<Levels> levels = levels_of_columns(recoded_.view(), options.threads);
  if (is_latent(options.method)) code_ordinal_items(levels, options);
  const Standardization& z = data.standardization;
  for (Index j = 0; j < p; ++j) {
    const Vector ranks = is_latent(options.method) ? Vector() : standardized_ranks(levels[j]);
    for (Index i = 0; i < n; ++i) {
      double& x = recoded_(i, j);
      if (is_ordinal(j))
        x = levels[j].codes[i];
      else if (!std::isnan(x))
        x = ranks.empty() ? (x - z.center[j]) * z.multiplier[j] + z.offset[j]
                          : ranks[levels[j].codes[i]];
    }
  }
}

void RowInfluence::code_ordinal_items(const std::vector<Levels>& levels,
                                      const CorrelationSettings& options) {
  const Index p = std::ssize(levels);
  const std::vector<Vector>& thresholds = options.thresholds;
  if (std::ssize(thresholds) != p) throw InputError("each variable needs a list of thresholds");
  // A polyserial correlation is cov(level, z)/S with S = Σ φ(τ). So the centred level over S takes
  // the place of z, and 1 + 2·dS/S that of z², where dS = −Σ τ·(1[level ≤ t] − its mean).
  for (Index j = 0; j < p; ++j) {
    if (thresholds[j].empty()) continue;
    if (std::ssize(thresholds[j]) + 1 != levels[j].size())
      throw InputError("the thresholds do not match the item's levels", {j});
    const Vector shares = cumulative_shares(thresholds[j]);
    double densities = 0;
    for (double threshold : thresholds[j]) densities += normal_density(threshold);
    auto& [z, squares] = level_scores_[j] = {Vector(levels[j].size()), Vector(levels[j].size(), 1)};
    for (Index a = 0; a < levels[j].size(); ++a) {
      for (Index t = 0; t < std::ssize(shares); ++t) {
        const double excess = ((a <= t) - shares[t]) / densities;
        z[a] -= excess, squares[a] -= 2 * thresholds[j][t] * excess;
      }
    }
    z.push_back(0), squares.push_back(0);
  }
  tables_.resize(p * p);
  for_each_pair(p, 2e5, options.threads, [&](Index j, Index l) {
    if (!is_ordinal(j) || !is_ordinal(l)) return;
    const double count = options.pair_counts.rows > 0 ? options.pair_counts(j, l) : recoded_.rows();
    tables_[j + p * l] =
        polychoric_table(levels[j], thresholds[j], levels[l], thresholds[l], rho_(j, l), count);
  });
}

/// Writes z for some loaded rows, with 0 where it is missing, and adds to each row's size.
void RowInfluence::read_scores(Range rows, View<double> z, double* sizes, ColumnSums& sums) const {
  const Index m = rows.size();
  for (Index j = 0; j < z.cols; ++j) {
    const double* x = &loaded_(rows.begin, j);
    double* __restrict to = &z(0, j);
    if (is_ordinal(j)) {
      for (Index i = 0; i < m; ++i) to[i] = level_scores_[j].z[static_cast<Index>(x[i])];
    } else {
      for (Index i = 0; i < m; ++i) to[i] = x[i] == x[i] ? x[i] : 0;
      sums.counts[j] +=
          data_.has_missing ? std::count_if(x, x + m, [](double v) { return v == v; }) : m;
      sums.fourth_powers[j] += std::transform_reduce(to, to + m, 0.0, std::plus(),
                                                     [](double v) { return v * v * (v * v); });
    }
    for (Index i = 0; i < m; ++i) sizes[i] += std::abs(to[i]) + to[i] * to[i];
  }
}

void RowInfluence::load(Range rows, View<const double> score_weights, Random& random) {
  const Index m = rows.size(), p = rho_.rows, k = score_weights.cols;
  loaded_ = recoded_.rows() > 0 ? recoded_.view().row_block(rows)
                                : cloud_reader_.read({0, p}, rows, Order::row_major).transposed();
  Vector sizes(m);
  auto scores = Matrix<double>::zeros(m, k + 1);
  std::fill_n(&scores(0, k), m, 1.0);
  const int workers = workers_for(100.0 * m * p, m, threads_);
  std::vector<ColumnSums> sums(workers, {Vector(p), Vector(p)});
  parallel_for(workers, [&](int worker) {
    Matrix<double> z;
    for_each_piece(share(m, worker, workers), 256, [&](Range piece) {
      read_scores(piece, z.reshape(piece.size(), p), &sizes[piece.begin], sums[worker]);
      if (k > 0) multiply_add(z.view(), score_weights, scores.view().block(piece, {0, k}));
    });
  });
  for (const ColumnSums& part : sums)
    for (Index j = 0; j < p; ++j)
      sums_.fourth_powers[j] += part.fourth_powers[j], sums_.counts[j] += part.counts[j];
  find_leverages(scores.view());

  order_.resize(m);
  std::iota(order_.begin(), order_.end(), 0);
  if (m ==
      data_.source->rows()) {  // Sorting first makes the shuffle a function of the set of rows.
    std::vector<Index> sorted = order_;
    std::ranges::sort(sorted, {}, [size = sizes.data()](Index i) { return size[i]; });
    random.shuffle<Index>(sorted, order_.data());
  }
  signs_.resize(m);
  for (double& sign : signs_) sign = random.bits() >> 63 ? 1 : -1;
}

/// The loaded rows stand for all of them, so their leverages sum to their share of k + 1.
void RowInfluence::find_leverages(View<double> scores) {
  orthonormalize(scores);
  leverages_.assign(scores.rows, 0);
  const double share = static_cast<double>(scores.rows) / data_.source->rows();
  for (Index c = 0; c < scores.cols; ++c)
    for (Index i = 0; i < scores.rows; ++i) leverages_[i] += share * scores(i, c) * scores(i, c);
}

double RowInfluence::median_kurtosis() const {
  Vector values = sums_.fourth_powers;
  for (Index j = 0; j < rho_.rows; ++j) values[j] /= std::max(sums_.counts[j], 1.0);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void RowInfluence::Reader::gather(Index first, Index count) {
  const RowInfluence& source = influence_;
  const Index p = source.rho_.rows;
  const Index present = std::clamp<Index>(std::ssize(source.order_) - first, 0, count);
  for (Matrix<double>* part : {&z_, &signed_z_, &squares_, &observed_})
    set_zero(part->reshape(count, p).row_block({present, count}));
  set_zero(levels_.reshape(count, p).row_block({present, count}));
  signs_.assign(count, 0);
  for (Index i = 0; i < present; ++i) signs_[i] = source.signs_[first + i];
  for (Index j = 0; j < p; ++j) {
    const LevelScores& item = source.level_scores_[j];
    const double* x = &source.loaded_(0, j);
    const Index* row = source.order_.data() + std::min(first, std::ssize(source.order_));
    double* __restrict z = &z_(0, j), * __restrict signed_z = &signed_z_(0, j);
    double* __restrict squares = &squares_(0, j), * __restrict observed = &observed_(0, j);
    const double* signs = signs_.data();
    if (source.is_ordinal(j)) {
      for (Index i = 0; i < present; ++i) {
        const int level = levels_(i, j) = static_cast<int>(x[row[i]]);
        z[i] = item.z[level], squares[i] = item.squares[level], signed_z[i] = signs[i] * z[i];
        observed[i] = level + 1 < std::ssize(item.z) ? signs[i] : 0;
      }
      continue;
    }
    for (Index i = 0; i < present; ++i) {
      const double value = x[row[i]], sign = signs[i];
      z[i] = value == value ? value : 0, observed[i] = value == value ? sign : 0;
      squares[i] = z[i] * z[i], signed_z[i] = sign * z[i];
    }
  }
}

/// Puts each gathered row's influence in its own lane.
void RowInfluence::Reader::write_one_row_each(MatrixBatch& batch) const {
  const Index p = batch.order(), lanes = batch.lanes();
  const auto pearson_influence = kernels::active().pearson_influence;
  for (Index l = 0; l < p; ++l) {
    const kernels::VariableRows of_l{&signed_z_(0, l), &squares_(0, l), &observed_(0, l)};
    const bool has_table = influence_.is_ordinal(l);
    for (Index j = l + 1; j < p; ++j) {
      double* __restrict lower = batch(j, l), * __restrict upper = batch(l, j);
      const double scale = influence_.scale_(j, l), half_rho = influence_.rho_(j, l) / 2;
      if (has_table && influence_.is_ordinal(j)) {
        const View<const double> table = influence_.tables_[j + p * l].view();
        for (Index i = 0; i < lanes; ++i)
          lower[i] = upper[i] = scale * signs_[i] * table(levels_(i, j), levels_(i, l));
        continue;
      }
      pearson_influence({&z_(0, j), &squares_(0, j), &observed_(0, j)}, of_l, half_rho, scale,
                        lanes, lower, upper);
    }
  }
}

/// Puts the sum over all the gathered rows in one lane. No item may be ordinal.
void RowInfluence::Reader::sum_by_products(Index lane, MatrixBatch& sums) {
  const Index p = sums.order(), columns = influence_.data_.has_missing ? p : 1;
  set_zero(products_.reshape(p, p));
  set_zero(square_sums_.reshape(p, columns));
  multiply_add(z_.view().transposed(), signed_z_.view(), products_.view());
  multiply_add(squares_.view().transposed(), observed_.view().col_block({0, columns}),
               square_sums_.view());
  const auto square_sum = [&](Index j, Index l) { return square_sums_(j, columns > 1 ? l : 0); };
  for (Index l = 0; l < p; ++l)
    for (Index j = l + 1; j < p; ++j)
      sums(j, l)[lane] = sums(l, j)[lane] =
          influence_.scale_(j, l) *
          (products_(j, l) - influence_.rho_(j, l) * (square_sum(j, l) + square_sum(l, j)) / 2);
}

auto RowInfluence::Reader::sum_groups(Index first, Index group_size, MatrixBatch& sums)
    -> std::vector<Tally> {
  const Index p = sums.order(), lanes = sums.lanes();
  const bool by_products = group_size >= 8 && influence_.tables_.empty();
  for (Index j = 0; j < p; ++j) std::fill_n(sums(j, j), lanes, 0.0);
  if (by_products) {
    for (Index lane = 0; lane < lanes; ++lane) {
      gather(first + lane * group_size, group_size);
      sum_by_products(lane, sums);
    }
  } else {
    if (group_size > 1 && !more_) more_.emplace(lanes, p);
    for (Index round = 0; round < group_size; ++round) {
      gather(first + round * lanes, lanes);
      write_one_row_each(round == 0 ? sums : *more_);
      if (round > 0) add(more_->stacked(), sums.stacked());
    }
  }
  std::vector<Tally> tallies(lanes);
  for (Index i = 0; i < std::min(lanes * group_size, std::ssize(influence_.order_) - first); ++i) {
    Tally& tally = tallies[by_products ? i / group_size : i % lanes];
    // The cap, as in HC5, keeps one extreme row from deciding the correction.
    const double kept = std::max(1 - influence_.leverages_[influence_.order_[first + i]], 0.3);
    tally.rows += 1, tally.signs += influence_.signs_[first + i],
        tally.inflation += 1 / (kept * kept);
  }
  return tallies;
}

}  // namespace loadstone
