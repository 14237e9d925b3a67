package packaging

import (
	"crypto/sha256"
	"encoding/base64"
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nix-community/go-nix/pkg/nar"

	"tflint/corpus/testenv"
)

var update = flag.Bool("update", false, "write the current vendorHash to default.nix")

// buildGoModule runs go mod vendor, and expects the NAR hash of that folder.
func TestVendorHashIsCurrent(t *testing.T) {
	dir := copyCheckout(t)
	run(t, dir, 0, "go", "mod", "vendor")
	sum := sha256.New()
	must(t, nar.DumpPath(sum, filepath.Join(dir, "vendor")))
	want := "sha256-" + base64.StdEncoding.EncodeToString(sum.Sum(nil))

	path := filepath.Join(testenv.Root(t), "default.nix")
	text := read(t, path)
	switch got := regexp.MustCompile(`vendorHash = "(.+)";`).FindStringSubmatch(text); {
	case got == nil:
		t.Error("default.nix has no vendorHash")
	case got[1] == want:
	case *update:
		write(t, path, strings.Replace(text, got[1], want, 1))
	default:
		t.Errorf("vendorHash is %s, want %s; run this test with -update", got[1], want)
	}

	byNix := run(t, dir, 0, "nix", "--extra-experimental-features", "nix-command", "hash", "path", "vendor")
	if !strings.Contains(byNix, want) {
		t.Errorf("Nix hashes the folder as %s, go-nix as %s", byNix, want)
	}
}

func TestNixFilesOfferThePackage(t *testing.T) {
	out := run(t, ".", 0, "nix-instantiate", "--store", "dummy://", "--eval", "--strict", "--json",
		"--argstr", "root", testenv.Root(t), "testdata/packages.nix")
	if want := `["tflint-nix-unstable","tflint-nix-unstable-abc1234","tflint-nix-unstable-abc1234"]`; !strings.Contains(out, want) {
		t.Errorf("got %s, want %s", out, want)
	}
}
