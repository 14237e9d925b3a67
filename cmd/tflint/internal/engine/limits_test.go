package engine

import (
	"errors"
	"flag"
	"os"
	"strings"
	"syscall"
	"testing"

	"tflint/nixparse"
)

// wantOneFailure checks and fixes a job whose first file must fail, and whose second is libPackage.
func wantOneFailure(t *testing.T, job *Job, cause string) {
	t.Helper()
	result, plan := mustCheck(t, job), mustFix(t, job)
	for _, failures := range [][]Failure{result.Failures, plan.Failures} {
		if len(failures) != 1 || failures[0].Path != job.Files[0] || !strings.Contains(failures[0].Err.Error(), cause) {
			t.Errorf("got the failures %v, want one that says %q", failures, cause)
		}
	}
	if len(result.Reports) != 1 || len(plan.Units) != 1 || plan.Units[0][0].Path != job.Files[1] {
		t.Errorf("the other file got %d reports and %d changes, want one of each", len(result.Reports), len(plan.Units))
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for cause, spoil := range map[string]func(path string) error{
		"128 MiB":            func(path string) error { return os.Truncate(path, nixparse.MaxSize+1) },
		"no such file":       os.Remove,
		"not a regular file": func(path string) error { return errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o600)) },
	} {
		t.Run(cause, func(t *testing.T) {
			job := tree{"a.nix": "", "b.nix": numbered(libPackage, 0)}.onDisk(t)
			if err := spoil(job.Files[0]); err != nil {
				t.Fatal(err)
			}
			wantOneFailure(t, job, cause)
		})
	}
}

func TestNestingPastTheLimit(t *testing.T) {
	deep := expand("«[»«]»", nixparse.MaxDepth+1)
	wantOneFailure(t, tree{"a.nix": deep, "b.nix": numbered(libPackage, 0)}.job(), "10000 levels")
}

// wantAllFixed requires findings, and fixes for all of them.
func wantAllFixed(t *testing.T, files tree) {
	t.Helper()
	plan := mustFix(t, files.job())
	if len(plan.Units) == 0 || len(plan.Left) > 0 || len(plan.Failures) > 0 {
		t.Errorf("got %d units, %d files with findings left, the reasons %.300q and the failures %.300v",
			len(plan.Units), len(plan.Left), reasons(plan), plan.Failures)
	}
}

func TestNestingUpToTheLimit(t *testing.T) {
	for _, nest := range []string{
		"«(»§«)»", "«[»§«]»", "«x: »§", "«let a = 1; in »§", "«with a; »§", "«if a then 1 else »§", "«{ a = »§«; }»", "«assert a; »§",
	} {
		t.Run(nest, func(t *testing.T) {
			t.Parallel()
			body := strings.Replace(nest, "§", `[ stdenv.lib "${cudnn}/include" cudaPackages.cudaVersion ]`, 1)
			wantAllFixed(t, oneFile("{ stdenv, cudnn, cudaPackages, a }: "+body).tree(nixparse.MaxDepth-10))
		})
	}
}

func TestWaysUpToTheLimit(t *testing.T) {
	for _, c := range []struct{ links, otherPackages, reports int }{{1900, 0, 1}, {2100, 0, 0}, {90, 2000, 1}, {110, 2000, 0}} {
		files := oneFile("{ stdenv, cudaPackages }: let a0 = [ cudaPackages.libcublas ]; «a<j> = a<i>; »in " +
			`stdenv.mkDerivation { name = "p"; strictDeps = true; nativeBuildInputs = a<i>; buildInputs = [` +
			repeat(c.otherPackages, " cudaPackages.libcufft") + " ]; }").tree(c.links)
		if result := mustCheck(t, files.job()); len(result.Reports) != c.reports || len(result.Failures) > 0 {
			t.Errorf("%+v: got %d reports and the failures %v", c, len(result.Reports), result.Failures)
		}
	}
}

func TestAWayPastTheLimitProvesNothing(t *testing.T) {
	files := oneFile("{ stdenv, cudaPackages }: let a0 = [ cudaPackages.libcublas ]; «a<j> = a<i>; »in " +
		`stdenv.mkDerivation { name = "p"; strictDeps = true; nativeBuildInputs = [ cudaPackages.libcublas ]; buildInputs = a<i>; }`)
	if result := mustCheck(t, files.tree(2100).job()); len(result.Reports) > 0 {
		t.Errorf("a library that is among the buildInputs too is reported: %v", result.Reports[0].Findings)
	}
}

