// This header includes the whole library, which needs no set-up.
//
// Errors: bad data, shapes and options throw InputError, and a bad saved model its subclass
// ModelError. Running out of memory throws std::bad_alloc, and a failure in LAPACK
// std::runtime_error. An iteration that does not converge is no error: its result says so.
//
// Threads: any number may call at once, and share sources, results, scorers and models. An option
// `threads` caps the threads that one call starts, with 0 for the CPUs that this process may use.
// None outlives the call. While any call runs, BLAS's process-wide thread limit is held at one.
//
// Views and sources borrow their cells, which must outlive them. Results own theirs.
#pragma once

#include "loadstone/correlation.hpp"
#include "loadstone/covariance.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/factor.hpp"
#include "loadstone/fit_test.hpp"
#include "loadstone/genotypes.hpp"
#include "loadstone/model.hpp"
#include "loadstone/nest.hpp"
#include "loadstone/parallel_analysis.hpp"
#include "loadstone/pca.hpp"
#include "loadstone/resampling.hpp"
#include "loadstone/residual_spectrum.hpp"
#include "loadstone/rotation.hpp"
#include "loadstone/scorer.hpp"
#include "loadstone/solution.hpp"
#include "loadstone/source.hpp"
#include "loadstone/sparse.hpp"
#include "loadstone/views.hpp"
