# The files of each CUDA package, and its outputs besides `out` in the split layout (24.11 and
# 25.05) and in the include layout (from 25.11). `from` and `until` bound its CUDA versions.
{ era, lib, cudaVersion }:
let
  before13 = lib.optionals (lib.versionOlder cudaVersion "13");
  headers = map (name: "include/${name}");

  tool = program: {
    files = [ "bin/${program}" ];
    split = [ "bin" ];
    include = [ "bin" ];
  };
  library = name: headerNames: {
    files = headers headerNames ++ [ "lib/lib${name}.so" "lib/lib${name}_static.a" ];
    split = [ "lib" "static" "dev" ];
    include = [ "dev" "include" "lib" "static" ];
  };
  plus = files: package: package // { files = package.files ++ files; };
  stubbed =
    name: headerNames:
    plus [ "lib/stubs/lib${name}.so" "share/pkgconfig/${name}.pc" ] (library name headerNames)
    // {
      include = [ "dev" "include" "lib" "static" "stubs" ];
    };
  since13 = files: {
    inherit files;
    from = "13.0";
    include = [ ];
  };
in
{
  cuda_nvcc = {
    files = [ "bin/nvcc" "bin/ptxas" "bin/nvlink" "nvvm/libdevice/libdevice.10.bc" ]
    ++ before13 [ "include/crt/host_config.h" "lib/libnvptxcompiler_static.a" ]
    ++ [ "nvvm/${if era.since "25.11" then "lib" else "lib64"}/libnvvm.so" ];
    split = [ "static" ];
    include = [ ];
  };
  cuda_cudart = {
    files = headers [ "cuda.h" "cuda_runtime.h" ]
    ++ [ "lib/libcudart.so" "lib/libcudart_static.a" "lib/stubs/libcuda.so" "share/pkgconfig/cudart.pc" ];
    split = [ "lib" "static" "dev" "stubs" ];
    include = [ ];
    # The stub in lib/ is what hides the real driver from a join that takes this output.
    splitLinks = {
      stubs = [ "lib/libcuda.so" ];
      lib = [ "lib/stubs/libcuda.so" ];
    };
  };
  cccl = {
    files = headers [ "cub/block/block_load.cuh" "thrust/version.h" "nv/target" ];
    split = [ "dev" ];
    include = [ ];
  };
  cuda_cupti = library "cupti" [ "cupti.h" ];
  cuda_nvml_dev = {
    files = [ "include/nvml.h" "lib/stubs/libnvidia-ml.so" ];
    split = [ "lib" "dev" ] ++ lib.optional (lib.versionAtLeast cudaVersion "12.4") "static";
    include = [ "dev" "include" "stubs" ];
  };
  cuda_nvtx = {
    files = [ "include/nvtx3/nvToolsExt.h" ]
    ++ lib.optionals (lib.versionOlder cudaVersion "12.9") [ "include/nvToolsExt.h" "lib/libnvToolsExt.so" ];
    split = [ "lib" "dev" ];
    include = [ "dev" "include" "lib" ];
  };
  cuda_nvrtc = stubbed "nvrtc" [ "nvrtc.h" ];
  cuda_profiler_api = {
    from = "11.8";
    files = [ "include/cuda_profiler_api.h" ];
    split = [ "dev" ];
    include = [ "dev" "include" ];
  };
  cuda_nvprune = tool "nvprune" // { include = [ ]; };
  cuda_cuobjdump = tool "cuobjdump";
  cuda_cuxxfilt = tool "cu++filt";
  cuda_gdb = tool "cuda-gdb";
  cuda_nvdisasm = tool "nvdisasm";
  cuda_sanitizer_api = tool "compute-sanitizer" // { include = [ ]; } // lib.optionalAttrs (era.since "25.05") { split = [ ]; };
  cuda_nvprof = tool "nvprof" // { until = "12.9"; };
  cuda_memcheck = tool "cuda-memcheck" // { until = "11.8"; };
  libcublas = plus [ "lib/libcublasLt.so" ] (stubbed "cublas" [ "cublas_api.h" "cublas_v2.h" ]);
  libcufft = stubbed "cufft" [ "cufft.h" ];
  libcurand = stubbed "curand" [ "curand.h" ];
  libcusolver = stubbed "cusolver" [ "cusolver_common.h" ];
  libcusparse = stubbed "cusparse" [ "cusparse.h" ];
  libnpp = stubbed "nppc" [ "npp.h" ];
  libnvjpeg = library "nvjpeg" [ "nvjpeg.h" ];
  libcufile = library "cufile" [ "cufile.h" ];
  libnvjitlink = library "nvJitLink" [ "nvJitLink.h" ] // { from = "12.0"; };
  cuda_crt = since13 [ "include/crt/host_config.h" ];
  libnvptxcompiler = since13 [ "lib/libnvptxcompiler_static.a" ];

  # These have releases of their own, and do not need the redistributable toolkit.
  cudnn = library "cudnn" [ "cudnn.h" "cudnn_version.h" ] // { from = "10.0"; };
  libcutensor = library "cutensor" [ "cutensor.h" ] // { from = "10.0"; };
  tensorrt = plus [ "bin/trtexec" ] (library "nvinfer" [ "NvInfer.h" "NvInferVersion.h" ]) // {
    from = "10.0";
    split = [ "bin" "lib" "static" "dev" ];
    include = [ "bin" "dev" "include" "lib" "static" ];
  };
  nccl = plus [ "lib/pkgconfig/nccl.pc" ] (library "nccl" [ "nccl.h" ]) // {
    from = "10.0";
    split = [ "dev" ];
    include = [ "dev" "static" ];
    archives = [ "static" "dev" ];
  };
}
