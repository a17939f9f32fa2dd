anywarp_library(anywarp_check anywarp_debug anywarp_device anywarp_interpreter anywarp_report)
# In a batch, g++ takes each source for a header.
target_compile_options(anywarp_check PRIVATE -fopenmp-simd $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
