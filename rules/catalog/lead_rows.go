package catalog

import "slices"

var (
	srcFindToolkit   = read("Kitware/CMake 4.4 Modules/FindCUDAToolkit.cmake and FindCUDA.cmake")
	srcTorchHeaders  = read("pytorch/pytorch 2.13, the headers and CMake files that it installs")
	srcTorchWheels   = read("pytorch/pytorch 002cc880 .github/scripts/generate_binary_build_matrix.py")
	srcCudarc        = read("coreylowman/cudarc 8995648 Cargo.toml and build.rs")
	srcRustCUDA      = read("Rust-GPU/Rust-CUDA ac2674f crates")
	srcOtherCrates   = recalled("rust-lang/crates.io-index, each crate's build.rs")
	srcOtherWheels   = recalled("NVIDIA/cuda-python cuda_pathfinder")
	srcOtherHeaders  = recalled(srcArchives.Place)
	srcCommonModules = recalled("Kitware/CMake has none of these modules: projects bring their own")
)

// Other makers have libraries of these names too, and nixpkgs takes theirs: ocl-icd, for one.
const commonLibraries = "libOpenCL.* libcheckpoint.* libmetis_static.*"

func leadRows() []leadRow {
	return slices.Concat(headerRows, torchRows, buildRows, symbolRows, crateRows, requirementRows)
}

const (
	runtimeHeader = "include/cuda_runtime.h"
	halfHeaders   = "include/driver_types.h include/cuda_fp16.h"
	compiler      = "bin/nvcc " + runtimeHeader
)

