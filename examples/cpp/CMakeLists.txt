# A project of its own, which uses the installed package:
#   cmake -S examples/cpp -B build/examples -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=<prefix>
cmake_minimum_required(VERSION 3.22)
project(loadstone_examples LANGUAGES CXX)

find_package(loadstone 0.4 REQUIRED)

foreach(example fit_pca factor_analysis score_rows latency)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE loadstone::loadstone)
endforeach()