// The stated length, two million, takes about a minute.
var chainLength = flag.Int("chain", 3*nixparse.MaxDepth, "the length of the chains in TestLongChains")

func TestLongChains(t *testing.T) {
	for name, chain := range map[string]shape{
		"sum":                 oneFile("{ stdenv }: stdenv.lib.a« + 1»"),
		"lists":               oneFile("{ stdenv }: stdenv.lib.a« ++ [ ]»"),
		"findings":            oneFile("{ stdenv }: [ ]« ++ stdenv.lib»"),
		"packages":            oneFile("{ cudnn }: [ ]« ++ cudnn»"),
		"path into a package": oneFile(`{ cudnn }: cudnn + "/lib"« + ""»`),
		"path of a file":      {"a.nix": `./b« + "/c"»`, "b/default.nix": libPackage},
	} {
		t.Run(name, func(t *testing.T) { wantAllFixed(t, chain.tree(*chainLength)) })
	}
}

// Each of these would go round for ever, or fork at every step, if nothing stopped it.
func TestCyclesAndForks(t *testing.T) {
	const uses = " f = { stdenv }: stdenv.lib; in [ stdenv.lib (symlinkJoin { paths = a0; }) (stdenv.mkDerivation s0) (f s0) ]"
	const head = "{ stdenv, symlinkJoin, cudatoolkit }: let "
	for name, s := range map[string]shape{
		"aliases":   oneFile("{ stdenv, cudnn }: let a = b; b = a; c = c.override c; in [ a.lib a.cudnn c stdenv.lib (with a; lib) ]"),
		"defaults":  oneFile("{ stdenv, a ? b, b ? a, lib ? lib }: [ a.lib stdenv.lib ]"),
		"merges":    oneFile(head + "a0 = [ cudatoolkit ]« ++ a0»; s0 = { }« // s0»;" + uses),
		"doublings": oneFile(head + "«a<i> = a<j> ++ a<j> ++ a<j>; s<i> = s<j> // s<j> // s<j>; »a<i> = [ cudatoolkit ]; s<i> = { };" + uses),
		"recursion": oneFile("{ stdenv, cudnn }: let f = { stdenv, cudnn }: stdenv.lib cudnn; g = a: [ (f a) «(g a) »]; in g { inherit stdenv cudnn; }"),
		"self":      oneFile("{ stdenv, cudnn }@args: [ stdenv.lib cudnn (import ./. args) ]"),
		"imports":   {"a.nix": "import ./b.nix", "b.nix": "import ./a.nix", "c.nix": "{ stdenv }@args: stdenv.lib (import ./a.nix args)"},
		"mutual hand-offs": {
			"a.nix": "{ stdenv, cudnn }@args: [ stdenv.lib cudnn (import ./b.nix args) ]",
			"b.nix": "{ stdenv, cudnn }@args: [ stdenv.lib cudnn (import ./a.nix args) ]",
		},
		"callers": {"p<i>.nix": "{ stdenv }: [ stdenv.lib (import ./p<j>.nix { inherit stdenv; }) ]"},
		"hand-offs from an unknown caller": {
			"top.nix":  "f: f (import ./p0.nix)",
			"p<i>.nix": "{ stdenv }@args: import ./p<j>.nix args",
			"p40.nix":  "{ stdenv }: stdenv.lib",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := s.tree(40)
			if len(mustCheck(t, files.job()).Reports) == 0 {
				t.Error("nothing is found")
			}
			if err := brokenPromise(t, files, targets[0]); err != nil {
				t.Error(err)
			}
		})
	}
}

// A vast file's text is not kept between the phases, and it must be a caller like any other.
func TestVastCaller(t *testing.T) {
	padding := "# " + strings.Repeat("-", vastSource) + "\n"
	job := tree{"a.nix": padding + "{ stdenv }: import ./b.nix { inherit stdenv; }", "b.nix": "{ stdenv }: stdenv.lib"}.onDisk(t)
	plan := mustFix(t, job)
	if len(plan.Units) != 1 || len(plan.Units[0]) != 2 {
		t.Fatalf("got %d units and the reasons %q, want one unit of two files", len(plan.Units), reasons(plan))
	}
	caller := plan.Units[0][0]
	if !strings.HasPrefix(caller.Before, padding) || caller.After != padding+"{ stdenv, lib }: import ./b.nix { inherit stdenv lib; }" {
		t.Errorf("the caller went from %d bytes to %q", len(caller.Before), strings.TrimPrefix(caller.After, padding))
	}
}
