package catalog

import (
	"slices"
	"strings"
)

// IsCUDAName reports whether a name shows by itself that code has to do with CUDA: that of a
// package set, a package, a version of one, the driver, a hook that has been renamed, or a framework built with CUDA.
func IsCUDAName(name string) bool {
	if !mayBeOfInterest(name) {
		return false
	}
	if _, ok := ParseVersioned(name); ok {
		return true
	}
	return cudaNames[name] || strings.HasPrefix(name, "cudaPackages") || strings.HasPrefix(name, "cuda_") || strings.HasPrefix(name, "nvidia_x11")
}

// IsWithCUDA reports whether a name is that of a Python framework built with CUDA, such as torchWithCuda.
func IsWithCUDA(name string) bool { return slices.Contains(withCUDA, name) }

var withCUDA = []string{"jaxlibWithCuda", "pytorchWithCuda", "tensorflowWithCuda", "torchWithCuda"}

// IsTensorFlowWheel reports whether a Python package of this name is made from TensorFlow's wheel, from 24.11 on.
func IsTensorFlowWheel(name string) bool { return slices.Contains(wheelNames, name) }

var wheelNames = []string{"tensorflow", "tensorflow-bin", "tensorflowWithCuda", "tensorflowWithoutCuda"}

// IsOfInterest reports whether a name is a CUDA name, or may be nixpkgs' TensorFlow or its setting of GPU capabilities.
func IsOfInterest(name string) bool {
	return mayBeOfInterest(name) && (IsCUDAName(name) || IsTensorFlowWheel(name) || name == CapabilitiesSetting)
}

// CapabilitiesSetting is the attribute of nixpkgs' config that lists the GPUs to build for.
const CapabilitiesSetting = "cudaCapabilities"

func mayBeOfInterest(name string) bool {
	return len(name) >= len("nccl") && cudaNameStarts[startOf(name)]
}

// startOf sums up the first four bytes of a name, so that most names cost one look at a small table.
// Every name of interest starts as some CUDA name does.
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
	for _, name := range withCUDA {
		add(name)
	}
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
	for scope := range scopeCount {
		if _, ok := Lookup(scope, name); ok && scope != Lib {
			return true
		}
	}
	return false
}
