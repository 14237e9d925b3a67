package catalog

var (
	srcNVCC24 = read(treeJuly24 + cudaModules + "nvcc-compatibilities.nix")
	srcNVCC26 = read(treeJuly26 + cudaModules + "_cuda/db/bootstrap/nvcc.nix")
)

// hostCompilerRows gives the newest major version of gcc that nvcc accepts.
var hostCompilerRows = []struct {
	cuda   VersionRange
	gcc    int
	source Source
}{
	{VersionRange{v(10, 0), v(10, 1)}, 7, srcNVCC24},
	{VersionRange{v(10, 1), v(11, 0)}, 8, srcNVCC24},
	{VersionRange{v(11, 0), v(11, 1)}, 9, srcNVCC26},
	{VersionRange{v(11, 1), v(11, 4)}, 10, srcNVCC26},
	// nvcc accepts gcc 11 from 11.4.1, though nixpkgs keeps to gcc 10 until 11.6.
	{VersionRange{v(11, 4), v(12, 0)}, 11, srcNVCC24},
	{VersionRange{v(12, 0), v(12, 4)}, 12, srcNVCC26},
	{VersionRange{v(12, 4), v(12, 8)}, 13, srcNVCC26},
	{VersionRange{v(12, 8), v(13, 0)}, 14, srcNVCC26},
	{VersionRange{v(13, 0), v(13, 4)}, 15, srcNVCC26},
}

// defaultGCCRows gives the major version of the attribute gcc on Linux.
var defaultGCCRows = []struct {
	releases Range
	gcc      int
	source   Source
}{
	{Range{2311, 2405}, 12, read(tree2311 + allPackages)},
	{Range{2411, 2505}, 13, read(tree2411 + allPackages)},
	{Range{2505, 2605}, 14, read(treeJuly26 + "doc/release-notes/rl-2505.section.md")},
	{Range{2605, 0}, 15, read(treeJuly26 + "doc/release-notes/rl-2605.section.md")},
}

// NewestGCC returns the newest major version of gcc that the nvcc of a CUDA version accepts, or false if that is not known.
func NewestGCC(cuda Version) (int, bool) {
	for _, row := range hostCompilerRows {
		if row.cuda.Contains(cuda) {
			return row.gcc, true
		}
	}
	return 0, false
}

// DefaultGCC returns the major version of the attribute gcc, or zero if that is not known.
func (f *Facts) DefaultGCC() int {
	for _, row := range defaultGCCRows {
		if row.releases.Contains(f.Release) {
			return row.gcc
		}
	}
	return 0
}
