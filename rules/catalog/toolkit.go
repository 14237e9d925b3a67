package catalog

import "slices"

// A Member is a component in a list of them.
type Member struct {
	// Component.CUDA says which versions have it: cuda_crt needs a guard, for one.
	Component *Component
	// BuildHost is set for a tool that runs during the build, and so is taken from `__spliced.buildHost`.
	BuildHost bool
	// Reason is the file that the member is there for, fit for a comment. It may be empty.
	Reason string
	// Until, if set, is the CUDA version from which another component has that file.
	Until Version
}

type memberRow struct {
	component string
	buildHost bool
	reason    string
}

// A memberList is a list of components in the order of its source.
type memberList struct {
	rows   []memberRow
	source Source
}

var toolkitMembers = memberList{[]memberRow{
	{"cuda_cuobjdump", true, ""}, {"cuda_gdb", true, ""}, {"cuda_nvcc", true, ""}, {"cuda_nvdisasm", true, ""}, {"cuda_nvprune", true, ""},
	{component: "cuda_cccl"}, {component: "cuda_cudart"}, {component: "cuda_cupti"}, {component: "cuda_cuxxfilt"},
	{component: "cuda_nvml_dev"}, {component: "cuda_nvrtc"}, {component: "cuda_nvtx"}, {component: "cuda_profiler_api"},
	{component: "cuda_sanitizer_api"}, {component: "libcublas"}, {component: "libcufft"}, {component: "libcurand"},
	{component: "libcusolver"}, {component: "libcusparse"}, {component: "libnpp"}, {component: "cuda_crt"},
}, read(treeJuly26 + cudaModules + "packages/cudatoolkit.nix")}

// The last row is not upstream's: from CUDA 13 on it holds headers that cuda_nvcc had.
var tensorFlowMembers = memberList{[]memberRow{
	{"cuda_nvcc", true, ""},
	{"cuda_nvprune", true, ""},
	{"cuda_cccl", false, "block_load.cuh"},
	{"cuda_cudart", false, "cuda.h"},
	{"cuda_cupti", false, "cupti.h"},
	{"cuda_nvcc", false, "nvvm/libdevice"},
	{"cuda_nvml_dev", false, "nvml.h"},
	{"cuda_nvtx", false, "nvToolsExt.h"},
	{"libcublas", false, "cublas_api.h"},
	{"libcufft", false, "cufft.h"},
	{"libcurand", false, "curand.h"},
	{"libcusolver", false, "cusolver_common.h"},
	{"libcusparse", false, "cusparse.h"},
	{"cuda_crt", false, "crt/host_config.h"},
}, read(tree2505 + "pkgs/development/python-modules/tensorflow/default.nix")}

// ToolkitComponents returns what cudatoolkit holds, in nixpkgs' order.
// Where the toolkit is no join yet, it returns the components that can stand in for it.
func (f *Facts) ToolkitComponents() []Member { return toolkitMembers.on(f) }

// TensorFlowComponents returns what nixpkgs joins to build TensorFlow, in its order, and then
// cuda_crt if CUDA 13 is on offer. cuda_nvcc comes twice: for the build host and for the target.
func (f *Facts) TensorFlowComponents() []Member { return tensorFlowMembers.on(f) }

// on leaves out the components that no CUDA version on offer has.
func (l memberList) on(f *Facts) []Member {
	offered := f.AtLeast(CUDAPackagesBegin).CUDA.Versions
	members := make([]Member, 0, len(l.rows))
	for _, row := range l.rows {
		if component := componentIndex[row.component]; slices.ContainsFunc(offered, component.CUDA.Contains) {
			members = append(members, Member{Component: component, BuildHost: row.buildHost, Reason: row.reason})
		}
	}
	return members
}
