package derivation

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file works out which components the toolkit stands for in a derivation, from its sources and its own text.

// Scanner reads some sources. Its error is for the user.
type Scanner func(Source) (*catalog.Scan, error)

// Inference is a complete list of the components that some derivations need.
type Inference struct {
	// Members has the tools first. cuda_nvcc comes twice if its headers are needed too.
	Members []catalog.Member
	// Archives are the members whose static libraries are linked, and lie in an output that no input brings along.
	Archives []catalog.Member
	// HasUnreadPatches is set if there are patches that are not files of the project.
	HasUnreadPatches bool
	// fromSources is unset if only the expression names anything of CUDA.
	fromSources bool
}

// inEveryRoot is what a join needs besides: builds know a root by its compiler, and as an input
// cuda_cudart would bring nv/target along, which the headers of dependencies may want.
var inEveryRoot = []catalog.Evidence{{Kind: catalog.ByPath, Name: "bin/nvcc"}, {Kind: catalog.ByPath, Name: "include/nv/target"}}

// Infer returns the components that can stand in for a toolkit, or a join of it, in each of some CUDA
// versions. With forJoin set they are to be joined.
// If the list is not complete, the error says why, and gives what is known of it.
func (a *Analysis) Infer(scan Scanner, toolkit nixparse.Expr, possible []catalog.Version, forJoin bool) (Inference, error) {
	calls, err := a.buildsOf(toolkit)
	if err != nil {
		return Inference{}, err
	}
	ends := a.Ends(toolkit, toolkit.Span().Start)
	if slices.ContainsFunc(ends, isForOthers) {
		return Inference{}, ErrHandedOn
	}
	if slices.ContainsFunc(ends, isForInstalledProgram) {
		return Inference{}, errors.New("the installed program gets the toolkit, and the sources do not say what it does with it; list the components by hand")
	}
	// Every use of the toolkit in a derivation asks the same.
	var builders []nixparse.Span
	for _, call := range calls {
		builders = append(builders, call.Span())
	}
	question := fmt.Sprint(builders, possible, forJoin)
	answer, known := a.inferences[question]
	if !known {
		if a.inferences == nil {
			a.inferences = map[string]inferred{}
		}
		answer.Inference, answer.err = a.inferFor(scan, calls, possible, forJoin)
		a.inferences[question] = answer
	}
	answer.Members, answer.Archives = slices.Clone(answer.Members), slices.Clone(answer.Archives)
	return answer.Inference, answer.err
}

// inferred is an answer of inferFor.
type inferred struct {
	Inference
	err error
}

// inferFor is Infer for the derivations that use a toolkit.
func (a *Analysis) inferFor(scan Scanner, calls []*nixparse.Apply, possible []catalog.Version, forJoin bool) (inference Inference, err error) {
	var all catalog.Scan
	for _, call := range calls {
		err = cmp.Or(err, a.readBuild(scan, call, &all, &inference))
	}
	if forJoin && len(all.Evidence) > 0 {
		all.Evidence = append(all.Evidence, inEveryRoot...)
	}
	unverified := a.addMembers(&inference, all.Evidence, possible)
	members := inference.Members
	all.Unseen = slices.DeleteFunc(all.Unseen, func(unseen catalog.Unseen) bool {
		return slices.ContainsFunc(members, func(member catalog.Member) bool { return member.Component == unseen.Component })
	})
	if len(all.Unseen) > 0 {
		err = cmp.Or(err, unseenError(all.Unseen))
	}
	switch {
	case err == nil && (len(members) == 0 || forJoin && !inference.fromSources):
		// A path or a flag in the expression does not say what else is looked for below a root.
		return Inference{}, ErrUnused
	case err == nil && unverified != "":
		err = fmt.Errorf("it is not verified that `%s` holds what the sources use", unverified)
	}
	if err != nil && len(members) > 0 {
		err = fmt.Errorf("%w; known so far: %s", err, a.describeMembers(members))
	}
	return inference, err
}

// readBuild adds what the sources and the expression of one derivation say. Its error is for code that cannot be read.
func (a *Analysis) readBuild(scan Scanner, call *nixparse.Apply, to *catalog.Scan, inference *Inference) (err error) {
	extras := a.extrasOf(call)
	inference.HasUnreadPatches = inference.HasUnreadPatches || extras.hasUnreadPatches
	to.Evidence = append(to.Evidence, a.evidenceIn(a.partsOf(call))...)
	for _, source := range append(a.SourcesOf(call), extras.files...) {
		found, unread := scan(source)
		if unread != nil {
			err = cmp.Or(err, unread)
			continue
		}
		to.Evidence = append(to.Evidence, found.Evidence...)
		inference.fromSources = inference.fromSources || len(found.Evidence) > 0
		for _, unseen := range found.Unseen {
			// Nix's sandbox lets no build download what its tests would like to.
			if unseen.Mark != catalog.InTest || extras.suppliesDownloads {
				to.Unseen = append(to.Unseen, unseen)
			}
		}
	}
	return cmp.Or(err, extras.unseen)
}

// isForOthers reports whether an end serves the package's dependents, or programs that its tests run.
func isForOthers(end usage.End) bool {
	list := strings.ToLower(end.Field(-1))
	return !end.IsText && (strings.HasPrefix(list, "propagated") || list == "dependencies" || strings.HasSuffix(list, "checkinputs"))
}

