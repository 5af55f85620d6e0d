option(VTPU_MPI "Spread a pod over the ranks of mpirun, if MPI is installed" ON)
if(VTPU_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()

vtpu_library(pod_platform
  SOURCES interconnect.cc link_options.cc part.cc pod_platform.cc wire.cc
  LINKS vtpu_isa vtpu_platform)
target_link_libraries(vtpu_pod_platform PRIVATE vtpu_chip_module vtpu_hbm)
if(VTPU_MPI AND MPI_FOUND)
  target_sources(vtpu_pod_platform PRIVATE mpi_ranks.cc)
  target_link_libraries(vtpu_pod_platform PRIVATE MPI::MPI_CXX)
  set(VTPU_MPIRUN ${MPIEXEC_EXECUTABLE} CACHE INTERNAL "Empty in a build without MPI")
else()
  set(VTPU_MPIRUN "" CACHE INTERNAL "")
  target_sources(vtpu_pod_platform PRIVATE no_ranks.cc)
endif()
