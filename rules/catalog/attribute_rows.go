package catalog

import "slices"

var attributeTables = [...][]Attribute{topLevelRows, cudaPackagesRows, generalRows, pythonRows, toolkitRows, cudnnRows, flagsRows, libRows}

func to(scope Scope, path string) Successor { return Successor{Scope: scope, Path: path} }

var topLevelRows = []Attribute{
	// Before that, a set of this name held only the versions of cudatoolkit.
	{Scope: TopLevel, Name: "cudaPackages", Since: CUDAPackagesBegin, Source: read(pull + "167016")},
	{
		Scope: TopLevel, Name: "cudatoolkit", Aliased: 2611, Successor: to(CUDAPackages, "cudatoolkit"),
		Source: read("SkohTV/nixpkgs 04b1554a " + aliases),
	},
	{Scope: TopLevel, Name: "cudatoolkit_11", Since: 2009, Gone: 2511, Advice: "CUDA 11 is gone; choose a cudaPackages set", Source: read(pull + "434827")},
	{Scope: TopLevel, Name: "cudnn", Throws: 2205, Gone: 2311, Successor: to(CUDAPackages, "cudnn"), Source: read(pull + "167016")},
	{Scope: TopLevel, Name: "nccl", Throws: 2205, Gone: 2311, Successor: to(CUDAPackages, "nccl"), Source: read(pull + "167016")},
	{Scope: TopLevel, Name: "cutensor", Throws: 2205, Gone: 2311, Successor: to(CUDAPackages, "cutensor"), Source: read(pull + "167016")},
	{
		Scope: TopLevel, Name: "cudaPackagesGoogle", Since: 2405, Gone: 2405, Successor: to(TopLevel, "cudaPackages"),
		Advice: "it pinned a CUDA version for TensorFlow and JAX; choose a cudaPackages set", Source: recalled(pull + "281576"),
	},
	// It never was at the top level: callers passed linuxPackages.nvidia_x11.
	{
		Scope: TopLevel, Name: "nvidia_x11", Gone: branchOffs[0].release,
		Advice: "drop it: addDriverRunpath finds the driver of the running system", Source: read(tree2020 + allPackages),
	},
	{
		Scope: TopLevel, Name: "addOpenGLRunpath", Aliased: 2411, Throws: 2505, Gone: 2605, Command: true,
		Successor: to(TopLevel, "addDriverRunpath"), Source: read(anyTree + aliases + ", entry of 2024-11-17"),
	},
	{Scope: TopLevel, Name: "addDriverRunpath", Since: 2405, Command: true, Source: read(treeJuly26 + allPackages)},
	{Scope: TopLevel, Name: "autoAddDriverRunpath", Since: 2405, Source: read(tree2405 + cudaModules + "aliases.nix")},
	{Scope: TopLevel, Name: "autoFixElfFiles", Since: 2405, Source: read(tree2405 + cudaModules + "aliases.nix")},
}

var (
	srcCUDASet2022   = read(tree2022 + cudaPackages)
	srcCUDASet2024   = read(treeEarly24 + cudaPackages)
	srcCUDAAliases24 = read(tree2405 + cudaModules + "aliases.nix")
	srcCUDAAliases25 = read(treeFall25 + cudaModules + "aliases.nix")
	srcCUDASet2026   = read(treeJuly26 + cudaModules + "default.nix")
)

var cudaPackagesRows = []Attribute{
	// The aliases of srcCUDAAliases25 went between October 2025 and July 2026, so 25.11 cannot count on them.
	{Scope: CUDAPackages, Name: "cudaVersion", Since: 2205, Warns: 2505, Gone: 2511, Successor: to(CUDAPackages, "cudaMajorMinorVersion"), Source: srcCUDAAliases25},
	{Scope: CUDAPackages, Name: "cudaMajorMinorVersion", Since: 2205, Source: srcCUDASet2022},
	{Scope: CUDAPackages, Name: "cudaMajorVersion", Since: 2205, Source: srcCUDASet2022},
	{Scope: CUDAPackages, Name: "cudaFlags", Since: 2305, Warns: 2505, Gone: 2511, Successor: to(CUDAPackages, "flags"), Source: srcCUDAAliases25},
	{Scope: CUDAPackages, Name: "flags", Since: 2405, Source: srcCUDASet2024},
	{Scope: CUDAPackages, Name: "cudaAtLeast", Since: CUDAAtLeastBegins, Source: srcCUDASet2024},
	{Scope: CUDAPackages, Name: "cudaOlder", Since: CUDAAtLeastBegins, Source: srcCUDASet2024},
	{Scope: CUDAPackages, Name: "backendStdenv", Since: BackendStdenvBegins, Source: read("piegamesde/nixpkgs 0535df3a pkgs/development/compilers/cudatoolkit/extension.nix")},
	{Scope: CUDAPackages, Name: "buildRedist", Since: 2511, Source: srcCUDASet2026},
	{Scope: CUDAPackages, Name: "cudaNamePrefix", Since: 2505, Source: srcCUDASet2026},
	{Scope: CUDAPackages, Name: "setupCudaHook", Since: 2311, Source: srcCUDASet2026},
	{Scope: CUDAPackages, Name: "markForCudatoolkitRootHook", Since: 2311, Source: srcCUDASet2026},
	{Scope: CUDAPackages, Name: "autoAddCudaCompatRunpath", Since: 2405, Source: srcCUDASet2026},
	{Scope: CUDAPackages, Name: "autoAddOpenGLRunpathHook", Since: 2205, Warns: 2405, Gone: 2411, Successor: to(TopLevel, "autoAddDriverRunpath"), Source: srcCUDAAliases24},
	{Scope: CUDAPackages, Name: "autoAddDriverRunpath", Since: 2405, Warns: 2405, Gone: 2411, Successor: to(TopLevel, "autoAddDriverRunpath"), Source: srcCUDAAliases24},
	{Scope: CUDAPackages, Name: "autoFixElfFiles", Since: 2405, Warns: 2405, Gone: 2411, Successor: to(TopLevel, "autoFixElfFiles"), Source: srcCUDAAliases24},
	{Scope: CUDAPackages, Name: "cudatoolkit-legacy-runfile", Since: 2405, Gone: 2511, Successor: to(CUDAPackages, "cudatoolkit"), Source: srcCUDAAliases25},
	{Scope: CUDAPackages, Name: "cutensor", Since: 2205, Gone: 2511, Successor: to(CUDAPackages, "libcutensor"), Source: srcRedists},
	{Scope: CUDAPackages, Name: "libcutensor", Since: 2511, Source: srcRedists},
	{Scope: CUDAPackages, Name: "cusparselt", Since: 2505, Gone: 2511, Successor: to(CUDAPackages, "libcusparse_lt"), Source: srcCUDAAliases25},
	{Scope: CUDAPackages, Name: "libcusparse_lt", Since: 2511, Source: srcCUDAAliases25},
	{Scope: CUDAPackages, Name: "cuda_cccl", Since: 2205, Warns: 2611, Successor: to(CUDAPackages, "cccl"), Source: read(treeJuly26 + cudaModules + "aliases.nix")},
	{Scope: CUDAPackages, Name: "cccl", Since: 2611, Source: srcRedists},
}