// isForInstalledProgram reports whether a wrapper, or a link or copy among the installed files, gives a program more of the toolkit than its libraries.
func isForInstalledProgram(end usage.End) bool {
	isInstalled := end.IsBelow("installPhase", "postInstall", "preFixup", "fixupPhase", "postFixup") && !end.IsComment
	return path.Clean(end.Path) != "lib" && (isInstalled || end.IsWrapped || strings.HasSuffix(end.Field(-1), "WrapperArgs"))
}

func unseenError(unseen []catalog.Unseen) error {
	first, more := unseen[0], ""
	if first.File == "." {
		return errors.New("the list is not complete, since " + first.Why)
	}
	if first.Line > 0 {
		first.File += fmt.Sprintf(":%d", first.Line)
	}
	if len(unseen) > 1 {
		more = fmt.Sprintf(", and %d more like it", len(unseen)-1)
	}
	return fmt.Errorf("the list is not complete, since %s (%s%s)", first.Why, first.File, more)
}

// ErrUnused is the error of Infer for sources that say nothing of CUDA.
var ErrUnused = errors.New("the sources use no part of the toolkit; unless a dependency needs it, take it out")

// ErrHandedOn is the error of Infer for a toolkit that serves more than the builds in view.
var ErrHandedOn = errors.New("the toolkit is handed on, so no sources say which components are needed; list them by hand")

// buildsOf returns the calls that make the derivations which use a value, seen through joins.
// It fails if the value also leaves them, since nothing then says what it is needed for.
func (a *Analysis) buildsOf(e nixparse.Expr) ([]*nixparse.Apply, error) {
	var calls []*nixparse.Apply
	seen := map[*nixparse.Apply]bool{}
	for ways := WaysOf(a.File, e); len(ways) > 0; ways = ways[1:] {
		call := ways[0].Call
		switch {
		case call == nil:
			return nil, ErrHandedOn
		case seen[call]:
		case origin.BuilderNamed(a.File.Called(call)) == origin.FolderBuilder && a.File.Called(call) != "derivation":
			ways = append(ways, WaysOf(a.File, call.Parent())...)
		default:
			calls = append(calls, call)
		}
		seen[call] = true
	}
	if len(calls) == 0 {
		return nil, ErrHandedOn
	}
	return calls, nil
}

// addMembers lists the components that some evidence calls for in any of some CUDA versions. It
// returns the name of one that only a recalled row leads to, or "".
func (a *Analysis) addMembers(to *Inference, evidence []catalog.Evidence, possible []catalog.Version) (unverified string) {
	held := a.Facts.ToolkitComponents()
	for _, cuda := range slices.SortedFunc(slices.Values(possible), catalog.Version.Compare) {
		needs := slices.DeleteFunc(a.Facts.Needs(evidence, cuda), func(need catalog.Need) bool {
			// What the toolkit lacks, the build does without or gets elsewhere. But the old toolkit had all.
			isHeld := a.Facts.Release < catalog.RedistToolkitBegins || slices.ContainsFunc(held, func(member catalog.Member) bool { return member.Component == need.Component })
			return need.Component.Separate || !isHeld && need.Mark != ""
		})
		for i, member := range to.Members {
			// The toolkit always had a compiler, which is not worth a guard.
			isNeeded := slices.ContainsFunc(needs, func(need catalog.Need) bool { return need.Component == member.Component })
			if !isNeeded && member.Component.Name != "cuda_nvcc" {
				to.Members[i].Until = cmp.Or(member.Until, cuda)
			}
		}
		for _, need := range needs {
			to.add(need, need.Remark(needs))
			if !need.Verified {
				unverified = need.Name
			}
		}
	}
	slices.SortFunc(to.Members, func(x, y catalog.Member) int {
		return cmp.Compare(a.sortKey(x), a.sortKey(y))
	})
	return unverified
}

func (a *Analysis) sortKey(member catalog.Member) string {
	if member.BuildHost {
		return " " + member.Component.Name
	}
	return a.Facts.MemberName(member.Component.Name)
}

func (in *Inference) add(need catalog.Need, remark string) {
	reason := need.Reason
	if remark != "" {
		reason += ", " + remark
	}
	if need.Native {
		// A tool is named after its program, so a comment would say nothing.
		in.Members = withMember(in.Members, catalog.Member{Component: need.Component, BuildHost: true})
	}
	if need.Host {
		in.Members = withMember(in.Members, catalog.Member{Component: need.Component, Reason: reason})
	}
	if need.Archive != "" {
		in.Archives = withMember(in.Archives, catalog.Member{Component: need.Component, Reason: need.Archive})
	}
}

func withMember(members []catalog.Member, member catalog.Member) []catalog.Member {
	if slices.ContainsFunc(members, func(known catalog.Member) bool {
		return known.Component == member.Component && known.BuildHost == member.BuildHost
	}) {
		return members
	}
	return append(members, member)
}

func (a *Analysis) describeMembers(members []catalog.Member) string {
	var names []string
	for _, member := range members {
		name := a.Facts.MemberName(member.Component.Name)
		if member.Reason != "" {
			name += " (" + member.Reason + ")"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
