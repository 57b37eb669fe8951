bandwise_module(mpi PkgConfig::MPI)
