package catalog

import (
	"slices"
	"strings"
)

// loadedRows lists the libraries of the toolkit that TensorFlow loads at run time, each row from its version on.
// The oldest versions load only some of the first. cuDNN and NCCL never were in the toolkit.
var loadedRows = []struct {
	from    Version
	members memberList
}{
	{Version{}, memberList{[]memberRow{
		{"cuda_cudart", false, "libcudart.so"},
		{"cuda_cupti", false, "libcupti.so"},
		{"libcublas", false, "libcublas.so"},
		{"libcufft", false, "libcufft.so"},
		{"libcurand", false, "libcurand.so"},
		{"libcusolver", false, "libcusolver.so"},
		{"libcusparse", false, "libcusparse.so"},
	}, read("tensorflow/tensorflow 15b885d1 tensorflow/stream_executor/platform/default/dso_loader.cc")}},
	// The wheels for CUDA 12 require these two, and those of 2.14 do not.
	{v(2, 15), memberList{[]memberRow{
		{"cuda_nvrtc", false, "libnvrtc.so"},
		{"libnvjitlink", false, "libnvJitLink.so"},
	}, read("tensorflow/tensorflow 06bcea8d tensorflow/tools/pip_package/setup.py.tpl")}},
}

// LoadedByTensorFlow returns the components whose libraries a version of TensorFlow loads, by name.
// With no version, it returns those of every version.
func (f *Facts) LoadedByTensorFlow(tensorflow Version) []Member {
	var members []Member
	for _, row := range loadedRows {
		if tensorflow.IsZero() || tensorflow.Compare(row.from) >= 0 {
			members = append(members, row.members.on(f)...)
		}
	}
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Component.Name, b.Component.Name) })
	return members
}
