package verify

import (
	"slices"
	"strings"
	"testing"

	"tflint/rules"
)

// wantFailures checks the reasons for which a report fails. With none it must pass.
func wantFailures(t *testing.T, report Report, reasons ...string) {
	t.Helper()
	if got := report.failures(); !slices.Equal(got, reasons) || report.Passed() != (len(reasons) == 0) {
		t.Errorf("failures = %q, want %q\n%s", got, reasons, textOf(t, report))
	}
}

func wantSaid(t *testing.T, report Report, part string) {
	t.Helper()
	if text := textOf(t, report); !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
		t.Errorf("the text lacks %q:\n%s", part, text)
	}
}

const provesNothing = "no attribute that evaluates reads a fixed file, so nothing is proven"

func TestOnlyWhatEvaluatesProves(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV rec {
  doomed = builtins.seq shared (import ./alone.nix { }).missing;
  glance = drv "glance" { n = builtins.attrNames (builtins.functionArgs (import ./alone.nix)); };
  shared = drv "shared" { n = import ./shared.nix; };
}
-- alone.nix --
{ n ? 0 }: { n = «1|2»; }
-- shared.nix --
«1|2»
`)
	// Nix reads shared.nix for the attribute that fails, and not again.
	report := p.want(Options{}, "doomed failing", "glance identical", "shared changed")
	wantFailures(t, report)
	if !slices.Equal(report.Unread, []string{"alone.nix"}) {
		t.Errorf("unread = %q", report.Unread)
	}
	report.opts.Strict = true
	wantFailures(t, report, "nothing is proven of 1 fixed file (--strict)")
	wantFailures(t, p.want(Options{Attrs: []string{"doomed", "glance"}}, "doomed failing", "glance identical"),
		"you named doomed, which gives no derivation", provesNothing)
}

func TestWrongCalls(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV { n ? 1, ... }: { a = drv "a" { n = «1|2»; }; inner = { deep }: drv "inner" { inherit deep; }; }
`)
	p.wantError(Options{Attrs: []string{"a", "typo"}}, "there is no attribute typo")
	p.wantError(Options{Attrs: []string{"a.b.c"}}, "there is no attribute a.b.c: attribute 'b' missing")
	p.wantError(Options{Args: []Arg{{"n", "2"}}, ArgStrs: []Arg{{"deep", "x"}}}, "takes no argument deep")
	p.want(Options{Attrs: []string{"inner"}, ArgStrs: []Arg{{"deep", "x"}}}, "inner identical")
}

