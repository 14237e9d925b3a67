// Package drv reads derivations from a Nix store.
package drv

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/nix-community/go-nix/pkg/derivation"
	"github.com/nix-community/go-nix/pkg/nixbase32"
	"github.com/nix-community/go-nix/pkg/nixhash"

	"tflint/cmd/tflint/internal/nix"
)

// Read parses the .drv file at a store path.
func Read(store nix.Store, drvPath string) (*derivation.Derivation, error) {
	data, err := os.ReadFile(store.Locate(drvPath))
	if err != nil {
		return nil, err
	}
	if data, err = withoutDynamicInputs(data); err != nil {
		return nil, fmt.Errorf("reading %s: %w", drvPath, err)
	}
	drv, err := derivation.ReadDerivation(bytes.NewReader(data))
	// With a derivation, the error is only go-nix's validation, which is stricter than Nix: it refuses
	// other store folders and content-addressed outputs.
	if drv == nil {
		return nil, fmt.Errorf("reading %s: %w", drvPath, err)
	}
	return drv, nil
}

// Outputs are those of one derivation, by name.
type Outputs = map[string]*derivation.Output

// Spelling returns what stands for an output in the variables of a dependent: its store path, or a
// placeholder if the path is known only after a build. A dynamic output is named as in "out^dev".
func Spelling(drvPath string, outputs Outputs, output string) string {
	names := strings.Split(output, "^")
	if known := outputs[output]; known != nil && known.Path != "" {
		return known.Path
	}
	name := strings.TrimSuffix(NameOf(drvPath), ".drv")
	if names[0] != "out" {
		name += "-" + names[0]
	}
	sum := sha256.Sum256([]byte("nix-upstream-output:" + HashOf(drvPath) + ":" + name))
	for _, name := range names[1:] {
		sum = sha256.Sum256([]byte("nix-computed-output:" + nixbase32.EncodeToString(nixhash.CompressHash(sum[:], 20)) + ":" + name))
	}
	return "/" + nixbase32.EncodeToString(sum[:])
}

// FixedHash returns the hash that an output promises, if any. An impure one has a word in that place.
func FixedHash(output *derivation.Output) string {
	if output.Hash == "impure" {
		return ""
	}
	return output.Hash
}

// HashOf returns the hash in a store path or placeholder.
func HashOf(storePath string) string {
	hash, _, _ := strings.Cut(path.Base(storePath), "-")
	return hash
}

// NameOf returns what follows the hash in a store path.
func NameOf(storePath string) string {
	_, name, _ := strings.Cut(path.Base(storePath), "-")
	return name
}
