package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// This file is the part of removed-attribute that --cuda turns on.

// movePins moves a version that the target lacks to the user's choice. The other CUDA pins of the
// same build go with it, so that two versions are not mixed.
func movePins(p *pass, fix *rewrite.Fix, m mention, versioned catalog.Versioned) error {
	b := p.buildOf(m.Node)
	// Outside a build, the set that a library is selected from still moves with it.
	if b == nil && m.scope == catalog.CUDAPackages && m.holder.Expr != nil && m.holder.Expr.Span().Contains(m.Span()) {
		for _, set := range origin.Within(p.mentions(), m.holder.Expr) {
			if pinned, moves := p.choosesCUDA(set); moves && !p.target.CUDA.IsZero() && !p.suppressed(set.Node) {
				if err := movePin(p, fix, set, pinned); err != nil {
					return err
				}
			}
		}
	}
	if b == nil || m.subject.IsArgument && m.scope != catalog.TopLevel || versioned.CUDA.IsZero() && (p.target.CUDA.IsZero() || m.subject.IsArgument) {
		return movePin(p, fix, m, versioned)
	}
	err := p.need().Shared(fix, b.call, "pins", func(fix *rewrite.Fix) error { return moveBuild(p, fix, b) })
	if err != nil || m.scope == catalog.TopLevel && !versioned.CUDA.IsZero() {
		return err
	}
	return movePin(p, fix, m, versioned)
}

// moveBuild moves every choice of CUDA in a build.
func moveBuild(p *pass, fix *rewrite.Fix, b *build) error {
	for _, m := range p.mentionsOf(b) {
		pinned, moves := p.choosesCUDA(m)
		if !moves || p.need().Withdraws(fix, m.Node) {
			continue
		}
		if p.suppressed(m.Node) {
			return fmt.Errorf("a comment keeps `%s` at %s, which this would be mixed with", m.name, p.finder.Where(p.file, m.Node))
		}
		if err := movePin(p, fix, m, pinned); err != nil {
			return err
		}
	}
	return nil
}

// mentionsOf returns the mentions that are a part of a build. The arguments come first, those of
// inner functions before those around them, since each moves what is passed for it.
func (p *pass) mentionsOf(b *build) []mention {
	if p.byBuild == nil {
		rank := func(m mention) int32 {
			if _, isFormal := m.Node.(*nixparse.Formal); isFormal {
				return m.Parent().Parent().Span().End
			}
			return math.MaxInt32
		}
		p.byBuild = map[*build][]mention{}
		for _, m := range slices.SortedStableFunc(slices.Values(p.mentions()), func(a, b mention) int { return cmp.Compare(rank(a), rank(b)) }) {
			owner := p.buildOf(m.Node)
			p.byBuild[owner] = append(p.byBuild[owner], m)
		}
	}
	return p.byBuild[b]
}

// choosesCUDA reports whether a mention picks a CUDA version other than the one that pins move to.
func (p *pass) choosesCUDA(m mention) (catalog.Versioned, bool) {
	pinned, chooses := catalog.ParseVersioned(m.name)
	if _, isFormal := m.Node.(*nixparse.Formal); !chooses {
		// An argument without a version is its callers' choice.
		pinned.Family = m.name
		chooses = (m.name == "cudaPackages" || m.name == "cudatoolkit") && !isFormal && !p.target.CUDA.IsZero()
	} else {
		chooses = !pinned.CUDA.IsZero()
	}
	return pinned, chooses && m.scope == catalog.TopLevel && m.name != p.target.CUDA.Attribute() && p.matters(m) && p.isNixpkgs(p.aboutMention(m))
}

func movePin(p *pass, fix *rewrite.Fix, m mention, versioned catalog.Versioned) error {
	uses, _ := p.liveUses(new(rewrite.Fix), m)
	if err := cmp.Or(p.obstacle(p.aboutMention(m)), p.need().MayMove(p.file, uses...)); err != nil {
		return err
	}
	path := p.target.CUDA.Attribute()
	switch {
	case m.scope != catalog.TopLevel && versioned.Family == "cudaPackages":
		return errors.New("a package set is taken from another here; take it from `pkgs`, then fix again")
	case m.scope == catalog.CUDAPackages:
		path = p.memberName(versioned.Family)
	case versioned.Family != "cudaPackages":
		path += "." + p.memberName(versioned.Family)
	}
	p.edit(fix).Note(fmt.Sprintf("--cuda moved the pin %s to %s", m.name, path))
	return p.replaceMention(fix, m, catalog.Replacement{Successor: catalog.Successor{Scope: m.scope, Path: path}})
}

// shapesDownload reports whether n is in the arguments of a fetcher, or is given another source.
func (p *pass) shapesDownload(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if need.ShapesDownload(p.file, n) {
			return true
		}
	}
	return false
}

// versionNotes says what the versions that a file keeps ask of its user, though they are no finding.
func (p *pass) versionNotes() []string {
	if p.noted != nil {
		return p.noted
	}
	p.noted = []string{}
	release := p.target.Release
	for _, m := range p.mentions() {
		note, byDefault := "", catalog.CUDAOn(release).Default
		switch pinned, ok := catalog.ParseVersioned(m.name); {
		case !ok:
		case p.status(m) == catalog.Warns:
			note = fmt.Sprintf("%s is deprecated on %s, and prints a warning", m.name, release)
		case pinned.Family == "cudnn" && p.status(m).Evaluates() && m.subject.Is("cudaPackages") && !catalog.CuDNNSupports(pinned.Own, byDefault):
			note = fmt.Sprintf("%s is not in the default CUDA %s of %s; callers must pass an older cudaPackages", m.name, byDefault, release)
		}
		if note != "" && !slices.Contains(p.noted, note) {
			p.noted = append(p.noted, note)
		}
	}
	return p.noted
}
