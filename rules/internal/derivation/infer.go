package derivation

import (
	"cmp"
	"errors"
	"fmt"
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
	// FromSources is unset if only the expression names anything of CUDA.
	FromSources bool
	// IsPatched is set if there are patches, which are not read.
	IsPatched bool
}

// Infer returns the components that can stand in for a toolkit, or a join of it, in each of some CUDA versions.
// If the list is not complete, the error says why, and gives what is known of it.
func (a *Analysis) Infer(scan Scanner, toolkit nixparse.Expr, possible []catalog.Version) (Inference, error) {
	calls, err := a.buildsOf(toolkit)
	if err != nil {
		return Inference{}, err
	}
	if usage.Reaches(a.File, toolkit, isWrapperSetting) && !a.IsSearched(toolkit) && usage.Of(a.File, toolkit).Kind != usage.LibraryPath {
		return Inference{}, errors.New("the installed program gets the toolkit, and the sources do not say what it does with it; list the components by hand")
	}
	var inference Inference
	var evidence []catalog.Evidence
	for _, call := range calls {
		for _, source := range a.SourcesOf(call) {
			found, unread := scan(source)
			if unread != nil {
				err = cmp.Or(err, unread)
				continue
			}
			evidence = append(evidence, found.Evidence...)
			inference.FromSources = inference.FromSources || len(found.Evidence) > 0
			if !found.Complete() {
				err = cmp.Or(err, unseenError(found.Unseen))
			}
		}
		if fetch := a.furtherDownload(call); fetch != nil {
			err = cmp.Or(err, fmt.Errorf("the list is not complete, since the code that line %d fetches is not in view", a.File.Position(fetch.Span().Start).Line))
		}
		evidence = append(evidence, a.evidenceIn(a.partsOf(call))...)
		inference.IsPatched = inference.IsPatched || usage.Member(a.File, a.attributesOf(call), "patches") != nil
	}
	members, unverified := a.membersFor(evidence, possible)
	switch {
	case err == nil && len(members) == 0:
		return Inference{}, errors.New("the sources use no part of the toolkit; unless a dependency needs it, take it out")
	case err == nil && unverified != "":
		err = fmt.Errorf("it is not verified that `%s` holds what the sources use", unverified)
	}
	if err != nil && len(members) > 0 {
		err = fmt.Errorf("%w; known so far: %s", err, a.describeMembers(members))
	}
	inference.Members = members
	return inference, err
}

func isWrapperSetting(setting string) bool {
	return slices.ContainsFunc([]string{"wrapProgram", "makeWrapper", "WrapperArgs"}, func(word string) bool { return strings.Contains(setting, word) })
}

func unseenError(unseen []catalog.Unseen) error {
	first, more := unseen[0], ""
	if first.Line > 0 {
		first.File += fmt.Sprintf(":%d", first.Line)
	}
	if len(unseen) > 1 {
		more = fmt.Sprintf(", and %d more like it", len(unseen)-1)
	}
	return fmt.Errorf("the list is not complete, since %s (%s%s)", first.Why, first.File, more)
}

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

// membersFor returns the components that some evidence calls for in any of some CUDA versions, and
// the name of one that only a recalled row leads to, or "".
func (a *Analysis) membersFor(evidence []catalog.Evidence, possible []catalog.Version) (members []catalog.Member, unverified string) {
	held := a.Facts.ToolkitComponents()
	add := func(member catalog.Member) {
		if !slices.ContainsFunc(members, func(known catalog.Member) bool {
			return known.Component == member.Component && known.BuildHost == member.BuildHost
		}) {
			members = append(members, member)
		}
	}
	for _, cuda := range possible {
		for _, need := range a.Facts.Needs(evidence, cuda) {
			// What the toolkit lacks, the build does without or gets elsewhere. But the old toolkit had a few more.
			isHeld := slices.ContainsFunc(held, func(member catalog.Member) bool { return member.Component == need.Component })
			if need.Component.Separate || !isHeld && need.Mark != "" {
				continue
			}
			if !need.Verified {
				unverified = need.Name
			}
			reason := need.Reason
			if remark := markRemarks[need.Mark]; remark != "" {
				reason += ", " + remark
			}
			switch {
			case need.Native && (need.Host || need.Reason == strings.TrimPrefix(need.Component.Name, "cuda_")):
				// `cuda_nvcc # nvcc` would say nothing.
				add(catalog.Member{Component: need.Component, BuildHost: true})
			case need.Native:
				add(catalog.Member{Component: need.Component, BuildHost: true, Reason: reason})
			}
			if need.Host {
				add(catalog.Member{Component: need.Component, Reason: reason})
			}
		}
	}
	slices.SortFunc(members, func(x, y catalog.Member) int {
		if x.BuildHost == y.BuildHost {
			return strings.Compare(a.Facts.MemberName(x.Component.Name), a.Facts.MemberName(y.Component.Name))
		} else if x.BuildHost {
			return -1
		}
		return 1
	})
	return members, unverified
}

// markRemarks tell a reviewer which components the package might do without.
var markRemarks = map[catalog.Mark]string{
	catalog.InTest:     "in tests",
	catalog.InExample:  "in examples",
	catalog.InVendored: "in vendored code",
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
