package verify

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"tflint/cmd/tflint/internal/verify/drvdiff"
	"tflint/rules"
)

const everyOutcome = `
-- default.nix --
DRV {
  same = drv "same" { n = «1 + 1|2»; };
  other = drv "other" { n = «1|2»; };
  mended = drv "mended" { n = «{ }.lib|1»; };
  lost = drv "lost" { n = «1|abort "gone"»; };
  hopeless = throw "never";
  helper = x: x;
  nested = { inner = drv "inner" { }; };
}
`

func TestEveryOutcome(t *testing.T) {
	p := newProject(t, rules.Migration, everyOutcome)
	var done, total int
	report := p.want(Options{Progress: func(d, n int) { done, total = d, n }},
		"hopeless failing", "lost broken", "mended repaired", "other changed", "same identical")
	if report.Passed() || done != total || total == 0 {
		t.Errorf("passed = %v, progress ended at %d of %d", report.Passed(), done, total)
	}
	if got := report.Results[2].Error; !strings.HasPrefix(got, "attribute 'lib' missing\nat "+p.root+"/default.nix:4:") {
		t.Errorf("the error does not name the user's file: %s", got)
	}
	report.Results[2].Error = "attribute 'lib' missing"
	wantText(t, report, `
identical same
failing   hopeless
  error: never
repaired  mended
  was: attribute 'lib' missing
changed   other
  other
    n: 1 -> 2
broken    lost
  error: evaluation aborted with the following error message: 'gone'

5 attributes: 1 identical, 1 changed, 1 repaired, 1 broken, 1 failing.
Failed: the fixes break 1 attribute.
`)
}

func TestVerdict(t *testing.T) {
	p := newProject(t, rules.Equivalent, everyOutcome)
	report := p.want(Options{Attrs: []string{"same", "mended", "other"}}, "same identical", "mended repaired", "other changed")
	wantFailures(t, report, "the fixes should be equivalent, but they change 1 attribute")
	migration := report
	migration.EquivalentOnly = false
	wantFailures(t, migration)
	report.Results = report.Results[:2]
	wantFailures(t, report)
	wantFailures(t, p.want(Options{Attrs: []string{"hopeless"}}, "hopeless failing"), "you named hopeless, which gives no derivation")
}

func TestHashingOwnExpression(t *testing.T) {
	p := newProject(t, rules.Equivalent, `
-- default.nix --
DRV rec {
  digest = drv "digest" { sum = builtins.hashFile "sha256" ./pkg/default.nix; };
  embedded = drv "embedded" { text = "a" + builtins.readFile ./pkg/default.nix; };
  folder = drv "folder" { src = ./pkg; };
  path = drv "path" { at = toString ./pkg; n = import ./pkg; base = baseNameOf ./.; };
  script = drv "script" { args = [ (builtins.toFile "run" "cd ${./pkg}") ]; };
  structured = drv "structured" { __structuredAttrs = true; inputs = [ folder ]; };
  user = drv "user" { a = drv "source" { src = ./pkg; }; b = drv "source" { src = ./pkg/default.nix; }; };
}
-- pkg/default.nix --
«1 + 1|2»
`)
	report := p.want(Options{}, "digest changed self", "embedded changed self", "folder changed self", "path identical",
		"script changed self", "structured changed self", "user changed self")
	if !report.Passed() {
		t.Error("an equivalent run must pass")
	}
}

// None of these may pass for a package that only hashes its own expression.
func TestChangesThatHideBehindHashes(t *testing.T) {
	p := newProject(t, rules.Equivalent, `
-- default.nix --
DRV let
  a = drv "source" { n = 1; };
  b = drv "source" { n = 2; };
  split = drv "split" { outputs = [ "out" "dev" ]; };
in {
  both = drv "both" { src = ./.; n = «1|2»; };
  chosen = split.«out|dev»;
  context = drv "context" { x = builtins.substring 0 0 split.«out|dev»; };
  filtered = drv "filtered" { src = builtins.filterSource (_: _: «true|false») ./data; };
  literal = drv "literal" { x = "/nix/store/«00000000000000000000000000000000|11111111111111111111111111111111»-x"; };
  namesake = drv "namesake" { src = «./data/x|./x»; };
  space = drv "space" { x = "a «| »b"; };
  swapped = drv "swapped" { x = «a|b»; y = «b|a»; };
  text = drv "text" { x = builtins.toFile "x" "«a|b»"; };
  typed = drv "typed" { __structuredAttrs = true; x = «1|"1"»; };
  unset = drv "unset" { «x = "";|» };
}
-- data/x --
one
-- x --
two
`)
	var results []string
	for name := range strings.FieldsSeq("both chosen context filtered literal namesake space swapped text typed unset") {
		results = append(results, name+" changed")
	}
	p.want(Options{}, results...)
}

func TestDescendsToWhatDiffers(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV let
  cudnn = drv "cudnn-9.13" { };
  merged = drv "cudnn-merged" { paths = [ cudnn ]; };
  shared = { TF_CUDA_PATHS = "${drv "cuda" { }},${«cudnn|merged»}"; };
  deps = drv "deps" (shared // { outputHashAlgo = "sha256"; outputHash = "0000000000000000000000000000000000000000000000000000"; });
  build = drv "build" (shared // { inherit deps; });
in rec {
  app = drv "app" { inherit wheel; };
  modern = drv "modern" {
    __structuredAttrs = true;
    env.CUDNN = «cudnn|merged»;
    flags = [ "-a" «"-b"|» "-c" «|"-d"» ];
  };
  wheel = drv "wheel" { src = build; };
}
`)
	report := p.want(Options{}, "app changed", "modern changed", "wheel changed")
	wantText(t, report, `
changed   app
  build
    TF_CUDA_PATHS: cudnn-9.13 -> cudnn-merged
    inputs:
      - cudnn-9.13
      + cudnn-merged
  deps (fixed output; its hash is unchanged)
    TF_CUDA_PATHS, inputs: as above
changed   modern
  modern
    env.CUDNN: cudnn-9.13 -> cudnn-merged
    flags:
      - -b
      + -d
    inputs:
      - cudnn-9.13
      + cudnn-merged
changed   wheel
  through build, deps, shown above

3 attributes: 3 changed.
Passed: the fixes break nothing that was evaluated.
`)
}

func TestNoControlCharacterIsPrinted(t *testing.T) {
	const nasty = "\x1b]0;title\a\u009b\u202e\x7f\r\xff"
	before, after := "a", "b"+nasty
	report := Report{ChangedFiles: 2, Unread: []string{nasty}, Results: []Result{
		{Attr: nasty, Outcome: Broken, Error: nasty + "\n" + nasty},
		{Attr: "x", Outcome: Changed, Causes: []*drvdiff.Cause{{
			Name: nasty, InputsAdded: []string{nasty}, Variables: []drvdiff.Variable{{Name: nasty, Before: &before, After: &after}},
		}}},
	}}
	var object strings.Builder
	if err := report.WriteJSON(&object); err != nil {
		t.Fatal(err)
	}
	if printed := textOf(t, report) + object.String(); strings.ContainsAny(printed, "\x1b\a\u009b\u202e\x7f\r") || !utf8.ValidString(printed) {
		t.Errorf("printed %q", printed)
	}
	var decoded Report
	if err := json.Unmarshal([]byte(object.String()), &decoded); err != nil || decoded.Results[0].Attr != strings.ToValidUTF8(nasty, "\ufffd") {
		t.Errorf("the JSON does not give the name back: %v\n%s", err, &object)
	}
}
