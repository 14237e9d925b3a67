package catalog

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Need is a component that some evidence calls for.
type Need struct {
	Component *Component
	// Name is its attribute in the target's cudaPackages.
	Name string
	// Native is set for a tool, which belongs in nativeBuildInputs, and Host for what belongs in
	// buildInputs. cuda_nvcc has both where it compiles nothing, and is there for its headers.
	Native, Host bool
	// Reason is the file that it is there for, fit for a comment: "cublas_v2.h".
	Reason string
	// Mark is that of the best evidence, so it is set only if all evidence has a mark.
	Mark Mark
	// Verified is false if only recalled rows lead to the component.
	Verified bool
	// Evidence has the best first: unmarked before marked, then direct before what is needed in turn.
	Evidence []Evidence
}

// A leadRow says which files of the toolkit some names lead to, besides those that they spell.
type leadRow struct {
	kind EvidenceKind
	// names and files are separated by spaces. In a name, a last "*" stands for any ending.
	names, files string
	source       Source
}

// A reached is a file of the toolkit that a name leads to.
type reached struct {
	Owner
	file string
	// inTurn is set for a file that is needed only by another file.
	inTurn bool
}

// Needs returns the components that some evidence calls for, with those that their headers need in turn:
// the tools first, then by name. It leaves out what the CUDA version lacks, which no build with that
// version can use. With no version it answers for the target's default.
func (f *Facts) Needs(evidence []Evidence, cuda Version) []Need {
	f = f.AtLeast(CUDAPackagesBegin)
	cuda = cmp.Or(cuda, f.CUDA.Default)
	evidence = slices.SortedStableFunc(slices.Values(evidence), compareEvidence)

	needs := map[*Component]*Need{}
	known := map[Evidence][]reached{}
	for _, e := range evidence {
		name := Evidence{Kind: e.Kind, Name: e.Name}
		if e.Kind == ByCUDASource {
			name.Name = ""
		}
		files, isRepeat := known[name]
		if !isRepeat {
			files = reach(e.Kind, e.Name, cuda)
			known[name] = files
		}
		for _, file := range files {
			// What a name needs in turn is shown once, at the name's best place.
			if file.inTurn && isRepeat || !file.Component.CUDA.Contains(cuda) {
				continue
			}
			if needs[file.Component] == nil {
				needs[file.Component] = &Need{Component: file.Component, Name: f.MemberName(file.Component.Name)}
			}
			needs[file.Component].add(e, file)
		}
	}

	var list []Need
	for need := range maps.Values(needs) {
		need.settle(cuda)
		list = append(list, *need)
	}
	slices.SortFunc(list, func(a, b Need) int { return cmp.Or(trueFirst(a.Native, b.Native), cmp.Compare(a.Name, b.Name)) })
	return list
}

func (n *Need) add(e Evidence, file reached) {
	if file.inTurn {
		e.Through = shortName(file.file)
	}
	n.Evidence = append(n.Evidence, e)
	n.Verified = n.Verified || file.Source.Verified
	n.Native = n.Native || kindOf(file.file) == program
}

func (n *Need) settle(cuda Version) {
	n.Host = !n.Native
	n.Native = n.Native || n.Component.Name == "cuda_nvcc"
	slices.SortStableFunc(n.Evidence, compareEvidence)
	best := n.Evidence[0]
	n.Mark = best.Mark
	files := reach(best.Kind, best.Name, cuda)
	n.Reason = shortName(files[slices.IndexFunc(files, func(r reached) bool { return r.Component == n.Component })].file)
}

// shortName spells a file of the toolkit as a source would: a header as it is included, others by their last name.
func shortName(file string) string {
	if header, ok := strings.CutPrefix(file, "include/"); ok {
		return header
	}
	return path.Base(file)
}

var (
	markOrder = []Mark{"", InOption, InVendored, InTest, InExample}
	kindOrder = []EvidenceKind{ByCUDASource, ByInclude, ByPath, ByLinkFlag, ByLibraryFile, ByBuildName, ByCrate, ByRequirement}
)

func compareEvidence(a, b Evidence) int {
	return cmp.Or(
		cmp.Compare(slices.Index(markOrder, a.Mark), slices.Index(markOrder, b.Mark)),
		trueFirst(a.Through == "", b.Through == ""),
		cmp.Compare(slices.Index(kindOrder, a.Kind), slices.Index(kindOrder, b.Kind)),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// IsEvidence reports whether a name of that kind calls for any component.
func IsEvidence(kind EvidenceKind, name string) bool {
	return len(reach(kind, name, Version{})) > 0
}

// reach returns the first file of each component that a name leads to, the nearest first.
func reach(kind EvidenceKind, name string, cuda Version) []reached {
	var files []reached
	add := func(file string, source Source, inTurn bool) {
		owner, ok := OwnerOf(file, cuda)
		if ok && !slices.ContainsFunc(files, func(r reached) bool { return r.file == file }) {
			owner.Source.Verified = owner.Source.Verified && source.Verified
			files = append(files, reached{owner, file, inTurn})
		}
	}
	follow := func(kind EvidenceKind, name string, isVerified bool) {
		for _, row := range leadRows {
			if row.kind == kind && matchesAny(row.names, name) {
				for file := range strings.FieldsSeq(row.files) {
					add(file, Source{Verified: isVerified && row.source.Verified}, kind == ByInclude)
				}
			}
		}
	}
	for _, file := range spelled(kind, name) {
		if len(files) == 0 {
			add(file, Source{Verified: true}, false)
		}
	}
	follow(kind, name, true)
	for i := 0; i < len(files); i++ {
		if header, ok := strings.CutPrefix(files[i].file, "include/"); ok {
			follow(ByInclude, header, files[i].Source.Verified)
		}
	}
	seen := map[*Component]bool{}
	return slices.DeleteFunc(files, func(r reached) bool {
		defer func() { seen[r.Component] = true }()
		return seen[r.Component]
	})
}

// spelled returns the files of the toolkit that a name may stand for by its spelling alone.
func spelled(kind EvidenceKind, name string) []string {
	switch kind {
	case ByInclude:
		return []string{"include/" + name}
	case ByLibraryFile:
		return []string{"lib/" + name}
	case ByPath:
		return []string{name}
	case ByLinkFlag:
		return libraryFiles(strings.TrimPrefix(name, "-l"))
	case ByBuildName:
		if target, ok := strings.CutPrefix(name, "CUDA::"); ok {
			return libraryFiles(target)
		}
	}
	return nil
}

func libraryFiles(name string) []string {
	if strings.HasSuffix(name, "_static") {
		return []string{"lib/lib" + name + ".a"}
	}
	return []string{"lib/lib" + name + ".so", "lib/lib" + name + ".a", "lib/stubs/lib" + name + ".so"}
}
