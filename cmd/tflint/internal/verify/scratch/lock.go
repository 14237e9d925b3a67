package scratch

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/nix-community/go-nix/pkg/nar"

	"tflint/cmd/tflint/internal/abspath"
)

// object is a JSON object of which only some members are read, and all are kept.
type object map[string]json.RawMessage

// member returns a member of an object, or the zero value if it has none of that type.
func member[T string | object](o object, name string) (value T) {
	_ = json.Unmarshal(o[name], &value)
	return value
}

func encode[T string | object](value T) json.RawMessage {
	data, _ := json.Marshal(value) // all in it came from JSON
	return data
}

// Relock points each path input of the copy's flake that holds one of the user's files at the copy as it is now.
// The lock file pins such an input by its hash, and Nix would go on reading the old files. Relock returns the
// lock's new text, or "" if it has left the lock alone.
func (c *Copy) Relock(files []string) (string, error) {
	if c.flake == "" {
		return "", nil
	}
	lockFile := filepath.Join(c.flake, "flake.lock")
	data, _ := os.ReadFile(c.Path(lockFile))
	var lock object
	if json.Unmarshal(data, &lock) != nil {
		return "", nil //nolint:nilerr // Nix says what is wrong with it, if it needs one
	}
	nodes, relocked := member[object](lock, "nodes"), false
	inputs := member[object](member[object](nodes, member[string](lock, "root")), "inputs")
	for input := range inputs {
		name := member[string](inputs, input)
		node := member[object](nodes, name)
		folder := c.pinnedFolder(node)
		if folder == "" || !slices.ContainsFunc(files, func(file string) bool { return abspath.Holds(folder, file) }) {
			continue
		}
		hash := sha256.New()
		if err := nar.DumpPath(hash, c.Path(folder)); err != nil {
			return "", err
		}
		node["locked"] = encode(object{
			"type": encode("path"), "path": encode(c.Path(folder)),
			"narHash": encode("sha256-" + base64.StdEncoding.EncodeToString(hash.Sum(nil))),
		})
		nodes[name], relocked = encode(node), true
	}
	if !relocked {
		return "", nil
	}
	lock["nodes"] = encode(nodes)
	text := string(encode(lock))
	return text, c.Write(lockFile, text)
}

// pinnedFolder returns the user's folder that a node of the lock pins by its hash, if that was copied.
func (c *Copy) pinnedFolder(node object) string {
	original := member[object](node, "original")
	if member[string](original, "type") != "path" || member[string](member[object](node, "locked"), "narHash") == "" {
		return ""
	}
	folder := member[string](original, "path")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.flake, folder)
	}
	// A folder that holds the lock file cannot have its hash in it.
	if folder = filepath.Clean(folder); !abspath.Holds(c.base, folder) || abspath.Holds(folder, c.flake) {
		return ""
	}
	return folder
}
