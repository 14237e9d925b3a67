package nixpkgs

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"tflint/rules/catalog"
)

// record is all that Nix has said of a tree.
type record struct {
	Release catalog.Release
	// An offer without versions is one that Nix could not tell.
	CUDA, CuDNN, Bazel, Python catalog.Offer
	// Root is the folder of nixpkgs' own files, as a path from the tree's.
	Root    string
	Answers []answered
}

type answered struct {
	catalog.Question
	catalog.Answer
}

func (r *record) facts() *catalog.Facts {
	facts := catalog.BuiltIn(r.Release)
	for offer, told := range map[*catalog.Offer]catalog.Offer{&facts.CUDA: r.CUDA, &facts.CuDNN: r.CuDNN, &facts.Bazel: r.Bazel, &facts.Python: r.Python} {
		if len(told.Versions) > 0 {
			*offer = told
		}
	}
	facts.Answers = new(catalog.Answers)
	for _, a := range r.Answers {
		facts.Answers.Add(a.Question, a.Answer)
	}
	return facts
}

// recordFormat changes whenever the same output of Nix would give another record.
const recordFormat = "1"

// cacheFile names the file for the tree's record, or is "" if none may be kept. Another Nix may answer
// otherwise, or be too old, and so has a file of its own.
func (t *Tree) cacheFile() string {
	identity := t.source.identity()
	dir, noHome := os.UserCacheDir()
	program, noNix := exec.LookPath("nix-instantiate")
	if identity == "" || len(t.options.Args) > 0 || noHome != nil || noNix != nil {
		return ""
	}
	program, _ = filepath.EvalSymlinks(program)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", recordFormat, driver, program, identity))
	return filepath.Join(dir, "tflint-nix", "nixpkgs", fmt.Sprintf("%x", key[:16]))
}

// The file holds a checksum on its first line, so that damage which leaves valid JSON shows too.
func checksum(data []byte) []byte { return fmt.Appendf(nil, "%x", sha256.Sum256(data)) }

// load reports whether the cache had a sound record.
func (t *Tree) load() bool {
	text, err := os.ReadFile(t.cache)
	sum, data, _ := bytes.Cut(text, []byte("\n"))
	return err == nil && bytes.Equal(sum, checksum(data)) && json.Unmarshal(data, &t.record) == nil
}

// save keeps the record if it can. A run that cannot, or that races with another, only leaves the next one slower.
func (t *Tree) save() {
	if t.cache == "" {
		return
	}
	if data, err := json.Marshal(t.record); err == nil && os.MkdirAll(filepath.Dir(t.cache), 0o700) == nil {
		_ = os.WriteFile(t.cache, fmt.Appendf(nil, "%s\n%s", checksum(data), data), 0o600)
	}
}
