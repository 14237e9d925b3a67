package catalog

// FirstRedistCUDA returns the first CUDA version that comes as components.
func FirstRedistCUDA() Version { return everyRedist.From }

var everyRedist = VersionRange{From: v(11, 4)}

// split lists the outputs on the fat and split layouts, and include those on the include layout.
func split(names ...string) outputRow {
	return outputRow{Range{FatLayoutBegins, IncludeLayoutBegins}, names, srcFeatures}
}

func include(names ...string) outputRow {
	return outputRow{Range{From: IncludeLayoutBegins}, names, srcRedists}
}

func redist(name string, cuda VersionRange, outputs ...outputRow) Component {
	return Component{Name: name, CUDA: cuda, Source: srcManifests, outputs: outputs}
}

var (
	splitLibrary   = split("lib", "static", "dev")
	includeLibrary = include("dev", "include", "lib", "static", "stubs")
)

var components = []Component{
	redist("cuda_cccl", everyRedist, split("dev"), include()),
	redist("cuda_crt", from13, include()),
	redist("cuda_cudart", everyRedist,
		outputRow{Range{2311, 2405}, []string{"lib", "static", "dev"}, srcFeatures},
		outputRow{Range{2405, 2511}, []string{"lib", "static", "dev", "stubs"}, read(treeMay24 + cudaModules + "cuda/overrides.nix")},
		include()),
	redist("cuda_culibos", from13, include()),
	redist("cuda_cuobjdump", everyRedist, split("bin"), include()),
	redist("cuda_cupti", everyRedist, split("lib", "static", "dev", "sample"), include("dev", "include", "lib", "samples", "static")),
	redist("cuda_cuxxfilt", everyRedist, split("bin", "static", "dev"), include("bin", "dev", "include", "static")),
	redist("cuda_demo_suite", VersionRange{v(11, 4), v(13, 0)}, split()),
	redist("cuda_gdb", everyRedist, split("bin"), include("bin")),
	redist("cuda_memcheck", VersionRange{v(11, 4), v(12, 0)}, split("bin")),
	redist("cuda_nvcc", everyRedist,
		outputRow{Range{2311, 2411}, []string{"bin", "static", "dev"}, srcFeatures},
		outputRow{Range{2411, 2511}, []string{"static"}, read(treeJuly24 + cudaModules + "cuda/overrides.nix")},
		include()),
	redist("cuda_nvdisasm", everyRedist, split("bin"), include()),
	{
		Name: "cuda_nvml_dev", CUDA: everyRedist, Source: srcManifests, staticFrom: v(12, 4),
		outputs: []outputRow{splitLibrary, include("dev", "include", "stubs")},
	},
	redist("cuda_nvprof", VersionRange{v(11, 4), v(13, 0)}, split("bin", "lib"), include("bin", "lib")),
	redist("cuda_nvprune", everyRedist, split("bin"), include()),
	redist("cuda_nvrtc", everyRedist, splitLibrary, includeLibrary),
	redist("cuda_nvtx", everyRedist, split("lib", "dev"), include("dev", "include", "lib")),
	redist("cuda_nvvp", VersionRange{v(11, 4), v(13, 0)}, split("bin")),
	redist("cuda_opencl", VersionRange{From: v(12, 0)}, split("lib", "dev"), include("dev", "include", "lib")),
	redist("cuda_profiler_api", VersionRange{From: v(11, 8)}, split("dev"), include("dev", "include")),
	redist("cuda_sanitizer_api", everyRedist,
		outputRow{Range{2311, 2505}, []string{"bin"}, srcFeatures},
		outputRow{Range{2505, 2511}, nil, read(treeApril25 + cudaModules + "cuda/overrides.nix")},
		include()),
	redist("libcublas", everyRedist, splitLibrary, includeLibrary),
	redist("libcufft", everyRedist, splitLibrary, includeLibrary),
	redist("libcufile", everyRedist, splitLibrary, include("dev", "include", "lib", "static")),
	redist("libcurand", everyRedist, splitLibrary, includeLibrary),
	redist("libcusolver", everyRedist, splitLibrary, includeLibrary),
	redist("libcusparse", everyRedist, splitLibrary, includeLibrary),
	redist("libnpp", everyRedist, splitLibrary, includeLibrary),
	redist("libnvfatbin", VersionRange{From: v(12, 4)}, splitLibrary, include()),
	redist("libnvjitlink", VersionRange{From: v(12, 0)}, splitLibrary, includeLibrary),
	redist("libnvjpeg", everyRedist, splitLibrary, includeLibrary),
	redist("libnvptxcompiler", from13, include()),
	redist("libnvvm", from13, include()),
	redist("nsight_compute", everyRedist),
	redist("nsight_systems", everyRedist, split("bin")),
	{Name: "cudnn", Separate: true, Source: srcRedists, outputs: []outputRow{
		{Range{2311, 2511}, []string{"lib", "static", "dev"}, read(treeJuly24 + cudaModules + "cudnn/shims.nix")},
		include("dev", "include", "lib", "static"),
	}},
	{Name: "cutensor", Separate: true, Source: srcRedists, outputs: []outputRow{
		{Range{2405, 2511}, []string{"lib", "static", "dev"}, read(treeApril25 + cudaModules + "cutensor/manifests")},
		include("dev", "include", "lib", "static"),
	}},
	{Name: "cusparselt", Separate: true, Source: srcRedists, outputs: []outputRow{
		{Range{2505, 2511}, []string{"lib", "static", "dev"}, read(treeApril25 + cudaModules + "cusparselt/manifests")},
		include("dev", "include", "lib", "static"),
	}},
	{Name: "nccl", Separate: true, fromSource: true, Source: srcRedists, outputs: []outputRow{
		{Range{0, 2511}, []string{"dev"}, read(treeJuly24 + cudaModules + "nccl/default.nix")},
		include("dev", "static"),
	}},
	{Name: "tensorrt", Separate: true, Source: srcRedists, outputs: []outputRow{
		{Range{2311, 2405}, []string{"dev"}, read(pull + "240498")},
		{Range{2405, 2511}, []string{"bin", "lib", "static", "dev", "sample", "python"}, read(treeJuly24 + cudaModules + "tensorrt/shims.nix")},
		include("bin", "dev", "include", "lib", "static"),
	}},
}
