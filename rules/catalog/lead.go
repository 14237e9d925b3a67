package catalog

import (
	"slices"
	"strings"
	"sync"
)

// This file leads from the names that sources use to files of the toolkit. The owner rows say whose those are.

// A leadRow says which files of the toolkit some names lead to, besides those that they spell.
type leadRow struct {
	kind EvidenceKind
	// names and files are separated by spaces. Names match as those of an ownerRow do, and have four bytes or more before any "*".
	names, files string
	source       Source
}

// A leadKey holds the start of a name. A scan asks for each include and each file's name, and nearly all fail on that.
type leadKey struct {
	kind  EvidenceKind
	start string
}

func keyOf(kind EvidenceKind, name string) leadKey {
	if kind == ByCUDASource {
		name = ""
	}
	return leadKey{kind, name[:min(len(name), len("cub/"))]}
}

// leadIndex has a row for each name.
var leadIndex = sync.OnceValue(func() map[leadKey][]leadRow {
	index := map[leadKey][]leadRow{}
	for _, row := range leadRows() {
		for name := range strings.FieldsSeq(row.names) {
			key := keyOf(row.kind, name)
			index[key] = append(index[key], leadRow{row.kind, name, row.files, row.source})
		}
	}
	return index
})

func leadsOf(kind EvidenceKind, name string) (rows []leadRow) {
	for _, row := range leadIndex()[keyOf(kind, name)] {
		if matchesAny(row.names, name) {
			rows = append(rows, row)
		}
	}
	return rows
}

// A reached is a file of the toolkit that a name leads to.
type reached struct {
	// Owner.Source is verified only if each row on the way is.
	Owner
	file string
	// inTurn is set for a file that only another file asks for.
	inTurn bool
}

// IsEvidence reports whether a name of that kind calls for any component.
func IsEvidence(kind EvidenceKind, name string) bool { return ComponentOf(kind, name) != nil }

// ComponentOf returns the component that a name is nearest to, or nil.
func ComponentOf(kind EvidenceKind, name string) *Component {
	if files := reach(kind, name, Version{}); len(files) > 0 {
		return files[0].Component
	}
	return nil
}

// ComponentsOf returns all that some evidence leads to, on any target.
func ComponentsOf(evidence []Evidence) map[*Component]bool {
	components, isFollowed := map[*Component]bool{}, map[Evidence]bool{}
	for _, e := range evidence {
		if name := (Evidence{Kind: e.Kind, Name: e.Name}); !isFollowed[name] {
			isFollowed[name] = true
			for _, file := range reach(e.Kind, e.Name, Version{}) {
				components[file.Component] = true
			}
		}
	}
	return components
}

// reach returns the nearest file of each component that a name leads to, the nearest first.
func reach(kind EvidenceKind, name string, cuda Version) []reached {
	var files []reached
	add := func(file string, isVerified, inTurn bool) bool {
		owner, isOwned := OwnerOf(file, cuda)
		if isOwned && !slices.ContainsFunc(files, func(r reached) bool { return r.file == file }) {
			owner.Source.Verified = owner.Source.Verified && isVerified
			files = append(files, reached{owner, file, inTurn})
		}
		return isOwned
	}
	follow := func(kind EvidenceKind, name string, isVerified, inTurn bool) {
		for _, row := range leadsOf(kind, name) {
			for file := range strings.FieldsSeq(row.files) {
				add(file, isVerified && row.source.Verified, inTurn)
			}
		}
	}

	for _, file := range spelled(kind, name) {
		if add(file, true, false) {
			break
		}
	}
	if kind == ByRequirement {
		name = withoutCUDASeries(name)
	}
	follow(kind, name, true, kind == ByInclude)
	for i := 0; i < len(files); i++ { //nolint:intrange // the list grows
		follow(ByPath, files[i].file, files[i].Source.Verified, true)
		if header, ok := strings.CutPrefix(files[i].file, "include/"); ok {
			follow(ByInclude, header, files[i].Source.Verified, true)
		}
	}

	var nearest []reached
	for _, file := range files {
		if !slices.ContainsFunc(nearest, func(r reached) bool { return r.Component == file.Component }) {
			nearest = append(nearest, file)
		}
	}
	return nearest
}

// spelled returns the files of the toolkit that a name may stand for by its spelling alone, the likeliest first.
func spelled(kind EvidenceKind, name string) []string {
	switch kind {
	case ByPath:
		return []string{name}
	case ByInclude:
		// An owner row's "cublas*" is right within the toolkit, but projects have a cublas_utils.h of their own.
		if len(leadsOf(kind, name)) > 0 {
			return []string{"include/" + name}
		}
	case ByLibraryFile, ByNeeded:
		if !matchesAny(commonLibraries, name) {
			return []string{"lib/" + name}
		}
	case ByLinkFlag:
		return libraryFiles(strings.TrimPrefix(name, "-l"))
	case ByBuildName:
		if target, ok := strings.CutPrefix(name, "CUDA::"); ok {
			return libraryFiles(target)
		}
		variable, isOurs := strings.CutPrefix(name, "CUDA_")
		if library, ending, ok := strings.Cut(variable, "_LIBRAR"); isOurs && ok && (ending == "Y" || ending == "IES") {
			return append(libraryFiles(library), libraryFiles(strings.ToLower(library))...)
		}
	}
	return nil
}

func libraryFiles(name string) []string {
	switch {
	case matchesAny(commonLibraries, "lib"+name+".so"):
		return nil
	case strings.Contains(name, "_static"):
		return []string{"lib/lib" + name + ".a"}
	default:
		return []string{"lib/lib" + name + ".so", "lib/lib" + name + ".a", "lib/stubs/lib" + name + ".so"}
	}
}

// withoutCUDASeries turns nvidia-cublas-cu12 into nvidia-cublas, which is its name from CUDA 13 on.
func withoutCUDASeries(requirement string) string {
	if at := strings.LastIndex(requirement, "-cu"); at >= 0 {
		if _, isSeries := number(requirement[at+len("-cu"):]); isSeries {
			return requirement[:at]
		}
	}
	return requirement
}