func TestErrorsThatThePatchBrought(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV {
  fine = drv "fine" { n = import ./fine.nix; };
  hidden = import ./hidden.nix { };
  missing = import ./missing.nix { };
  moved = import ./moved.nix { cudnn = 1; };
  picked = import ./picked.nix;
  same = import ./same.nix { };
  stopped = import ./stopped.nix;
  unbound = import ./unbound.nix;
  unexpected = import ./unexpected.nix { old = 1; };
}
-- fine.nix --
«1|2»
-- hidden.nix --
{ «cudnn, |»elsewhere }: 1
-- missing.nix --
{ «|extra» }: throw "old"
-- moved.nix --
{ «cudnn|set ? { }» }: let a = 1; b = 2; «|inherit (set) cudnn;» in throw "old"
-- picked.nix --
«throw "old"|{ }.cuda_cudart»
-- same.nix --
{ always }: «1|always»
-- stopped.nix --
«throw "old"|abort "callPackageWith: Function called without required argument \"added\" at x"»
-- unbound.nix --
«throw "old"|nowhere»
-- unexpected.nix --
{ «old|» }: throw "old"
`)
	report, err := p.try(Options{})
	p.must(err)
	var brought []string
	for _, r := range report.Results {
		if r.NewError {
			brought = append(brought, r.Attr)
		}
	}
	if want := []string{"missing", "moved", "picked", "stopped", "unbound", "unexpected"}; !slices.Equal(brought, want) {
		t.Errorf("new errors in %q, want %q", brought, want)
	}
	wantFailures(t, report, "the fixes bring a new error to 6 attributes that failed before")
}

func TestCUDAIsTriedBothWays(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- flag.nix --
{ cudaSupport ? false }: { a = import ./pkg.nix { inherit cudaSupport; }; plain = (import ./pkg.nix { }).plain; }
-- config.nix --
{ config ? { cudaSupport = true; } }: { a = import ./pkg.nix { inherit (config) cudaSupport; }; }
-- neither.nix --
{ a = import ./pkg.nix { }; b = import ./other.nix; }
-- other.nix --
DRV drv "other" { n = «1|2»; }
-- pkg.nix --
DRV { cudaSupport ? false«|, getLib ? x: x.lib» }:
let cudnn = drv "cudnn-9" { outputs = [ "out" "lib" ]; }; in
drv "a" { x = if cudaSupport then «cudnn|getLib cudnn» else ""; } // { plain = drv "plain" { }; }
`)
	wantFailures(t, p.want(Options{File: "flag.nix"}, "a identical", "plain identical", "a (cudaSupport = true) changed"))
	p.want(Options{File: "config.nix"}, "a changed", "a (cudaSupport = false) identical")

	report := p.want(Options{File: "flag.nix", Attrs: []string{"a"}, Args: []Arg{{"cudaSupport", "false"}}}, "a identical")
	wantSaid(t, report, "pkg.nix was not evaluated: CUDA was off")
	wantSaid(t, report, "config.cudaSupport = true")
	// Another file's change is no proof of this one's.
	wantFailures(t, p.want(Options{File: "neither.nix", Strict: true}, "a identical", "b changed"), "nothing is proven of 1 fixed file (--strict)")
}

func TestAMigrationThatNothingReaches(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV { cudaSupport ? false }: {
  a = drv "a" {
    n = «{ }.lib|toString 1»;
    x = if cudaSupport then «throw "old"|abort cudaSupport» else "";
  };
}
`)
	p.plan.Units[0][0].Fixed[&rules.Rule{Class: rules.Equivalent}] = 1
	report := p.want(Options{}, "a repaired", "a (cudaSupport = true) failing")
	wantFailures(t, report, "nothing is proven: no migration was evaluated, and there is no derivation for 1 attribute")
	wantSaid(t, report, "An attribute that fails may be the one that uses it. Failed")
}

func TestCUDAMustNotComeIntoABuildWithoutIt(t *testing.T) {
	report := newProject(t, rules.Migration, `
-- default.nix --
DRV let cudnn = drv "cuda12.9-cudnn-9.1" { }; nccl = drv "nccl-2.1-cuda-11.8" { }; in rec {
  both = drv "both" { inherit cpu gpu; };
  cpu = drv "cpu" { x = «""|drv "merged" { inherit cudnn; }»; };
  gpu = drv "gpu" { x = [ nccl «|cudnn» ]; };
}
`).want(Options{}, "both changed", "cpu changed", "gpu changed")
	wantFailures(t, report, "the fixes bring CUDA into a build without it, in 2 attributes")
	wantSaid(t, report, "took no CUDA package now takes cuda12.9-cudnn-9.1")
}

// Lix logs the files that it evaluates only when debugging.
func TestProofNeedsNoLog(t *testing.T) {
	p := newProject(t, rules.Migration, "-- default.nix --\nDRV drv \"a\" { n = «1|2»; }\n-- unused.nix --\n«1|2»")
	p.wrapNix(`for arg; do shift; [ "$arg" = --verbose ] || set -- "$@" "$arg"; done`, "nix-instantiate", "nix")
	report := p.want(Options{}, "default.nix changed")
	wantFailures(t, report)
	if !slices.Equal(report.Unread, []string{"unused.nix"}) {
		t.Errorf("unread = %q", report.Unread)
	}
}
