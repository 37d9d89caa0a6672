// Data with known answers, and plain loops to check answers by.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <loadstone/loadstone.hpp>
#include <numbers>
#include <random>
#include <thread>

using namespace loadstone;

using Table = Matrix<double>;
using Cellview = View<const double>;

template <class Cell>
Table table_of(Index rows, Index cols, Cell cell, Order order = Order::column_major) {
  Table table(rows, cols, order);
  for (Index j = 0; j < cols; ++j)
    for (Index i = 0; i < rows; ++i) table(i, j) = cell(i, j);
  return table;
}

inline Table unit_matrix(Index k) { return table_of(k, k, std::equal_to()); }

inline Table product(Cellview a, Cellview b) {
  return table_of(a.rows, b.cols, [&](Index i, Index j) {
    double sum = 0;
    for (Index l = 0; l < a.cols; ++l) sum += a(i, l) * b(l, j);
    return sum;
  });
}

/// AᵀB.
inline Table crossed(const Table& a, const Table& b) {
  return product(a.view().transposed(), b.view());
}

/// The largest difference between two cells; infinite if one is NaN or the shapes differ.
inline double gap(const Table& a, const Table& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return HUGE_VAL;
  double largest = 0;
  for (Index j = 0; j < a.cols(); ++j)
    for (Index i = 0; i < a.rows(); ++i)
      largest =
          std::max(largest, std::isnan(a(i, j) - b(i, j)) ? HUGE_VAL : std::abs(a(i, j) - b(i, j)));
  return largest;
}

inline doctest::Approx near(double value, double tolerance = 1e-9) {
  return doctest::Approx(value).epsilon(tolerance);
}

inline Table normal_table(Index rows, Index cols, unsigned seed = 0) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  return table_of(rows, cols, [&](Index, Index) { return normal(random); });
}

/// Entry i of cosine j of length n. For 0 < j < n they are orthonormal, and each sums to zero.
inline double cosine(Index n, Index i, Index j) {
  return std::sqrt(2.0 / n) * std::cos(std::numbers::pi * (i + 0.5) * j / n);
}

/// Rows with means of 3, whose covariance matrix has exactly these eigenvalues, and cosines 1, 2, …
/// as its eigenvectors.
inline Table with_eigenvalues(Index n, Index p, const Vector& values) {
  const Index k = std::ssize(values);
  const Table scores = table_of(
      n, k, [&](Index i, Index l) { return std::sqrt((n - 1) * values[l]) * cosine(n, i, l + 1); });
  const Table axes = table_of(k, p, [&](Index l, Index j) { return cosine(p, j, l + 1); });
  const Table centered = product(scores.view(), axes.view());
  return table_of(n, p, [&](Index i, Index j) { return 3 + centered(i, j); });
}

/// Two factors: the first half of the variables load 0.8 on one, and the rest 0.6 on the other.
inline Table two_clusters(Index p) {
  return table_of(p, 2, [&](Index i, Index j) { return (2 * i >= p) != j ? 0 : j ? 0.6 : 0.8; });
}

inline Table two_by_two(double correlation) {
  return table_of(2, 2, [&](Index i, Index j) { return i == j ? 1 : correlation; });
}

/// LΦLᵀ + Ψ for `two_clusters`.
inline Table cluster_correlations(Index p, double phi) {
  const Table l = two_clusters(p);
  Table r = product(product(l.view(), two_by_two(phi).view()).view(), l.view().transposed());
  for (Index j = 0; j < p; ++j) r(j, j) = 1;
  return r;
}

/// Rows of that model, from p + 2 columns of independent parts.
inline Table cluster_rows(const Table& parts, double phi) {
  const Index p = parts.cols() - 2;
  const Table l = two_clusters(p);
  return table_of(parts.rows(), p, [&](Index i, Index j) {
    const double second = phi * parts(i, p) + std::sqrt(1 - phi * phi) * parts(i, p + 1);
    const double unique = std::sqrt(1 - l(j, 0) * l(j, 0) - l(j, 1) * l(j, 1));
    return l(j, 0) * parts(i, p) + l(j, 1) * second + unique * parts(i, j);
  });
}

/// Rows whose own correlations are exactly `cluster_correlations`.
inline Table exact_cluster_rows(Index n, Index p, double phi) {
  return cluster_rows(table_of(n, p + 2, [&](Index i, Index j) { return cosine(n, i, j + 1); }),
                      phi);
}

inline DenseSource source(const Table& table) { return dense_source(table.view()); }

/// Runs task(0) … task(count − 1), each on a thread of its own.
template <class Task>
void at_once(int count, Task task) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i) threads.emplace_back(task, i);
  for (std::thread& thread : threads) thread.join();
}
