# The command finds its parts relative to itself, so the folders' names are fixed and the whole can be moved.
install(TARGETS anywarp RUNTIME DESTINATION bin)

foreach(folder ${folders})
  if(folder MATCHES "^src/" AND EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target ${targets})
      get_target_property(type ${target} TYPE)
      if(type MATCHES "SHARED_LIBRARY|MODULE_LIBRARY")
        install(TARGETS ${target} LIBRARY DESTINATION lib)
      endif()
    endforeach()
  endif()
endforeach()

install(DIRECTORY kernels/include/ DESTINATION share/anywarp/kernels)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME anywarp)
install(FILES packaging/completion.zsh DESTINATION share/zsh/vendor-completions RENAME _anywarp)
install(FILES packaging/copyright LICENSE DESTINATION share/doc/anywarp)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(anywarp-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES packaging/anywarp-config.cmake ${PROJECT_BINARY_DIR}/anywarp-config-version.cmake
        DESTINATION share/cmake/anywarp)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The anywarp project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Run unmodified CUDA programs with or without a GPU")
set(CPACK_PACKAGE_DESCRIPTION "Without a GPU, anywarp compiles each warp to the CPU's SIMD lanes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDependencies.cmake)
set(CPACK_ANYWARP_BUILD ${PROJECT_BINARY_DIR})
if(ANYWARP_CPU)
  # The search for libraries may miss libLLVM, since its -dev package holds a link of the same name.
  set(CPACK_ANYWARP_PACKAGES clang-${ANYWARP_LLVM_VERSION} lld-${ANYWARP_LLVM_VERSION} llvm-${ANYWARP_LLVM_VERSION}
                             libllvm${ANYWARP_LLVM_VERSION} libclang-cpp${ANYWARP_LLVM_VERSION}
                             libomp-${ANYWARP_LLVM_VERSION}-dev)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, gdb")
endif()
include(CPack)
