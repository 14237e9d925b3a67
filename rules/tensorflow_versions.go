package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var tensorFlowVersions = &Rule{
	Name:    "tensorflow-versions",
	Summary: "Versions that cannot work together on the target",
	Explanation: "No rewrite makes an old TensorFlow build with a new CUDA. This finds a TensorFlow whose tested CUDA,\n" +
		"cuDNN or Bazel the target cannot serve, that is, has in no version of the same major and at least as\n" +
		"new. It also finds compute capabilities that the target's CUDA has dropped, `TF_CUDA_PATHS` where\n" +
		"the build fetches its own CUDA (2.18 on), and two CUDA versions in one derivation.\n\n" +
		"There is no fix. The finding gives the tested versions, the last nixpkgs that had them and the\n" +
		"oldest TensorFlow that suits the target. Other fixes go ahead.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  pname = \"libtensorflow\";\n  version = \"1.15.0\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  pname = \"libtensorflow\";\n  version = \"2.20.0\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkVersions,
}

func checkVersions(p *pass) {
	if !p.cuda().relevant {
		return
	}
	done := map[nixparse.Node]bool{}
	for _, b := range p.concerns().builds {
		checkOneCUDA(p, b)
		if b.tensorFlow == nil {
			continue
		}
		if version, at, ok := p.versionOf(b.tensorFlow); ok && !done[at] {
			done[at] = true
			checkTested(p, b, version, at)
			checkHermetic(p, b, version)
			checkCapabilities(p, b)
		}
	}
}

// versionOf returns the version that goes with a derivation's name, and where to report it.
func (p *pass) versionOf(name *nixparse.Attr) (catalog.Version, nixparse.Node, bool) {
	set, _ := name.Parent().Parent().(*nixparse.Set)
	at, text := name, tensorFlowName().FindStringSubmatch(p.knownText(usage.ValueOf(p.file, name), 4))[5]
	if member := p.file.Member(set, "version"); member != nil {
		at, text = member, p.textOf(member)
	}
	// The place to change is the one that spells the version.
	for _, other := range p.file.AttrsNamed("version") {
		if assign, ok := other.Parent().(*nixparse.Assign); ok && p.file.Text(assign.Value) == `"`+text+`"` {
			at = other
			break
		}
	}
	version, err := catalog.ParseVersion(text)
	return version, at.Parent(), err == nil
}

// textOf returns the string that a name is bound to, also where a file of hashes beside this one holds it.
func (p *pass) textOf(name *nixparse.Attr) string {
	if value := p.file.OfDefinition(name); value.IsText {
		return value.Text
	}
	_, from, ok := p.file.Subject(name)
	if selection, isSelected := usage.ValueOf(p.file, name).(*nixparse.Select); isSelected {
		from, ok = origin.Ref{Expr: selection.Subject}, true
	}
	if !ok {
		return ""
	}
	call, ok := p.file.Expand(from.Expr).(*nixparse.Apply)
	if !ok || origin.FunctionName(call) != "import" {
		return ""
	}
	imported := p.finder.Open(path.Join(path.Dir(p.file.Path), p.file.Text(call.Args[0])))
	if imported == nil {
		return ""
	}
	return imported.Attribute(imported.Of(imported.Root), origin.Ref{}, "version").Text
}

