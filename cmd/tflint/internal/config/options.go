// Package config reads .tflint-nix.toml, finds the one that governs a file, and holds the
// options that such a file shares with the command line.
package config

import (
	"slices"

	"tflint/rules"
	"tflint/rules/catalog"
)

// Options is one layer of choices: those of a file, or those of the flags.
type Options struct {
	// Nixpkgs is zero where the layer names no release.
	Nixpkgs catalog.Release
	// CUDA is nil where the layer moves no pin.
	CUDA *CUDA
	// Select is nil where the layer keeps the rules that it is given.
	Select, ExtendSelect, Ignore []*rules.Rule
}

// CUDA is the choice of where version pins move to.
type CUDA struct {
	// Version is zero for the target's default.
	Version catalog.Version
	// Origin is the flag or the place in a file, for messages.
	Origin string
}

// Rules returns the rules that are on after the layers, weakest first, have been applied to the
// defaults. A layer's Select discards all that the layers before it said.
func Rules(layers ...Options) []*rules.Rule {
	return slices.DeleteFunc(rules.All(), func(rule *rules.Rule) bool {
		on := !rule.OffByDefault
		for _, layer := range layers {
			if layer.Select != nil {
				on = slices.Contains(layer.Select, rule)
			}
			on = (on || slices.Contains(layer.ExtendSelect, rule)) && !slices.Contains(layer.Ignore, rule)
		}
		return !on
	})
}
