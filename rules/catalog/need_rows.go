package catalog

var (
	srcHeaders     = read("conda-forge/cuda-feedstock, the headers of its packages for CUDA 12.9")
	srcFindToolkit = read("Kitware/CMake Modules/FindCUDAToolkit.cmake")
)

var leadRows = []leadRow{
	{ByCUDASource, "*", "bin/nvcc include/cuda_runtime.h", srcHeaders},

	{ByInclude, "cuda_runtime* cuComplex.h", "include/crt/host_config.h", srcHeaders},
	{ByInclude, "cuda_fp* cuda_bf16* mma.h cooperative_groups*", "include/crt/host_defines.h include/nv/target", srcHeaders},
	{ByInclude, "cublas* cusparse* nccl.h curand_kernel.h", "include/cuda_fp16.h", srcHeaders},
	{ByInclude, "curand* cufft* npp* cupti* cudnn* cuda_profiler_api.h cub/* thrust/*", "include/cuda_runtime.h", srcHeaders},
	{ByInclude, "cusolverDn.h cusolverSp.h", "include/cublas_v2.h", srcHeaders},
	{ByInclude, "cusolverSp.h", "include/cusparse.h", srcHeaders},

	{ByBuildName, "CUDA::cuda_driver", "lib/stubs/libcuda.so", srcFindToolkit},
	{ByBuildName, "CUDA::nvml", "lib/stubs/libnvidia-ml.so", srcFindToolkit},
	{ByBuildName, "CUDA::nvtx3", "include/nvtx3", srcFindToolkit},
}
