package rules

import (
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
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

// checkVersions reports, and never rewrites,
//
//	pname = "tensorflow"; version = "1.15.0";             if the target lacks what that was tested with
//	TF_CUDA_PATHS = …;                                    from TensorFlow 2.18 on
//	cudaCapabilities = [ "3.5" ];                         if the target's CUDA has dropped it
//	[ cudaPackages_11_8.cuda_cudart cudaPackages.cudnn ]  in one derivation
//
// Bazel matters only to a build from source. Two versions under opposite conditions are no mix.
func checkVersions(p *pass) {
	if !p.code.IsRelevant() {
		return
	}
	done := map[nixparse.Node]bool{}
	for _, d := range p.code.Derivations() {
		if mix, ok := p.code.MixIn(d); ok {
			p.report(mix.Other.Span(), Finding{
				about:    p.code.AboutPackage(mix.Other.Expr),
				Severity: Error,
				Message: fmt.Sprintf("this is of CUDA %s, but line %d puts CUDA %s in the same derivation",
					mix.OtherCUDA, p.file.Position(mix.Pinned.Span().Start).Line, mix.Pinned.CUDA),
				Help: "take all CUDA packages from one `cudaPackages` set",
			})
		}
		if d.TensorFlowName == nil {
			continue
		}
		if version, at, ok := p.code.TensorFlowVersion(d.TensorFlowName); ok && !done[at] {
			done[at] = true
			checkTested(p, d, version, at)
			checkHermetic(p, d, version)
			checkCapabilities(p, d)
		}
	}
}

func checkTested(p *pass, d *derivation.Derivation, version catalog.Version, at nixparse.Node) {
	tested, ok := catalog.TestedWith(version)
	if !ok {
		return
	}
	release := p.facts.Release
	fromSource := p.code.UsesBazel(d)
	var lacked, lastSeen []string
	for _, tool := range []struct {
		name    string
		matters bool
		version catalog.Version
		offer   catalog.Offer
		last    func(catalog.Version) (catalog.Release, bool)
	}{
		{"CUDA", d.UsesCUDA, tested.CUDA, p.facts.CUDA, catalog.LastWithCUDA},
		{"cuDNN", d.UsesCUDA, tested.CuDNN, p.facts.CuDNN, catalog.LastWithCuDNN},
		{"Bazel", fromSource, tested.Bazel, p.facts.Bazel, catalog.LastWithBazel},
	} {
		if !tool.matters || tool.offer.Serves(tool.version) {
			continue
		}
		what := tool.name + " " + tool.version.String()
		lacked = append(lacked, what)
		if tool.name == "Bazel" && tool.version.Major > 0 {
			// nixpkgs has one Bazel of each major version.
			what = fmt.Sprint("Bazel ", tool.version.Major)
		}
		if last, ok := tool.last(tool.version); ok && last > release {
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
	if oldest, ok := p.facts.OldestTensorFlow(fromSource); ok {
		advice = fmt.Sprintf("the oldest TensorFlow that suits the target is %s", oldest)
	}
	p.report(at.Span(), Finding{
		Severity: Error,
		Message: fmt.Sprintf("TensorFlow %s was tested with CUDA %s, cuDNN %s and Bazel %s; nixpkgs %s lacks %s",
			tested.TensorFlow, tested.CUDA, tested.CuDNN, tested.Bazel, release, strings.Join(lacked, ", ")),
		Help: strings.Join(append(lastSeen, advice), "; "),
	})
}

func checkHermetic(p *pass, d *derivation.Derivation, version catalog.Version) {
	const variable = "TF_CUDA_PATHS"
	if version.Compare(catalog.FirstHermeticTensorFlow()) < 0 {
		return
	}
	finding := Finding{
		Severity: Error,
		Message:  fmt.Sprintf("from %s on, TensorFlow fetches a CUDA of its own and does not look in %s", catalog.FirstHermeticTensorFlow(), variable),
		Help:     "point LOCAL_CUDA_PATH, LOCAL_CUDNN_PATH and LOCAL_NCCL_PATH at the joins, and set HERMETIC_CUDA_VERSION and HERMETIC_CUDNN_VERSION",
	}
	for _, part := range d.Parts() {
		for _, attr := range origin.Within(p.file.AttrsNamed(variable), part) {
			p.report(attr.Span(), finding)
		}
		usage.EachText(part, func(text *nixparse.Text) {
			for _, word := range shell.Words(p.file, text, variable) {
				p.report(word.Span, finding)
			}
		})
	}
}

func checkCapabilities(p *pass, d *derivation.Derivation) {
	if !d.UsesCUDA {
		return
	}
	var cuda catalog.Version
	for _, pkg := range p.code.Packages() {
		if pkg.CUDA.IsZero() && pkg.Own.IsZero() {
			cuda = p.facts.CUDA.Default
		} else {
			// With a pin, what the target would choose says nothing.
			return
		}
	}
	minimum := catalog.MinimumCapability(cuda, p.facts.CuDNN.Default)
	for _, part := range d.Parts() {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			list, ok := n.(*nixparse.List)
			if !ok || !strings.HasSuffix(strings.ToLower(settingOf(list)), "capabilities") {
				return true
			}
			for _, item := range list.Items {
				if capability, err := catalog.ParseVersion(p.file.Of(item).Text); err == nil && capability.Compare(minimum) < 0 {
					p.report(item.Span(), Finding{
						Severity: Error,
						Message:  fmt.Sprintf("the CUDA and cuDNN of %s do not support compute capability %s", p.facts.Release, capability),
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