func checkTested(p *pass, b *build, version catalog.Version, at nixparse.Node) {
	tested, ok := catalog.TestedWith(version)
	if !ok {
		return
	}
	release := p.target.Release
	fromSource := slices.ContainsFunc(b.parts(), func(part nixparse.Node) bool {
		return slices.ContainsFunc(origin.Within(p.file.Vars, part), func(v *nixparse.Var) bool { return strings.Contains(strings.ToLower(v.Name), "bazel") }) ||
			len(origin.Within(p.file.AttrsNamed("buildBazelPackage"), part)) > 0
	})
	var lacked, lastSeen []string
	for _, need := range []struct {
		name    string
		matters bool
		version catalog.Version
		offer   catalog.Offer
		last    func(catalog.Version) (catalog.Release, bool)
	}{
		{"CUDA", b.usesCUDA, tested.CUDA, catalog.CUDAOn(release), catalog.LastWithCUDA},
		{"cuDNN", b.usesCUDA, tested.CuDNN, catalog.CuDNNOn(release), catalog.LastWithCuDNN},
		{"Bazel", fromSource, tested.Bazel, catalog.BazelOn(release), catalog.LastWithBazel},
	} {
		if !need.matters || need.offer.Serves(need.version) {
			continue
		}
		what := need.name + " " + need.version.String()
		lacked = append(lacked, what)
		if need.name == "Bazel" && need.version.Major > 0 {
			// nixpkgs has one Bazel of each major version.
			what = fmt.Sprint("Bazel ", need.version.Major)
		}
		if last, ok := need.last(need.version); ok && last > release {
			lastSeen = append(lastSeen, fmt.Sprintf("%s comes with a later nixpkgs, up to %s", what, last))
		} else if ok {
			lastSeen = append(lastSeen, fmt.Sprintf("the last nixpkgs with %s is %s", what, last))
		} else {
			lastSeen = append(lastSeen, "no known nixpkgs has "+what)
		}
	}
	if len(lacked) == 0 {
		return
	}
	advice := "no TensorFlow that was tested suits the target"
	if oldest, ok := catalog.OldestTensorFlow(release, fromSource); ok {
		advice = fmt.Sprintf("the oldest TensorFlow that suits the target is %s", oldest)
	}
	p.report(at.Span(), Finding{
		Severity: Error,
		Message: fmt.Sprintf("TensorFlow %s was tested with CUDA %s, cuDNN %s and Bazel %s; nixpkgs %s lacks %s",
			tested.TensorFlow, tested.CUDA, tested.CuDNN, tested.Bazel, release, strings.Join(lacked, ", ")),
		Help: strings.Join(append(lastSeen, advice), "; "),
	})
}

func checkHermetic(p *pass, b *build, version catalog.Version) {
	const variable = "TF_CUDA_PATHS"
	if version.Compare(catalog.FirstHermeticTensorFlow()) < 0 {
		return
	}
	finding := Finding{
		Severity: Error,
		Message:  fmt.Sprintf("from %s on, TensorFlow fetches a CUDA of its own and does not look in %s", catalog.FirstHermeticTensorFlow(), variable),
		Help:     "point LOCAL_CUDA_PATH, LOCAL_CUDNN_PATH and LOCAL_NCCL_PATH at the joins, and set HERMETIC_CUDA_VERSION and HERMETIC_CUDNN_VERSION",
	}
	for _, part := range b.parts() {
		for _, attr := range origin.Within(p.file.AttrsNamed(variable), part) {
			p.report(attr.Span(), finding)
		}
		usage.EachText(part, func(text *nixparse.Text) {
			for _, word := range wordsIn(p.file, text, variable) {
				p.report(word.span, finding)
			}
		})
	}
}

func checkCapabilities(p *pass, b *build) {
	if !b.usesCUDA {
		return
	}
	var cuda catalog.Version
	for _, pkg := range p.cuda().packages {
		if pkg.CUDA.IsZero() && pkg.Own.IsZero() {
			cuda = catalog.CUDAOn(p.target.Release).Default
		} else {
			// With a pin, what the target would choose says nothing.
			return
		}
	}
	minimum := catalog.MinimumCapability(cuda, catalog.CuDNNOn(p.target.Release).Default)
	for _, part := range b.parts() {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			list, ok := n.(*nixparse.List)
			if !ok || !strings.HasSuffix(strings.ToLower(settingOf(list)), "capabilities") {
				return true
			}
			for _, item := range list.Items {
				if capability, err := catalog.ParseVersion(p.file.Of(item).Text); err == nil && capability.Compare(minimum) < 0 {
					p.report(item.Span(), Finding{
						Severity: Error,
						Message:  fmt.Sprintf("the CUDA and cuDNN of %s do not support compute capability %s", p.target.Release, capability),
						Help:     fmt.Sprintf("the lowest that they support is %s", minimum),
					})
				}
			}
			return false
		})
	}
}

// settingOf is the name of the argument or attribute that e is the value of, or "".
func settingOf(e nixparse.Expr) string {
	switch parent := e.Parent().(type) {
	case *nixparse.Formal:
		return parent.Name
	case *nixparse.Assign:
		return origin.BoundName(parent)
	}
	return ""
}
