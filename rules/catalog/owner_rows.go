package catalog

var (
	always   = VersionRange{}
	before13 = VersionRange{Until: v(13, 0)}
	from13   = VersionRange{From: v(13, 0)}

	srcArchives  = recalled("the archives that " + srcManifests.Place + " lists")
	srcLibraries = read("ConnorBaker/cuda-redist-find-features 9cf20ed0 lookup_db.json")
	srcFindCUDA  = read("google/tsl a7b4c477 third_party/gpus/find_cuda_config.py")
	// A test holds the rows against these files.
	srcRealFiles = read("conda-forge/cuda-feedstock and its kin, the packages for CUDA 12.9")
	// These two name the files of each archive, to build from it with Bazel.
	srcBuildTemplates = read("google-ml-infra/rules_ml_toolchain b1174559 gpu/cuda/build_templates")
	srcRulesCUDA      = read("bazel-contrib/rules_cuda e35825e0 cuda/private/templates")
)

const cudartHeaders = "builtin_types.h channel_descriptor.h common_functions.h cooperative_groups* cuComplex.h cuda.h " +
	"cudaEGL* cudaGL* cudaTypedefs.h cudaVDPAU* cuda_awbarrier* cuda_bf16* cuda_device_runtime_api.h cuda_egl_interop.h " +
	"cuda_fp* cuda_gl_interop.h cuda_occupancy.h cuda_pipeline* cuda_runtime* cuda_surface_types.h cuda_texture_types.h " +
	"cuda_vdpau_interop.h device_* driver_* host_config.h host_defines.h library_types.h math_constants.h math_functions.h " +
	"mma.h nvfunctional sm_* surface_* texture_* vector_*"

