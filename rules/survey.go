package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// survey is what the rules share while they check one file.
type survey struct {
	*Checker
	file         *origin.File
	target       Target
	rules        []*Rule
	suppressions *suppressions
	resolver     *resolve.Resolver
	// isSecondary is set for a run against the release of a further nixpkgs, which reports only what comes from that.
	isSecondary bool

	findings []Finding
	skipped  []Skipped
	// otherReleases holds the releases whose packages the run met and left alone.
	otherReleases []catalog.Release

	// The rest is filled in on first use.
	inventory *inventory
	concern   *concern
	mentioned []mention
	noted     []string
	byBuild   map[*build][]mention
	buildPins map[*build][]catalog.Version
	fetched   *catalog.Release
}

// inventory is what a file holds of interest to the CUDA rules. For most files it is empty.
type inventory struct {
	// packages are the outermost expressions that are CUDA packages, in source order.
	packages []*packageUse
	// sets are the variables and selections that are CUDA package sets.
	sets    []nixparse.Expr
	drivers []nixparse.Expr
	formals []*nixparse.Formal
	calls   []*nixparse.Apply
	joins   []*usage.Join
	// joinOf gives the join that an expression is a member of.
	joinOf   map[nixparse.Expr]*usage.Join
	relevant bool
}

// packageUse is an expression that is a CUDA package or an output of one.
type packageUse struct {
	nixparse.Expr
	value origin.Value
	origin.Package
}

// isTentative reports whether a use is an attribute of something unknown, such as cfg.cudnn, with no
// path after it to show that it is a package and not a version or a switch.
func (s *survey) isTentative(e nixparse.Expr, value origin.Value) bool {
	return value.Lookalike && value.Holder.Expr != nil && value.IsBare() && usage.Of(s.file, e).Kind != usage.Path
}

func (s *survey) cuda() *inventory {
	if s.inventory != nil {
		return s.inventory
	}
	s.inventory = &inventory{relevant: isRelevant(s.file)}
	if s.inventory.relevant {
		s.inventory.joinOf = map[nixparse.Expr]*usage.Join{}
		s.inventory.collect(s.file, s.file.Root)
	}
	return s.inventory
}

func (inv *inventory) collect(file *origin.File, root nixparse.Node) {
	var last nixparse.Span
	nixparse.Walk(root, func(n nixparse.Node) bool {
		switch n := n.(type) {
		case *nixparse.Formal:
			inv.formals = append(inv.formals, n)
		case *nixparse.Var, *nixparse.Select, *nixparse.Apply:
			e, _ := n.(nixparse.Expr)
			if call, ok := e.(*nixparse.Apply); ok {
				inv.addCall(file, call)
			}
			value := file.Of(e)
			if pkg, ok := value.Package(); ok && !last.Contains(e.Span()) {
				inv.packages, last = append(inv.packages, &packageUse{e, value, pkg}), e.Span()
			} else if _, ok := value.IsCUDASet(); ok || len(value.Path) > 1 && strings.HasPrefix(value.Path[0], "cudaPackages") {
				inv.sets = append(inv.sets, e)
			} else if value.IsDriver() || isDriverOutput(file, e) {
				inv.drivers = append(inv.drivers, e)
			}
		}
		return true
	})
}

func (inv *inventory) addCall(file *origin.File, call *nixparse.Apply) {
	inv.calls = append(inv.calls, call)
	if join := usage.JoinAt(file, call); join != nil {
		inv.joins = append(inv.joins, join)
		for _, member := range join.Members {
			inv.joinOf[origin.Result(member.Expr)] = join
		}
	}
}

// isDriverOutput reports whether e selects a driver and its main output in one go.
func isDriverOutput(file *origin.File, e nixparse.Expr) bool {
	selection, ok := e.(*nixparse.Select)
	if !ok || len(selection.Path) < 2 || origin.LastName(e) != "out" {
		return false
	}
	value, _ := file.Prefix(selection, len(selection.Path)-1)
	return value.IsDriver()
}

// isRelevant is a quick look at a file's names, which spares nearly all files the rest.
func isRelevant(file *origin.File) bool {
	builds := false
	for _, variable := range file.Vars {
		if catalog.IsCUDAName(variable.Name) {
			return true
		}
		builds = builds || startsBuild(variable.Name)
	}
	for _, attr := range file.Attrs {
		if catalog.IsCUDAName(attr.Name) {
			return true
		}
		builds = builds || startsBuild(attr.Name)
	}
	for lambda, ok := origin.Result(file.Root).(*nixparse.Lambda); ok; lambda, ok = origin.Result(lambda.Body).(*nixparse.Lambda) {
		if lambda.Formals != nil && slices.ContainsFunc(lambda.Formals.Items, func(f *nixparse.Formal) bool { return catalog.IsCUDAName(f.Name) }) {
			return true
		}
	}
	return builds && strings.Contains(file.Source, "tensorflow")
}

func startsBuild(name string) bool {
	return strings.HasPrefix(name, "buildPy") || strings.HasPrefix(name, "buildBaz")
}

var releaseInURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)nixpkgs[\w/.-]*/(?:nixos-|nixpkgs-|release-)?(\d\d\.\d\d)\b[\w.-]*\.tar`)
})

// ownRelease returns the release of a nixpkgs that the file fetches by its address, or zero.
func (s *survey) ownRelease() catalog.Release {
	if s.fetched == nil {
		s.fetched = new(catalog.Release)
		if match := releaseInURL().FindStringSubmatch(s.file.Source); match != nil {
			*s.fetched, _ = catalog.ParseRelease(match[1])
		}
	}
	return *s.fetched
}
