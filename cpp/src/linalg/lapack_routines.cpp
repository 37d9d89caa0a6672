#include "linalg/lapack_routines.hpp"

#include <optional>
#include <stdexcept>

#include "loadstone/lapack_table.hpp"
#include "parallel/blas_threads.hpp"

namespace loadstone {
namespace {

std::optional<lapack::Routines> installed;

template <class Routine>
void look_up(const RoutineFinder& find, const std::string& name, Routine& routine) {
  routine = reinterpret_cast<Routine>(find(name));
  if (!routine) throw std::runtime_error("LAPACK has no routine " + name);
}

// ilaver writes three integers. If they are 64 bits wide, it overwrites what follows an int.
bool has_32_bit_integers(const RoutineFinder& find) {
  void (*ilaver)(int*, int*, int*) = nullptr;
  look_up(find, "ilaver", ilaver);
  alignas(8) int version[6] = {-1, -1, -1, -1, -1, -1};
  ilaver(&version[0], &version[2], &version[4]);
  return version[1] == -1;
}

}  // namespace

void install_lapack(const RoutineFinder& find, BlasThreadControl threads) {
  if (!has_32_bit_integers(find))
    throw std::runtime_error("LAPACK has 64-bit integers, and loadstone needs 32-bit ones");
  lapack::Routines table{};
  look_up(find, "dgemm", table.dgemm);
  look_up(find, "sgemm", table.sgemm);
  look_up(find, "dsyrk", table.dsyrk);
  look_up(find, "ssyrk", table.ssyrk);
  look_up(find, "dsytrd", table.dsytrd);
  look_up(find, "ssytrd", table.ssytrd);
  look_up(find, "dsterf", table.dsterf);
  look_up(find, "ssterf", table.ssterf);
  look_up(find, "dsyevd", table.dsyevd);
  look_up(find, "dsyevr", table.dsyevr);
  look_up(find, "dgesdd", table.dgesdd);
  look_up(find, "dgesvd", table.dgesvd);
  look_up(find, "dgeqrf", table.dgeqrf);
  look_up(find, "dorgqr", table.dorgqr);
  look_up(find, "dpotrf", table.dpotrf);
  look_up(find, "dpotrs", table.dpotrs);
  look_up(find, "dtrtri", table.dtrtri);
  look_up(find, "dtpqrt", table.dtpqrt);
  installed = table;
  install_thread_control(threads);
}

const lapack::Routines& lapack::routines() {
  if (!installed) throw std::logic_error("call loadstone::install_lapack first");
  return *installed;
}

}  // namespace loadstone