// commonArguments are names of the CUDA scope that callers elsewhere pass by hand, so that they prove nothing.
var commonArguments = map[string]bool{
	"flags": true, "cudaFlags": true, "cudaVersion": true, "cudaMajorVersion": true, "cudaMajorMinorVersion": true,
	"overrideScope'": true, "nvidia_driver": true,
}

var srcRedistToolkit = read(treeJuly24 + cudaModules + "cudatoolkit/redist-wrapper.nix")

var toolkitRows = slices.Concat([]Attribute{
	{Scope: Toolkit, Name: "cc", Warns: RedistToolkitBegins, Successor: to(CUDAPackages, "backendStdenv.cc"), Source: srcRedistToolkit},
	// Despite its name, majorVersion held major.minor.
	{Scope: Toolkit, Name: "majorVersion", Gone: RedistToolkitBegins, Successor: to(CUDAPackages, "cudaMajorMinorVersion"), Source: srcRedistToolkit},
	{Scope: Toolkit, Name: "majorMinorVersion", Gone: RedistToolkitBegins, Successor: to(CUDAPackages, "cudaMajorMinorVersion"), Source: srcRedistToolkit},
	{Scope: Toolkit, Name: "doc", Gone: RedistToolkitBegins, Advice: "the toolkit holds no documentation any more", Source: srcRedistToolkit},
},
	// Components have these outputs, but the toolkit never had.
	alike("bin dev include", Attribute{Scope: Toolkit, Since: 2205, Gone: 2205, Successor: to(CUDAPackages, "cudatoolkit"), Source: srcRedistToolkit}),
	alike("static stubs", Attribute{
		Scope: Toolkit, Since: 2205, Gone: 2205, Advice: "take it from the component that holds the file, such as `cuda_cudart`", Source: srcRedistToolkit,
	}),
)

var srcCuDNNBuilder = read("nixos-cuda/cuda-legacy d328bcd1 " + cudaModules + "cudnn/fixup.nix")

var cudnnRows = []Attribute{
	{Scope: CuDNN, Name: "majorVersion", Gone: 2405, Successor: Successor{CuDNN, "version", "versions.major"}, Source: srcCuDNNBuilder},
	{Scope: CuDNN, Name: "cudatoolkit", Warns: 2205, Gone: 2405, Successor: to(CUDAPackages, "cudatoolkit"), Source: srcCuDNNBuilder},
	// It held the version of CUDA, not that of cuDNN.
	{
		Scope: CuDNN, Name: "majorMinorVersion", Since: 2405, Gone: 2511, Successor: to(CUDAPackages, "cudaMajorMinorVersion"),
		Source: read(treeApril25 + cudaModules + "generic-builders/manifest.nix"),
	},
}

var flagsRows = []Attribute{
	{Scope: Flags, Name: "enableForwardCompat", Gone: 2511, Successor: to(Flags, "cudaForwardCompat"), Source: srcCUDASet2026},
	{Scope: Flags, Name: "cudaForwardCompat", Since: 2511, Source: srcCUDASet2026},
	{
		Scope: Flags, Name: "formatCapabilities", Gone: 2511, Source: srcCUDASet2026,
		Advice: "use `_cuda.lib.formatCapabilities`, which takes `cudaCapabilities`, `cudaForwardCompat` and `_cuda.db.cudaCapabilityToInfo`",
	},
}

var libRows = []Attribute{
	{Scope: Lib, Name: "getInclude", Since: 2411, Source: read(libTree + "lib/attrsets.nix")},
	{Scope: Lib, Name: "getStatic", Since: 2411, Source: read(libTree + "lib/attrsets.nix")},
	{Scope: Lib, Name: "getFirstOutput", Since: 2411, Source: read(libTree + "lib/attrsets.nix")},
	{Scope: Lib, Name: "getExe'", Since: 2311, Source: read(libTree + "lib/meta.nix")},
	{Scope: Lib, Name: "makeIncludePath", Since: 2405, Source: read(libTree + "lib/strings.nix")},
}
