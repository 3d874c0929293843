# For FetchContent and add_subdirectory: the target steptrace::optional, which is the headers alone.
# The library itself is built by configure and make.
cmake_minimum_required(VERSION 3.10...3.25)
project(steptrace NONE)

if(NOT TARGET steptrace::optional)
  add_library(steptrace::optional INTERFACE IMPORTED GLOBAL)
  set_target_properties(steptrace::optional PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
    INTERFACE_COMPILE_DEFINITIONS STEPTRACE_OPTIONAL)
endif()
