package rules

import (
	"fmt"
	"slices"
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
	Explanation: "No rewrite makes an old TensorFlow build with a new CUDA. A version serves a tested one if it is of the\n" +
		"same major and at least as new. This finds a TensorFlow whose tested CUDA, cuDNN or Bazel nothing\n" +
		"on the target serves, and one that gets a CUDA or cuDNN which does not, be it the default, a pin or\n" +
		"a caller's. It also finds nixpkgs' TensorFlow on a Python for which it has no wheel; compute\n" +
		"capabilities, in a TensorFlow or in nixpkgs' `config`, that the CUDA or cuDNN refuses;\n" +
		"`TF_CUDA_PATHS` where the build fetches its own CUDA (2.18 on); `libnvToolsExt` from CUDA 12.9 on;\n" +
		"and two CUDA versions in one derivation.\n\n" +
		"There is no fix. The finding says what works: the package set that fits, the last nixpkgs that had\n" +
		"the tested versions, or the oldest TensorFlow that suits the target. Other fixes go ahead.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  pname = \"libtensorflow\";\n  version = \"1.15.0\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After:   "{ stdenv, cudaPackages_12 }:\nstdenv.mkDerivation {\n  pname = \"libtensorflow\";\n  version = \"2.20.0\";\n  buildInputs = [ cudaPackages_12.cudnn ];\n}\n",
	},
	check: checkVersions,
}

// checkVersions reports, and never rewrites,
//
//	pname = "tensorflow"; version = "1.15.0";             if it does not get what that was tested with
//	python3Packages.tensorflow                            if there is no wheel for that Python
//	TF_CUDA_PATHS = …;                                    from TensorFlow 2.18 on
//	cudaCapabilities = [ "3.5" ];                         if the CUDA or cuDNN refuses it
//	"${cuda_nvtx}/lib/libnvToolsExt.so"                   if its CUDA has dropped the file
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
			if tested, ok := catalog.TestedWith(version); ok && isOnOffer(p, d, tested, at) {
				checkSupplied(p, d, tested, at)
			}
			checkHermetic(p, d, version)
			checkCapabilities(p, p.code.CapabilitiesOf(d), done)
		}
	}
	for _, configured := range p.code.ConfiguredCapabilities() {
		checkCapabilities(p, configured, done)
	}
	checkWheels(p)
	checkDroppedFiles(p)
}

// isOnOffer reports whether the target can serve a tested build at all, and if not makes that a finding.
func isOnOffer(p *pass, d *derivation.Derivation, tested catalog.Tested, at nixparse.Node) bool {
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
		if tool.name == "CUDA" && p.facts.HasDropped(tool.version) {
			lastSeen = append(lastSeen, catalog.LegacyCUDA)
		}
	}
	if len(lacked) == 0 {
		return true
	}
	advice := "no TensorFlow that was tested suits the target"
	if oldest, ok := p.facts.OldestTensorFlow(fromSource); ok {
		advice = fmt.Sprintf("the oldest TensorFlow that suits the target is %s", oldest)
	}
	p.report(at.Span(), Finding{
		Severity: Error,
		Fatal:    true,
		Message: fmt.Sprintf("TensorFlow %s was tested with CUDA %s, cuDNN %s and Bazel %s; nixpkgs %s lacks %s",
			tested.TensorFlow, tested.CUDA, tested.CuDNN, tested.Bazel, release, strings.Join(lacked, ", ")),
		Help: strings.Join(append(lastSeen, advice), "; "),
	})
	return false
}

