# A user's project in the one language LANGUAGE, with a program for each of PARTS.
cmake_minimum_required(VERSION 3.10)
project(consumer ${LANGUAGE})
find_package(steptrace 1.0 REQUIRED ${COMPONENTS})

set(source_C consumer.c)
set(source_CXX consumer.cpp)
set(source_Fortran consumer.F90 ${steptrace_FORTRAN_SOURCE})

foreach(part ${PARTS})
  string(TOUPPER ${part} PART)
  add_executable(with-${part} ${source_${LANGUAGE}})
  target_compile_definitions(with-${part} PRIVATE WITH_${PART})
  if(part STREQUAL "pmpi")
    target_compile_definitions(with-${part} PRIVATE WITH_MPI)
    target_link_libraries(with-${part} PRIVATE MPI::MPI_${LANGUAGE}) # first, which must not matter
  endif()
  target_link_libraries(with-${part} PRIVATE steptrace::${part})
  set_target_properties(with-${part} PROPERTIES Fortran_MODULE_DIRECTORY modules-${part})
  if(LANGUAGE STREQUAL "Fortran" AND part MATCHES "mpi")
    target_sources(with-${part} PRIVATE ${steptrace_MPI_FORTRAN_SOURCE})
  endif()
endforeach()
