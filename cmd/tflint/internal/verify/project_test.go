package verify

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tflint/cmd/tflint/internal/engine"
	"tflint/corpus/testenv"
	"tflint/rules"
)

// prelude gives each test file `drv NAME ATTRS`.
const prelude = `let drv = name: attrs: derivation ({ inherit name; system = "none"; builder = "none"; } // attrs); in `

// project is a folder of files, and a plan that turns each OLD in them into NEW.
type project struct {
	t *testing.T
	// top holds the project's root, which is its folder "project", and temp is TMPDIR.
	top, root, temp string
	plan            engine.Plan
}

// newProject writes an archive's files, named from the root, and makes that the working directory.
// In them, «OLD|NEW» marks a change, DRV stands for the prelude and ROOT for the root's path.
func newProject(t *testing.T, class rules.Class, archive string) *project {
	t.Helper()
	testenv.Program(t, "nix-instantiate")
	top, err := resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, top: top, root: filepath.Join(top, "project"), temp: t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(p.root, file.Name)
		before, after := bothSides(strings.NewReplacer("DRV ", prelude, "ROOT", p.root).Replace(string(file.Data)))
		p.must(os.MkdirAll(filepath.Dir(path), 0o755))
		p.must(os.WriteFile(path, []byte(before), 0o444))
		if before != after {
			fixed := map[*rules.Rule]int{{Class: class}: 1}
			p.plan.Units = append(p.plan.Units, engine.Unit{{Path: path, Before: before, After: after, Fixed: fixed}})
		}
	}
	t.Chdir(p.root)
	t.Setenv("TMPDIR", p.temp)
	// Tests keep out of the machine's store. To find that a daemon is not there takes a start of Nix.
	t.Setenv("NIX_REMOTE", "")
	if _, err := os.Stat(cmp.Or(os.Getenv("NIX_STORE_DIR"), "/nix/store")); err == nil {
		t.Setenv("NIX_REMOTE", "unix://"+filepath.Join(top, "no-daemon"))
	}
	return p
}

func bothSides(text string) (before, after string) {
	for {
		same, rest, found := strings.Cut(text, "«")
		if !found {
			return before + same, after + same
		}
		change, rest, _ := strings.Cut(rest, "»")
		old, fresh, _ := strings.Cut(change, "|")
		before, after, text = before+same+old, after+same+fresh, rest
	}
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// try verifies the plan, and checks that the user's files are as they were and ours are gone.
func (p *project) try(opts Options) (Report, error) {
	p.t.Helper()
	opts.Root = p.root
	files := p.snapshot()
	report, err := Run(p.t.Context(), opts, p.plan)
	if !maps.Equal(files, p.snapshot()) {
		p.t.Error("the user's files changed")
	}
	p.wantNoScratch()
	return report, err
}

func (p *project) wantNoScratch() {
	p.t.Helper()
	if left, _ := os.ReadDir(p.temp); len(left) > 0 {
		p.t.Errorf("scratch files remain: %v", left)
	}
}

// want verifies the plan and checks the results, each as "attr outcome", with " self" after a self-hash.
func (p *project) want(opts Options, results ...string) Report {
	p.t.Helper()
	report, err := p.try(opts)
	p.must(err)
	var got []string
	for _, r := range report.Results {
		line := r.Attr + " " + string(r.Outcome)
		if r.SelfHash {
			line += " self"
		}
		got = append(got, line)
	}
	if got, want := strings.Join(got, "\n"), strings.Join(results, "\n"); got != want {
		p.t.Fatalf("results:\n%s\nwant:\n%s\nreport:\n%s", got, want, textOf(p.t, report))
	}
	return report
}

func (p *project) wantError(opts Options, part string) {
	p.t.Helper()
	if _, err := p.try(opts); err == nil || !strings.Contains(err.Error(), part) {
		p.t.Errorf("error = %v, want one with %q", err, part)
	}
}

func (p *project) snapshot() map[string]string {
	files := map[string]string{}
	p.must(filepath.WalkDir(p.top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		files[path] = info.ModTime().String() + info.Mode().String() + string(content)
		return err
	}))
	return files
}

func (p *project) git(args ...string) {
	p.t.Helper()
	args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)
	if out, err := exec.Command(testenv.Program(p.t, "git"), args...).CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// wrapNix puts shell scripts first on PATH in place of the named Nix programs. They run body and
// then the real program.
func (p *project) wrapNix(body string, programs ...string) {
	dir := p.t.TempDir()
	for _, program := range programs {
		script := "#!/bin/sh\n" + body + "\nexec '" + testenv.Program(p.t, program) + "' \"$@\"\n"
		p.must(os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755))
	}
	p.t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func textOf(t *testing.T, report Report) string {
	t.Helper()
	var text strings.Builder
	if err := report.WriteText(&text, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func wantText(t *testing.T, report Report, want string) {
	t.Helper()
	if got := textOf(t, report); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("text:\n%s\nwant:%s", got, want)
	}
}