// checkSupplied judges the versions that a derivation gets. An older one of the tested major version may well work.
func checkSupplied(p *pass, d *derivation.Derivation, tested catalog.Tested, at nixparse.Node) {
	var finding Finding
	for _, supply := range p.code.SuppliesIn(d.Parts()...) {
		name, got, want := "CUDA", supply.CUDA, tested.CUDA
		if got.Serves(want) && supply.IsCuDNN && !supply.CuDNN.IsZero() {
			name, got, want = "cuDNN", supply.CuDNN, tested.CuDNN
		}
		if got.Serves(want) || finding.Severity == Error {
			continue
		}
		finding.Severity = errorIf(got.Major != want.Major && !supply.Unseen)
		finding.Message = fmt.Sprintf("TensorFlow %s was tested with %s %s, but gets %s on %s", tested.TensorFlow, name, want, got, p.facts.Release)
		if supply.Unseen {
			finding.Message += ", unless code that is not in view passes another"
		}
	}
	if finding.Message == "" {
		return
	}
	cudnn, _ := p.facts.CuDNN.NewestWhere(func(cudnn catalog.Version) bool { return cudnn.Serves(tested.CuDNN) })
	set, _ := p.facts.SetWhere(func(cuda catalog.Version) bool { return cuda.Serves(tested.CUDA) })
	finding.Help = fmt.Sprintf("take the CUDA packages from `%s`, or have the caller pass that as `cudaPackages`", set)
	if cudnn != p.facts.CuDNN.Default {
		finding.Help += fmt.Sprintf("; its cuDNN %d is `cudnn_%[1]d_%d`", cudnn.Major, cudnn.Minor)
	}
	p.report(at.Span(), finding)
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

// checkCapabilities judges each capability once. What only cuDNN refuses is a warning where the code may do without that.
func checkCapabilities(p *pass, asked derivation.Capabilities, done map[nixparse.Node]bool) {
	takesCuDNN := slices.ContainsFunc(asked.Supplies, func(supply derivation.Supply) bool { return supply.IsCuDNN })
	for _, item := range asked.Items {
		// As in 9.0a, a letter chooses a set of features.
		capability, err := catalog.ParseVersion(strings.TrimRight(p.file.Of(item).Text, "af"))
		if err != nil || !capability.HasMinor {
			continue
		}
		for _, supply := range asked.Supplies {
			if takesCuDNN && !supply.IsCuDNN {
				supply.CuDNN = catalog.Version{}
			}
			if finding, ok := refusal(p, capability, supply, asked.NeedsCuDNN); ok && !done[item] {
				done[item], finding.about = true, asked.About
				p.report(item.Span(), finding)
			}
		}
	}
}

func refusal(p *pass, capability catalog.Version, supply derivation.Supply, needsCuDNN bool) (Finding, bool) {
	supports := func(cuda catalog.Version) bool { return catalog.SupportsCapability(cuda, capability) }
	lowest := catalog.MinimumCapability(catalog.Version{}, supply.CuDNN)
	byCUDA, byCuDNN := !supports(supply.CUDA), capability.Compare(lowest) < 0
	var refusers, advice []string
	if byCUDA {
		refusers, advice = []string{"CUDA " + supply.CUDA.String()}, []string{"no CUDA of " + p.facts.Release.String() + " supports it"}
		if set, ok := p.facts.SetWhere(supports); ok {
			advice[0] = "the CUDA of `" + set + "` supports it"
		}
	}
	if byCuDNN {
		refusers = append(refusers, "cuDNN "+supply.CuDNN.String())
		advice = append(advice, fmt.Sprintf("whatever uses this cuDNN needs %s or higher", lowest))
		if last, ok := catalog.LastWithCuDNNFor(capability); ok && last < p.facts.Release {
			advice = append(advice, fmt.Sprintf("the last nixpkgs with a cuDNN for it is %s", last))
		}
	}
	return Finding{
		Severity: errorIf(byCUDA || needsCuDNN),
		Message:  fmt.Sprintf("compute capability %s is refused by %s on %s", capability, strings.Join(refusers, " and "), p.facts.Release),
		Help:     strings.Join(advice, "; "),
	}, byCUDA || byCuDNN
}

func checkWheels(p *pass) {
	for _, use := range p.code.MissingWheels() {
		finding := Finding{
			about:    use.About,
			Severity: Error,
			Message:  fmt.Sprintf("the TensorFlow of %s %s", p.facts.Release, use.Refusal),
			Help:     "it works with no Python of the target",
		}
		works := func(python catalog.Version) bool { return p.facts.TensorFlowRefusal(use.Name, python) == "" }
		if python, ok := p.facts.Python.NewestWhere(works); ok {
			finding.Help = fmt.Sprintf("use `%[1]s` or `%[1]sPackages`, the newest that it works with", python.Interpreter())
		}
		p.report(use.Span(), finding)
	}
}

func checkDroppedFiles(p *pass) {
	for _, pkg := range p.code.Packages() {
		path := usage.Of(p.file, pkg.Expr).Path
		dropped, ok := catalog.DroppedPath(path)
		if !ok {
			continue
		}
		for _, supply := range p.code.SuppliesOf(pkg) {
			if supply.CUDA.Compare(dropped.From) >= 0 {
				p.report(pkg.Span(), Finding{
					about:    p.code.AboutPackage(pkg.Expr),
					Severity: errorIf(!supply.Unseen),
					Message:  fmt.Sprintf("this gets CUDA %s, and from %s on there is no `%s`", supply.CUDA, dropped.From, path),
					Help:     dropped.Advice,
				})
				break
			}
		}
	}
}
