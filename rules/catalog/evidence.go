package catalog

// An EvidenceKind says what sort of name a piece of [Evidence] has.
type EvidenceKind string

// The kinds, each with an example of a name.
const (
	ByCUDASource  EvidenceKind = "cuda-source" // kernel.cu
	ByInclude     EvidenceKind = "include"     // cublas_v2.h, thrust/sort.h, ATen/cuda/CUDAContext.h
	ByLinkFlag    EvidenceKind = "link"        // -lcublas, or cublas in a list of libraries
	ByNeeded      EvidenceKind = "needed"      // libcublas.so.12, as a binary's DT_NEEDED
	ByLibraryFile EvidenceKind = "library"     // libcublas.so.12, libcudart_static.a
	BySymbol      EvidenceKind = "symbol"      // cublasCreate_v2, in a binary that does not name its library
	ByBuildName   EvidenceKind = "build"       // CUDA::cublas, CUDA_CUFFT_LIBRARIES, CUDAExtension
	ByCrate       EvidenceKind = "crate"       // cust, or with a feature cudarc/cudnn
	ByRequirement EvidenceKind = "requirement" // nvidia-cublas-cu12, or with an extra cuda-toolkit[cublas]
	ByPath        EvidenceKind = "path"        // bin/nvcc, within the toolkit
)

// A Mark says why a build may never reach a piece of evidence. Most evidence has none.
type Mark string

// The marks.
const (
	InTest     Mark = "test"
	InExample  Mark = "example"
	InVendored Mark = "vendored"
	InOption   Mark = "option"
)

// Evidence is a place that uses something of CUDA.
type Evidence struct {
	Kind EvidenceKind
	Name string
	// File has slashes, and is relative to what was read.
	File string
	// Line counts from 1. It is 0 where the file as a whole is the evidence.
	Line int
	Mark Mark
	// Through is set by [Facts.Needs] where Name is not itself the component's: it is
	// the component's file that Name needs in turn, such as "crt/host_config.h".
	Through string
}

// Unseen is a place that brings in code which could not be read, such as an empty submodule.
type Unseen struct {
	File string
	Line int
	// Why is a clause: "the submodule third_party/cutlass is empty".
	Why string
	// Mark is that of File, for what a build would download or cannot be read there.
	Mark Mark
	// Component is set where the sources only mention one. A list that has it lacks nothing for this place.
	Component *Component
}

// A Scan is what a package's sources say of CUDA. It holds for every target and CUDA version.
type Scan struct {
	Evidence []Evidence
	Unseen   []Unseen
}

// Complete reports whether all of the package's code was in view.
func (s *Scan) Complete() bool { return len(s.Unseen) == 0 }
