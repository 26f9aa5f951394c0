rootsweep_add_layer(LINKS fmt::fmt TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
# The system's oneTBB is not instrumented, so ThreadSanitizer would see only half of its synchronisation.
if(ROOTSWEEP_SANITIZE STREQUAL "thread")
  set_source_files_properties(parallel_tbb.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
