package catalog

import (
	"slices"
	"strings"
)

// A Member is a component in a list of them.
type Member struct {
	// Component.CUDA says which versions have it: cuda_crt needs a guard, for one.
	Component *Component
	// BuildHost is set for a tool that runs during the build, and so is taken from `__spliced.buildHost`.
	BuildHost bool
	// Reason is the file that the member is there for, fit for a comment. It may be empty.
	Reason string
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
			members = append(members, Member{component, row.buildHost, row.reason})
		}
	}
	return members
}

// A Moved says where the files are now that the runfile toolkit had under a folder which the redist toolkit lacks.
type Moved struct {
	// Folder is the part of the old path that is gone, such as "lib64" or "targets/x86_64-linux".
	Folder string
	// Path is the new path, within the toolkit or the owning component. It is empty for the root.
	Path string
	// Component is set if one component holds all that was in Folder. Otherwise ask [OwnerOf].
	Component *Component
	Source    Source
}

// This pull request lists the top of the toolkit for CUDA 12.4.
var srcToolkitListing = read("shader-slang/slang-rhi#342")

// In folder, a last "*" stands for any one name.
var movedRows = []struct {
	folder, now, component string
	source                 Source
}{
	{"lib64", "lib", "", srcToolkitListing},
	{"targets/*", "", "", srcToolkitListing},
	{"extras/CUPTI", "", "cuda_cupti", srcBuildTemplates},
}

// A Dropped is some files that CUDA no longer has.
type Dropped struct {
	// From is the first version without them.
	From Version
	// Advice says what to do, as a sentence without capital or full stop.
	Advice string
	Source Source
}

// DroppedPath reports whether a path of the toolkit or of its component is one that newer versions of CUDA lack.
func DroppedPath(file string) (Dropped, bool) {
	if moved, ok := MovedPath(file); ok {
		file = moved.Path
	}
	return droppedNVTX, matchesAny("include/nvToolsExt* lib/libnvToolsExt*", strings.TrimPrefix(file, "/"))
}

var droppedNVTX = Dropped{
	v(12, 9), "NVTX is now the headers in `include/nvtx3`, and needs no library",
	read("conda-forge/cuda-nvtx-feedstock, the files of its packages for CUDA 12.8 and 12.9"),
}

// MovedPath reports whether the toolkit lacks a path from [RedistToolkitBegins] on, and where its files went.
func MovedPath(file string) (Moved, bool) {
	file = strings.TrimPrefix(file, "/")
	for _, row := range movedRows {
		folder, anyChild := strings.CutSuffix(row.folder, "/*")
		if !under(file, folder) {
			continue
		}
		if anyChild && file != folder {
			child, _, _ := strings.Cut(file[len(folder)+1:], "/")
			folder = file[:len(folder)+1+len(child)]
		}
		now := strings.TrimPrefix(row.now+file[len(folder):], "/")
		if under(now, "lib64") {
			now = "lib" + now[len("lib64"):]
		}
		return Moved{folder, now, componentIndex[row.component], row.source}, true
	}
	return Moved{}, false
}
