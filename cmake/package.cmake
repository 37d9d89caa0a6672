# The C++ package: the core on the system's LAPACK, with the reader of saved models.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(BLA_SIZEOF_INTEGER 4)
find_package(LAPACK REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
# libzip's own CMake package fails unless its command-line programs are installed too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(loadstone_libzip REQUIRED IMPORTED_TARGET libzip)

file(GLOB package_sources CONFIGURE_DEPENDS cpp/package/*.cpp)
target_sources(loadstone PRIVATE ${package_sources})
target_link_libraries(loadstone PRIVATE LAPACK::LAPACK PkgConfig::loadstone_libzip ${CMAKE_DL_LIBS}
                                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
add_library(loadstone::loadstone ALIAS loadstone)

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/loadstone)
install(TARGETS loadstone EXPORT loadstoneTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/loadstone TYPE INCLUDE)
install(EXPORT loadstoneTargets NAMESPACE loadstone:: DESTINATION ${config_directory})
write_basic_package_version_file(loadstoneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/loadstoneConfig.cmake ${PROJECT_BINARY_DIR}/loadstoneConfigVersion.cmake
        DESTINATION ${config_directory})

option(LOADSTONE_TESTS "Build the core's tests, which need doctest" OFF)
if(LOADSTONE_TESTS)
  find_package(doctest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS cpp/tests/*.cpp)
  add_executable(core_tests ${test_sources})
  target_include_directories(core_tests PRIVATE cpp/src)
  target_link_libraries(core_tests PRIVATE loadstone doctest::doctest PkgConfig::loadstone_libzip
                                           ${CMAKE_DL_LIBS})
  # One unit, which parses doctest and the library's headers once.
  set_target_properties(core_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(cpp/tests/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  enable_testing()
  add_test(NAME core COMMAND core_tests)
endif()
