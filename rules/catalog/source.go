package catalog

// A Source names the public place where a fact can be read: a repository with
// commit and path, or a pull request.
type Source string

const (
	srcDotVersion Source = "NixOS/nixpkgs, history of .version"
	srcLibVersion Source = "nix-community/nixpkgs.lib de42d442, history of lib/.version"
)
