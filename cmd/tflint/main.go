// Tflint finds and migrates legacy TensorFlow and CUDA patterns in Nix expressions.
//
// Run "tflint help" for the commands, or see docs/commands.md.
package main

import (
	"os"
	"runtime"

	"tflint/cmd/tflint/internal/cli"
)

// version is set by packagers, with -ldflags "-X main.version=…".
var version string

func main() {
	// The ballast counts towards the size of the heap but, never being touched, takes no memory. So a
	// small heap grows by some tens of megabytes between collections, and a large one as usual.
	ballast := make([]byte, 20<<20)
	code := cli.Main(version, os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
