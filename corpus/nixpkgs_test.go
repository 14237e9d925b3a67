package corpus_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

var realTree = testenv.RealTree

// nixpkgs evaluates on a real tree. Each question starts a new Nix, which sees the files as they are then.
type nixpkgs struct {
	// helpers is the expression for what nixpkgs.nix makes of the tree.
	helpers string
	// env makes <nixpkgs> that tree.
	env []string
}

func openNixpkgs(t *testing.T, dir string) nixpkgs {
	t.Helper()
	must(t, dependOn("nixpkgs.nix"))
	helpers := fmt.Sprintf("(import %q (/. + %q))", filepath.Join(testenv.Root(t), "corpus", "nixpkgs.nix"), dir)
	entry := tree{"default.nix": "{ ... }@args: " + helpers + ".nixpkgs args"}.write(t)
	n := nixpkgs{helpers, append(childEnv(), "NIX_PATH=nixpkgs="+entry)}
	if _, err := n.eval(t, entry, "pkgs.stdenv.name"); err != nil {
		version, _, _ := n.run(t, entry, "builtins.nixVersion")
		t.Fatalf("the Nix on PATH, %s, cannot evaluate %s. If it is too old for that tree, put Nix 2.26 first on PATH.\n%v",
			strings.TrimSpace(version), dir, err)
	}
	return n
}

// run evaluates expr without a store. Relative paths start at dir, and `pkgs`, `lib`, `show`
// and `withCuda`, which is pkgs with CUDA on, are in scope.
func (n nixpkgs) run(t *testing.T, dir, expr string) (stdout, stderr string, ok bool) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "nix-instantiate"),
		"--store", "dummy://", "--option", "allow-import-from-derivation", "false", "--eval", "--strict", "--json", "-")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, n.env, &out, &errs
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`let
		inherit (%s) lib show;
		pkgs = import <nixpkgs> { };
		withCuda = import <nixpkgs> { config.cudaSupport = true; };
	in %s`, n.helpers, expr))
	err := cmd.Run()
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		t.Fatalf("nix-instantiate: %v\n%s", err, &errs)
	}
	return out.String(), errs.String(), err == nil
}

// eval gives the value of expr as text, or the cause of Nix's error without the trace.
func (n nixpkgs) eval(t *testing.T, dir, expr string) (string, error) {
	t.Helper()
	stdout, stderr, ok := n.run(t, dir, "show ("+expr+")")
	if !ok {
		return "", errors.New(strings.TrimSpace(stderr[max(0, strings.LastIndex(stderr, "error:")):]))
	}
	var value string
	must(t, json.Unmarshal([]byte(stdout), &value))
	return value, nil
}

// value is eval for an expression that must evaluate.
func (n nixpkgs) value(t *testing.T, expr string) string {
	t.Helper()
	value, err := n.eval(t, scratch, expr)
	if err != nil {
		t.Fatalf("%s: %v", expr, err)
	}
	return value
}

var tracedDrv = regexp.MustCompile(`(?m)^trace: @drv=(.*)$`)

// drvPaths returns the .drv path of each of the packages that evaluates.
//
// One Nix takes them in order, so that they share their dependencies. An error that tryEval cannot
// catch ends it; the error is then that of the first package without an answer, and a new Nix takes the rest.
func (n nixpkgs) drvPaths(t *testing.T, packages []string) map[string]string {
	t.Helper()
	paths := map[string]string{}
	for len(packages) > 0 {
		_, stderr, _ := n.run(t, scratch, fmt.Sprintf(`builtins.foldl' (_: package:
			let tried = builtins.tryEval (package.drvPath or ""); in
			builtins.trace "@drv=${if tried.success then tried.value else ""}" null
		) null [ (%s) ]`, strings.Join(packages, ")\n(")))
		answers := tracedDrv.FindAllStringSubmatch(stderr, -1)
		for i, answer := range answers {
			if answer[1] != "" {
				paths[packages[i]] = answer[1]
			}
		}
		packages = packages[min(len(answers)+1, len(packages)):]
	}
	return paths
}
