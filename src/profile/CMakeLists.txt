anywarp_library(anywarp_profile anywarp_device anywarp_interpreter anywarp_report)
target_compile_options(anywarp_profile PRIVATE -fopenmp-simd)
# In a batch, g++ takes each source for a header.
target_compile_options(anywarp_profile PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
