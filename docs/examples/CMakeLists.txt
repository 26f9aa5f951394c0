cmake_minimum_required(VERSION 3.16)
project(RootsweepExamples LANGUAGES C CXX Fortran)

find_package(Rootsweep REQUIRED)

add_executable(solve solve.c)
target_link_libraries(solve PRIVATE Rootsweep::rootsweep)

add_executable(prove prove.cpp)
target_link_libraries(prove PRIVATE Rootsweep::rootsweep)

add_executable(kepler kepler.f90)
target_link_libraries(kepler PRIVATE Rootsweep::fortran)