// headerRows name each of NVIDIA's headers that counts, with what it includes of other components.
var headerRows = []leadRow{
	{ByInclude, "cuda.h cudaEGL.h cudaGL.h cudaVDPAU.h cudaTypedefs.h cudaEGLTypedefs.h cudaGLTypedefs.h cudaVDPAUTypedefs.h " +
		"cuda_device_runtime_api.h cuda_occupancy.h cuda_surface_types.h cuda_texture_types.h cudart_platform.h " +
		"device_atomic_functions.h library_types.h math_constants.h sm_20_* sm_30_* sm_32_* sm_35_* sm_60_* sm_61_* " +
		"surface_functions.h surface_indirect_functions.h texture_fetch_functions.h texture_indirect_functions.h", "", srcRealFiles},
	{ByInclude, "cuda_runtime.h host_config.h", "include/crt/host_config.h", srcRealFiles},
	{ByInclude, "builtin_types.h channel_descriptor.h common_functions.h cuComplex.h cuda_egl_interop.h cuda_gl_interop.h " +
		"cuda_runtime_api.h cuda_vdpau_interop.h device_double_functions.h device_functions.h device_launch_parameters.h " +
		"device_types.h driver_functions.h driver_types.h host_defines.h math_functions.h nvfunctional surface_types.h " +
		"texture_types.h vector_functions.h vector_types.h", "include/crt/host_defines.h", srcRealFiles},
	{ByInclude, "cuda_bf16.h cuda_fp16.h cuda_fp4.h cuda_fp6.h cuda_fp8.h mma.h cooperative_groups.h cooperative_groups " +
		"cuda_awbarrier* cuda_pipeline.h cuda_pipeline_helpers.h cuda_pipeline_primitives.h",
		"include/crt/host_defines.h include/nv/target", srcRealFiles},
	{ByInclude, "cudaProfilerTypedefs.h", "include/cudaProfiler.h", srcRealFiles},
	{ByInclude, "crt/host_config.h crt/host_defines.h fatbinary_section.h nvPTXCompiler.h", "", srcRealFiles},
	{ByInclude, "nvvm.h", "nvvm/include/nvvm.h", srcRealFiles},

	{ByInclude, "nv/target cuda/std cuda/annotated_ptr cuda/atomic cuda/barrier cuda/cmath cuda/discard_memory cuda/functional " +
		"cuda/latch cuda/memory_resource cuda/pipeline cuda/ptx cuda/semaphore cuda/stream_ref cuda/type_traits cuda/version", "", srcRealFiles},
	{ByInclude, "cub/* thrust/*", runtimeHeader, srcRealFiles},

	{ByInclude, "cublas.h cublasLt.h cublasXt.h cublas_api.h cublas_v2.h cusparse.h cusparse_v2.h nccl.h nccl_device*", halfHeaders, srcRealFiles},
	{ByInclude, "nvblas.h cudalibxt.h cufft.h cufftXt.h cufftw.h cusolverRf.h", "include/driver_types.h", srcRealFiles},
	{ByInclude, "curand.h curand_mtgp32_host.h", runtimeHeader, srcRealFiles},
	{ByInclude, "curand_kernel.h curand_discrete2.h curand_lognormal.h curand_mtgp32_kernel.h curand_normal.h curand_poisson.h " +
		"curand_uniform.h", runtimeHeader + " include/nv/target", srcRealFiles},
	{ByInclude, "curand_normal_static.h curand_philox4x32_x.h", "include/nv/target", srcRealFiles},
	{ByInclude, "curand_discrete.h curand_globals.h curand_mrg32k3a.h curand_mtgp32.h curand_mtgp32dc_p_11213.h curand_precalc.h", "", srcRealFiles},
	{ByInclude, "cusolver_common.h", "include/library_types.h", srcRealFiles},
	{ByInclude, "cusolverDn.h cusolverMg.h", "include/cublas_v2.h", srcRealFiles},
	{ByInclude, "cusolverSp.h cusolverSp_LOWLEVEL_PREVIEW.h", "include/cublas_v2.h include/cusparse.h", srcRealFiles},
	{ByInclude, "npp.h nppcore.h nppdefs.h nppi.h nppi_* npps.h npps_*", runtimeHeader, srcRealFiles},
	{ByInclude, "cudnn.h cudnn_adv* cudnn_backend.h cudnn_backend_v9.h cudnn_cnn* cudnn_graph.h cudnn_graph_v9.h cudnn_ops* cudnn_v9.h",
		"include/cuda_runtime_api.h", srcRealFiles},
	{ByInclude, "cudnn_version* nvJitLink.h nvml.h nvrtc.h", "", srcRealFiles},

	{ByInclude, "cuda_profiler_api.h", "include/driver_types.h", srcRealFiles},
	{ByInclude, "cudaProfiler.h", "include/cuda.h", srcRealFiles},
	{ByInclude, "nvtx3 nvToolsExt*", "", srcRealFiles},
	{ByInclude, "nvtx3/nvToolsExtCuda.h nvToolsExtCuda.h", "include/cuda.h", srcRealFiles},
	{ByInclude, "nvtx3/nvToolsExtCudaRt.h nvToolsExtCudaRt.h", "include/driver_types.h", srcRealFiles},
	{ByInclude, "cupti.h cupti_activity.h cupti_callbacks.h generated_cuda_gl_interop_meta.h generated_cuda_runtime_api_meta.h " +
		"generated_cuda_vdpau_interop_meta.h", "include/builtin_types.h", srcRealFiles},
	{ByInclude, "generated_nvtx_meta.h", "include/nvtx3/nvToolsExtCudaRt.h", srcRealFiles},
	{ByInclude, "cupti_checkpoint.h cupti_events.h cupti_metrics.h cupti_pcsampling* cupti_pmsampling.h cupti_profiler_target.h " +
		"cupti_range_profiler.h cupti_sass_metrics.h generated_cudaGL_meta.h generated_cudaVDPAU_meta.h generated_cuda_meta.h",
		"include/cuda.h", srcRealFiles},
	{ByInclude, "cuda_stdint.h cupti_activity_deprecated.h cupti_common.h cupti_driver_cbid.h cupti_nvtx_cbid.h cupti_profiler_host.h " +
		"cupti_result.h cupti_runtime_cbid.h cupti_target.h cupti_version.h generated_cudart_removed_meta.h nvperf_*", "", srcRealFiles},

	{ByInclude, "cufile.h", "include/cuda.h", srcRealFiles},
	{ByInclude, "nvjpeg.h", "include/cuda_runtime_api.h", srcRealFiles},
	{ByInclude, "nvFatbin.h", "", srcRealFiles},
	{ByInclude, "nv_decode.h", "", srcOtherHeaders},
	{ByInclude, "NvInfer* cutensor.h cutensorMg.h cutensor/*", "", srcFindCUDA},
	{ByInclude, "NvInfer* cutensor.h cutensorMg.h", "include/cuda_runtime_api.h", srcOtherHeaders},
	{ByInclude, "cusparseLt.h", "include/cusparse.h", srcOtherHeaders},
}

