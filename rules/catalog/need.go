package catalog

import (
	"cmp"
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
	// Archive is a static library that is linked, where the component's "static" output must be named to get it.
	Archive string
	// Mark is that of the best evidence, so it is set only if all evidence has a mark.
	Mark Mark
	// Verified is false if only recalled rows lead to the component.
	Verified bool
	// Evidence has the best first: unmarked before marked, then direct before what is needed in turn.
	Evidence []Evidence
}

var remarks = map[Mark]string{InOption: "under an option", InVendored: "vendored", InTest: "in a test", InExample: "in an example"}

// Remark words the mark for a comment in a list, or is "". Where all of CUDA is behind one
// option, the mark tells no component from another.
func (n *Need) Remark(list []Need) string {
	if !slices.ContainsFunc(list, func(other Need) bool { return other.Mark != n.Mark }) {
		return ""
	}
	return remarks[n.Mark]
}

// Needs returns the components that some evidence calls for, with those that their headers need in turn:
// the tools first, then by name. It leaves out what the target or the CUDA version lacks, which no build
// there can use. With no version it answers for the target's default.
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
			if file.inTurn && (isRepeat || isOptionalArchive(e, file)) || !file.Component.CUDA.Contains(cuda) {
				continue
			}
			if needs[file.Component] == nil {
				needs[file.Component] = &Need{Component: file.Component, Name: f.MemberName(file.Component.Name)}
			}
			needs[file.Component].add(f, e, file)
		}
	}

	var list []Need
	for _, need := range needs {
		// A library that is released apart came into nixpkgs at its own time, whatever the CUDA version.
		if !need.Component.Separate || f.Has(CUDAPackages, need.Name) {
			need.settle(cuda)
			list = append(list, *need)
		}
	}
	slices.SortFunc(list, func(a, b Need) int { return cmp.Or(trueFirst(a.Native, b.Native), cmp.Compare(a.Name, b.Name)) })
	return list
}

// An option to link statically is seldom on, and the archives are large. So it calls for the library alone.
func isOptionalArchive(e Evidence, file reached) bool {
	return e.Mark != "" && kindOf(file.file) == archive
}

func (n *Need) add(f *Facts, e Evidence, file reached) {
	if file.inTurn {
		e.Through = shortName(file.file)
	}
	n.Evidence = append(n.Evidence, e)
	n.Verified = n.Verified || file.Source.Verified
	n.Native = n.Native || kindOf(file.file) == program

	if n.Archive == "" && !isOptionalArchive(e, file) && LayoutOn(f.Release) == IncludeLayout {
		if home, _ := f.OutputHolding(n.Component, file.file); home.Output == "static" {
			n.Archive = shortName(file.file)
		}
	}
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
	kindOrder = []EvidenceKind{ByCUDASource, ByInclude, ByPath, ByLinkFlag, ByNeeded, ByLibraryFile, BySymbol, ByBuildName, ByCrate, ByRequirement}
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
