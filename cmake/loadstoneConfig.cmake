# What find_package(loadstone) reads. The library is static, so its users link what it needs.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PkgConfig)

set(loadstone_callers_integer "${BLA_SIZEOF_INTEGER}")
set(BLA_SIZEOF_INTEGER 4)
find_dependency(LAPACK)
set(BLA_SIZEOF_INTEGER ${loadstone_callers_integer})

pkg_check_modules(loadstone_libzip QUIET IMPORTED_TARGET libzip)
if(NOT loadstone_libzip_FOUND)
  set(loadstone_FOUND FALSE)
  set(loadstone_NOT_FOUND_MESSAGE "loadstone needs libzip, which pkg-config did not find")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/loadstoneTargets.cmake")
