package catalog

import "strings"

// A Moved says where the files are now that the runfile toolkit had under a folder which the redist toolkit lacks.
type Moved struct {
	// Folder is the part of the old path that is gone, such as "lib64" or "targets/x86_64-linux".
	Folder string
	// Path is the new path, within the toolkit or the owning component. It is empty for the root.
	Path string
	// Component is set if one component holds all that was in Folder. Otherwise ask [OwnerOf].
	Component *Component
	// Since is the first release that lacks Folder, and CUDA the versions for which it does. Path is right for all.
	Since  Release
	CUDA   VersionRange
	Source Source
}

// This pull request lists the top of the toolkit for CUDA 12.4.
var srcToolkitListing = read("shader-slang/slang-rhi#342")

// In folder, a last "*" stands for any one name.
var movedRows = []struct {
	folder, now, component string
	since                  Release
	cuda                   VersionRange
	source                 Source
}{
	{"lib64", "lib", "", RedistToolkitBegins, always, srcToolkitListing},
	{"targets/*", "", "", RedistToolkitBegins, always, srcToolkitListing},
	{"extras/CUPTI", "", "cuda_cupti", RedistToolkitBegins, always, srcBuildTemplates},
	{"nvvm/lib64", "nvvm/lib", "", IncludeLayoutBegins, before13, read(treeJuly26 + cudaModules + "packages/cuda_nvcc.nix")},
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
func MovedPath(file string) (Moved, bool) { return movedBy(RedistToolkitBegins, file) }

// MovedPath is that of the package, with the folders that later releases, up to the target, have moved too.
func (f *Facts) MovedPath(file string) (Moved, bool) {
	return movedBy(max(f.Release, RedistToolkitBegins), file)
}

func movedBy(release Release, file string) (Moved, bool) {
	file = strings.TrimPrefix(file, "/")
	for _, row := range movedRows {
		folder, anyChild := strings.CutSuffix(row.folder, "/*")
		if !under(file, folder) || release < row.since {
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
		return Moved{folder, now, componentIndex[row.component], row.since, row.cuda, row.source}, true
	}
	return Moved{}, false
}