// PyTorch installs these headers, and nixpkgs' torch does not propagate what they include.
var torchRows = []leadRow{
	{ByInclude, "ATen/cuda/* ATen/cudnn/* ATen/native/cuda/* c10/cuda/* torch/csrc/cuda/*", "include/cuda_runtime_api.h", srcTorchHeaders},
	{ByInclude, "ATen/cuda/ApplyGridUtils.cuh ATen/cuda/CUDAApplyUtils.cuh ATen/cuda/CUDABlas.h ATen/cuda/CUDAContext* " +
		"ATen/cuda/CUDADevice.h ATen/cuda/CUDAEvent.h ATen/cuda/CUDAGraphsUtils.cuh ATen/cuda/CUDAGreenContext.h ATen/cuda/CUDASparse* " +
		"ATen/cuda/CUDAUtils.h ATen/cuda/Exceptions.h ATen/cuda/cub.cuh ATen/cuda/tunable/Gemm* ATen/cuda/tunable/TunableGemm.h " +
		"ATen/cudnn/Descriptors.h ATen/cudnn/Utils.h ATen/native/cuda/CUDALoops.cuh ATen/native/cuda/CuFFTPlanCache.h " +
		"ATen/native/cuda/DistributionTemplates.h ATen/native/cuda/ForeachFunctors.cuh ATen/native/cuda/JitLoops.cuh " +
		"ATen/native/cuda/Loops.cuh ATen/native/cuda/MiscUtils.h ATen/native/cuda/MultiTensorApply.cuh ATen/native/cuda/Normalization.cuh " +
		"ATen/native/cuda/Randperm.cuh ATen/native/cuda/Reduce.cuh ATen/native/cuda/ScanUtils.cuh ATen/native/cuda/SortUtils.cuh " +
		"ATen/native/cuda/im2col.cuh ATen/native/cuda/vol2col.cuh torch/csrc/cuda/Event.h torch/csrc/cuda/THCP.h torch/csrc/cuda/comm.h " +
		"torch/csrc/cuda/nccl.h " + torchNCCLHeaders,
		"include/cublas_v2.h include/cusparse.h include/cusolverDn.h", srcTorchHeaders},
	{ByInclude, "ATen/cudnn/*", "include/cudnn.h", srcTorchHeaders},
	{ByInclude, "ATen/native/cuda/CuFFT*", "include/cufft.h", srcTorchHeaders},
	{ByInclude, "ATen/native/cuda/DistributionTemplates.h ATen/native/cuda/Randperm.cuh", "include/curand_kernel.h", srcTorchHeaders},
	{ByInclude, "c10/cuda/driver_api.h", "include/nvml.h", srcTorchHeaders},
	{ByInclude, torchNCCLHeaders, "include/nccl.h", srcTorchHeaders},
	{ByBuildName, "CUDAExtension", compiler, srcTorchHeaders},
	// Its CMake package fails without the target CUDA::nvrtc, and in the versions of 2024 without CUDA::nvToolsExt.
	{ByBuildName, "find_package(Torch)", compiler + " lib/libnvrtc.so lib/libnvToolsExt.so", srcTorchHeaders},
}

const torchNCCLHeaders = "torch/csrc/distributed/c10d/NCCLUtils.hpp torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp"

