package catalog

import "strings"

// IsCUDAName reports whether a name shows by itself that code has to do with CUDA: that of a
// package set, a package, a version of one, the driver, or a hook that has been renamed.
func IsCUDAName(name string) bool {
	if len(name) < len("nccl") || !cudaNameStarts[startOf(name)] {
		return false
	}
	if _, ok := ParseVersioned(name); ok {
		return true
	}
	return cudaNames[name] || strings.HasPrefix(name, "cudaPackages") || strings.HasPrefix(name, "cuda_") || strings.HasPrefix(name, "nvidia_x11")
}

// startOf sums up the first four bytes of a name, so that most names cost one look at a small table.
func startOf(name string) uint {
	return (uint(name[0])*961 + uint(name[1])*131 + uint(name[2])*17 + uint(name[3])) % uint(len(cudaNameStarts))
}

var (
	cudaNames      = map[string]bool{}
	cudaNameStarts [4096]bool
)

func init() {
	add := func(name string) { cudaNames[name], cudaNameStarts[startOf(name)] = true, true }
	add("cudatoolkit")
	add("nvidiaPackages")
	for name := range componentIndex {
		add(name)
	}
	for _, row := range cudaPackagesRows {
		if OnlyInCUDAScope(row.Name) || row.Successor.Path != "" {
			add(row.Name)
		}
	}
	for _, row := range topLevelRows {
		if row.Successor.Path != "" {
			add(row.Name)
		}
	}
}

// HasHistory reports whether the catalog knows when a name came or went, in any scope but lib.
func HasHistory(name string) bool {
	if _, ok := ParseVersioned(name); ok {
		return true
	}
	for scope := range Lib {
		if _, ok := Lookup(scope, name); ok {
			return true
		}
	}
	return false
}
