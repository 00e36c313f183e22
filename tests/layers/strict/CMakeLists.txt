svmcheck_layer(strict_layer
  block.cpp disguise.cpp enqueue.cpp events.cpp extensions.cpp host_block.cpp kernels.cpp lock.cpp maps.cpp memory.cpp
  objects.cpp report.cpp scheduler.cpp strict.cpp svm.cpp transfers.cpp work.cpp)
find_package(Threads REQUIRED)
target_link_libraries(strict_layer PRIVATE Threads::Threads)
# The layer's thread outlives the loader's dlclose.
target_link_options(strict_layer PRIVATE LINKER:-z,nodelete)