// buildRows have the names of build systems that do not spell their library.
var buildRows = []leadRow{
	{ByCUDASource, "*", compiler, srcRealFiles},
	// nvcc puts this header in front of whatever it compiles as CUDA.
	{ByPath, "bin/nvcc", runtimeHeader, srcRealFiles},
	// CMake finds the toolkit by way of nvcc, even where it compiles nothing with it.
	{ByBuildName, "language(CUDA) find_package(CUDA) find_package(CUDAToolkit)", compiler, srcFindToolkit},
	{ByBuildName, "CUDA::toolkit CUDA_INCLUDE_DIRS CUDAToolkit_INCLUDE_DIRS", runtimeHeader, srcFindToolkit},
	{ByBuildName, "CUDA_LIBRARIES", "lib/libcudart.so", srcFindToolkit},
	{ByLinkFlag, "-lnvvm", "nvvm/lib64/libnvvm.so", srcRealFiles},
	{ByBuildName, "CUDA::cuda_driver", "lib/stubs/libcuda.so", srcFindToolkit},
	{ByBuildName, "CUDA::nvml CUDA::nvml_static", "lib/stubs/libnvidia-ml.so", srcFindToolkit},
	{ByBuildName, "CUDA::nvtx3 CUDA::nvtx3_interop", "include/nvtx3", srcFindToolkit},
	{ByBuildName, "CUDA::cuFile CUDA::cuFile_rdma", "lib/libcufile.so", srcFindToolkit},
	{ByBuildName, "CUDA::cuFile_static CUDA::cuFile_rdma_static", "lib/libcufile_static.a", srcFindToolkit},
	{ByBuildName, "cuda_add_cublas_to_target", "lib/libcublas.so", srcFindToolkit},
	{ByBuildName, "cuda_add_cufft_to_target", "lib/libcufft.so", srcFindToolkit},
	{ByBuildName, "find_package(CCCL) find_package(CUB) find_package(Thrust) find_package(libcudacxx)", "include/nv/target", srcRealFiles},
	{ByBuildName, "find_package(CUDNN) find_package(CuDNN) find_package(cuDNN)", "include/cudnn.h", srcCommonModules},
	{ByBuildName, "find_package(NCCL) find_package(Nccl)", "include/nccl.h", srcCommonModules},

	// An archive has no DT_NEEDED, so its user must link what it calls.
	{ByPath, "lib/libcublas_static.a lib/libcublasLt_static.a lib/libcufft_static* lib/libcufile_static.a lib/libcurand_static.a " +
		"lib/libcusparse_static.a lib/libnppc_static.a lib/libnvjpeg_static.a", "lib/libculibos.a", srcFindToolkit},
	{ByPath, "lib/libcusolver_static.a", "lib/libcublas_static.a lib/libcusparse_static.a", srcFindToolkit},
	{ByPath, "lib/libcusparse_static.a", "lib/libnvJitLink_static.a", srcFindToolkit},
	{ByPath, "lib/libnvrtc_static.a lib/libnvJitLink_static.a", "lib/libnvptxcompiler_static.a", srcFindToolkit},
}

// symbolRows have the call with which each use of a library starts. In a binary, a scan looks only for those with "Create" in them.
var symbolRows = []leadRow{
	{BySymbol, "cublasCreate cublasCreate_v2 cublasLtCreate", "lib/libcublas.so", srcRealFiles},
	{BySymbol, "cudnnCreate", "lib/libcudnn.so", srcRealFiles},
	{BySymbol, "cufftCreate cufftPlan1d cufftPlan2d cufftPlan3d cufftPlanMany", "lib/libcufft.so", srcRealFiles},
	{BySymbol, "curandCreateGenerator", "lib/libcurand.so", srcRealFiles},
	{BySymbol, "cusolverDnCreate cusolverSpCreate", "lib/libcusolver.so", srcRealFiles},
	{BySymbol, "cusparseCreate", "lib/libcusparse.so", srcRealFiles},
	{BySymbol, "nvrtcCreateProgram", "lib/libnvrtc.so", srcRealFiles},
	{BySymbol, "nvJitLinkCreate", "lib/libnvJitLink.so", srcRealFiles},
	{BySymbol, "cuptiSubscribe cuptiActivityEnable", "lib/libcupti.so", srcRealFiles},
	{BySymbol, "nppiMalloc_* nppsMalloc_* nppGetLibVersion", "lib/libnppc.so", srcRealFiles},
	{BySymbol, "curand_init", "include/curand_kernel.h", srcRealFiles},
}

// A crate's default features are its feature "default".
var crateRows = []leadRow{
	{ByCrate, "cudarc/default cudarc/driver cudarc/runtime", "lib/libcudart.so", srcCudarc},
	{ByCrate, "cudarc/default cudarc/cublas cudarc/cublaslt cudarc/cusolver*", "lib/libcudart.so lib/libcublas.so", srcCudarc},
	{ByCrate, "cudarc/default cudarc/curand", "lib/libcudart.so lib/libcurand.so", srcCudarc},
	{ByCrate, "cudarc/default cudarc/nvrtc", "lib/libnvrtc.so", srcCudarc},
	{ByCrate, "cudarc/cusparse cudarc/cusolver*", "lib/libcudart.so lib/libcusparse.so", srcCudarc},
	{ByCrate, "cudarc/cusolver*", "lib/libcusolver.so", srcCudarc},
	{ByCrate, "cudarc/cudnn", "lib/libcudart.so lib/libcudnn.so", srcCudarc},
	{ByCrate, "cudarc/nccl", "lib/libcudart.so lib/libnccl.so", srcCudarc},
	{ByCrate, "cudarc/cufile", "lib/libcudart.so lib/libcufile.so", srcCudarc},
	{ByCrate, "cudarc/cupti", "lib/libcudart.so lib/libcupti.so", srcCudarc},
	{ByCrate, "cudarc/cutensor", "lib/libcudart.so lib/libcutensor.so", srcCudarc},
	{ByCrate, "cudarc/nvtx", "lib/libcudart.so lib/libnvToolsExt.so", srcCudarc},
	{ByCrate, "cudarc/cuda-version-from-build-system", "bin/nvcc", srcCudarc},
	{ByCrate, "cudarc/cufft", "lib/libcudart.so lib/libcufft.so", srcOtherCrates},
	{ByCrate, "cust cust_raw cuda_builder", compiler, srcRustCUDA},
	{ByCrate, "blastoff cust_raw/cublas*", "include/cublas_v2.h", srcRustCUDA},
	{ByCrate, "cudnn cudnn-sys", "include/cudnn.h", srcRustCUDA},
	{ByCrate, "bindgen_cuda cudaforge", compiler, srcOtherCrates},
	{ByCrate, "cuda-sys cuda-driver-sys cuda-runtime-sys rustacuda", "lib/libcudart.so", srcOtherCrates},
	{ByCrate, "cuda-sys cublas cublas-sys rcublas rcublas-sys", "lib/libcublas.so", srcOtherCrates},
	{ByCrate, "rcudnn rcudnn-sys", "lib/libcudnn.so", srcOtherCrates},
}

