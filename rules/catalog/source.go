package catalog

// A Source names the public place where a fact can be read: a repository with
// commit and path, or a pull request.
type Source struct {
	Place string
	// Verified is false for a fact that was recalled and not read: Place then says
	// where to check it. No automatic fix may rest on such a fact. A verified row may
	// still have a date that is only bounded; docs/releases.md lists those.
	Verified bool
}

func read(place string) Source     { return Source{place, true} }
func recalled(place string) Source { return Source{place, false} }

// Snapshots of nixpkgs, oldest first. Forks stand in where they hold the tree of that date.
const (
	tree2020    = "nixcon/nixcon-video-infra 13b5fc1e nixpkgs/"
	tree2022    = "NixOS/nixpkgs 01f31c2e "
	tree2311    = "ch3rrix/nixpkgs-test 4fde68cd "
	treeEarly24 = "Nervosys/Botnix 9cd896f2 "
	tree2405    = "NixOS/nixpkgs 035aa04c "
	treeMay24   = "nixos-cuda/cuda-legacy 05d2b029 "
	treeJuly24  = "nixos-cuda/cuda-legacy 532d8c22 "
	tree2411    = "renatica/nixpkgs-unstable 247f1d27 "
	treeNov24   = "nixos-cuda/cuda-legacy 8950cefb "
	treeApril25 = "nixos-cuda/cuda-legacy d668b71b "
	tree2505    = "faukah/nixpkgs 3b20077c "
	treeFall25  = "NixOS/nixpkgs 64367825 "
	tree2511    = "pythonpoet/nixpkgs e04ddf2c "
	treeJuly26  = "Swarsel/nixpkgs 4aa6836a "
	treeFall26  = "KiaraGrouwstra/nixpkgs 3fa48c13 "
	anyTree     = "NixOS/nixpkgs "
	libTree     = "nix-community/nixpkgs.lib de42d442 "
	pull        = "NixOS/nixpkgs#"
)

// Paths within a snapshot.
const (
	allPackages   = "pkgs/top-level/all-packages.nix"
	aliases       = "pkgs/top-level/aliases.nix"
	cudaPackages  = "pkgs/top-level/cuda-packages.nix"
	pythonAliases = "pkgs/top-level/python-aliases.nix"
	pythonSet     = "pkgs/top-level/python-packages.nix"
	pythonBase    = "pkgs/development/interpreters/python/python-packages-base.nix"
	interpreters  = "pkgs/development/interpreters/python/default.nix"
	cudaModules   = "pkgs/development/cuda-modules/"
)

var (
	srcDotVersion = recalled(anyTree + "history of .version")
	srcCodeName   = read(libTree + "history of codeName in lib/trivial.nix")
	srcNotes2611  = read(anyTree + "002d6738 doc/release-notes/rl-2611.section.md")
	srcManifests  = read("nixos-cuda/cuda-legacy 9856d70a " + cudaModules + "_cuda/manifests")
	srcFeatures   = read(treeApril25 + cudaModules + "cuda/manifests")
	srcRedists    = read(treeJuly26 + cudaModules + "packages")
)
