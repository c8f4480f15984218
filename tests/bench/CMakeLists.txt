# Each bench_NAME.cpp is the program bench-NAME. The folder's other sources serve them all.
handgate_layer(bench EXCLUDE "^bench_")
file(GLOB programs CONFIGURE_DEPENDS bench_*.cpp)
foreach(source ${programs})
    cmake_path(GET source STEM name)
    string(REPLACE "_" "-" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE handgate_bench handgate_test_support)
endforeach()

target_link_libraries(handgate_bench PRIVATE fmt::fmt OpenCV::imgproc handgate_pipeline)
# The baseline gets every advantage: it is built for this very processor, which the product is not.
if(CMAKE_CROSSCOMPILING)
    set_source_files_properties(baseline.cpp PROPERTIES COMPILE_OPTIONS "-O3;-mcpu=cortex-a72;-ffp-contract=fast")
else()
    set_source_files_properties(baseline.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
endif()