// The first row that matches decides. An archive is named even where a pattern covers it,
// since that is how [Component.OutputHolding] learns that the component has archives.
var ownerRows = []ownerRow{
	{"cuda_nvcc", "bin", "nvcc nvcc.profile ptxas nvlink fatbinary bin2c crt", always, srcBuildTemplates},
	{"cuda_nvcc", "bin", "cudafe++", always, srcArchives},
	{"cuda_nvcc", "", "nvvm", always, srcRedists},
	{"cuda_nvcc", "include", "fatbinary_section.h", always, srcBuildTemplates},
	{"cuda_nvcc", "", "include/crt include/nvPTXCompiler.h lib/libnvptxcompiler_static.a", before13, srcBuildTemplates},
	{"cuda_crt", "include", "crt", from13, srcBuildTemplates},
	{"libnvptxcompiler", "", "include/nvPTXCompiler.h lib/libnvptxcompiler_static.a", from13, srcBuildTemplates},
	{"cuda_cudart", "include", cudartHeaders, always, srcBuildTemplates},
	{"cuda_cudart", "include", "cudaProfilerTypedefs.h cudart_platform.h", always, srcRealFiles},
	{"cuda_cudart", "lib", "libcudart.so* libcudart_static.a libcudadevrt.a stubs/libcuda.so*", always, srcBuildTemplates},
	{"cuda_cudart", "lib", "libculibos.a", before13, srcRulesCUDA},
	{"cuda_culibos", "lib", "libculibos.a", from13, srcRulesCUDA},
	{"cuda_cccl", "include", "cub cuda nv thrust", always, srcBuildTemplates},
	{"cuda_cupti", "", "include/cupti* include/nvperf_* lib/libcupti_static.a lib/libnvperf_host_static.a", always, srcBuildTemplates},
	{"cuda_cupti", "lib", "libcupti.so* libnvperf_host.so* libnvperf_target.so* libcheckpoint.so* libpcsamplingutil.so*", always, srcLibraries},
	{"cuda_cupti", "include", "cuda_stdint.h generated_cuda* generated_nvtx_meta.h", always, srcRealFiles},
	{"cuda_nvml_dev", "", "include/nvml.h lib/stubs/libnvidia-ml.so*", always, srcBuildTemplates},
	{"cuda_nvtx", "include", "nvToolsExt* nvtx3", always, srcBuildTemplates},
	{"cuda_nvtx", "lib", "libnvToolsExt.so*", always, srcLibraries},
	{"cuda_nvtx", "lib", "libnvtx3interop.so*", VersionRange{From: v(12, 9)}, srcRealFiles},
	{"cuda_nvrtc", "", "include/nvrtc.h lib/libnvrtc* lib/libnvrtc_static.a", always, srcBuildTemplates},
	{"cuda_profiler_api", "include", "cuda_profiler_api.h cudaProfiler.h", VersionRange{From: v(11, 8)}, read("conda-forge/cuda-profiler-api-feedstock 5e13bbda recipe")},
	{"cuda_nvprof", "include", "cuda_profiler_api.h", VersionRange{Until: v(11, 8)}, read(anyTree + "pkgs/development/libraries/science/math/magma, as of 2023")},
	{"cuda_nvprof", "lib", "libaccinj64.so* libcuinj64.so*", always, srcLibraries},
	{"cuda_opencl", "", "include/CL lib/libOpenCL.so*", VersionRange{From: v(12, 0)}, srcLibraries},
	{"cuda_cudart", "", "include/CL lib/libOpenCL.so*", VersionRange{Until: v(12, 0)}, srcLibraries},

	{"libcublas", "", "include/cublas* lib/libcublas* lib/libcublas_static.a", always, srcBuildTemplates},
	{"libcublas", "lib", "libnvblas.so*", always, srcLibraries},
	{"libcublas", "include", "nvblas.h", always, srcRealFiles},
	{"libcufft", "", "include/cufft* include/cudalibxt.h lib/libcufft* lib/libcufft_static.a", always, srcBuildTemplates},
	{"libcurand", "", "include/curand* lib/libcurand* lib/libcurand_static.a", always, srcBuildTemplates},
	{"libcusolver", "", "include/cusolver* lib/libcusolver* lib/libcusolver_static.a lib/libmetis_static.a", always, srcBuildTemplates},
	{"libcusparse", "", "include/cusparse.h include/cusparse_v2.h lib/libcusparse.so* lib/libcusparse_static.a", always, srcBuildTemplates},
	{"libnvjitlink", "", "include/nvJitLink.h lib/libnvJitLink* lib/libnvJitLink_static.a", always, srcBuildTemplates},
	{"libnpp", "", "include/npp* lib/libnpp* lib/libnppc_static.a", always, srcRulesCUDA},
	{"libnvjpeg", "", "include/nvjpeg.h lib/libnvjpeg.so* lib/libnvjpeg_static.a", always, srcRulesCUDA},
	{"libcufile", "", "include/cufile.h lib/libcufile* lib/libcufile_static.a", always, srcRulesCUDA},
	{"libnvfatbin", "", "include/nvFatbin.h lib/libnvfatbin* lib/libnvfatbin_static.a", always, srcArchives},

	// Each library with a stubs output has a stub of its own name there.
	{"cuda_nvrtc", "lib/stubs", "libnvrtc.so", always, srcRedists},
	{"libcublas", "lib/stubs", "libcublas*", always, srcRedists},
	{"libcufft", "lib/stubs", "libcufft*", always, srcRedists},
	{"libcurand", "lib/stubs", "libcurand.so", always, srcRedists},
	{"libcusolver", "lib/stubs", "libcusolver*", always, srcRedists},
	{"libcusparse", "lib/stubs", "libcusparse.so", always, srcRedists},
	{"libnpp", "lib/stubs", "libnpp*", always, srcRedists},
	{"libnvjitlink", "lib/stubs", "libnvJitLink.so", always, srcRedists},
	{"libnvjpeg", "lib/stubs", "libnvjpeg.so", always, srcRedists},

	{"cuda_cuobjdump", "bin", "cuobjdump", always, srcRedists},
	{"cuda_cuxxfilt", "bin", "cu++filt", always, srcRedists},
	{"cuda_cuxxfilt", "", "include/nv_decode.h lib/libcufilt.a", always, srcArchives},
	{"cuda_gdb", "bin", "cuda-gdb*", always, srcRedists},
	{"cuda_memcheck", "bin", "cuda-memcheck", always, srcArchives},
	{"cuda_nvdisasm", "bin", "nvdisasm", always, srcBuildTemplates},
	{"cuda_nvprof", "bin", "nvprof", always, srcRedists},
	{"cuda_nvprune", "bin", "nvprune", always, srcBuildTemplates},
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
