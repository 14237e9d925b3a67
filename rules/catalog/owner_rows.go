package catalog

var (
	always   = VersionRange{}
	before13 = VersionRange{Until: v(13, 0)}
	from13   = VersionRange{From: v(13, 0)}

	srcArchives  = recalled("the archives that " + srcManifests.Place + " lists")
	srcLibraries = read("ConnorBaker/cuda-redist-find-features 9cf20ed0 lookup_db.json")
	srcJAX       = read(treeJuly26 + "pkgs/development/python-modules/jaxlib/default.nix")
	srcFindCUDA  = read("google/tsl a7b4c477 third_party/gpus/find_cuda_config.py")
)

// The first row that matches decides.
var ownerRows = []ownerRow{
	{"cuda_nvcc", "bin", "nvcc ptxas nvlink", always, srcRedists},
	{"cuda_nvcc", "bin", "fatbinary bin2c cudafe++ nvcc.profile crt", always, srcArchives},
	{"cuda_nvcc", "", "nvvm", always, srcRedists},
	{"cuda_nvcc", "include", "crt", before13, srcRedists},
	{"cuda_nvcc", "include", "nvPTXCompiler.h", before13, srcArchives},
	{"cuda_nvcc", "include", "fatbinary_section.h", always, srcArchives},
	{"cuda_nvcc", "lib", "libnvptxcompiler_static.a", before13, srcArchives},
	{"cuda_crt", "include", "crt", from13, srcRedists},
	{"libnvptxcompiler", "", "include/nvPTXCompiler.h lib/libnvptxcompiler_static.a", from13, srcArchives},
	{"cuda_culibos", "lib", "libculibos.a", from13, srcArchives},

	{"cuda_cudart", "include", "cuda.h", always, srcJAX},
	{"cuda_cudart", "include", "cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h cuComplex.h driver_types.h vector_types.h cooperative_groups.h", always, srcArchives},
	{"cuda_cudart", "lib", "libcudart.so* libcudart_static.a stubs/libcuda.so*", always, srcRedists},
	{"cuda_cudart", "lib", "libcudadevrt.a", always, srcArchives},
	{"cuda_cudart", "lib", "libculibos.a", before13, srcArchives},
	{"cuda_cccl", "include", "cub", always, srcJAX},
	{"cuda_cccl", "include", "thrust cuda nv", always, srcArchives},
	{"cuda_cupti", "include", "cupti.h", always, srcJAX},
	{"cuda_cupti", "include", "cupti_* nvperf_*", always, srcArchives},
	{"cuda_cupti", "lib", "libcupti.so* libnvperf_host.so* libnvperf_target.so* libcheckpoint.so* libpcsamplingutil.so*", always, srcLibraries},
	{"cuda_cupti", "lib", "libcupti_static.a libnvperf_host_static.a", always, srcArchives},
	{"cuda_nvml_dev", "", "include/nvml.h lib/stubs/libnvidia-ml.so*", always, srcJAX},
	{"cuda_nvtx", "include", "nvToolsExt.h", always, srcJAX},
	{"cuda_nvtx", "include", "nvToolsExt* nvtx3", always, srcArchives},
	{"cuda_nvtx", "lib", "libnvToolsExt.so*", always, srcLibraries},
	{"cuda_nvrtc", "lib", "libnvrtc.so* libnvrtc-builtins.so*", always, srcLibraries},
	{"cuda_nvrtc", "", "include/nvrtc.h lib/libnvrtc_static.a lib/libnvrtc-builtins_static.a lib/stubs/libnvrtc.so", always, srcArchives},
	{"cuda_profiler_api", "include", "cuda_profiler_api.h cudaProfiler.h", VersionRange{From: v(11, 8)}, srcArchives},
	{"cuda_nvprof", "include", "cuda_profiler_api.h cudaProfiler.h", VersionRange{Until: v(11, 8)}, srcArchives},
	{"cuda_nvprof", "lib", "libaccinj64.so* libcuinj64.so*", always, srcLibraries},
	{"cuda_opencl", "", "include/CL lib/libOpenCL.so*", VersionRange{From: v(12, 0)}, srcLibraries},
	{"cuda_cudart", "", "include/CL lib/libOpenCL.so*", VersionRange{Until: v(12, 0)}, srcLibraries},

	{"libcublas", "include", "cublas_api.h", always, srcJAX},
	{"libcublas", "lib", "libcublas.so* libcublasLt.so* libnvblas.so*", always, srcLibraries},
	{"libcublas", "", "include/cublas* include/nvblas.h lib/libcublas_static.a lib/libcublasLt_static.a lib/stubs/libcublas*", always, srcArchives},
	{"libcufft", "include", "cufft.h", always, srcJAX},
	{"libcufft", "lib", "libcufft.so* libcufftw.so*", always, srcLibraries},
	{"libcufft", "", "include/cufft* lib/libcufft_static.a lib/libcufft_static_nocallback.a lib/libcufftw_static.a lib/stubs/libcufft*", always, srcArchives},
	{"libcurand", "include", "curand.h", always, srcJAX},
	{"libcurand", "lib", "libcurand.so*", always, srcLibraries},
	{"libcurand", "", "include/curand* lib/libcurand_static.a lib/stubs/libcurand.so", always, srcArchives},
	{"libcusolver", "include", "cusolver_common.h", always, srcJAX},
	{"libcusolver", "lib", "libcusolver.so* libcusolverMg.so*", always, srcLibraries},
	{"libcusolver", "", "include/cusolver* lib/libcusolver_static.a lib/stubs/libcusolver*", always, srcArchives},
	{"libcusparse", "include", "cusparse.h", always, srcJAX},
	{"libcusparse", "lib", "libcusparse.so*", always, srcLibraries},
	{"libcusparse", "", "include/cusparse_v2.h lib/libcusparse_static.a lib/stubs/libcusparse.so", always, srcArchives},
	{"libnpp", "lib", "libnpp*", always, srcLibraries},
	{"libnpp", "", "include/npp* lib/libnppc_static.a lib/stubs/libnpp*", always, srcArchives},
	{"libnvjpeg", "lib", "libnvjpeg.so*", always, srcLibraries},
	{"libnvjpeg", "", "include/nvjpeg.h lib/libnvjpeg_static.a lib/stubs/libnvjpeg.so", always, srcArchives},
	{"libcufile", "lib", "libcufile.so* libcufile_rdma.so*", always, srcLibraries},
	{"libcufile", "", "include/cufile.h lib/libcufile_static.a lib/libcufile_rdma_static.a", always, srcArchives},
	{"libnvjitlink", "lib", "libnvJitLink.so*", always, srcLibraries},
	{"libnvjitlink", "", "include/nvJitLink.h lib/libnvJitLink_static.a lib/stubs/libnvJitLink.so", always, srcArchives},
	{"libnvfatbin", "", "include/nvFatbin.h lib/libnvfatbin.so* lib/libnvfatbin_static.a", always, srcArchives},

	{"cuda_cuobjdump", "bin", "cuobjdump", always, srcArchives},
	{"cuda_cuxxfilt", "", "bin/cu++filt include/nv_decode.h lib/libcufilt.a", always, srcArchives},
	{"cuda_gdb", "bin", "cuda-gdb*", always, srcArchives},
	{"cuda_memcheck", "bin", "cuda-memcheck", always, srcArchives},
	{"cuda_nvdisasm", "bin", "nvdisasm", always, srcArchives},
	{"cuda_nvprof", "bin", "nvprof", always, srcArchives},
	{"cuda_nvprune", "bin", "nvprune", always, srcArchives},
	{"cuda_nvvp", "bin", "nvvp", always, srcArchives},
	{"cuda_sanitizer_api", "bin", "compute-sanitizer", always, srcArchives},
	{"nsight_compute", "bin", "ncu ncu-ui", always, srcArchives},
	{"nsight_systems", "bin", "nsys nsys-ui", always, srcArchives},

	{"cudnn", "", "include/cudnn* lib/libcudnn* lib/libcudnn_static.a", always, srcFindCUDA},
	{"nccl", "", "include/nccl* lib/libnccl.so* lib/libnccl_static.a", always, srcFindCUDA},
	{"tensorrt", "", "include/NvInfer* lib/libnvinfer* lib/libnvinfer_static.a bin/trtexec", always, srcFindCUDA},
	{"cutensor", "", "include/cutensor* lib/libcutensor* lib/libcutensor_static.a", always, srcArchives},
	{"cusparselt", "", "include/cusparseLt.h lib/libcusparseLt.so* lib/libcusparseLt_static.a", always, srcArchives},
}
