package walk

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

func runGit(t *testing.T, args ...string) string {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	out, err := exec.Command(testenv.Program(t, "git"), append(identity, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestIgnoreRulesFromAnyFolder(t *testing.T) {
	tree(t, ".gitignore=*.gen.nix\n/pkgs/top.nix\nbuild/\n", "pkgs/.gitignore=!keep.gen.nix\n",
		"pkgs/a.nix", "pkgs/top.nix", "pkgs/a.gen.nix", "pkgs/keep.gen.nix", "pkgs/info.nix", "pkgs/global.nix",
		"pkgs/build/b.nix", "pkgs/build/.gitignore=c.nix", "pkgs/build/c.nix", "pkgs/build/tracked.nix",
		"pkgs/nested/n.gen.nix", ".home/.config/git/ignore=global.nix", ".home/mine=a.nix")
	runGit(t, "init", "-q")
	runGit(t, "init", "-q", "pkgs/nested")
	runGit(t, "add", "-f", "pkgs/build/tracked.nix")
	add(t, ".git/info/exclude=info.nix")
	t.Chdir("pkgs")
	wantFound(t, ".", "a.nix build/tracked.nix keep.gen.nix nested/n.gen.nix")
	wantFound(t, "build top.nix", "build/b.nix build/tracked.nix top.nix")

	runGit(t, "config", "core.excludesFile", "~/mine")
	wantFound(t, ".", "build/tracked.nix global.nix keep.gen.nix nested/n.gen.nix")

	t.Setenv("PATH", "")
	wantFound(t, ".", "a.nix keep.gen.nix nested/n.gen.nix")
}

func TestLinkedWorkTree(t *testing.T) {
	root := tree(t, "main/tracked.nix")
	runGit(t, "init", "-q", "main")
	runGit(t, "-C", "main", "add", ".")
	runGit(t, "-C", "main", "commit", "-qm", "Start")
	runGit(t, "-C", "main", "worktree", "add", "-q", "../linked")
	add(t, "main/.git/info/exclude=tracked.nix\nscratch.nix", "linked/scratch.nix", "linked/new.nix")
	t.Setenv("GIT_INDEX_FILE", root+"/index-of-a-hook")
	wantFound(t, "linked", "linked/new.nix linked/tracked.nix")
}

func TestIgnoreFilesOutsideGit(t *testing.T) {
	tree(t, ".gitignore=a.nix", "flake/flake.nix", "flake/.gitignore=b.nix", "flake/sub/a.nix", "flake/sub/b.nix")
	wantFound(t, "flake/sub", "flake/sub/a.nix")
	wantFound(t, ".", "flake/flake.nix")
}

func TestAgreesWithGit(t *testing.T) {
	tree(t)
	runGit(t, "init", "-q")
	for _, dir := range []string{"", "a/", "a/a/", "a/b/", "a/b/c/", "b/", "b/a/", "c /", "d.nix/"} {
		for _, name := range []string{"a", "ab", "1", "é", "{a,b}", "]", "#", "!a", "a b"} {
			add(t, dir+name+".nix")
		}
	}
	runGit(t, "add", "a/b/ab.nix", "b/1.nix")
	// "a**" is left out: versions of git differ on it, and we follow gitignore(5).
	parts := []string{
		"a", "a", "b", "b", "c", "*", "*", "**", "**", "?", "*.nix", "a.nix", "a*", "**b.nix", "?.nix", "??.nix",
		"[ab]", "[!a]*", "[^a-b].nix", "[[:digit:]].nix", "[]].nix", "[a", "{a,b}.nix", `\#.nix`, "#.nix", `\!a.nix`,
		`c\ `, "c ", "a b.nix", `a\`, "é.nix", "d.nix", "***",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	ignoreFile := func() string {
		var text strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(pick("", "", "!") + pick("", "", "/") + pick("", "", pick(parts...)+"/") + pick("", "", "", pick(parts...)+"/") +
				pick(parts...) + pick("", "", "/", " ") + pick("\n", "\r\n"))
		}
		return text.String()
	}
	for range 100 {
		outer, inner := ignoreFile(), ignoreFile()
		add(t, ".gitignore="+outer, "a/.gitignore="+inner)
		want := strings.Split(runGit(t, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.nix"), "\x00")
		slices.Sort(want)
		files, _ := New().Find([]string{"."}, nil)
		if got := shown(files); !slices.Equal(got, want[1:]) {
			t.Errorf("with %q and, in a, %q: extra %q, missing %q", outer, inner, without(got, want), without(want[1:], got))
		}
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
