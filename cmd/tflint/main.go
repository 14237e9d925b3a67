// Tflint finds and migrates legacy TensorFlow and CUDA patterns in Nix expressions.
//
// Run "tflint help" for the commands, or see docs/commands.md.
package main

import (
	"os"

	"tflint/cmd/tflint/internal/cli"
)

// version is set by packagers, with -ldflags "-X main.version=…".
var version string

func main() {
	os.Exit(cli.Main(version, os.Args[1:]))
}