var requirementRows = []leadRow{
	{ByRequirement, "nvidia-cublas cuda-toolkit[cublas]", "lib/libcublas.so", srcTorchWheels},
	{ByRequirement, "nvidia-cuda-cupti cuda-toolkit[cupti]", "lib/libcupti.so", srcTorchWheels},
	{ByRequirement, "nvidia-cuda-nvrtc cuda-toolkit[nvrtc]", "lib/libnvrtc.so", srcTorchWheels},
	{ByRequirement, "nvidia-cuda-runtime cuda-toolkit[cudart]", "lib/libcudart.so", srcTorchWheels},
	{ByRequirement, "nvidia-cudnn", "lib/libcudnn.so", srcTorchWheels},
	{ByRequirement, "nvidia-cufft cuda-toolkit[cufft]", "lib/libcufft.so", srcTorchWheels},
	{ByRequirement, "nvidia-curand cuda-toolkit[curand]", "lib/libcurand.so", srcTorchWheels},
	{ByRequirement, "nvidia-cusolver cuda-toolkit[cusolver]", "lib/libcusolver.so", srcTorchWheels},
	{ByRequirement, "nvidia-cusparse cuda-toolkit[cusparse]", "lib/libcusparse.so", srcTorchWheels},
	{ByRequirement, "nvidia-cusparselt", "lib/libcusparseLt.so", srcTorchWheels},
	{ByRequirement, "nvidia-nccl", "lib/libnccl.so", srcTorchWheels},
	{ByRequirement, "nvidia-nvjitlink cuda-toolkit[nvjitlink]", "lib/libnvJitLink.so", srcTorchWheels},
	{ByRequirement, "nvidia-nvtx cuda-toolkit[nvtx]", "lib/libnvToolsExt.so", srcTorchWheels},
	{ByRequirement, "nvidia-cuda-cccl cuda-toolkit[cccl]", "include/nv/target", srcOtherWheels},
	{ByRequirement, "nvidia-cuda-crt cuda-toolkit[crt]", "include/crt/host_config.h", srcOtherWheels},
	{ByRequirement, "nvidia-cuda-nvcc cuda-toolkit[nvcc] nvidia-nvvm cuda-toolkit[nvvm]", "bin/ptxas", srcOtherWheels},
	{ByRequirement, "nvidia-cuda-profiler-api", "include/cuda_profiler_api.h", srcOtherWheels},
	{ByRequirement, "nvidia-cufile cuda-toolkit[cufile]", "lib/libcufile.so", srcOtherWheels},
	{ByRequirement, "nvidia-npp cuda-toolkit[npp]", "lib/libnppc.so", srcOtherWheels},
	{ByRequirement, "nvidia-nvfatbin cuda-toolkit[nvfatbin]", "lib/libnvfatbin.so", srcOtherWheels},
	{ByRequirement, "nvidia-nvjpeg cuda-toolkit[nvjpeg]", "lib/libnvjpeg.so", srcOtherWheels},
	{ByRequirement, "nvidia-nvml-dev", "include/nvml.h", srcOtherWheels},
	{ByRequirement, "cutensor", "lib/libcutensor.so", srcOtherWheels},
	{ByRequirement, "tensorrt", "lib/libnvinfer.so", srcOtherWheels},
}
