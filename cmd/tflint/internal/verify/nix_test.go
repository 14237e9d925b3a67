//go:build unix

package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tflint/cmd/tflint/internal/verify/scratch"
	"tflint/rules"
)

func TestNoErrorHidesAnother(t *testing.T) {
	const archive = `
-- default.nix --
DRV {
  a = «abort "halt"|» drv "a" { };
  b = «{ }.missing|» drv "b" { };
  c = «import ./unbound.nix|» drv "c" { };
  d = «let x = x; in x|» drv "d" { };
  e = «let f = n: 1 + f n; in f 0|» drv "e" { };
  f = «builtins.trace "noise" (throw "thrown")|» drv "f" { };
  g = «import (drv "built" { })|» drv "g" { };
  z = drv "z" { };
}
-- unbound.nix --
nowhere
`
	causes := []string{"halt", "'missing' missing", "undefined variable 'nowhere'", "infinite recursion", "stack overflow", "thrown", "allow-import-from-derivation"}
	for name, setUp := range map[string]func(*project){
		"with the REPL":      func(*project) {},
		"without a REPL":     func(p *project) { p.wrapNix("", "nix-instantiate") },
		"with a REPL ailing": func(p *project) { p.wrapNix(`[ "$1" = repl ] && exit 1`, "nix-instantiate", "nix") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, rules.Migration, archive)
			setUp(p)
			report := p.want(Options{}, "a repaired", "b repaired", "c repaired", "d repaired", "e repaired", "f repaired", "g repaired", "z identical")
			for i, cause := range causes {
				if got := report.Results[i].Error; !strings.Contains(got, cause) || strings.Contains(got, "trace:") {
					t.Errorf("error of %s = %q, want %q", report.Results[i].Attr, got, cause)
				}
			}
		})
	}
}

func TestManyErrorsCostFewProcesses(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV builtins.listToAttrs (builtins.genList (n: rec { name = "p${toString n}"; value = «drv "p" { }|abort name»; }) 600)
`)
	log := filepath.Join(t.TempDir(), "log")
	p.wrapNix("echo >>'"+log+"'", "nix-instantiate", "nix")
	report, err := p.try(Options{})
	p.must(err)
	for _, r := range report.Results {
		if r.Outcome != Broken || !strings.Contains(r.Error, "'"+r.Attr+"'") {
			t.Fatalf("result = %+v", r)
		}
	}
	if runs, _ := os.ReadFile(log); len(report.Results) != 600 || len(runs) > 15 {
		t.Errorf("%d results took %d processes", len(report.Results), len(runs))
	}
}

func TestStore(t *testing.T) {
	p := newProject(t, rules.Migration, everyOutcome)
	dir := t.TempDir()
	t.Cleanup(func() { p.must(scratch.Remove(dir)) })
	relative, err := filepath.Rel(p.root, dir)
	p.must(err)
	for store, files := range map[string]string{
		dir + "/a":                 "a/nix/store",
		relative + "/b":            "b/nix/store",
		"local?root=" + dir + "/c": "c/nix/store",
		fmt.Sprintf("local?store=%[1]s/d&state=%[1]s/var&log=%[1]s/log", dir): "d",
	} {
		result := p.want(Options{Store: store, Attrs: []string{"other"}}, "other changed").Results[0]
		if _, err := os.Stat(filepath.Join(dir, files, filepath.Base(result.DrvAfter))); err != nil {
			t.Errorf("--store %s: %v", store, err)
		}
	}
	p.wantError(Options{Store: "dummy://"}, "cannot use the store dummy://")
}

func TestImportFromDerivationWhenAsked(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV drv "a" { n = import (drv "n" {
  system = builtins.currentSystem; builder = "/bin/sh"; args = [ "-c" "echo «1|2» >$out" ];
  # Else Nix starts itself as a build hook, which fails if it runs through the dynamic loader.
  preferLocalBuild = true;
}); }
`)
	dir := t.TempDir()
	t.Cleanup(func() { p.must(scratch.Remove(dir)) })
	t.Setenv("NIX_CONFIG", "sandbox = false\nsubstitute = false")
	store := fmt.Sprintf("local?store=%[1]s/store&state=%[1]s/var&log=%[1]s/log", dir)
	p.wantError(Options{Store: store}, "allow-import-from-derivation")
	p.want(Options{Store: store, AllowIFD: true}, "default.nix changed")
}

func TestWithoutNix(t *testing.T) {
	p := newProject(t, rules.Migration, everyOutcome)
	t.Setenv("PATH", t.TempDir())
	p.wantError(Options{}, "https://nixos.org/download")
}

const endless = `
-- default.nix --
{ slow = let f = n: if n == 0 then 0 else f (n - 1) + f (n - 1); in f «99|98»; }
`

func TestTimeout(t *testing.T) {
	newProject(t, rules.Migration, endless).wantError(Options{Timeout: 300 * time.Millisecond}, "timed out after 300ms")
}

func TestCancelEndsNixAndItsChildren(t *testing.T) {
	p := newProject(t, rules.Migration, endless)
	// A child of Nix holds the pipe open for as long as it lives.
	pipe := filepath.Join(t.TempDir(), "pipe")
	p.must(syscall.Mkfifo(pipe, 0o600))
	p.wrapNix(`[ "$1" = --eval ] && { sleep 600 >'`+pipe+`' & }`, "nix-instantiate")
	ctx, cancel := context.WithCancel(t.Context())
	closed := make(chan error)
	go func() {
		file, err := os.Open(pipe)
		cancel()
		if err == nil {
			_, err = io.Copy(io.Discard, file)
		}
		closed <- errors.Join(err, file.Close())
	}()
	if _, err := Run(ctx, Options{Root: p.root}, p.plan); !errors.Is(err, context.Canceled) {
		t.Fatalf("error = %v", err)
	}
	p.must(<-closed)
	p.wantNoScratch()
}
