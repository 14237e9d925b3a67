package catalog

import "strings"

// This file knows the words by which code hints that it needs a library of the toolkit, whatever its language.

// libraryNames are those that a linker takes. The driver's two are left out, since the system supplies those that a program loads.
const libraryNames = "cublas cublasLt nvblas cufft cufftw curand cusolver cusolverMg cusparse nvrtc nvJitLink nvfatbin nvjpeg " +
	"cupti nvToolsExt cufile nppc npps nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc"

// LibraryIn returns the library of the toolkit that a word such as "cufft" or "libcufft" names, as a name of the kind [ByLinkFlag].
func LibraryIn(word string) (name string, ok bool) {
	name = strings.TrimPrefix(word, "lib")
	return name, !strings.Contains(name, "/") && matchesAny(libraryNames, strings.TrimSuffix(name, "_static"))
}

// AsksForComponents reports whether the headers or CMake files of a package of nixpkgs have its users find parts of
// the toolkit, depending on how it is built. PyTorch's do too, and have rows.
func AsksForComponents(attribute string) bool {
	return matchesAny("opencv opencv3* opencv4* opencvWith* magma magma-cuda* magma_* arrayfire kokkos cutlass", attribute)
}
